import type * as v1 from "@agentclientprotocol/sdk/unstable";
import { hunksOf, labelOf } from "../../session/projection/file-changes.js";
import { codeSpan, fenced } from "../../session/projection/messages.js";
import { type ToolCall, type ToolContent, textContent } from "../../session/updates.js";
import type { PermissionRequest } from "../client.js";
import type { ClientProfile } from "../client-profiles.js";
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
    toolCall.title = isDiffEnough ? call.title : [headingOf(call), ...content.flatMap(asMarkdown)].join("\n\n");
    if (!isDiffEnough) toolCall.content = [];
  }
  return { sessionId, toolCall, options: options as v1.PermissionOption[], _meta };
}

/** Whether a diff under its file's name says it all. */
function isOnePlainChange([part, ...others]: ToolContent[]): boolean {
  if (part?.type !== "changes" || others.length > 0 || part.changes.length !== 1) return false;
  return part.changes.every((change) => change.diff && ["Edit", "Create"].includes(labelOf(change, part.cwd).verb));
}

function headingOf({ title = "", kind, rawInput }: ToolCall): string {
  if (kind === "execute") return `\n${fenced(title, "sh")}`;
  const input = kind === "edit" || !rawInput ? "" : `\n\n${fenced(JSON.stringify(rawInput, null, 2), "json")}`;
  return codeSpan(title) + input;
}

function asMarkdown(part: ToolContent): string[] {
  if (part.type === "content") return part.content.type === "text" ? [part.content.text] : [];
  if (part.type !== "changes") return [];
  return part.changes.map((change) => {
    const { verb, name } = labelOf(change, part.cwd);
    return `**${verb}** ${codeSpan(name)}\n${fenced(hunksOf(change), "diff")}`;
  });
}
