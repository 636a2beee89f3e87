import type { CodexEvent } from "../codex/events.js";
import type { Question } from "./questions/question.js";
import type { Update } from "./updates.js";

export interface Subscriber {
  update?(update: Update, threadId: string): void;
  /** A question stays open until `answer` is called, it is withdrawn, or it expires. */
  question?(question: Question): void;
  /** Codex's own events about the session's threads, and those about no thread. */
  event?(event: CodexEvent): void;
  /** Resolves when the subscriber's output has caught up. */
  drained?(): Promise<void>;
}
