import { diffArrays } from "diff";

const CONTEXT_LINES = 3;
/** Diffing takes time in the square of this. Past it, everything between the common ends counts as one change. */
const MAX_DIFFERING_LINES = 2000;

/** Replaces `removed` lines from the zero-based line `start` of the old text. */
export interface LineChange {
  start: number;
  removed: number;
  lines: string[];
}

/** In order, and never touching each other. */
export function lineChanges(before: readonly string[], after: readonly string[]): LineChange[] {
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  while (head < shorter && before[head] === after[head]) head++;
  let tail = 0;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const [old, fresh] = [before.slice(head, before.length - tail), after.slice(head, after.length - tail)];
  if (old.length + fresh.length === 0) return [];

  const parts = old.length && fresh.length && diffArrays(old, fresh, { maxEditLength: MAX_DIFFERING_LINES });
  if (!parts) return [{ start: head, removed: old.length, lines: fresh }];
  const changes: LineChange[] = [];
  let line = head;
  let open: LineChange | undefined;
  for (const { added, removed, value } of parts) {
    if (!added && !removed) open = undefined;
    else if (!open) {
      open = { start: line, removed: 0, lines: [] };
      changes.push(open);
    }
    if (open && added) open.lines = open.lines.concat(value);
    if (open && removed) open.removed += value.length;
    if (!added) line += value.length;
  }
  return changes;
}

/** Unified hunks without file headers. Empty when the texts are equal. */
export function unifiedHunks(beforeText: string, afterText: string): string {
  const [before, after] = [terminatedLines(beforeText), terminatedLines(afterText)];
  const groups: LineChange[][] = [];
  let previousEnd = Number.NEGATIVE_INFINITY;
  for (const change of lineChanges(before, after)) {
    if (change.start - previousEnd > 2 * CONTEXT_LINES) groups.push([]);
    groups.at(-1)?.push(change);
    previousEnd = change.start + change.removed;
  }
  let shift = 0;
  const hunks = groups.map((group) => {
    const first = Math.max(0, (group[0]?.start ?? 0) - CONTEXT_LINES);
    const newFirst = first + shift;
    let [line, body] = [first, ""];
    for (const { start, removed, lines } of group) {
      body += marked(" ", before.slice(line, start)) + marked("-", before.slice(start, start + removed));
      body += marked("+", lines);
      line = start + removed;
      shift += lines.length - removed;
    }
    const end = Math.min(before.length, line + CONTEXT_LINES);
    return `@@ -${span(first, end)} +${span(newFirst, end + shift)} @@\n${body}${marked(" ", before.slice(line, end))}`;
  });
  return hunks.join("");
}

/** The zero-based line of the new text at which each run of changed lines starts. */
export function changedLines(hunks: string): number[] {
  const starts: number[] = [];
  let [line, inChange] = [0, false];
  for (const row of hunks.split("\n")) {
    const header = /^@@ -\S+ \+(\d+)/.exec(row);
    if (header) line = Math.max(0, Number(header[1]) - 1);
    if (row.startsWith("\\")) continue;
    const isChange = row.startsWith("+") || row.startsWith("-");
    if (isChange && !inChange) starts.push(line);
    inChange = isChange;
    if (row.startsWith("+") || row.startsWith(" ")) line++;
  }
  return starts;
}

/** Lines that keep their newline, so that a missing last one is a difference. */
export function terminatedLines(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

function marked(sign: string, lines: string[]): string {
  return lines.map((line) => sign + (line.endsWith("\n") ? line : `${line}\n\\ No newline at end of file\n`)).join("");
}

function span(first: number, end: number): string {
  return `${end === first ? first : first + 1},${end - first}`;
}
