import type { ModelRequest } from "./request.js";

export interface SayOptions {
  /** The pause between pieces, when the text is given in pieces. */
  intervalMs?: number;
  /** Goes on with the next step in the same response, as a remark before a tool call does. */
  commentary?: boolean;
}

export interface RunOptions {
  /** Asks to run outside the sandbox, for this reason. That needs approval. */
  escalate?: string;
  /** Leaves the command running in the background after this long. */
  yieldMs?: number;
}

export interface CallOptions {
  /** For example `mcp__docs` for a tool of the MCP server `docs`. */
  namespace?: string;
  /** Calls the tool as a function even in code mode, which the collaboration and question tools need. */
  direct?: boolean;
}

export interface TokenCounts {
  /** All of the input, including what was read from the cache and written to it. */
  input: number;
  cacheRead?: number;
  cacheWrite?: number;
  /** All of the output, including reasoning. */
  output: number;
  reasoning?: number;
}

export interface LimitWindow {
  usedPercent: number;
  windowMinutes: number;
  resetsAt: Date;
}

/** A ChatGPT plan has a short window, `primary`, and a long one. */
export interface Limits {
  primary?: LimitWindow;
  secondary?: LimitWindow;
}

/** An HTTP status, no answer at all, or a list of workspaces that lacks the user's. */
export type CheckFailure = number | "hang" | "leftWorkspace";

/** A change to what the backend says of the account. It lasts until `reset()`. */
export type AccountChange =
  { type: "limits"; limits: Limits } | { type: "expireSignIn" } | { type: "failAccountCheck"; failure: CheckFailure };

/** One thing that the model does. Make it with `say`, `run` and the like: its fields may change. */
export type Action =
  | ({ type: "say"; pieces: Iterable<string> } & SayOptions)
  | { type: "think"; text: string }
  | ({ type: "call"; name: string; args: unknown } & CallOptions)
  | { type: "patch"; patch: string }
  | { type: "item"; item: Record<string, unknown> }
  | { type: "wait"; until: Promise<unknown> }
  | { type: "hang"; text: string | undefined }
  | { type: "cutOff"; text: string }
  | { type: "tokens"; counts: TokenCounts }
  | { type: "fail"; status: number; error: Record<string, unknown> }
  | AccountChange;

/** What the model does next. A function chooses when the request arrives. */
export type Step = Action | ((request: ModelRequest) => Action);

/** Answers, which ends the turn. Text given in pieces streams one delta each. */
export function say(text: string | Iterable<string>, options: SayOptions = {}): Action {
  return { type: "say", pieces: typeof text === "string" ? [text] : text, ...options };
}

/** Streams a reasoning summary, then goes on with the next step. */
export function think(text: string): Action {
  return { type: "think", text };
}

/** Runs a shell command. */
export function run(command: string, { escalate, yieldMs }: RunOptions = {}): Action {
  return call("exec_command", {
    cmd: command,
    ...(escalate !== undefined && { sandbox_permissions: "require_escalated", justification: escalate }),
    ...(yieldMs !== undefined && { tty: true, yield_time_ms: yieldMs }),
  });
}

/** Applies a patch in Codex's format, given without its `*** Begin Patch` and `*** End Patch` lines. */
export function patch(body: string): Action {
  return { type: "patch", patch: `*** Begin Patch\n${body.replace(/\n$/, "")}\n*** End Patch\n` };
}

/** Calls any tool: built in, dynamic or MCP. */
export function call(name: string, args: unknown = {}, options: CallOptions = {}): Action {
  return { type: "call", name, args, ...options };
}

/** Emits a raw Responses output item, such as a `web_search_call`, then goes on with the next step. */
export function emit(item: Record<string, unknown>): Action {
  return { type: "item", item };
}

/** Holds the response until the promise resolves, then goes on with the next step. */
export function waitFor(until: Promise<unknown>): Action {
  return { type: "wait", until };
}

/** Streams the text, if any, and never finishes the response. */
export function hang(text?: string): Action {
  return { type: "hang", text };
}

/** Answers with an HTTP error. `error` holds further fields of the error body, such as `type` or `code`. */
export function fail(status: number, message = `Scripted failure ${status}`, error: object = {}): Action {
  return { type: "fail", status, error: { message, ...error } };
}

/** Streams the text, and ends the response as one that has reached the output limit. */
export function cutOff(text: string): Action {
  return { type: "cutOff", text };
}

/** Sets the token counts of this response, then goes on with the next step. */
export function tokens(counts: TokenCounts): Action {
  return { type: "tokens", counts };
}

/** Sets the limits that this response and all later ones report, then goes on with the next step. */
export function limits(windows: Limits): AccountChange {
  return { type: "limits", limits: windows };
}

/** Refuses this request with a 401, and from then on every credential issued so far. Signing in again helps. */
export function expireSignIn(): AccountChange {
  return { type: "expireSignIn" };
}

/** Makes Codex's check of a ChatGPT account fail from now on, then goes on with the next step. */
export function failAccountCheck(failure: CheckFailure = 503): AccountChange {
  return { type: "failAccountCheck", failure };
}
