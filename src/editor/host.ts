import type { LineChange } from "./text/changes.js";
import type { Position, Range } from "./text/edits.js";

export const EDITOR_ACTIONS = [
  "go_to_definition",
  "go_to_declaration",
  "go_to_implementation",
  "go_to_type_definition",
  "find_references",
  "hover",
  "next_diagnostic",
  "previous_diagnostic",
  "jump_back",
  "jump_forward",
] as const;

export type EditorAction = (typeof EDITOR_ACTIONS)[number];

/** All that the engine asks of an editor. Paths are absolute and physical. A thrown error's message reaches the model. */
export interface EditorHost {
  /** The file's buffer, if it has one. With `load` it gets one, even if it does not exist, without being shown. */
  snapshot(request: { path: string; load: boolean }): Promise<Snapshot | undefined>;
  /** The files whose buffers differ from the disk. */
  unsavedPaths(): Promise<string[]>;
  /** Checks the version and edits in one uninterrupted step, which is also one undo step. It never moves the user. */
  edit(request: EditRequest): Promise<EditOutcome>;
  /** Undoes that step, but only while it is the buffer's latest. */
  undo(request: { path: string; step: string }): Promise<boolean>;
  /** The file was renamed on disk, or deleted if there is no `to`. Its buffer has no unsaved changes, and should follow. */
  moved?(request: { path: string; to?: string }): Promise<void>;
  /** A command may have changed any file. Buffers without unsaved changes should show the disk's text again. */
  reload?(): Promise<void>;
  state(): Promise<EditorState>;
  reveal(request: RevealRequest): Promise<void>;
  /** Acts at the cursor of the file that `state` reports. */
  act(request: { action: EditorAction }): Promise<{ text?: string; locations?: Array<Position & { path: string }> }>;
}

export interface Snapshot {
  /** Without a byte order mark, and with LF for CRLF. */
  text: string;
  /** Differs after every change, and between buffers. */
  version: string;
  unsaved: boolean;
}

export interface EditRequest {
  path: string;
  version: string;
  /** In order. Each refers to the lines before any of them. */
  changes: LineChange[];
  finalNewline: boolean;
  save: boolean;
  /** In milliseconds since 1970. Nobody waits for the edit after that, so it must not be made. */
  deadline: number;
}

export type EditOutcome =
  /** `after` is taken after saving, which may have run a formatter. */
  | { applied: true; after: Snapshot; step: string; saveError?: string }
  | { applied: false; reason: "stale" | "readOnly" | "changedOnDisk" | "expired" };

export interface EditorState {
  /** The file that the user is in, or was last in. */
  active?: { path: string; cursor: Position; selection?: Range; card?: string };
  windows: Array<{ path: string; firstLine: number; lastLine: number }>;
  /** Those of the active file. */
  diagnostics: Array<{ range: Range; severity: string; message: string }>;
  /** The discussion whose popup has the focus. */
  foreground?: string;
}

export interface RevealRequest {
  path: string;
  range?: Range;
  select?: boolean;
  split?: "current" | "horizontal" | "vertical";
  /** Makes this card the window's current one. */
  card?: string;
}
