import { realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Baseline } from "./snapshot/baseline.js";
import { lookUp, type Snapshot } from "./snapshot/scan.js";
import { type Entry, hasContent, isSame, type Restorable } from "./tree/entry.js";
import { isSafeName, type Name, nameOf, textOf } from "./tree/names.js";
import { forEachPaced } from "./tree/paced.js";
import { TreeReader } from "./tree/reader.js";
import type { Gap, StoredChange } from "./turn-record.js";

/** The kernel stamps files by a clock that lags this much at most. */
const CLOCK_LAG_MS = 20;

export interface Comparison {
  root: string;
  baseline: Baseline;
  before: Snapshot;
  after: Snapshot;
  /** Absolute paths that the turn is known to have written. */
  written: string[];
  /** For a turn whose process died: the last moment at which it may have been alive. */
  aliveUntil?: number;
}

/** What changed between two snapshots, sorted by name, and what changed without being covered. */
export async function compare(comparison: Comparison): Promise<{ changes: StoredChange[]; gaps: Gap[] }> {
  const { root, baseline, before, after, written, aliveUntil } = comparison;
  const reader = new TreeReader(root);
  const gaps = new Map<string, Gap["reason"]>();
  const inodes = new Set<number | undefined>();
  const found: StoredChange[] = [];

  await forEachPaced([...new Set([...before.entries.keys(), ...after.entries.keys()])].sort(), (name) => {
    const [old, now] = [lookUp(before, baseline, name), lookUp(after, baseline, name)];
    if (hasContent(old.entry)) inodes.add(old.entry.inode);
    const hidden = [old, now].find(({ entry }) => entry?.kind === "uncovered");
    if (hidden?.entry?.kind === "uncovered") {
      if (isNoteworthy(old.entry, now.entry)) gaps.set(textOf(hidden.name), hidden.entry.reason);
    } else if (!isSame(old.entry, now.entry) && isSafeName(name)) {
      found.push({ name, before: old.entry as Restorable, after: now.entry as Restorable });
    }
  });

  const changes: StoredChange[] = [];
  await forEachPaced(found, (change) => {
    const stats = reader.stat(change.name);
    if (typeof stats !== "object") return void changes.push(change);
    // An old file under a new name, whose old name was not covered: removing it would lose it.
    const isOld = stats.birthtimeMs > 0 && stats.birthtimeMs < before.takenAt - CLOCK_LAG_MS;
    if (stats.isFile() && !hasContent(change.before) && isOld && !inodes.has(stats.ino)) {
      gaps.set(textOf(change.name), "movedIn");
    } else if (aliveUntil !== undefined && (stats.isDirectory() ? stats.birthtimeMs : stats.ctimeMs) > aliveUntil) {
      changes.push({ ...change, isLate: true });
    } else changes.push(change);
  });

  for (const path of written) {
    const name = nameOf(root, physicalPath(path));
    if (name === undefined || !isSafeName(name)) gaps.set(path, "outside");
    else {
      const { entry } = lookUp(after, baseline, name);
      if (entry?.kind === "uncovered") gaps.set(textOf(name), entry.reason);
    }
  }
  return { changes, gaps: [...gaps].map(([path, reason]) => ({ path, reason })) };
}

export function nestedRepositories({ entries }: Snapshot): Name[] {
  return [...entries].flatMap(([name, entry]) =>
    entry?.kind === "uncovered" && entry.reason === "nested" ? [name] : [],
  );
}

/** Builds and tests make ignored files all the time, so only their disappearance is news. */
function isNoteworthy(old: Entry, now: Entry): boolean {
  if (!old) return !(now?.kind === "uncovered" && now.reason === "ignored");
  if (!now || old.kind === "folder" || now.kind === "folder") return true;
  return old.stamp !== now.stamp || (old.kind !== now.kind && old.stamp === undefined);
}

export function physicalPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return dirname(path) === path ? path : join(physicalPath(dirname(path)), basename(path));
  }
}
