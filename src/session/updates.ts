import type * as acp from "@agentclientprotocol/sdk/experimental/v2/unstable";
import type { FileUpdateChange, MessagePhase } from "../codex/generated/protocol.js";
import type { Outcome } from "./outcome.js";

/** What a session tells its subscribers about one of its threads. Each view shows it in its own way. */
export type Update =
  | Append
  | Message
  | ToolCall
  | Terminal
  | Notice
  | { type: "instruction"; id: string; from: string; content: Content[] }
  | { type: "checklist"; entries: acp.PlanEntry[] }
  | { type: "plan"; id: string; markdown: string; isFinal: boolean }
  | { type: "compaction"; id: string; status: "in_progress" | "completed" | "failed" | "cancelled" }
  | { type: "cursor"; id: string; beforeMessageId: string }
  | { type: "subagent"; sessionId: string; title?: string; description?: string; cwd?: string; state?: State }
  | { type: "state"; state: State }
  | { type: "usage"; used: number; size: number }
  | { type: "title"; title: string | null }
  | { type: "options"; options: Option[] }
  | { type: "commands"; commands: Command[] }
  | { type: "replayStarted" }
  | { type: "replayEnded"; isComplete: boolean };

export type Content = Extract<acp.ContentBlock, { type: "text" | "image" | "audio" | "resource_link" | "resource" }>;

export interface Append {
  type: "append";
  to: "agent" | "thought" | "terminal";
  id: string;
  text: string;
  /** Tells a remark on the way from the answer, where the model does. */
  phase?: MessagePhase | undefined;
}

export interface Message {
  type: "message";
  role: "user" | "agent" | "thought";
  /** Set for a prompt that another client of a shared session has sent. */
  isFromOthers?: boolean;
  id: string;
  content: Content[];
  phase?: Append["phase"];
}

export type ToolStatus = "pending" | "in_progress" | "completed" | "failed" | "cancelled";

export interface FileChange extends FileUpdateChange {
  /** Set if it lands on an existing file. In an update of that file the diff has the lost text, and otherwise `text`. */
  overwrites?: { text?: string };
}

export type ToolContent =
  | { type: "content"; content: Content }
  | { type: "changes"; changes: FileChange[]; cwd?: string }
  | { type: "terminal"; terminalId: string }
  | { type: "session"; sessionId: string };

/** An upsert: omitted fields stay as they are. */
/** The `name` of the tool call that answers `/diff`. No real tool can have it. */
export const DIFF_CALL = "/diff";

export interface ToolCall {
  type: "tool";
  id: string;
  title?: string;
  name?: string;
  kind?: "read" | "edit" | "delete" | "move" | "search" | "execute" | "think" | "fetch" | "other";
  status?: ToolStatus;
  content?: ToolContent[];
  locations?: Array<{ path: string; line?: number }>;
  rawInput?: unknown;
  rawOutput?: unknown;
  _meta?: Record<string, unknown>;
}

/** An upsert. A terminal has the id of its tool call. */
export interface Terminal {
  type: "terminal";
  id: string;
  command?: string;
  cwd?: string;
  /** Replaces all output so far. */
  output?: string;
  exit?: { code: number | null };
  cancellable?: boolean;
}

/** An `error` must reach the user even through a client without notices. An `info` may go unseen, unless it has a series. */
export interface Notice {
  type: "notice";
  severity: "info" | "warning" | "error";
  title: string;
  description?: string;
  /** A notice replaces the earlier one of its series, in a view that can do that. */
  series?: string | undefined;
}

export type BackgroundWork = { type: "terminal"; terminalId: string } | { type: "subagent"; sessionId: string };

/** The `idle` that ends a run also says how it has ended. */
export type State = { state: "idle" | "running" | "requires_action" | "unknown"; background: BackgroundWork[] } & (
  | Outcome
  | { stopReason?: undefined }
);

export interface Choice {
  value: string;
  name: string;
  description?: string;
}

export type Option = { id: string; name: string; description: string; category: string } & (
  | { type: "select"; value: string; choices: Choice[] }
  /** `on` and `off` are for a client that shows it as a picker. */
  | ({ type: "boolean"; value: boolean } & Record<"on" | "off", Omit<Choice, "value">>)
);

export type Command =
  | { type: "command"; name: string; description: string; hint?: string }
  | { type: "skill"; name: string; description: string; path: string };

export function isFinal(status: ToolStatus | undefined): boolean {
  return status === "completed" || status === "failed" || status === "cancelled";
}

export function textBlock(text: string): Content {
  return { type: "text", text };
}

export function textContent(text: string): ToolContent {
  return { type: "content", content: textBlock(text) };
}
