import { rm } from "node:fs/promises";
import { join } from "node:path";
import { compare, nestedRepositories } from "./compare.js";
import type { OpenTurn } from "./open-turn.js";
import { borrowedContents } from "./snapshot/blobs.js";
import type { SnapshotCache } from "./snapshot/cache.js";
import { Contents } from "./snapshot/contents.js";
import { type Content, type Entry, hasContent } from "./tree/entry.js";
import { textOf } from "./tree/names.js";
import { forEachPaced } from "./tree/paced.js";
import { type Gap, type StoredChange, type TurnRecord, writeTurnRecord } from "./turn-record.js";
import { startingFromUnsaved, type UnsavedTexts } from "./unsaved.js";

/** Both versions of all that one turn changed. The smallest changes come first. */
const MAX_TURN_BYTES = 512 * 1024 * 1024;

export interface Recorded {
  /** `undefined` when there is nothing to say about the turn. It is stored only if files changed. */
  record: TurnRecord | undefined;
  /** About how much the store grew. */
  addedBytes: number;
}

/** Takes a turn's second snapshot, and stores the difference in `folder`. */
export function recordTurn(
  cache: SnapshotCache,
  turn: OpenTurn,
  folder: string,
  ending: { written: string[]; unsaved?: UnsavedTexts; aliveUntil?: number },
): Promise<Recorded> {
  return cache.exclusively(async () => {
    try {
      const { root } = turn.repository;
      const baseline = await cache.baseline(turn.baseline);
      const before = { ...turn, entries: new Map(turn.entries) };
      const { snapshot: after, readBytes } = await cache.take(baseline, before);
      const compared = await compare({ root, baseline, before, after, ...ending });
      const { changes, left, bytes } = withinLimit(
        startingFromUnsaved(compared.changes, root, cache.contents, ending.unsaved),
      );
      const gaps = [...compared.gaps, ...left];
      const unwatched: Gap[] = [
        ...nestedRepositories(after).map((name) => ({ path: textOf(name), reason: "nested" as const })),
        ...turn.otherDirectories.map((path) => ({ path, reason: "outside" as const })),
      ].filter(({ path }) => !gaps.some((gap) => gap.path === path));
      const movedHead = before.head !== after.head;
      const wasInterrupted = ending.aliveUntil !== undefined;
      const record = { root, label: turn.label, changes, gaps, unwatched, movedHead, wasInterrupted };

      if (!changedFiles(record)) {
        return { record: movedHead || gaps.length > 0 ? { ...record, changes: [] } : undefined, addedBytes: readBytes };
      }
      const needed = changes.flatMap((change) => [change.before, change.after] as Entry[]).filter(hasContent);
      const contents = turnContents(folder);
      const borrowed = needed.filter(({ blob }) => blob);
      const copied = needed.filter(({ blob }) => !blob);
      for await (const [content, blob] of borrowedContents(baseline.shadow.gitWithObjects, borrowed))
        contents.add(content, blob);
      await forEachPaced(copied, (content) => contents.copy(content, cache.contents));
      await writeTurnRecord(folder, record);
      return { record, addedBytes: readBytes + bytes };
    } catch (error) {
      await rm(folder, { recursive: true, force: true });
      await cache.distrustBaselines();
      throw error;
    }
  });
}

export function turnContents(turnFolder: string): Contents {
  return new Contents(join(turnFolder, "contents"));
}

export function changedFiles({ changes }: TurnRecord): boolean {
  return changes.some(({ isLate }) => !isLate);
}

function withinLimit(all: StoredChange[]): { changes: StoredChange[]; left: Gap[]; bytes: number } {
  const sizeOf = ({ before, after }: StoredChange) =>
    ((before as Content)?.size ?? 0) + ((after as Content)?.size ?? 0);
  const over = new Set<StoredChange>();
  let bytes = 0;
  for (const change of all.toSorted((one, other) => sizeOf(one) - sizeOf(other))) {
    if (bytes + sizeOf(change) > MAX_TURN_BYTES) over.add(change);
    else bytes += sizeOf(change);
  }
  const left = [...over].map(({ name }) => ({ path: textOf(name), reason: "overLimit" as const }));
  return { changes: all.filter((change) => !over.has(change)), left, bytes };
}
