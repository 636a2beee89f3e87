import { join } from "node:path";
import type { FileUpdateChange } from "../../codex/generated/protocol.js";
import type { FileDiff } from "../../undo/changes.js";
import { codeSpan } from "../projection/messages.js";
import { type ToolContent, textContent } from "../updates.js";

/** Editors slow down badly past these. */
const MAX_DIFFS = 50;
const MAX_DIFF_CHARACTERS = 1_000_000;
const MAX_LISTED = 200;

const VERBS = { added: "Create", modified: "Edit", deleted: "Delete" };

/** Diffs of the text files, and a list of the rest. */
export function shownChanges(root: string, files: FileDiff[]): ToolContent[] {
  const changes: FileUpdateChange[] = [];
  const listed: string[] = [];
  let characters = 0;
  for (const file of files.slice(0, MAX_DIFFS + MAX_LISTED)) {
    const hasRoom = changes.length < MAX_DIFFS && characters < MAX_DIFF_CHARACTERS;
    const change = hasRoom ? toFileChange(root, file) : undefined;
    const remark = hasRoom ? file.remark() : "not shown";
    if (change) changes.push(change);
    characters += change?.diff.length ?? 0;
    if (!change || remark) {
      // A link's remark holds its target, which can be any text.
      const detail = remark?.includes("link to") ? codeSpan(remark) : remark;
      listed.push(`**${VERBS[file.status]}** ${codeSpan(file.path)}${detail ? ` (${detail})` : ""}`);
    }
  }
  if (files.length > MAX_DIFFS + MAX_LISTED) listed.push(`and ${files.length - MAX_DIFFS - MAX_LISTED} more`);
  return [
    ...(changes.length > 0 ? [{ type: "changes", changes, cwd: root } as const] : []),
    ...(listed.length > 0 ? [textContent(listed.join("\n\n"))] : []),
  ];
}

function toFileChange(root: string, file: FileDiff): FileUpdateChange | undefined {
  const texts = file.texts();
  const path = join(root, file.path);
  if (!texts || texts.before === texts.after) return undefined;
  if (texts.before === null) return { path, kind: { type: "add" }, diff: texts.after ?? "" };
  if (texts.after === null) return { path, kind: { type: "delete" }, diff: texts.before };
  return { path, kind: { type: "update", move_path: null }, diff: file.hunks() };
}
