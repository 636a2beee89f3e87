import { posix } from "node:path";
import { Refusal, skipRefusal } from "../../workspace/refusal.js";
import type { Core } from "../core.js";
import type { Turn } from "../history/records.js";
import { plural } from "../text/document.js";
import { changesBetween, inverted, merged, reverted } from "../text/hunks.js";
import { FileReview } from "./file-review.js";
import type { Subject } from "./subject.js";

/** One file as it is, and as it would be without a turn's edits. `undefined` stands for no file. */
export interface Reversal {
  path: string;
  now: string | undefined;
  without: string | undefined;
  /** How many runs of changed lines could not be taken out, as they have changed again. */
  lost: number;
}

/** With `redo`, the edits are taken to be undone, and it is their undoing that is reversed. */
export async function reversalsOf({ tracker }: Core, turn: Turn, { redo = false } = {}): Promise<Reversal[]> {
  const opposite = { create: "delete", delete: "create" } as const;
  const made = turn.edits.map(({ anchor, diff, operation }) => ({ path: anchor.path, diff, operation }));
  const { takenBack = [] } = turn;
  const undone = [...made.filter(({ path }) => !takenBack.some((one) => one.path === path)), ...takenBack];
  const edits = redo
    ? undone.map(({ path, diff, operation }) => ({
        path,
        diff: diff && inverted(diff),
        operation: operation && opposite[operation],
      }))
    : made.toReversed();
  const reversals: Reversal[] = [];
  for (const path of [...new Set(edits.map((edit) => edit.path))].sort()) {
    const file = await tracker.require(path).catch((error) => skipRefusal(error) ?? null);
    const now = file?.text;
    let [without, lost] = [now, Number(file === null)];
    for (const { diff, operation } of file === null ? [] : edits.filter((edit) => edit.path === path)) {
      if ((operation === "create" && without === undefined) || (diff === "" && !operation)) continue;
      if (diff === undefined || (without === undefined && operation !== "delete")) lost++;
      else {
        const outcome = reverted(without ?? "", diff);
        without = operation === "create" && outcome.text === "" ? undefined : outcome.text;
        lost += outcome.lost;
      }
    }
    reversals.push({ path, now, without, lost });
  }
  return reversals;
}

/** Turns a file from `from` into `to`, keeping whatever else has changed in it since. */
export async function takeBack(
  core: Core,
  path: string,
  from: string | undefined,
  to: string | undefined,
): Promise<void> {
  const { buffers, tracker, workspace } = core;
  await workspace.admit(path, "write", "file");
  const now = await tracker.require(path);
  const text = merged(from ?? "", to ?? "", now?.text ?? "");
  if (text === undefined) throw new Refusal("stale", `Those lines of ${path} have changed since. Nothing was changed.`);
  if (to === undefined && text === "") {
    if (now) await buffers.move(now);
  } else {
    workspace.makeDirectory(posix.dirname(path));
    const { saveError } = await buffers.edit(path, now, text, { save: "ifClean" });
    if (saveError) core.emit({ type: "problem", message: `${path} was changed but not saved: ${saveError}` });
  }
  await tracker.sync(path);
}

/** What a turn has written already. Accepting a hunk leaves it, and rejecting one takes it back at once. */
export async function appliedEdits(core: Core, turn: Turn): Promise<Subject> {
  const reversals = (await reversalsOf(core, turn)).filter(({ now, without }) => now !== without);
  const files = reversals.map(({ path, now, without, lost }) => {
    const skipped = lost > 0 ? `Not shown: ${plural(lost, "change")} edited since` : undefined;
    const note = now === undefined ? "Deleted" : without === undefined ? "New file" : skipped;
    return new FileReview(path, without ?? "", changesBetween(without ?? "", now ?? ""), note);
  });
  return {
    id: turn.id,
    kind: "applied",
    explanation: turn.answer,
    files,
    async carryOut(file, earlier) {
      if (file.text === earlier && !file.isAllRejected) return;
      const wasCreated = reversals[files.indexOf(file)]?.without === undefined;
      await takeBack(core, file.path, earlier, wasCreated && file.isAllRejected ? undefined : file.text);
      if (turn.origin === "conversation") core.notes.add(`The user rejected changes that you made to ${file.path}.`);
    },
  };
}
