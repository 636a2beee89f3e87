import { hunksOf } from "../../codex/items/patches.js";
import { labelOf } from "../../session/projection/file-changes.js";
import { codeSpan, fenced } from "../../session/projection/messages.js";
import type { ToolCall, ToolContent } from "../../session/updates.js";

/** A whole tool call as text, for a client that would not show its content. */
export function callAsMarkdown(call: ToolCall): string {
  return [headingOf(call), ...(call.content ?? []).flatMap(asMarkdown)].join("\n\n");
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
