import type { Connection } from "../connection/connection.js";
import type { LoadedThread } from "./loaded-thread.js";

export interface ChangedFile {
  /** Relative to the work tree, with `/` between components. An empty folder's ends with `/`. */
  path: string;
  status: "added" | "modified" | "deleted";
  /** Unified hunks. Empty for what is not text, or is above 1 MB. It reads the store, so call it before that expires. */
  diff(): string;
}

export interface TurnChanges {
  files: ChangedFile[];
  /** Sentences about what an undo would not take back, such as a commit or an ignored file. */
  notes: string[];
  /** Why there is no undo for this turn. `files` is then empty, whatever the turn did. */
  problem?: string;
}

/** `files` is what the undo or redo itself changed. With `problem`, it only passed over a turn. */
export interface RestoreResult extends TurnChanges {
  /** Paths that were left alone, because they have changed since. */
  conflicts: Array<{ path: string; reason: string }>;
  /** Paths that could not be written. Repeating the call tries them again. */
  failures: Array<{ path: string; reason: string }>;
}

/** Snapshots belong to a higher layer, so the package's entry supplies them. */
export interface ThreadUndo {
  /** Neither this nor `end` rejects. */
  begin(label: string, cwd: string | undefined): Promise<void>;
  end(): Promise<TurnChanges>;
  restore(direction: "undo" | "redo"): Promise<RestoreResult | undefined>;
}

export type OpenUndo = (connection: Connection, thread: LoadedThread) => ThreadUndo;
