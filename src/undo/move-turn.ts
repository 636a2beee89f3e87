import { utimes } from "node:fs/promises";
import { describeTransitions } from "./changes.js";
import type { RestoreResult } from "./outcomes.js";
import { checkSteps, type RestoreHost, type Step, takeSteps } from "./restore.js";
import { type Direction, lastToRedo, placed, type Stacks, sourceOf, writeStacks } from "./stacks.js";
import type { StoredTurn } from "./stored-turn.js";
import { sentenceForModel } from "./wording.js";

interface Move {
  direction: Direction;
  turn: StoredTurn;
  wanted: Step[];
  /** The positions of the steps that the user has agreed to. */
  shown: Set<number>;
  host: RestoreHost;
}

/**
 * Restores a turn's files, and moves it to the other stack. Meanwhile it is on both, so that after a crash the restore
 * can be completed or reversed. The caller holds the session's lease.
 */
export async function moveTurn(sessionFolder: string, stacks: Stacks, move: Move): Promise<RestoreResult> {
  const { direction, turn, wanted, shown, host } = move;
  const place = turn.checkedPlace();
  const checked = await checkSteps(place, wanted, host);
  checked.steps = checked.steps.filter(({ position }) => shown.has(position));
  const positions = (steps: Step[]) => steps.map(({ position }) => position);
  const { stacked, changes } = turn;
  const begun = { ...stacked, reverted: [...new Set([...stacked.reverted, ...positions(checked.steps)])] };
  // The record is now needed for the way back, so it starts a new life in the store.
  if (!changes.problem) await utimes(turn.folder, new Date(), new Date());
  if (checked.steps.length > 0) {
    await turn.secure(checked.steps);
    await writeStacks(sessionFolder, placed(stacks, begun, ["done", "undone"]));
  }

  const { taken, conflicts, failures } = await takeSteps(place, checked, host);
  const files = describeTransitions(taken);
  const finished = new Set(positions([...taken, ...checked.settled]));
  const reverted =
    direction === "undo"
      ? [...new Set([...stacked.reverted, ...positions(taken)])]
      : stacked.reverted.filter((position) => !finished.has(position));
  const target = changes.problem ? [] : [sourceOf(direction === "undo" ? "redo" : "undo")];
  // A redo that met only conflicts leaves the turn undone. Among the done ones it would hide the latest.
  const staysUndone = direction === "redo" && !changes.problem && taken.length === 0 && reverted.length > 0;
  const moved = { ...stacked, reverted };
  const rested = staysUndone ? lastToRedo(stacks, moved) : placed(stacks, moved, target);
  const after = failures.length > 0 ? placed(stacks, begun, ["done", "undone"]) : rested;
  const result = { direction, turn: changes, files, conflicts: [...checked.conflicts, ...conflicts], failures };
  const told = describeTransitions(
    wanted.filter(({ position, wasBegun }) => finished.has(position) && (wasBegun || shown.has(position))),
  );
  const untold = told.length > 0 ? [...stacks.untold, sentenceForModel(direction, changes, told)] : stacks.untold;
  await writeStacks(sessionFolder, { ...after, untold });
  return result;
}
