import { messageOf } from "../../base/errors.js";
import { cleanDiagnostic } from "../../base/redaction.js";
import type { CodexEvent } from "../../codex/events.js";
import type { Notice } from "../updates.js";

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

/** What the user should know of an event that is no part of the conversation. */
export function noticeOf({ method, params }: CodexEvent): Notice | undefined {
  switch (method) {
    case "error":
      // A final error ends the turn, and is reported with it.
      return params.willRetry ? notice("warning", params.error.message, params.error.additionalDetails) : undefined;
    case "warning":
    case "guardianWarning":
      return notice("warning", params.message);
    case "configWarning":
    case "deprecationNotice":
      return notice("info", params.summary, params.details);
    case "model/rerouted":
      return notice("warning", `Codex used ${params.toModel} instead of ${params.fromModel}`, params.reason);
    case "mcpServer/startupStatus/updated":
      return params.status === "failed"
        ? notice("error", `MCP server ${params.name} did not start`, params.error)
        : undefined;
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
