import { isAbsolute, relative } from "node:path";
import type { FileUpdateChange } from "../../codex/generated/protocol.js";
import { hunksOf, linesOf, movedTo } from "../../codex/items/patches.js";
import { type FileChange, type ToolCall, type ToolContent, textContent } from "../updates.js";
import { codeSpan, fenced } from "./messages.js";

const MAX_FILES_IN_TITLE = 100;
const HUNK_HEADER = /^@@ -\d+(?:,\d+)? \+(\d+)/;

export function describeChanges(changes: FileChange[], cwd: string): Partial<ToolCall> {
  const labels = changes.slice(0, MAX_FILES_IN_TITLE).map((change) => labelOf(change, cwd));
  const namesFor = (wanted: string) => labels.filter(({ verb }) => verb === wanted).map(({ name }) => name);
  const phrases = [...new Set(labels.map(({ verb }) => verb))].map((verb) => `${verb} ${namesFor(verb).join(", ")}`);
  const others = changes.length - labels.length;
  return {
    name: "apply_patch",
    // Editors preview and follow only calls of this kind, so deletions and moves have it too.
    kind: "edit",
    title: `${phrases.join("; ") || "Edit files"}${others > 0 ? ` and ${others} more` : ""}`,
    content: [{ type: "changes", changes, cwd }, ...changes.flatMap((change) => lossOf(change, cwd))],
    locations: changes.map((change) => ({ path: movedTo(change) ?? change.path, line: firstChangedLine(change) })),
  };
}

/** What a change does, and to which file. */
export function labelOf(change: FileChange, cwd: string | undefined): { verb: string; name: string } {
  const shown = (path: string) => (cwd ? displayPath(path, cwd) : path);
  const [name, target] = [shown(change.path), movedTo(change)];
  if (target) return { verb: "Move", name: `${name} → ${shown(target)}${change.overwrites ? " (overwrites it)" : ""}` };
  return {
    verb: change.overwrites ? "Overwrite" : { add: "Create", delete: "Delete", update: "Edit" }[change.kind.type],
    name,
  };
}

/** What a change overwrites, where its diff cannot show that. */
function lossOf(change: FileChange, cwd: string): ToolContent[] {
  const target = change.kind.type === "add" ? change.path : movedTo(change);
  if (!target || !change.overwrites) return [];
  const { text } = change.overwrites;
  const lost = text === undefined ? "Its content is lost, and cannot be shown." : `This text is lost:\n${fenced(text)}`;
  return [textContent(`${codeSpan(displayPath(target, cwd))} exists. ${lost}`)];
}

export function displayPath(path: string, cwd: string): string {
  const inside = relative(cwd, path);
  return !inside || /^\.\.([\\/]|$)/.test(inside) || isAbsolute(inside) ? path : inside;
}

/** Counted from 1, in the file as it is afterwards. */
function firstChangedLine(change: FileUpdateChange): number {
  if (change.kind.type !== "update") return 1;
  const [header = "", ...body] = linesOf(hunksOf(change));
  const contextLines = body.findIndex((line) => !line.startsWith(" "));
  return Math.max(1, Number(HUNK_HEADER.exec(header)?.[1] ?? 1) + Math.max(0, contextLines));
}
