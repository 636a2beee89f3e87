import type { EditorEvent, EditorOptions } from "./api.js";
import type { Buffers } from "./buffers.js";
import type { HistoryState } from "./history/state.js";
import type { EditorHost } from "./host.js";
import type { Runtime } from "./runtime.js";

/** What the parts of one engine share. */
export interface Core extends HistoryState {
  options: EditorOptions;
  host: EditorHost;
  buffers: Buffers;
  runtime: Runtime;
  /** What the user has done to Codex's work, which the conversation's next prompt tells it. */
  notes: Set<string>;
  emit(event: EditorEvent): void;
}
