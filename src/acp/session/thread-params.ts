import { realpath } from "node:fs/promises";
import { isAbsolute, posix, resolve } from "node:path";
import type * as acp from "@agentclientprotocol/sdk/experimental/v2/unstable";
import * as z from "zod";
import { isRecord } from "../../base/json.js";
import { expandDottedKeys, mergeConfig } from "../../codex/config.js";
import type { Config, Thread as ThreadInfo } from "../../codex/generated/protocol.js";
import type { LoadOptions } from "../../codex/thread/load-requests.js";
import { RpcError } from "../../rpc/errors.js";
import type { Context } from "../context.js";
import { invalidParams, isUnknownThread, parseParams, quote, sessionNotFound } from "../errors.js";
import type { InitialOption } from "../options/session-options.js";
import type { SessionRecord } from "./records.js";

const MAX_ADDITIONAL_DIRECTORIES = 256;

/** The fields that new, resume, load and fork have in common. */
export interface Setup {
  cwd: string;
  additionalDirectories?: string[];
  mcpServers?: unknown[];
  systemPrompt?: { mode: string; content: acp.ContentBlock[] } | null;
  configOptions?: InitialOption[];
  _meta?: Record<string, unknown> | null;
}

export type ThreadParams = LoadOptions;

/** A stored session. */
export interface Source {
  info: ThreadInfo;
  record: SessionRecord;
}

export async function readSource({ codex, records }: Context, sessionId: string): Promise<Source> {
  const record = await records.readLive(sessionId);
  const { thread: info } = await codex.request("thread/read", { threadId: sessionId }).catch((error) => {
    throw isUnknownThread(error) ? sessionNotFound(sessionId) : error;
  });
  if (info.parentThreadId) throw subagentRefusal(sessionId);
  return { info, record };
}

export function subagentRefusal(sessionId: string) {
  return invalidParams(`Session ${sessionId} is a subagent, and can only be cancelled.`);
}

export async function readConfig({ codex, environment, log }: Context, cwd: string): Promise<Config> {
  try {
    const config = mergeConfig((await codex.request("config/read", { cwd })).config, environment.config as Config);
    log.hideNamed(configuredSecrets(config));
    return config;
  } catch (error) {
    // Starting a thread fails for the same reason, and that error names the file and the line.
    if (error instanceof RpcError) await (await codex.startThread({ cwd, ephemeral: true })).close();
    throw error;
  }
}

/** Codex accepts a directory that does not exist. It is the one to ask, since it may run on another machine. */
export async function checkDirectories({ codex }: Context, { cwd, additionalDirectories = [] }: Setup): Promise<void> {
  if (additionalDirectories.length > MAX_ADDITIONAL_DIRECTORIES) {
    throw invalidParams(`A session can have at most ${MAX_ADDITIONAL_DIRECTORIES} additional directories.`);
  }
  const check = async (path: string) => {
    if (!isAbsolute(path)) throw invalidParams(`The directory ${quote(path)} must be an absolute path.`);
    const metadata = await codex.request("fs/getMetadata", { path }).catch((error) => {
      if (!(error instanceof RpcError)) throw error;
      throw invalidParams(`The directory ${quote(path)} does not exist or cannot be read.`);
    });
    if (!metadata.isDirectory) throw invalidParams(`${quote(path)} is not a directory.`);
  };
  await Promise.all([cwd, ...additionalDirectories].map(check));
}

/** An absolute path in its plain form. One from a remote Codex's POSIX machine gets no drive letter on Windows. */
export function normalized(path: string): string {
  return /^\/(?!\/)/.test(path) ? posix.resolve(path) : resolve(path);
}

/** Another directory would move what the session may write to. */
export async function checkSameDirectory(given: string, stored: string): Promise<void> {
  if (normalized(given) === normalized(stored)) return;
  const [first, second] = await Promise.all([given, stored].map((path) => realpath(path).catch(() => path)));
  if (first === second) return;
  throw invalidParams(`This session belongs to ${quote(stored)}, not ${quote(given)}. Fork it to work elsewhere.`);
}

const zMetaPrompt = z.union([z.string(), z.object({ append: z.string() })]).nullish();

export function systemPromptOf({ systemPrompt, _meta }: Setup): SessionRecord["systemPrompt"] {
  if (!systemPrompt) {
    // acpx sends its --system-prompt as a string, and its --append-system-prompt as an object.
    const prompt = parseParams(zMetaPrompt, _meta?.systemPrompt, "_meta.systemPrompt");
    if (!prompt) return undefined;
    return typeof prompt === "string" ? { mode: "override", text: prompt } : { mode: "append", text: prompt.append };
  }
  const { mode, content } = systemPrompt;
  if (mode !== "append" && mode !== "override") {
    throw invalidParams(`The system prompt's mode must be append or override, not ${quote(mode)}.`);
  }
  if (content.length === 0 || content.some(({ type }) => type !== "text")) {
    throw invalidParams("A system prompt must consist of text blocks.");
  }
  return { mode, text: content.map((block) => (block as acp.TextContent).text).join("\n\n") };
}

/** What Codex needs to load a session's thread, apart from MCP servers, the provider and the request's own fields. */
export function threadParams(
  context: Context,
  cwd: string,
  record: SessionRecord,
  userConfig: Config,
  requestConfig?: ThreadParams["config"],
): ThreadParams {
  const configured = mergeConfig(
    userConfig,
    ...[context.environment.config, requestConfig].map((layer) => expandDottedKeys(layer) as Config),
  );
  const { systemPrompt, additionalDirectories = [] } = record;
  const { editorFiles } = context.flags;
  const added = [editorFiles?.instructions, systemPrompt?.mode === "append" && systemPrompt.text].filter(Boolean);
  return {
    cwd,
    config: mergeConfig(editorFiles?.config, context.environment.config),
    // Both replace what the user has configured, so that is repeated here.
    runtimeWorkspaceRoots: [...new Set([cwd, ...additionalDirectories, ...configuredRoots(configured)])],
    developerInstructions:
      added.length > 0 ? [configured.developer_instructions ?? [], added].flat().join("\n\n") : undefined,
    baseInstructions: systemPrompt?.mode === "override" ? systemPrompt.text : undefined,
  };
}

function configuredRoots(configured: Config): string[] {
  return configured.sandbox_mode === "workspace-write"
    ? (configured.sandbox_workspace_write?.writable_roots ?? [])
    : [];
}

/** The headers and environment variables of the user's own servers and providers. */
function configuredSecrets({ mcp_servers, model_providers }: Config): Array<{ name: string; value: string }> {
  const entriesOf = (table: unknown) => (isRecord(table) ? Object.entries(table) : []);
  return [...entriesOf(mcp_servers), ...entriesOf(model_providers)]
    .flatMap(([, entry]) =>
      isRecord(entry) ? [entry.env, entry.http_headers, { token: entry.experimental_bearer_token }] : [],
    )
    .flatMap(entriesOf)
    .flatMap(([name, value]) => (typeof value === "string" ? { name, value } : []));
}
