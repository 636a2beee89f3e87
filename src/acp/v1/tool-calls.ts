import type * as v1 from "@agentclientprotocol/sdk/unstable";
import { hunksOf, linesOf, movedTo } from "../../codex/items/patches.js";
import { labelOf } from "../../session/projection/file-changes.js";
import { codeSpan } from "../../session/projection/messages.js";
import type { FileChange, ToolCall, ToolContent } from "../../session/updates.js";
import type { ClientProfile } from "../client-profiles.js";

/** Stands for the unchanged lines between two hunks, on both sides. */
const GAP = "…\n";
/** With quotes, dashes and dots, which Zed would make typographic. An underscore within a word means nothing. */
const MARKDOWN_SYNTAX = /[\\`*[\]<>~&$"']|(?<![a-z\d])_|_(?![a-z\d])|(?<=-)-|(?<=\.)\.|^[#+-]|(?<=^\d+)[.)]/gi;

/** A terminal is left out: how it is shown depends on the client, and on what it has been sent. */
export function toToolCall(
  { type: _, id, status, content, title, locations, ...fields }: ToolCall,
  profile: ClientProfile,
  takesSessions: boolean,
) {
  const convert = (part: ToolContent): v1.ToolCallContent[] => {
    if (part.type === "changes") return toDiffs(part, profile);
    if (part.type === "terminal" || (part.type === "session" && !takesSessions)) return [];
    return [part as v1.ToolCallContent];
  };
  return {
    toolCallId: id,
    ...fields,
    title: title && toTitle(title, fields.kind, profile),
    locations: locations?.map(({ path, line }) => ({ path, line: line && line - 1 + profile.firstLine })),
    status: status === "cancelled" ? "failed" : status,
    content: content?.flatMap(convert),
  } satisfies v1.ToolCallUpdate;
}

export function textPart(text: string): v1.ToolCallContent {
  return { type: "content", content: { type: "text", text } };
}

function toTitle(title: string, kind: ToolCall["kind"], { titles }: ClientProfile): string {
  if (titles === "cutUnlessCode") return `\`${title.replaceAll("`", "'").replace(/\s+/g, " ")}\``;
  // A command's title is shown as code.
  return titles === "markdown" && kind !== "execute" ? title.replace(MARKDOWN_SYNTAX, "\\$&") : title;
}

/** One diff a file, not one a hunk. Several follow a list of them all, since a title may be clipped. */
function toDiffs({ changes, cwd }: Extract<ToolContent, { type: "changes" }>, profile: ClientProfile) {
  const diffs = changes.map((change) => toDiff(change, profile));
  if (changes.length < 2) return diffs;
  const labels = changes.map((change) => labelOf(change, cwd)).map(({ verb, name }) => `**${verb}** ${codeSpan(name)}`);
  const list = textPart(labels.join(", "));
  if (profile.diffs !== "unnamed") return [list, ...diffs];
  return [list, ...diffs.flatMap((diff, index) => [textPart(labels[index] ?? ""), diff])];
}

function toDiff(change: FileChange, profile: ClientProfile): v1.ToolCallContent {
  const { path, kind, diff } = change;
  const _meta = { kind: kind.type };
  const noText = profile.diffs === "needOldText" ? "" : null;
  if (kind.type === "add") return { type: "diff", path, oldText: noText, newText: diff, _meta };
  if (kind.type === "delete") return { type: "diff", path, oldText: diff, newText: "", _meta };
  const target = movedTo(change);
  const lines = linesOf(hunksOf(change));
  const texts = { oldText: sideOf(lines, "-"), newText: sideOf(lines, "+") };
  return { type: "diff", path: target ?? path, ...texts, _meta: target ? { ..._meta, movedFrom: path } : _meta };
}

function sideOf(lines: string[], sign: "+" | "-"): string {
  const kept = lines.map((line, index) => {
    if (line.startsWith("@@")) return index === 0 ? "" : GAP;
    if (line[0] !== sign && line[0] !== " ") return "";
    const lacksNewline = lines[index + 1]?.startsWith("\\");
    return line.slice(1, lacksNewline ? -1 : undefined);
  });
  return kept.join("");
}
