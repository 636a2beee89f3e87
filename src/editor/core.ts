import type { Workspace } from "../workspace/workspace.js";
import type { Tracker } from "./annotations/tracker.js";
import type { EditorEvent, EditorOptions } from "./api.js";
import type { Buffers } from "./buffers.js";
import type { Store } from "./history/store.js";
import type { EditorHost } from "./host.js";
import type { Runtime } from "./runtime.js";

/** What the parts of one engine share. */
export interface Core {
  options: EditorOptions;
  host: EditorHost;
  workspace: Workspace;
  buffers: Buffers;
  runtime: Runtime;
  store: Store;
  tracker: Tracker;
  emit(event: EditorEvent): void;
}
