import type { FileDiff } from "./changes.js";
import type { Conflict } from "./restore.js";
import type { Direction } from "./stacks.js";
import type { Gap } from "./turn-record.js";

/** What a turn did to its work tree. */
export interface TurnChanges {
  /** Names the turn to `plan`. */
  id: string;
  root: string;
  /** The start of the prompt. */
  label: string;
  files: FileDiff[];
  /** What changed, or was patched, where undo does not reach. */
  gaps: Gap[];
  /** Places that commands could have changed unseen: nested repositories, and the session's other directories. */
  unwatched: Gap[];
  /** The turn made commits or moved HEAD. Undo leaves those. */
  movedHead: boolean;
  /** Its process died, so the second snapshot was taken later. */
  wasInterrupted: boolean;
  /** Why there is no undo for this turn. `files` is then empty. */
  problem?: string;
  /** In the changes of a whole session: how many turns are left out, having no snapshot of this work tree. */
  missingTurns?: number;
}

/** What an undo or redo would do. Nothing has changed yet. */
export interface RestorePlan {
  direction: Direction;
  turn: TurnChanges;
  /** From the files as they are, to how they will be. */
  files: FileDiff[];
  conflicts: Conflict[];
  /**
   * Checks each path again, and restores no more than `files`. With no files it only passes over the turn, so that
   * the next plan is for the one beyond.
   */
  apply(): Promise<RestoreResult>;
}

export interface RestoreResult {
  direction: Direction;
  turn: TurnChanges;
  files: FileDiff[];
  conflicts: Conflict[];
  /** Paths that the system refused. The turn then stays in its place, so that the restore can be repeated. */
  failures: Conflict[];
}
