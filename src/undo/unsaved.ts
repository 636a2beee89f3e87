import { physicalPath } from "./compare.js";
import type { Contents } from "./snapshot/contents.js";
import { algorithmOf, hashOf, isSame } from "./tree/entry.js";
import { nameOf } from "./tree/names.js";
import type { StoredChange } from "./turn-record.js";

export type UnsavedTexts = Map<string, Buffer | undefined>;

/** No snapshot has what the user had typed and not saved, so an undo would take it out along with the turn's edit. */
export function startingFromUnsaved(
  changes: StoredChange[],
  root: string,
  contents: Contents,
  unsaved: UnsavedTexts = new Map(),
): StoredChange[] {
  const byName = new Map([...unsaved].map(([path, bytes]) => [nameOf(root, physicalPath(path)), bytes]));
  return changes.flatMap((change) => {
    const { name, after } = change;
    const bytes = byName.get(name);
    if (!bytes || after?.kind !== "file") return change;
    const { mode } = change.before?.kind === "file" ? change.before : after;
    const before = { kind: after.kind, mode, size: bytes.length, hash: hashOf(bytes, algorithmOf(after.hash)) };
    contents.add(before, bytes);
    return isSame(before, after) ? [] : { ...change, before };
  });
}
