import { isAbsolute, relative } from "node:path";
import type { FileUpdateChange } from "../../codex/generated/protocol.js";
import type { ToolCall } from "../updates.js";

const MAX_FILES_IN_TITLE = 5;
const HUNK_HEADER = /^@@ -\d+(?:,\d+)? \+(\d+)/;

export function describeChanges(changes: FileUpdateChange[], cwd: string): Partial<ToolCall> {
  const name = (path: string) => displayPath(path, cwd);
  const verbs = new Set(changes.map(verbOf));
  const [verb = "Edit"] = verbs.size === 1 ? verbs : [];
  const names = changes.slice(0, MAX_FILES_IN_TITLE).map((change) => {
    const target = movedTo(change);
    return target ? `${name(change.path)} → ${name(target)}` : name(change.path);
  });
  const others = changes.length - names.length;
  return {
    name: "apply_patch",
    // Editors preview and follow only calls of this kind, so deletions and moves have it too.
    kind: "edit",
    title: `${verb} ${names.join(", ")}${others > 0 ? ` and ${others} more` : ""}`,
    content: [{ type: "changes", changes }],
    locations: changes.map((change) => ({ path: movedTo(change) ?? change.path, line: firstChangedLine(change) })),
  };
}

export function displayPath(path: string, cwd: string): string {
  const inside = relative(cwd, path);
  return !inside || /^\.\.([\\/]|$)/.test(inside) || isAbsolute(inside) ? path : inside;
}

export function movedTo({ kind }: FileUpdateChange): string | undefined {
  return kind.type === "update" ? (kind.move_path ?? undefined) : undefined;
}

/** An update's unified hunks, without the remark that Codex appends for a move. */
export function hunksOf(change: FileUpdateChange): string {
  const remark = `\n\nMoved to: ${movedTo(change)}`;
  return change.diff.endsWith(remark) ? change.diff.slice(0, -remark.length) : change.diff;
}

/** The text's lines, each with its own ending. */
export function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

function verbOf(change: FileUpdateChange): string {
  if (change.kind.type === "update") return movedTo(change) ? "Move" : "Edit";
  return change.kind.type === "add" ? "Create" : "Delete";
}

/** Counted from 1, in the file as it is afterwards. */
function firstChangedLine(change: FileUpdateChange): number {
  if (change.kind.type !== "update") return 1;
  const [header = "", ...body] = linesOf(hunksOf(change));
  const contextLines = body.findIndex((line) => !line.startsWith(" "));
  return Math.max(1, Number(HUNK_HEADER.exec(header)?.[1] ?? 1) + Math.max(0, contextLines));
}
