import type { FileChange } from "./changes.js";
import type { RestorePlan, RestoreResult, TurnChanges } from "./outcomes.js";
import type { Conflict } from "./restore.js";
import type { Direction } from "./stacks.js";
import type { Gap } from "./turn-record.js";

const MAX_NAMED_IN_ROW = 5;
const MAX_NAMED_IN_NOTE = 20;
const MAX_NAMED_FOR_MODEL = 100;

const GAP_REASONS: Record<Gap["reason"], string> = {
  ignored: "ignored by Git",
  nested: "a nested repository",
  outside: "outside the work tree",
  large: "above 50 MB",
  overLimit: "past the size limit for copies",
  special: "not a regular file",
  unreadable: "unreadable",
  movedIn: "moved here from a place that is not covered",
};

/** How a path or prompt is set into a sentence, such as in a Markdown code span. */
export type Quote = (text: string) => string;
const plain: Quote = (text) => text;

export function notInWorkTree(cwd: string): string {
  return `Undo works in Git work trees on this machine, and ${cwd} is not in one.`;
}

export function countFiles(files: FileChange[]): string {
  return `${files.length} ${files.length === 1 ? "file" : "files"}`;
}

/** One line for the end of a turn. */
export function turnSummary(turn: TurnChanges, quote = plain): string {
  if (turn.problem) return `No undo for this turn. ${turn.problem}`;
  if (turn.files.length === 0) return "Nothing to undo";
  return `Changed ${listed(
    turn.files.map(({ path }) => quote(path)),
    MAX_NAMED_IN_ROW,
  )}`;
}

/** What an undo of the turn would not take back, in sentences. */
export function turnCaveats({ gaps, movedHead, missingTurns }: TurnChanges, quote = plain): string[] {
  return [
    ...(gaps.length > 0 ? [`Not covered by undo: ${listedGaps(gaps, quote)}.`] : []),
    ...(movedHead ? ["Commits were made or HEAD was moved. Undo restores files, and leaves that as it is."] : []),
    ...(missingTurns ? [`Left out: ${missingTurns} of the turns, with no snapshot of this work tree.`] : []),
  ];
}

/** The question to ask before `plan.apply()`. */
export function planQuestion({ direction, turn, files }: RestorePlan, quote = plain): string {
  const subject = turn.label ? `the turn “${quote(turn.label)}”` : "this turn";
  if (files.length === 0) return `Nothing of ${subject} can be restored. Pass over it?`;
  return `${direction === "undo" ? "Undo" : "Redo"} ${subject} (${countFiles(files)})?`;
}

/** What the user should know before answering, in sentences. */
export function planNotes(plan: RestorePlan, quote = plain): string[] {
  const { turn, files, conflicts } = plan;
  const isSettled = !turn.problem && files.length === 0 && conflicts.length === 0;
  const notes = isSettled ? ["Its files are already as they would become."] : conflictNotes(conflicts, quote);
  return [...notes, ...restoreCaveats(plan, quote)];
}

/** The part of `planNotes` that `resultNotes` does not repeat. */
export function restoreCaveats({ direction, turn }: RestorePlan, quote = plain): string[] {
  if (turn.problem) return [turnSummary(turn)];
  if (direction === "redo") return [];
  return [
    ...(turn.wasInterrupted ? ["This turn was interrupted, so a file that was deleted since may be listed too."] : []),
    ...turnCaveats(turn, quote),
    ...(turn.unwatched.length > 0 ? [`Not watched: ${listedGaps(turn.unwatched, quote)}.`] : []),
  ];
}

/** What a restore did, in sentences. `command` spells "undo" or "redo" as the user would type it. */
export function resultNotes(result: RestoreResult, command: (direction: Direction) => string, quote = plain): string[] {
  const { direction, files, conflicts, failures } = result;
  const named = (status: FileChange["status"], verb: string) => {
    const paths = files.filter((file) => file.status === status).map(({ path }) => quote(path));
    return paths.length > 0 ? [`${verb} ${listed(paths, MAX_NAMED_IN_NOTE)}.`] : [];
  };
  const notes = [...named("modified", "Restored"), ...named("added", "Brought back"), ...named("deleted", "Removed")];
  notes.push(...conflictNotes(conflicts, quote));
  if (failures.length > 0) {
    return [
      ...notes,
      `Failed: ${listedConflicts(failures, quote)}. Remove the cause, and repeat ${command(direction)}.`,
    ];
  }
  const reverse = command(direction === "undo" ? "redo" : "undo");
  if (files.length > 0) return [...notes, `${reverse} reverses this.`];
  if (direction === "redo" && conflicts.length > 0) {
    return [
      ...notes,
      `Nothing was restored. The turn stays undone, and ${command("redo")} offers it after any others.`,
    ];
  }
  const wayBack = conflicts.length > 0 ? ` To try this one again, first pass back over it with ${reverse}.` : "";
  return [...notes, `Nothing was restored. The next ${command(direction)} takes the turn beyond.${wayBack}`];
}

/** Names are JSON strings here, so that none can pass for a sentence of ours. */
export function sentenceForModel(direction: Direction, { label, root }: TurnChanges, files: FileChange[]): string {
  const turn = label ? `the turn that began ${JSON.stringify(label)}` : "an earlier turn";
  const states = { added: "exists again", modified: "restored", deleted: "removed" };
  const paths = listed(
    files.map(({ path, status }) => `${JSON.stringify(path)} (${states[status]})`),
    MAX_NAMED_FOR_MODEL,
  );
  const [verb, moment] = direction === "undo" ? ["undid", "before"] : ["redid", "after"];
  return `The user ${verb} the file changes of ${turn}. These paths in ${JSON.stringify(root)} are now as they were ${moment} it: ${paths}.`;
}

function conflictNotes(conflicts: Conflict[], quote: Quote): string[] {
  if (conflicts.length === 0) return [];
  return [`${conflicts.length === 1 ? "Conflict" : "Conflicts"}, left alone: ${listedConflicts(conflicts, quote)}.`];
}

function listedConflicts(conflicts: Conflict[], quote: Quote): string {
  return listed(
    conflicts.map(({ path, reason }) => `${quote(path)} ${reason}`),
    MAX_NAMED_IN_NOTE,
  );
}

function listedGaps(gaps: Gap[], quote: Quote): string {
  return listed(
    gaps.map(({ path, reason }) => `${quote(path)} (${GAP_REASONS[reason]})`),
    MAX_NAMED_IN_ROW,
  );
}

function listed(items: string[], limit: number): string {
  return items.slice(0, limit).join(", ") + (items.length > limit ? ` and ${items.length - limit} more` : "");
}
