/** One request that Codex made to the model. */
export interface ModelRequest {
  /** The Responses API request, as sent. */
  body: { model: string; input: Array<Record<string, unknown>>; [field: string]: unknown };
  headers: Record<string, string | string[] | undefined>;
  threadId: string;
  /** Set when the request comes from a subagent. */
  parentThreadId: string | undefined;
  /** Whether this model calls its tools from JavaScript, as every model but `gpt-5.5` does. */
  codeMode: boolean;
  /** The text of each user message, oldest first. Codex adds some of its own. */
  userTexts: string[];
  /** What each tool call returned, oldest first. */
  toolOutputs: string[];
}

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

/** One thing that the model does. Make it with `say`, `run` and the like: its fields may change. */
export type Action =
  | ({ type: "say"; pieces: Iterable<string> } & SayOptions)
  | { type: "think"; text: string }
  | ({ type: "call"; name: string; args: unknown } & CallOptions)
  | { type: "patch"; patch: string }
  | { type: "item"; item: Record<string, unknown> }
  | { type: "wait"; until: Promise<unknown> }
  | { type: "hang"; text: string | undefined }
  | { type: "fail"; status: number; error: Record<string, unknown> };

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
