import { randomUUID } from "node:crypto";
import { messageOf } from "../../base/errors.js";
import { cleanDiagnostic } from "../../base/redaction.js";
import type { CodexEvent } from "../../codex/events.js";
import { type Notice, type ToolCall, textContent } from "../updates.js";
import type { ProjectionContext } from "./items.js";
import { fenced, titleFrom } from "./messages.js";

const MAX_CAUSE_CHARS = 200;
const FLAGGED_ADVICE = "Extra checks may slow its answers. For security work, OpenAI has a Trusted Access programme.";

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

export function accountCheckNotice(turnId: string): Notice {
  const advice = "Codex keeps trying, which can take minutes. You can stop the turn, and send it again later.";
  return { ...notice("warning", "Waiting for OpenAI to check your account", advice), series: `account ${turnId}` };
}

export function configuredIn(origin: string | undefined): string {
  return origin ? `. It is configured in ${origin}` : "";
}

/** Stays in the conversation, where an editor's banner does not. */
export function failureRow(id: string, message: string): ToolCall {
  const title = `The turn failed: ${message.length > MAX_CAUSE_CHARS ? `${message.slice(0, MAX_CAUSE_CHARS).toWellFormed()}…` : message}`;
  return { type: "tool", id: `notice:${id}`, kind: "other", status: "failed", title, content: [textContent(message)] };
}

/** A command need not echo what the model types into it. */
export function typedInputRow(input: string): ToolCall {
  const visible = input.replace(/[^\P{Cc}\n\t]/gu, (key) => `^${String.fromCharCode(key.charCodeAt(0) ^ 64)}`);
  const title = `Type into a running command: ${titleFrom(visible) ?? "Enter"}`;
  const content = [textContent(fenced(visible))];
  return { type: "tool", id: `notice:${randomUUID()}`, kind: "other", status: "completed", title, content };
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
    case "model/verification":
      if (params.verifications.length === 0) return undefined;
      return notice("warning", "OpenAI has flagged this session as a possible security risk", FLAGGED_ADVICE);
    case "model/safetyBuffering/updated": {
      if (!params.showBufferingUi) return undefined;
      const faster = params.fasterModel && `${params.fasterModel} would answer sooner.`;
      return progress(`safety ${params.turnId}`, "OpenAI is checking the answer before it sends it", faster);
    }
    case "autoApprovalReview/strictReviewRequired":
      return progress(`review ${params.turnId}`, "This turn's tool calls get an extra review, and may be slower");
    case "modelProvider/authRecoveryStarted":
    case "modelProvider/authRecoveryCompleted":
      return progress(`sign-in ${params.turnId}`, params.message);
    case "account/gatewayOAuth/changed":
      return params.error ? notice("error", `Signing in to ${params.providerId} failed`, params.error) : undefined;
    case "thread/environment/disconnected":
      return notice("warning", `Codex has lost its environment ${params.environmentId}, where commands run`);
    case "windows/worldWritableWarning": {
      const paths = params.samplePaths.join(", ") + (params.extraCount > 0 ? ` and ${params.extraCount} more` : "");
      return notice("warning", "The sandbox cannot protect folders that everyone may write to", paths);
    }
    case "hook/started":
      return params.run.statusMessage
        ? progress(`hook ${params.run.id} ${params.turnId}`, params.run.statusMessage)
        : undefined;
    case "hook/completed": {
      const said = params.run.entries.filter(({ kind }) => kind !== "context").map(({ text }) => text);
      return said.length > 0 ? notice("warning", `Hook ${params.run.eventName}`, said.join(" ")) : undefined;
    }
    default:
      return undefined;
  }
}

/** Says why the turn is waiting. With a series, it reaches a client without notices too. */
function progress(series: string, title: string, description?: string | null): Notice {
  return { ...notice("info", title, description), series };
}
