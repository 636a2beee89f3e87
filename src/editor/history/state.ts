import type { Workspace } from "../../workspace/workspace.js";
import type { Store } from "./store.js";
import type { Tracker } from "./tracker.js";

/** A workspace's discussions, and where their anchors are now. */
export interface HistoryState {
  workspace: Workspace;
  store: Store;
  tracker: Tracker;
}
