import * as z from "zod";
import type { Location } from "../api.js";
import type { LineChange } from "../text/changes.js";
import { type Document, hashOf, linesOf } from "../text/document.js";

const CONTEXT_LINES = 2;
const MAX_KEPT_CHARACTERS = 120;
/** Between the same neighbours, more new lines than this are taken for other code. */
const MAX_GROWTH_LINES = 50;

export const anchorSchema = z.object({
  path: z.string(),
  /** Where the lines are in the text of `revision`, or last were. */
  start: z.int().min(0),
  end: z.int().min(0),
  revision: z.string(),
  state: z.enum(["unchanged", "changed", "detached"]),
  above: z.array(z.string()),
  below: z.array(z.string()),
  /** The lines as they were at first. */
  original: z.object({ first: z.string(), last: z.string(), count: z.int(), hash: z.string(), isUnique: z.boolean() }),
});

/** Some lines of a file, which can be found again after edits. */
export type Anchor = z.infer<typeof anchorSchema>;

export interface Lines {
  path: string;
  revision: string;
  lines: string[];
}

export function linesIn({ path, revision, text }: Document): Lines {
  return { path, revision, lines: linesOf(text) };
}

export function anchorAt(file: Lines, from: number, to: number): Anchor {
  const { lines } = file;
  const end = Math.max(0, Math.min(to, lines.length - 1));
  const start = Math.min(from, end);
  const [first, last] = [kept(lines[start]), kept(lines[end])];
  const original = { first, last, count: end - start + 1, hash: hashLines(lines, start, end), isUnique: false };
  original.isUnique = copiesOf(original, lines).length === 1;
  return { path: file.path, original, ...placed(file, start, end), state: "unchanged" };
}

export function locationOf({ path, start, end, state }: Anchor): Location | undefined {
  return state === "detached" ? undefined : { path, start, end };
}

export function describePlace({ path, start, end }: Location): string {
  return `${path}:${start + 1}${end > start ? `-${end + 1}` : ""}`;
}

/** Moves the anchor through the changes that turned its revision into `file`. */
export function follow(anchor: Anchor, changes: readonly LineChange[], file: Lines): void {
  if (anchor.state === "detached") return relocate(anchor, file);
  const [start, end] = [mapLine(anchor.start, changes, "start"), mapLine(anchor.end, changes, "end")];
  if (start <= end && hashLines(file.lines, start, end) === anchor.original.hash) {
    return settle(anchor, file, start, end);
  }
  // A diff shows moved lines as deleted.
  const moved = findOriginal(anchor, file.lines);
  if (moved !== undefined) settle(anchor, file, moved, moved + anchor.original.count - 1);
  else if (start <= end) settle(anchor, file, start, end);
  else detach(anchor, file.revision);
}

/** Finds the anchor by its content, when what happened to the file is unknown. */
export function relocate(anchor: Anchor, file: Lines): void {
  const found = findOriginal(anchor, file.lines);
  if (found !== undefined) return settle(anchor, file, found, found + anchor.original.count - 1);
  const between = anchor.state === "detached" ? undefined : findBetweenNeighbours(anchor, file.lines);
  if (between) settle(anchor, file, ...between);
  else detach(anchor, file.revision);
}

export function detach(anchor: Anchor, revision: string): void {
  Object.assign(anchor, { state: "detached", revision });
}

function settle(anchor: Anchor, file: Lines, start: number, end: number): void {
  const state = hashLines(file.lines, start, end) === anchor.original.hash ? "unchanged" : "changed";
  Object.assign(anchor, placed(file, start, end), { state });
}

function placed({ lines, revision }: Lines, start: number, end: number) {
  const above = lines.slice(Math.max(0, start - CONTEXT_LINES), start).map(kept);
  return { start, end, revision, above, below: lines.slice(end + 1, end + 1 + CONTEXT_LINES).map(kept) };
}

function mapLine(line: number, changes: readonly LineChange[], side: "start" | "end"): number {
  let shift = 0;
  for (const { start, removed, lines } of changes) {
    if (line < start) break;
    if (line < start + removed) {
      // Lines that were rewritten one for one keep their places.
      if (removed === lines.length) break;
      return start + shift + (side === "start" ? 0 : lines.length - 1);
    }
    shift += lines.length - removed;
  }
  return line + shift;
}

/** Lines that once had a twin are only recognised with both their neighbours, so that the twin is never taken. */
function findOriginal(anchor: Anchor, lines: string[]): number | undefined {
  const { original } = anchor;
  const hasNeighbours = (at: number) =>
    followsAbove(anchor, lines, at) && precedesBelow(anchor, lines, at + original.count);
  return (
    (original.isUnique ? only(copiesOf(original, lines)) : undefined) ?? only(copiesOf(original, lines, hasNeighbours))
  );
}

function findBetweenNeighbours(anchor: Anchor, lines: string[]): [number, number] | undefined {
  const gaps = Array.from({ length: lines.length + 1 }, (_, index) => index);
  const start = only(gaps.filter((at) => followsAbove(anchor, lines, at)));
  if (start === undefined) return undefined;
  const reach = gaps.slice(start, start + anchor.end - anchor.start + 2 + MAX_GROWTH_LINES);
  const after = only(reach.filter((at) => precedesBelow(anchor, lines, at)));
  return after === undefined || after === start ? undefined : [start, after - 1];
}

function followsAbove({ above }: Anchor, lines: string[], at: number): boolean {
  return above.length === 0 ? at === 0 : holds(lines, at - above.length, above);
}

function precedesBelow({ below }: Anchor, lines: string[], at: number): boolean {
  return below.length === 0 ? at === lines.length : holds(lines, at, below);
}

function holds(lines: string[], at: number, expected: string[]): boolean {
  return at >= 0 && at + expected.length <= lines.length && expected.every((line, i) => kept(lines[at + i]) === line);
}

/** At most two, which is enough to tell that there is more than one. */
function copiesOf(
  { first, last, count, hash }: Anchor["original"],
  lines: string[],
  fits = (_at: number) => true,
): number[] {
  const copies: number[] = [];
  for (let at = 0; at + count <= lines.length && copies.length < 2; at++) {
    const end = at + count - 1;
    if (kept(lines[at]) !== first || kept(lines[end]) !== last || !fits(at)) continue;
    if (hashLines(lines, at, end) === hash) copies.push(at);
  }
  return copies;
}

function hashLines(lines: string[], start: number, end: number): string {
  return hashOf(lines.slice(start, end + 1).join("\n"));
}

function kept(line = ""): string {
  return line.slice(0, MAX_KEPT_CHARACTERS);
}

function only(values: number[]): number | undefined {
  return values.length === 1 ? values[0] : undefined;
}
