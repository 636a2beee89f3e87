import { realpathSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { messageOf } from "../base/errors.js";
import { describeTransitions, type Transition } from "./changes.js";
import type { TurnChanges } from "./outcomes.js";
import { turnContents } from "./recording.js";
import type { Place, Step } from "./restore.js";
import type { Direction, StackedTurn } from "./stacks.js";
import { hasContent, isSame } from "./tree/entry.js";
import type { Name } from "./tree/names.js";
import { forEachPaced } from "./tree/paced.js";
import { readTurnRecord, type TurnRecord, turnRecordFile } from "./turn-record.js";

/** A file system commits the flushes that wait together in one go. */
const FLUSHES_AT_ONCE = 32;

/** A turn of a history, with its record if that can still be read. */
export class StoredTurn {
  constructor(
    readonly stacked: StackedTurn,
    readonly folder: string,
    private readonly record: TurnRecord | undefined,
    private readonly problem?: string,
  ) {}

  static async read(sessionFolder: string, stacked: StackedTurn): Promise<StoredTurn> {
    const folder = turnFolder(sessionFolder, stacked.id);
    if (stacked.problem) return new StoredTurn(stacked, folder, undefined, stacked.problem);
    try {
      const record = await readTurnRecord(folder);
      return new StoredTurn(stacked, folder, record, record ? undefined : "Its snapshot has expired.");
    } catch (error) {
      return new StoredTurn(stacked, folder, undefined, messageOf(error));
    }
  }

  get changes(): TurnChanges {
    const { changes: _, ...facts } = this.record ?? NO_RECORD;
    return { id: this.stacked.id, ...facts, files: describeTransitions(this.transitions()), problem: this.problem };
  }

  transitions(): Transition[] {
    return this.#steps("redo", false).filter(({ isLate }) => !isLate);
  }

  /** A redo brings back only what an undo took back. */
  steps(direction: Direction, isHalfRestored: boolean): Step[] {
    const reverted = new Set(this.stacked.reverted);
    return this.#steps(direction, isHalfRestored).filter(
      ({ position }) => direction === "undo" || reverted.has(position),
    );
  }

  /** Where to restore. The work tree must still be where it was, with no link on the way to it. */
  checkedPlace(): Place {
    const root = this.record?.root ?? "";
    // Other sessions may be restoring in the same folder, and the next try must find what a crash left.
    const draftName = `.codex-bridge-undo-${this.stacked.id}`;
    try {
      if (!this.record || realpathSync.native(root) === root) return { root, draftName };
    } catch {
      // The message below covers it.
    }
    throw new Error(`The work tree ${root} has been moved or deleted.`);
  }

  /** The store is about to hold the only copy of what the steps replace, so each side is verified and flushed. */
  async secure(steps: Step[]): Promise<void> {
    const contents = turnContents(this.folder);
    await forEachPaced(steps, ({ from, to }) => {
      for (const side of [from, to]) if (hasContent(side)) contents.read(side);
    });
    const replaced = [...new Set(steps.flatMap(({ from }) => (hasContent(from) ? contents.pathOf(from.hash) : [])))];
    await flush(turnRecordFile(this.folder));
    while (replaced.length > 0) await Promise.all(replaced.splice(-FLUSHES_AT_ONCE).map(flush));
  }

  #steps(direction: Direction, isHalfRestored: boolean): Step[] {
    const contents = turnContents(this.folder);
    const begun = new Set(isHalfRestored ? this.stacked.reverted : []);
    return (this.record?.changes ?? []).map(({ name, before, after, isLate }, position) => {
      const [from, to] = direction === "undo" ? [after, before] : [before, after];
      return {
        name,
        from,
        to,
        fromContents: contents,
        toContents: contents,
        position,
        isLate,
        wasBegun: begun.has(position),
      };
    });
  }
}

async function flush(path: string): Promise<void> {
  const file = await open(path, "r+");
  await file.sync().finally(() => file.close());
}

const NO_RECORD: TurnRecord = {
  root: "",
  label: "",
  changes: [],
  gaps: [],
  unwatched: [],
  movedHead: false,
  wasInterrupted: false,
};

export function turnFolder(sessionFolder: string, id: string): string {
  return join(sessionFolder, "turns", id);
}

/** Each path from before the first of these turns that changed it, to after the last. */
export function combinedChanges(turns: StoredTurn[]): TurnChanges | undefined {
  const all = turns.map(({ changes }) => changes);
  const root = all.findLast((turn) => turn.root)?.root;
  const latest = all.at(-1);
  if (root === undefined || !latest) return latest;

  const merged = new Map<Name, Transition>();
  for (const later of turns
    .filter((_, position) => all[position]?.root === root)
    .flatMap((turn) => turn.transitions())) {
    merged.set(later.name, { ...(merged.get(later.name) ?? later), to: later.to, toContents: later.toContents });
  }
  const transitions = [...merged.keys()].sort().map((name) => merged.get(name) as Transition);
  const missing = all.filter((turn) => turn.root !== root).length;
  return {
    ...latest,
    root,
    label: "",
    files: describeTransitions(transitions.filter(({ from, to }) => !isSame(from, to))),
    gaps: [...new Map(all.flatMap(({ gaps }) => gaps).map((gap) => [gap.path, gap])).values()],
    movedHead: all.some(({ movedHead }) => movedHead),
    wasInterrupted: false,
    problem: undefined,
    missingTurns: missing,
  };
}
