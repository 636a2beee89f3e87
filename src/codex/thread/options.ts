import type { Handlers } from "../connection/server-requests.js";
import type { ThreadForkParams } from "../generated/protocol.js";
import type { Tool } from "./tools.js";

export interface WaitOptions {
  signal?: AbortSignal | undefined;
}

export interface ThreadOptions extends WaitOptions {
  /** Tried before the client's handlers, for this thread and its subagents. */
  handlers?: Handlers | undefined;
  /** Codex learns of tools when a thread starts. On resume and fork, these must be among those, and supply the handlers. */
  tools?: readonly Tool[] | undefined;
  /** Takes a snapshot of the Git work tree around each turn, for `TurnResult.changes`, `undo` and `redo`. */
  undo?: boolean | undefined;
}

export type ForkOptions = Omit<ThreadForkParams, "threadId" | "excludeTurns"> & ThreadOptions;
