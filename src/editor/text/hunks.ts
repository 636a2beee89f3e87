import { type LineChange, lineChanges, terminatedLines } from "./changes.js";

/** The changes between two texts. Their lines keep their newlines. */
export function changesBetween(before: string, after: string): LineChange[] {
  return lineChanges(terminatedLines(before), terminatedLines(after));
}

/** Takes some or all of what `changesBetween` gave, in order. */
export function withChanges(text: string, changes: readonly LineChange[]): string {
  const lines = terminatedLines(text);
  let [result, line] = ["", 0];
  for (const change of changes) {
    result += lines.slice(line, change.start).join("") + change.lines.join("");
    line = change.start + change.removed;
  }
  return result + lines.slice(line).join("");
}

/** What two sides made of `base`, together. `undefined` when both changed the same lines. */
export function merged(base: string, mine: string, theirs: string): string | undefined {
  if (theirs === base || theirs === mine) return mine;
  const changes = [...changesBetween(base, mine), ...changesBetween(base, theirs)].sort(
    (a, b) => a.start - b.start || a.removed - b.removed,
  );
  const clashes = changes.some((change, index) => {
    const next = changes[index + 1];
    if (!next) return false;
    const leavesLineOpen = change.lines.at(-1)?.endsWith("\n") === false;
    const insertAtOnePlace = next.start === change.start && next.removed === 0;
    return leavesLineOpen || insertAtOnePlace || next.start < change.start + change.removed;
  });
  return clashes ? undefined : withChanges(base, changes);
}

/** One run of changed lines in a unified diff, with the unchanged lines that the diff shows around it. */
interface Run {
  /** Where `added` began in the diff's new text. */
  line: number;
  above: string[];
  removed: string[];
  added: string[];
  below: string[];
}

/**
 * Takes a unified diff back out of a text that may have changed since. A run of changes that is already out counts as
 * `gone`, and one that cannot be found either way as `lost`.
 */
export function reverted(text: string, diff: string): { text: string; found: number; gone: number; lost: number } {
  const lines = terminatedLines(text);
  const changes: LineChange[] = [];
  let [gone, lost, from, drift] = [0, 0, 0, 0];
  for (const run of runsIn(diff)) {
    const match = locate(lines, run, from, run.line + drift);
    if (!match) {
      lost++;
      continue;
    }
    const { start, side } = match;
    if (side === run.added) changes.push({ start, removed: side.length, lines: run.removed });
    else gone++;
    [from, drift] = [start + side.length, start + side.length - run.line - run.added.length];
  }
  return { text: withChanges(text, changes), found: changes.length, gone, lost };
}

/** The diff that leads the other way. */
export function inverted(diff: string): string {
  return diff.replace(/(?<=^|\n)(?:@@ -(\S+) \+(\S+)|[+-])/g, (match, old, fresh) =>
    old ? `@@ -${fresh} +${old}` : match === "+" ? "-" : "+",
  );
}

/** Asks for less and less of the context, but never for none, so that a twin elsewhere is not taken. */
function locate(lines: string[], run: Run, from: number, expected: number) {
  const holds = (at: number, wanted: string[]) => at >= 0 && wanted.every((line, index) => lines[at + index] === line);
  // No context on a side means that the run was at that end of the file.
  const fitsAbove = (start: number, count: number) =>
    run.above.length === 0 ? start === 0 : holds(start - Math.min(count, run.above.length), run.above.slice(-count));
  const fitsBelow = (end: number, count: number) =>
    run.below.length === 0 ? end === lines.length : holds(end, run.below.slice(0, count));
  const tests = [
    (start: number, end: number) => fitsAbove(start, Infinity) && fitsBelow(end, Infinity),
    (start: number, end: number) => end > start && (fitsAbove(start, Infinity) || fitsBelow(end, Infinity)),
    (start: number, end: number) => fitsAbove(start, 1) && fitsBelow(end, 1),
  ];
  for (const fits of tests) {
    let best: { start: number; side: string[] } | undefined;
    for (const side of [run.added, run.removed]) {
      for (let start = from; start + side.length <= lines.length; start++) {
        const isNearer = !best || Math.abs(start - expected) < Math.abs(best.start - expected);
        if (isNearer && holds(start, side) && fits(start, start + side.length)) best = { start, side };
      }
    }
    if (best) return best;
  }
  return undefined;
}

function runsIn(diff: string): Run[] {
  const runs: Run[] = [];
  let [line, context] = [0, [] as string[]];
  let open: Run | undefined;
  for (const [, sign, content = "", noNewline] of diff.matchAll(/([^\n])([^\n]*\n)(\\[^\n]*\n)?/g)) {
    const text = noNewline ? content.slice(0, -1) : content;
    if (sign === "@") [line, context, open] = [Math.max(0, Number(/\+(\d+)/.exec(text)?.[1]) - 1), [], undefined];
    else if (sign === " ") {
      context.push(text);
      [line, open] = [line + 1, undefined];
    } else {
      if (!open) {
        open = { line, above: context, removed: [], added: [], below: [] };
        context = open.below;
        runs.push(open);
      }
      (sign === "+" ? open.added : open.removed).push(text);
      line += Number(sign === "+");
    }
  }
  return runs;
}
