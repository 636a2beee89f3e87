import type * as acp from "@agentclientprotocol/sdk/experimental/v2/unstable";
import type { ServerMethod, ServerParams } from "../../codex/protocol.js";
import type { ToolCall } from "../updates.js";
import type { Form } from "./forms.js";

export type ServerRequest = { [M in ServerMethod]: { method: M; params: ServerParams<M> } }[ServerMethod];

export type ApprovalOption = acp.PermissionOption & {
  /**
   * What choosing it does. `permanent` writes a rule that outlasts the session, to allow or to block. `dismiss` refuses
   * where no turn is waiting.
   */
  effect: "once" | "session" | "permanent" | "switchMode" | "refuse" | "stop" | "dismiss";
};

export interface MultipleChoice {
  /** The form's field, which takes a choice's label. */
  id: string;
  question: string;
  choices: Array<{ label: string; description: string }>;
}

/** What the user is shown. A `subject` completes "cannot show …". */
export type QuestionBody =
  | {
      type: "approval";
      title: string;
      /** Why the model wants it, and what a grant covers. */
      description: string | undefined;
      toolCall: ToolCall;
      /** Whether the tool call is a running one of the thread. Otherwise only this question tells of it. */
      isRunning: boolean;
      options: ApprovalOption[];
      _meta?: Record<string, unknown> | undefined;
    }
  /** `multipleChoice` is the same form, if picking one choice for each question can fill it in. */
  | { type: "form"; subject: string; message: string; form: Form; multipleChoice?: MultipleChoice[] | undefined }
  | { type: "link"; subject: string; message: string; url: string; elicitationId: string }
  /** A request that can be answered only in Codex's own terms. */
  | { type: "raw"; whyNotShown: string; message?: string | undefined };

/** Something that a thread asks of its user. */
export type Question = QuestionBody & {
  id: string;
  threadId: string;
  /** False for a question that the model does not wait for. Its answer becomes a prompt. */
  isAwaited: boolean;
  /** Codex's request, if it has made one. */
  request: (ServerRequest & { requestId: string | number }) | undefined;
  /** Aborts once the question is no longer open, with its `Closure` as the reason. */
  closed: AbortSignal;
};

export type Answer =
  /** For an approval. An id that was not offered refuses. */
  | { type: "option"; optionId: unknown }
  /** For a form or a link. */
  | { type: "accept"; content?: unknown }
  | { type: "decline" }
  /** The user has dismissed the question. For an approval, that stops the work. */
  | { type: "cancel" }
  | { type: "raw"; result: unknown }
  | { type: "rawError"; error: unknown }
  /** Nobody can be asked. `reason` completes "Refused, because …". */
  | { type: "unsupported"; reason: string }
  | { type: "failed"; error: unknown };

export type Closure = Answer | { type: "withdrawn" | "expired" };
