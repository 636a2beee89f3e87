import type * as v1 from "@agentclientprotocol/sdk/unstable";
import { labelOf } from "../../session/projection/file-changes.js";
import { type ToolContent, textContent } from "../../session/updates.js";
import type { PermissionRequest } from "../client.js";
import type { ClientProfile } from "../client-profiles.js";
import { callAsMarkdown } from "./call-markdown.js";
import { toToolCall } from "./tool-calls.js";

/** v1 has no place for the reason but the tool call's content, which replaces what was there. So both are sent. */
export function toPermissionRequest(
  { sessionId, description, toolCall: call, options, _meta }: PermissionRequest,
  profile: ClientProfile,
  terminal: v1.ToolCallContent[],
): v1.RequestPermissionRequest {
  const content = [...(call.content ?? []), ...(description ? [textContent(description)] : [])];
  const toolCall = toToolCall({ ...call, content }, profile, false);
  toolCall.content?.push(...terminal);
  if (profile.approvalShows === "titleOrFirstDiff") {
    const isDiffEnough = isOnePlainChange(content);
    toolCall.title = isDiffEnough ? call.title : callAsMarkdown({ ...call, content });
    if (!isDiffEnough) toolCall.content = [];
  }
  return { sessionId, toolCall, options: options as v1.PermissionOption[], _meta };
}

/** Whether a diff under its file's name says it all. */
function isOnePlainChange([part, ...others]: ToolContent[]): boolean {
  if (part?.type !== "changes" || others.length > 0 || part.changes.length !== 1) return false;
  return part.changes.every((change) => change.diff && ["Edit", "Create"].includes(labelOf(change, part.cwd).verb));
}
