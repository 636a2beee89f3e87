import { isUtf8 } from "node:buffer";
import { FILE_HEADERS_ONLY, formatPatch, structuredPatch } from "diff";
import type { Contents } from "./snapshot/contents.js";
import { type Content, hasContent, type Restorable } from "./tree/entry.js";
import { foldersAbove, type Name, textOf } from "./tree/names.js";

/** Larger files are named, and not shown. */
const MAX_SHOWN_BYTES = 1024 * 1024;
/** Diffing takes time in the square of this. Past it, the whole file is shown as replaced. */
const MAX_DIFFERING_LINES = 1000;

/** One changed entry of a work tree. */
export interface FileChange {
  /** Relative to the work tree, with `/` between components. An empty folder's ends with `/`. */
  path: string;
  status: "added" | "modified" | "deleted";
}

export interface FileDiff extends FileChange {
  /** The permission bits of each side that exists. */
  modes: { before?: number; after?: number };
  /** Both sides, `null` for an absent one. It is `undefined` where a side is no text file, or is above 1 MB. */
  texts(): { before: string | null; after: string | null } | undefined;
  /** Unified hunks without file headers. Empty without `texts`. */
  hunks(): string;
  /** What the texts cannot show, such as "binary" or "mode 644 → 755". */
  remark(): string | undefined;
}

export interface Transition {
  name: Name;
  from: Restorable;
  to: Restorable;
  /** Where the contents of each side are. */
  fromContents: Contents;
  toContents: Contents;
}

/** A folder that came or went with its files is left out. */
export function describeTransitions(transitions: Transition[]): FileDiff[] {
  const parents = new Set(transitions.flatMap(({ name }) => foldersAbove(name)));
  return transitions.filter((one) => !isFolderOnly(one) || !parents.has(one.name)).map(describe);
}

export function isFolderOnly({ from, to }: Transition): boolean {
  return !hasContent(from) && !hasContent(to);
}

function describe(transition: Transition): FileDiff {
  const { name, from, to, fromContents, toContents } = transition;
  const texts = () => {
    const [before, after] = [textIn(from, fromContents), textIn(to, toContents)];
    return before === undefined || after === undefined || isFolderOnly(transition) ? undefined : { before, after };
  };
  const isThere = (side: Restorable) => (isFolderOnly(transition) ? side !== null : hasContent(side));
  return {
    path: textOf(name) + (isFolderOnly(transition) ? "/" : ""),
    status: isThere(from) ? (isThere(to) ? "modified" : "deleted") : "added",
    modes: { before: from?.mode, after: to?.mode },
    texts,
    hunks() {
      const sides = texts();
      return sides ? unifiedHunks(sides.before ?? "", sides.after ?? "") : "";
    },
    remark() {
      if (isFolderOnly(transition)) return "folder";
      const shown = (side: Restorable, contents: Contents) =>
        side?.kind === "link" ? `link to ${textOf(contents.read(side).toString("latin1"))}` : side?.kind;
      if (from?.kind === "link" || to?.kind === "link") {
        return [shown(from, fromContents), shown(to, toContents)].filter(Boolean).join(" → ");
      }
      const sides = [from, to].filter(hasContent) as Content[];
      const [first, second = first] = sides.map(({ mode }) => mode.toString(8));
      const remarks = first === second ? [] : [`mode ${first} → ${second}`];
      if (sides.some(({ size }) => size > MAX_SHOWN_BYTES)) remarks.push("too large to show");
      else if (!texts()) remarks.push("binary");
      return remarks.join(", ") || undefined;
    },
  };
}

export function asText(bytes: Buffer): string | undefined {
  return isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : undefined;
}

function textIn(side: Restorable, contents: Contents): string | null | undefined {
  if (!hasContent(side)) return null;
  return side.kind === "file" && side.size <= MAX_SHOWN_BYTES ? asText(contents.read(side)) : undefined;
}

function unifiedHunks(before: string, after: string): string {
  const hunksOf = (old: string, fresh: string) => structuredPatch("", "", old, fresh, "", "", { context: 3 }).hunks;
  const limited = { context: 3, maxEditLength: MAX_DIFFERING_LINES };
  let hunks = before && after ? structuredPatch("", "", before, after, "", "", limited)?.hunks : undefined;
  if (!hunks) {
    const [[removed], [added]] = [hunksOf(before, ""), hunksOf("", after)];
    const lines = [...(removed?.lines ?? []), ...(added?.lines ?? [])];
    const ranges = { oldStart: 1, oldLines: removed?.oldLines ?? 0, newStart: 1, newLines: added?.newLines ?? 0 };
    hunks = lines.length > 0 ? [{ ...ranges, lines }] : [];
  }
  const names = { oldFileName: "a", newFileName: "b", oldHeader: undefined, newHeader: undefined };
  return hunks.length > 0 ? formatPatch({ ...names, hunks }, FILE_HEADERS_ONLY).replace(/^.*\n.*\n/, "") : "";
}
