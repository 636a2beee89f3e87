import { join, relative } from "node:path";
import type { FileUpdateChange } from "../../../codex/generated/protocol.js";
import { codexHome } from "../../../codex/home.js";
import { movedTo } from "../../../codex/items/patches.js";
import type { Transcript } from "./transcript.js";

export interface ChangedFile {
  /** Relative to the run's folder. */
  path: string;
  status: "added" | "modified" | "deleted";
}

/** From the snapshots for undo, which also show what commands wrote. Without those, from Codex's edits. */
export async function changedFiles(
  { snapshotId: id, edits }: Transcript,
  sessionId: string,
  cwd: string,
): Promise<ChangedFile[]> {
  const files = (id && (await fromSnapshots(sessionId, id))) || fromEdits(edits);
  return files.map(({ path, status }) => ({ path: relative(cwd, path), status }));
}

async function fromSnapshots(sessionId: string, id: string): Promise<ChangedFile[] | undefined> {
  const { UndoStore } = await import("../../../undo/store.js");
  const turn = await new UndoStore(codexHome()).history(sessionId).changes({ id });
  return turn?.files.map(({ path, status }) => ({ path: join(turn.root, path), status }));
}

function fromEdits(edits: FileUpdateChange[]): ChangedFile[] {
  const files = new Map<string, { existed: boolean; exists: boolean }>();
  const note = (path: string, existed: boolean, exists: boolean) =>
    files.set(path, { existed: files.get(path)?.existed ?? existed, exists });
  for (const edit of edits) {
    const target = movedTo(edit);
    note(edit.path, edit.kind.type !== "add", edit.kind.type !== "delete" && !target);
    if (target) note(target, false, true);
  }
  return [...files].flatMap(([path, { existed, exists }]) => {
    if (!existed && !exists) return [];
    return { path, status: existed && exists ? "modified" : exists ? "added" : "deleted" };
  });
}
