// Codex accepts some options and then does nothing with them. These checks turn each such case into an error.
import { createReadStream, existsSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { CodexError, RpcError } from "../../rpc/errors.js";
import type { Connection } from "../connection/connection.js";
import type { ThreadResumeParams } from "../generated/protocol.js";
import type { Request } from "../protocol.js";
import { isInEffect, type Settings } from "../settings.js";
import type { LoadedThread } from "./loaded-thread.js";
import type { OpenThread } from "./open-thread.js";
import type { ThreadOptions } from "./options.js";
import type { Tool } from "./tools.js";

type Resuming = Partial<ThreadResumeParams> & ThreadOptions;

const SANDBOX_TYPES = {
  "read-only": "readOnly",
  "workspace-write": "workspaceWrite",
  "danger-full-access": "dangerFullAccess",
};
const SETTINGS = ["model", "permissions", "approvalPolicy", "approvalsReviewer", "serviceTier"] as const;
/** Codex does not tell what a loaded thread has for these. */
const LOAD_TIME_OPTIONS = ["config", "baseInstructions", "developerInstructions", "runtimeWorkspaceRoots"] as const;

/** A turn in a folder that does not exist "completes", with every command failing. */
export async function checkFolder({ request, ownsServer }: Connection, cwd: string | null | undefined): Promise<void> {
  if (cwd === "") throw new CodexError("invalidOption", 'The cwd "" is not a folder. Name one, or leave it out.');
  // A relative path starts at Codex's own folder, which only a child shares with this process.
  if (typeof cwd !== "string" || !(ownsServer || isAbsolute(cwd))) return;
  const problem = await request("fs/getMetadata", { path: isAbsolute(cwd) ? cwd : resolve(cwd) }).then(
    ({ isDirectory }) => (isDirectory ? undefined : "It is a file."),
    (error) => (error instanceof RpcError ? error.message : Promise.reject(error)),
  );
  if (problem) throw new CodexError("invalidOption", `The cwd ${JSON.stringify(cwd)} is not a folder. ${problem}`);
}

/** Other callers rely on an open thread as it is, so a further one can only ask for what is in effect. */
export function checkJoining({ loaded, parts }: OpenThread, options: Resuming): void {
  const { signal, handlers, tools, ...wanted } = options;
  const opened: Record<string, unknown> = { ...parts.options, ...loaded.loadOptions, undo: parts.undo !== undefined };
  const differing = Object.entries(wanted).find(([name, value]) => {
    if (value === undefined || value === null) return false;
    return !(isSettingInEffect(name, options, loaded.intendedSettings) ?? isDeepStrictEqual(value, opened[name]));
  });
  if (differing) throw alreadyOpen(differing[0], "in this client");
}

/** On a shared server, Codex ignores the options of a resume if another client has the thread loaded. */
export function checkResumed({ settings, opened }: LoadedThread, options: Resuming): void {
  const differing = Object.keys(options).find((name) => isSettingInEffect(name, options, settings) === false);
  if (differing) throw alreadyOpen(differing, "in another client");
  const ignored = opened.isJoined && LOAD_TIME_OPTIONS.find((name) => Object.keys(options[name] ?? "").length > 0);
  if (!ignored) return;
  throw new CodexError(
    "invalidOption",
    `The thread is already open in another client, or still at work, so Codex ignores \`${ignored}\`. Leave the option out to join the thread as it is.`,
  );
}

/** `undefined` for an option that the settings do not tell of. */
function isSettingInEffect(name: string, options: Resuming, settings: Settings): boolean | undefined {
  const { sandbox, cwd, modelProvider } = options;
  if (name === "sandbox" && sandbox) return SANDBOX_TYPES[sandbox] === settings.sandboxPolicy.type;
  if (name === "cwd" && cwd && isAbsolute(cwd)) return resolve(cwd) === resolve(settings.cwd);
  if (name === "modelProvider" && modelProvider) return modelProvider === settings.modelProvider;
  const setting = SETTINGS.find((candidate) => candidate === name);
  return setting && isInEffect({ [setting]: options[setting] }, settings);
}

function alreadyOpen(option: string, where: string): CodexError {
  const remedy = "Leave the option out, call updateSettings or reload, or close the thread first.";
  return new CodexError("invalidOption", `The thread is already open ${where}, with another \`${option}\`. ${remedy}`);
}

/**
 * Codex offers the model only the tools that a thread was started with. `known` is their names, if this client started it.
 */
export async function checkTools(
  request: Request,
  threadId: string,
  tools: readonly Tool[],
  known: string[] | undefined,
): Promise<void> {
  // A thread that cannot be read is for the resume or the fork to report.
  const offered = known ?? (await storedToolNames(request, threadId).catch(() => undefined));
  const missing = offered && tools.find(({ name }) => !offered.includes(name));
  if (!missing) return;
  const rule = "Codex takes tools only when a thread starts, so start a new one.";
  throw new CodexError(
    "invalidOption",
    `The thread was started without the tool ${JSON.stringify(missing.name)}. ${rule}`,
  );
}

/** No request reports them, but the first line of the thread's file does. */
async function storedToolNames(request: Request, threadId: string): Promise<string[] | undefined> {
  const { path } = (await request("thread/read", { threadId })).thread;
  if (!path) return undefined;
  const { type, payload } = JSON.parse(await firstLine(request, path));
  return type === "session_meta" ? (payload.dynamic_tools ?? []).map(({ name }: { name: string }) => name) : undefined;
}

async function firstLine(request: Request, path: string): Promise<string> {
  // The file is on Codex's machine then, and all of it might not fit in a frame.
  if (!existsSync(path)) return (await request("command/exec", { command: ["head", "-n", "1", path] })).stdout;
  const { createInterface } = await import("node:readline");
  const input = createReadStream(path);
  try {
    for await (const line of createInterface({ input })) return line;
    return "";
  } finally {
    input.destroy();
  }
}
