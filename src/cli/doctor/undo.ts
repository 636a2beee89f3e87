import { messageOf } from "../../base/errors.js";
import { codexHome } from "../../codex/home.js";
import { UndoStore } from "../../undo/store.js";
import { findExecutable } from "../../workspace/executable.js";
import { type Outcome, ok, skipped, warning } from "./finding.js";

export async function checkUndo(): Promise<Outcome> {
  const store = new UndoStore(codexHome());
  try {
    const size = `${((await store.size()) / 1024 ** 2).toFixed(1)} MB of snapshots in ${store.folder}`;
    return findExecutable("git") ? ok(size) : skipped(`Git is not on PATH, so turns have no undo. ${size}`);
  } catch (error) {
    return warning(`The snapshots cannot be read: ${messageOf(error)}`, `Make ${store.folder} yours, or delete it.`);
  }
}
