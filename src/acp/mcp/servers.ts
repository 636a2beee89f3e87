import * as z from "zod";
import { isRecord } from "../../base/json.js";
import type { Log } from "../../base/log.js";
import type { JsonValue } from "../../codex/generated/protocol.js";
import { invalidParams, quote } from "../../session/errors.js";
import type { SessionServers } from "../../session/setup/wanted.js";
import { parseParams } from "../errors.js";
import type { Environment } from "../settings.js";
import type { McpBridge } from "./bridge.js";
import type { McpRelay } from "./relay.js";

const MAX_SERVERS = 128;

const zSeconds = z.number().positive().nullish();
const zTimeouts = z.object({
  startup_timeout_sec: zSeconds,
  startupTimeoutSec: zSeconds,
  tool_timeout_sec: zSeconds,
  toolTimeoutSec: zSeconds,
});
const zPairs = z.array(z.object({ name: z.string(), value: z.string() })).default([]);
const zCommon = z.object({
  name: z.string().min(1),
  _meta: zTimeouts.extend({ codex: zTimeouts.nullish() }).nullish(),
});
const zServer = z.discriminatedUnion("type", [
  zCommon.extend({
    type: z.literal("stdio"),
    command: z.string().min(1),
    args: z.array(z.string()).default([]),
    env: zPairs,
  }),
  zCommon.extend({ type: z.literal("http"), url: z.url({ protocol: /^https?$/ }), headers: zPairs }),
  zCommon.extend({ type: z.literal("acp"), serverId: z.string() }),
]);

type Server = z.infer<typeof zServer>;
type Table = Record<string, JsonValue>;

interface ServersParts {
  relay: McpRelay;
  log: Log;
  environment: Environment;
  isRemote: boolean;
  origin: string;
}

/** Turns the MCP servers that a client declares into those of a session. */
export class ClientServers {
  constructor(private readonly parts: ServersParts) {}

  declare(declarations: unknown[]): SessionServers {
    const { relay, log, environment, origin } = this.parts;
    const declared = parseServers(this.parts, declarations);
    return {
      declared,
      origin,
      skipped: declarations
        .filter(isSse)
        .map(({ name }) => ({ name: String(name), reason: "Codex does not speak SSE" })),
      replaces: environment.clientServersReplaceConfigured ? "sameName" : undefined,
      async open() {
        const needsBridge = declared.some(({ type }) => type === "acp");
        const bridge = needsBridge ? await (await import("./bridge.js")).McpBridge.start(relay, log) : undefined;
        const entries = declared.map((server) => ({
          name: server.name,
          config: { ...transportOf(server, bridge), ...timeoutsOf(server) },
        }));
        return { entries, close: async () => bridge?.close() };
      },
    };
  }
}

function isSse(declaration: unknown): declaration is { name?: unknown } {
  return isRecord(declaration) && declaration.type === "sse";
}

function parseServers({ isRemote, log }: ServersParts, declarations: unknown[]): Server[] {
  if (declarations.length > MAX_SERVERS) throw invalidParams(`A session can have at most ${MAX_SERVERS} MCP servers.`);
  const names = new Set<string>();
  return declarations.flatMap((declaration, index) => {
    if (isSse(declaration)) return [];
    // In v1 a stdio server has no type.
    const typed = isRecord(declaration) ? { type: "stdio", ...declaration } : declaration;
    const server = parseParams(zServer, typed, `mcpServers.${index}`);
    if (names.has(server.name)) throw invalidParams(`Two MCP servers are named ${quote(server.name)}.`);
    if (server.type === "acp" && isRemote) {
      throw invalidParams(
        `The MCP server ${quote(server.name)} speaks over ACP, which a Codex behind --connect cannot reach.`,
      );
    }
    names.add(server.name);
    if (server.type !== "acp") log.hideNamed(server.type === "stdio" ? server.env : server.headers);
    return server;
  });
}

function transportOf(server: Server, bridge: McpBridge | undefined): Table {
  const table = (entries: Array<{ name: string; value: string }>) =>
    Object.fromEntries(entries.map(({ name, value }) => [name, value]));
  if (server.type === "stdio") return { command: server.command, args: server.args, env: table(server.env) };
  if (server.type === "http") return { url: server.url, http_headers: table(server.headers) };
  return bridge?.expose(server.serverId) ?? {};
}

function timeoutsOf({ _meta }: Server): Table {
  const given = { ..._meta, ..._meta?.codex };
  const startup = given.startup_timeout_sec ?? given.startupTimeoutSec;
  const tool = given.tool_timeout_sec ?? given.toolTimeoutSec;
  return { ...(startup && { startup_timeout_sec: startup }), ...(tool && { tool_timeout_sec: tool }) };
}
