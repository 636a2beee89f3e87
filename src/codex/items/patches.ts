import { existsSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import type { FileUpdateChange, ThreadItem } from "../generated/protocol.js";

/** Codex does not report modes, and Git needs one to tell a new or deleted file. */
const ASSUMED_MODE = "100644";

/** One edit of one file. */
export interface FilePatch {
  /** Absolute. */
  path: string;
  kind: "add" | "update" | "delete";
  movedTo?: string;
  /** For `git apply`. As in `git diff`, its paths start at the top of the work tree, or else at the thread's folder. */
  patch: string;
}

/** The edits that took effect, in order. */
export function appliedPatches(items: readonly ThreadItem[], cwd: string): FilePatch[] {
  const changes = items.flatMap((item) =>
    item.type === "fileChange" && item.status === "completed" ? item.changes : [],
  );
  return patchesOf(changes, cwd);
}

export function patchesOf(changes: readonly FileUpdateChange[], cwd: string): FilePatch[] {
  if (changes.length === 0) return [];
  const root = workTreeOf(cwd) ?? cwd;
  const name = (path: string, prefix: string) => prefix + relative(root, path).replaceAll(sep, "/");
  return changes.flatMap((change) => {
    const { path, kind } = change;
    const target = movedTo(change);
    // Git refuses a patch that changes nothing.
    if (kind.type === "update" && !target && !change.diff) return [];
    return { path, kind: kind.type, ...(target && { movedTo: target }), patch: gitPatch(change, name) };
  });
}

/** `name` gives a path as the patch is to spell it. `prefix` is Git's `a/` or `b/`, where Git has one. */
export function gitPatch(change: FileUpdateChange, name: (path: string, prefix: string) => string): string {
  const target = movedTo(change) ?? change.path;
  const spell = (path: string, prefix = "") => quotePath(name(path, prefix));
  const [from, to] = [spell(change.path, "a/"), spell(target, "b/")];
  const header = `diff --git ${from} ${to}\n`;
  const body = (before: string, after: string, hunks: string) => hunks && `--- ${before}\n+++ ${after}\n${hunks}`;
  switch (change.kind.type) {
    case "add":
      return `${header}new file mode ${ASSUMED_MODE}\n${body("/dev/null", to, hunksOf(change))}`;
    case "delete":
      return `${header}deleted file mode ${ASSUMED_MODE}\n${body(from, "/dev/null", hunksOf(change))}`;
    case "update": {
      const rename = target === change.path ? "" : `rename from ${spell(change.path)}\nrename to ${spell(target)}\n`;
      return header + rename + body(from, to, hunksOf(change));
    }
  }
}

export function movedTo({ kind }: FileUpdateChange): string | undefined {
  return kind.type === "update" ? (kind.move_path ?? undefined) : undefined;
}

/** A change's unified hunks, without the remark that Codex appends for a move. */
export function hunksOf(change: FileUpdateChange): string {
  if (change.kind.type === "add") return replacementHunk("", change.diff);
  if (change.kind.type === "delete") return replacementHunk(change.diff, "");
  const remark = `\n\nMoved to: ${movedTo(change)}`;
  return change.diff.endsWith(remark) ? change.diff.slice(0, -remark.length) : change.diff;
}

/** The text's lines, each with its own ending. */
export function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

/** One hunk that removes all of one text, and adds all of another. */
export function replacementHunk(before: string, after: string): string {
  const side = (sign: string, text: string) => {
    const lines = linesOf(text);
    const ending = !text || text.endsWith("\n") ? "" : "\n\\ No newline at end of file\n";
    return {
      range: `${sign}${text ? 1 : 0},${lines.length}`,
      body: lines.map((line) => sign + line).join("") + ending,
    };
  };
  const [removed, added] = [side("-", before), side("+", after)];
  return before || after ? `@@ ${removed.range} ${added.range} @@\n${removed.body}${added.body}` : "";
}

/** Quoted as Git does, so that a name cannot pass for a line of the patch. */
function quotePath(path: string): string {
  const toOctal = (control: string) =>
    [...Buffer.from(control)].map((byte) => `\\${byte.toString(8).padStart(3, "0")}`);
  const escaped = path.replace(/["\\]/g, "\\$&").replace(/\p{Cc}/gu, (control) => toOctal(control).join(""));
  return escaped === path ? path : `"${escaped}"`;
}

function workTreeOf(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? undefined : workTreeOf(dirname(folder));
}
