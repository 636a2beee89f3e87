import * as z from "zod";
import { isRecord } from "../../base/json.js";
import type { Config, JsonValue } from "../../codex/generated/protocol.js";
import { switchedOff, usersServers } from "../../codex/mcp-servers.js";
import type { Context } from "../context.js";
import { invalidParams, parseParams, quote } from "../errors.js";
import type { McpBridge } from "./bridge.js";

const MAX_SERVERS = 128;

const seconds = z.number().positive().nullish();
const zTimeouts = z.object({
  startup_timeout_sec: seconds,
  startupTimeoutSec: seconds,
  tool_timeout_sec: seconds,
  toolTimeoutSec: seconds,
});
const pairs = z.array(z.object({ name: z.string(), value: z.string() })).default([]);
const common = { name: z.string().min(1), _meta: zTimeouts.extend({ codex: zTimeouts.nullish() }).nullish() };
const zServer = z.discriminatedUnion("type", [
  z.object({
    ...common,
    type: z.literal("stdio"),
    command: z.string().min(1),
    args: z.array(z.string()).default([]),
    env: pairs,
  }),
  z.object({ ...common, type: z.literal("http"), url: z.url({ protocol: /^https?$/ }), headers: pairs }),
  z.object({ ...common, type: z.literal("acp"), serverId: z.string() }),
]);

type Server = z.infer<typeof zServer>;
type Table = Record<string, JsonValue>;

export function declaredServers({ isRemote, log }: Context, declarations: unknown[]): Server[] {
  if (declarations.length > MAX_SERVERS) throw invalidParams(`A session can have at most ${MAX_SERVERS} MCP servers.`);
  const names = new Set<string>();
  return declarations.map((declaration, index) => {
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

/** The MCP servers that a client has given one session. */
export class McpServers {
  private constructor(
    readonly declared: Server[],
    /** What Codex calls them. */
    readonly names: string[],
    /** The thread configuration that starts them. */
    readonly config: Table,
    private readonly bridge: McpBridge | undefined,
  ) {}

  /** With `only`, the user's own servers are switched off. */
  static async open(context: Context, declarations: unknown[], configured: Config, { only = false } = {}) {
    const servers = declaredServers(context, declarations);
    const usersNames = Object.keys(usersServers(configured));
    const replaced = (name: string) =>
      context.environment.clientServersReplaceConfigured && servers.some((server) => server.name === name);
    const table = new Map(Object.entries(switchedOff(configured, (name) => only || replaced(name))));
    const needsBridge = servers.some(({ type }) => type === "acp");
    const bridge = needsBridge ? await (await import("./bridge.js")).McpBridge.start(context) : undefined;

    const taken = new Set(usersNames);
    for (const server of servers) {
      const name = freeName(server.name, taken);
      table.set(name, { ...transportOf(server, bridge), ...timeoutsOf(server) });
    }
    const config: Table = table.size > 0 ? { mcp_servers: Object.fromEntries(table) } : {};
    return new McpServers(servers, [...taken].slice(usersNames.length), config, bridge);
  }

  /** Configuration that fails a load unless each of them starts. */
  get required(): Table {
    return { mcp_servers: Object.fromEntries(this.names.map((name) => [name, { required: true }])) };
  }

  async close(): Promise<void> {
    await this.bridge?.close();
  }
}

/** Codex takes few characters in a name, and would merge two servers of one name into a broken third. */
function freeName(wanted: string, taken: Set<string>): string {
  const base = wanted
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/[^\w-]+/g, "_");
  let name = base;
  for (let suffix = 2; taken.has(name); suffix++) name = `${base}_${suffix}`;
  taken.add(name);
  return name;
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
