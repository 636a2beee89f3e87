import { messageOf } from "../../base/errors.js";
import { cleanDiagnostic } from "../../base/redaction.js";
import type { CodexEvent } from "../../codex/events.js";
import { type Notice, type ToolCall, textContent } from "../updates.js";
import type { ProjectionContext } from "./items.js";

const MAX_CAUSE_CHARS = 200;

export function notice(severity: Notice["severity"], title: string, description?: string | null): Notice {
  return {
    type: "notice",
    severity,
    title: cleanDiagnostic(title),
    description: description ? cleanDiagnostic(description) : undefined,
  };
}

export function notStoppedNotice(cause: unknown): Notice {
  return notice("error", "Codex did not confirm that the work has stopped", messageOf(cause));
}

export function configuredIn(origin: string | undefined): string {
  return origin ? `. It is configured in ${origin}` : "";
}

/** Stays in the conversation, where an editor's banner does not. */
export function failureRow(id: string, message: string): ToolCall {
  const title = `The turn failed: ${message.length > MAX_CAUSE_CHARS ? `${message.slice(0, MAX_CAUSE_CHARS).toWellFormed()}…` : message}`;
  return { type: "tool", id: `notice:${id}`, kind: "other", status: "failed", title, content: [textContent(message)] };
}

/** What the user should know of an event that is no part of the conversation. */
export function noticeOf({ method, params }: CodexEvent, { originOfServer }: ProjectionContext): Notice | undefined {
  switch (method) {
    case "error":
      // A final error ends the turn, and is reported with it.
      if (!params.willRetry) return undefined;
      return { ...notice("warning", params.error.message, params.error.additionalDetails), series: params.turnId };
    case "warning":
    case "guardianWarning":
      return notice("warning", params.message);
    case "configWarning":
    case "deprecationNotice":
      return notice("info", params.summary, params.details);
    case "model/rerouted":
      return notice("warning", `Codex used ${params.toModel} instead of ${params.fromModel}`, params.reason);
    case "mcpServer/startupStatus/updated":
      if (params.status !== "failed") return undefined;
      return notice(
        "error",
        `MCP server ${params.name} did not start${configuredIn(originOfServer?.(params.name))}`,
        params.error,
      );
    case "item/autoApprovalReview/completed":
      return notice("info", `Automatic review: ${params.review.status}`, params.review.rationale);
    case "hook/completed": {
      const said = params.run.entries.filter(({ kind }) => kind !== "context").map(({ text }) => text);
      return said.length > 0 ? notice("warning", `Hook ${params.run.eventName}`, said.join(" ")) : undefined;
    }
    default:
      return undefined;
  }
}
