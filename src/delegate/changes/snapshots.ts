// Runs inside Codex's sandbox.
import { createInterface } from "node:readline";
import { messageOf } from "../../base/errors.js";
import { RETENTION } from "../../undo/expiry.js";
import type { UndoHistory } from "../../undo/history.js";
import type { TurnChanges } from "../../undo/outcomes.js";
import type { Direction } from "../../undo/stacks.js";
import { UndoStore } from "../../undo/store.js";
import { planNotes, resultNotes, turnCaveats } from "../../undo/wording.js";
import { confinedInput, writeConfinedOutput } from "../confined-stdio.js";

/** A job takes minutes, so it can wait for a large work tree's first snapshot. */
const FIRST_SNAPSHOT_MS = 120_000;
const MAX_LISTED_FILES = 200;

/** The first line on stdin. */
export interface SnapshotOrder {
  action: "record" | Direction;
  codexHome: string;
  folder: string;
  root: string;
  jobId: string;
}

/** What happened to a work tree while a job ran. */
export interface JobChanges {
  /** The first of them. */
  files: Array<{ path: string; status: "added" | "modified" | "deleted" }>;
  count: number;
  /** Sentences on what the list, and an undo, leave out. */
  caveats: string[];
  /** Why nothing is known. */
  problem?: string | undefined;
}

export interface Restored {
  /** False if the same order would do more, once the cause is removed. */
  isComplete: boolean;
  notes: string[];
}

/** Each reply is a line on stdout. `record` replies after its first snapshot, and again once stdin has ended. */
export async function runSnapshots(): Promise<void> {
  const lines = createInterface(confinedInput())[Symbol.asyncIterator]();
  const reply = (outcome: object) => writeConfinedOutput(`${JSON.stringify(outcome)}\n`);
  const { action, codexHome, folder, root, jobId }: SnapshotOrder = JSON.parse((await lines.next()).value);
  const store = new UndoStore(codexHome, RETENTION, { folder, firstSnapshotMs: FIRST_SNAPSHOT_MS });
  try {
    const history = store.history(jobId);
    if (action === "record") {
      const turn = await history.begin(root);
      if (!turn) throw new Error(`Git cannot read ${root}.`);
      await reply({});
      await lines.next();
      await reply({ value: summarize(await turn.end()) });
    } else await reply({ value: await restore(history, action, jobId) });
  } catch (error) {
    await reply({ error: messageOf(error) });
  }
  await store.idle();
}

function summarize(turn: TurnChanges | undefined): JobChanges {
  const files = turn?.files.map(({ path, status }) => ({ path, status })) ?? [];
  const caveats = turn ? turnCaveats(turn) : [];
  return { files: files.slice(0, MAX_LISTED_FILES), count: files.length, caveats, problem: turn?.problem };
}

async function restore(history: UndoHistory, direction: Direction, jobId: string): Promise<Restored> {
  const plan = await history.plan(direction);
  if (!plan) {
    const reason = direction === "undo" ? "it is undone already" : "it is not undone";
    throw new Error(`Job ${jobId} has nothing to ${direction}: ${reason}, or its snapshots have expired.`);
  }
  // Applying an empty plan would mark the job as done with, although its conflicts may yet be resolved.
  if (plan.turn.problem || (plan.files.length === 0 && plan.conflicts.length > 0)) {
    return { isComplete: false, notes: ["Nothing was restored.", ...planNotes(plan)] };
  }
  const isSettled = plan.files.length === 0;
  const result = await plan.apply();
  const command = (way: Direction) => `$delegate:undo ${way === "redo" ? "--redo " : ""}${jobId}`;
  const caveats = direction === "undo" ? turnCaveats(plan.turn) : [];
  return {
    isComplete: result.failures.length === 0,
    notes: isSettled ? planNotes(plan) : [...resultNotes(result, command), ...caveats],
  };
}
