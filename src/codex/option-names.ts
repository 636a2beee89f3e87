import { isRecord } from "../base/json.js";
import { CodexError } from "../rpc/errors.js";
import { PARAM_NAMES, PINNED_CODEX_VERSION } from "./generated/methods.js";
import type { ServerMethod } from "./protocol.js";
import { isOlder } from "./version.js";

/** What to write for an option of `@openai/codex-sdk`. */
const OFFICIAL_SDK = new Map([
  ["sandboxMode", "`sandbox`, when opening the thread"],
  ["workingDirectory", "`cwd`"],
  ["additionalDirectories", "`runtimeWorkspaceRoots`, with `cwd` among them"],
  ["modelReasoningEffort", "`effort` for a turn, or `config: { model_reasoning_effort }` for a thread"],
  ["networkAccessEnabled", "`config: { sandbox_workspace_write: { network_access } }`"],
  ["webSearchMode", "`config: { web_search }`"],
  ["webSearchEnabled", '`config: { web_search: "live" }`, or "disabled"'],
  ["skipGitRepoCheck", "nothing, as there is no such check"],
  ["codexPathOverride", "`codexPath`"],
  ["baseUrl", "`config: { openai_base_url }`, when opening the thread"],
  ["configOverrides", '`args: ["-c", "key=value"]`'],
]);

const THREAD = ["signal", "handlers", "tools", "undo"];
const paramsOf = (method: keyof typeof PARAM_NAMES, ...setByClient: string[]) =>
  PARAM_NAMES[method].filter((name) => name !== "threadId" && !setByClient.includes(name));
const TURN = [...paramsOf("turn/start", "input"), "signal"];
const FORK = [...paramsOf("thread/fork", "excludeTurns"), ...THREAD];

const NAMES = {
  startThread: [...paramsOf("thread/start"), ...THREAD],
  resumeThread: [...paramsOf("thread/resume", "excludeTurns"), ...THREAD],
  forkThread: FORK,
  run: [...TURN, "schema"],
  startTurn: [...TURN, "schema"],
  stream: [...TURN, "maxBufferedEvents"],
  review: ["signal"],
  compact: ["signal"],
  steer: ["signal", "clientUserMessageId"],
  updateSettings: paramsOf("thread/settings/update"),
  reload: [
    ...["signal", "cwd", "config", "modelProvider", "runtimeWorkspaceRoots"],
    ...["baseInstructions", "developerInstructions"],
  ],
};
const HANDLERS = Object.keys({
  "item/commandExecution/requestApproval": true,
  "item/fileChange/requestApproval": true,
  "item/permissions/requestApproval": true,
  "item/tool/requestUserInput": true,
  "item/tool/call": true,
  "mcpServer/elicitation/request": true,
  "account/chatgptAuthTokens/refresh": true,
  "attestation/generate": true,
  applyPatchApproval: true,
  execCommandApproval: true,
} satisfies Record<ServerMethod, true>);
const SANDBOX_FIELDS = ["type", "networkAccess", "writableRoots", "excludeTmpdirEnvVar", "excludeSlashTmp"];
/** These hand their options to Codex as they are. */
const PASSING_ON = ["startThread", "resumeThread", "forkThread", "run", "startTurn", "stream", "updateSettings"];

/** Codex ignores a field that it does not know, so a misspelt `sandbox` would give a writable thread. */
export function checkOptions(call: keyof typeof NAMES, options: object, codexVersion: string): void {
  if ("handlers" in options) checkHandlers(options.handlers, codexVersion);
  checkValues(options, codexVersion);
  const mayBeNewField = PASSING_ON.includes(call) && mayBeNewer(codexVersion);
  for (const name of unknownNames(options, NAMES[call])) {
    const error = unknownOption(call, name, NAMES[call]);
    if (!mayBeNewField || OFFICIAL_SDK.has(name)) throw error;
    process.emitWarning(`${error.message} It is passed on, in case Codex ${codexVersion} knows it.`);
  }
}

/** These would turn into something else on their way to Codex. */
function checkValues(
  options: { cwd?: unknown; outputSchema?: unknown; sandboxPolicy?: unknown },
  codexVersion: string,
): void {
  const { cwd, outputSchema, sandboxPolicy } = options;
  if (typeof (cwd ?? "") !== "string") throw new CodexError("invalidOption", "`cwd` must be a path, as a string.");
  if (isRecord(outputSchema) && "~standard" in outputSchema && "parse" in outputSchema) {
    throw new CodexError("invalidOption", "`outputSchema` takes only JSON Schema. Give this one as `schema`.");
  }
  if (isRecord(sandboxPolicy) && !mayBeNewer(codexVersion))
    checkNames("`sandboxPolicy`", sandboxPolicy, SANDBOX_FIELDS);
}

/** A misspelt handler would never be called. */
export function checkHandlers(handlers: unknown, codexVersion: string): void {
  if (typeof handlers === "function") {
    throw new CodexError("invalidOption", `\`handlers\` must be an object, with some of: ${HANDLERS.join(", ")}.`);
  }
  for (const name of unknownNames(handlers ?? {}, HANDLERS)) {
    const error = unknownOption("`handlers`", name, HANDLERS);
    if (!mayBeNewer(codexVersion)) throw error;
    process.emitWarning(`${error.message} It is kept, in case Codex ${codexVersion} calls it.`);
  }
}

export function checkNames(call: string, options: object, known: readonly string[]): void {
  for (const name of unknownNames(options, known)) throw unknownOption(call, name, known);
}

function mayBeNewer(codexVersion: string): boolean {
  return codexVersion === "0.0.0" || isOlder(PINNED_CODEX_VERSION, codexVersion);
}

function unknownNames(options: object, known: readonly string[]): string[] {
  return Object.entries(options).flatMap(([name, value]) => (value === undefined || known.includes(name) ? [] : name));
}

function unknownOption(call: string, name: string, known: readonly string[]): CodexError {
  const instead = OFFICIAL_SDK.get(name);
  const advice = instead ? `It is one of @openai/codex-sdk. Here, use ${instead}.` : `It takes: ${known.join(", ")}.`;
  return new CodexError("invalidOption", `${call} has no option ${JSON.stringify(name)}. ${advice}`);
}
