import { join } from "node:path";
import { messageOf } from "../../base/errors.js";
import { codeSpan, fenced } from "../../session/projection/messages.js";
import type { UndoHistory } from "../../undo/history.js";
import type { RestoreHost } from "../../undo/restore.js";
import { Refusal, skipRefusal } from "../../workspace/refusal.js";
import { plainText } from "../../workspace/text.js";
import type { Exchange, UndoOutcome } from "../api.js";
import type { Core } from "../core.js";
import type { Turn } from "../history/records.js";
import { type Reversal, reversalsOf, takeBack } from "../review/applied.js";
import { unifiedHunks } from "../text/changes.js";
import { abridge, plural } from "../text/document.js";

const MAX_NAMED_FILES = 5;
const MAX_QUOTED_PROMPT_BYTES = 60;
const NOT_THE_TURNS = "is left to the receipt";

type Direction = "undo" | "redo";

/** The conversation turns that changed files, oldest first. */
function turnsWithEdits({ store }: Core): Turn[] {
  const turns = store.all().flatMap((discussion) => discussion.turns);
  return turns
    .filter(({ origin, edits }) => origin === "conversation" && edits.length > 0)
    .sort((a, b) => a.createdAt - b.createdAt);
}

export function changesOf(core: Core, exchange: string): Exchange["changes"] {
  const turn = turnsWithEdits(core).find((one) => one.exchange === exchange);
  return (
    turn && {
      turn: turn.id,
      files: new Set(turn.edits.map(({ anchor }) => anchor.path)).size,
      undone: turn.state === "undone",
    }
  );
}

/** The changes of the thread's latest turn that is not undone, as Markdown. */
export function latestDiff(core: Core, threadId: string | undefined): string {
  const turn = turnsWithEdits(core).findLast((one) => one.threadId === threadId && one.state !== "undone");
  if (!turn) return "No changes: nothing was changed, or all of it has been undone.";
  return turn.edits
    .map(({ anchor, diff }) => `${codeSpan(anchor.path)}${diff ? `\n\n${fenced(diff, "diff")}` : " (not shown)"}`)
    .join("\n\n");
}

/** The turn with this id, or else the thread's next one to undo or redo. */
export function turnToRestore(
  core: Core,
  direction: Direction,
  id: string | undefined,
  threadId: string | undefined,
): Turn {
  const candidates = turnsWithEdits(core).filter(
    (turn) =>
      (id ? turn.id === id : turn.threadId === threadId) && (turn.state === "undone") === (direction === "redo"),
  );
  const turn = (direction === "redo" ? candidates.sort((a, b) => a.updatedAt - b.updatedAt) : candidates).at(-1);
  if (!turn) throw new Refusal("missing", `There is no turn to ${direction}.`);
  return turn;
}

/**
 * The snapshot restores what is on disk, exactly, whatever changed it. The receipt then takes back the rest, hunk by
 * hunk: edits in unsaved buffers, in files that have changed since, and outside a Git work tree.
 */
export async function restoreTurn(
  core: Core,
  direction: Direction,
  turn: Turn,
  history: UndoHistory,
): Promise<UndoOutcome> {
  const { store, host, tracker } = core;
  const reversals = await reversalsOf(core, turn, { redo: direction === "redo" });
  const { restored, leftAlone } = await restoreSnapshot(core, direction, turn, history, reversals);
  await host.reload?.();
  const byHunks = reversals.filter(({ path }) => !restored.has(path));
  for (const { path, now, without, lost } of reversals) {
    if (restored.has(path)) await tracker.sync(path);
    else if (lost > 0) leftAlone.set(path, leftAlone.get(path) ?? "has changed since");
    else {
      try {
        if (now !== without) await takeBack(core, path, now, without);
        if (now !== without) restored.add(path);
        leftAlone.delete(path);
      } catch (error) {
        leftAlone.set(path, `could not be changed (${messageOf(error).replace(/\.$/, "")})`);
      }
    }
  }
  const verb = direction === "undo" ? "Undid" : "Redid";
  const prompt = JSON.stringify(abridge(turn.prompt.replace(/\s+/g, " "), MAX_QUOTED_PROMPT_BYTES));
  if (restored.size > 0 || leftAlone.size === 0) {
    turn.state = direction === "undo" ? "undone" : "answered";
    turn.takenBack =
      direction === "undo"
        ? byHunks.map((one) => (restored.has(one.path) ? editOf(one) : { path: one.path, diff: "" }))
        : undefined;
    await store.save(store.find(turn.id).discussion, turn);
    core.notes.add(
      `The user ${verb.toLowerCase()} the file changes of the turn that began ${prompt}. Read those files again.`,
    );
  }
  const conflicts = [...leftAlone].slice(0, MAX_NAMED_FILES).map(([path, reason]) => `${path} ${reason}`);
  const more = leftAlone.size > conflicts.length ? `, and ${leftAlone.size - conflicts.length} more` : "";
  const missesCommands = turn.ranCommands && !turn.snapshot;
  const summary = [
    restored.size > 0 || leftAlone.size === 0
      ? `${verb} ${prompt} in ${plural(restored.size, "file")}.`
      : `Could not ${direction} ${prompt}.`,
    conflicts.length > 0 && `Left alone: ${conflicts.join(", ")}${more}.`,
    missesCommands && "What its commands changed is not covered, as there is no Git snapshot of it.",
  ];
  return { summary: summary.filter(Boolean).join(" "), isWhole: leftAlone.size === 0 && !missesCommands };
}

function editOf({ path, now, without }: Reversal): NonNullable<Turn["takenBack"]>[number] {
  const operation = now === undefined ? "delete" : without === undefined ? "create" : undefined;
  return { path, diff: unifiedHunks(without ?? "", now ?? ""), operation };
}

async function restoreSnapshot(
  core: Core,
  direction: Direction,
  turn: Turn,
  history: UndoHistory,
  reversals: Reversal[],
) {
  const { buffers, host } = core;
  const [restored, leftAlone] = [new Set<string>(), new Map<string, string>()];
  const changes = turn.snapshot ? await history.changes({ id: turn.snapshot }) : undefined;
  if (!changes) return { restored, leftAlone };
  const nameOf = (path: string) => buffers.nameOf(join(changes.root, path)) ?? path;
  const unsaved = await host.unsavedPaths();
  // Without commands, whatever the receipt does not account for was the user's own work during the turn.
  const accounted = changes.files.filter((file) => {
    const wanted = file.texts()?.[direction === "undo" ? "before" : "after"];
    const reversal = reversals.find(({ path }) => path === nameOf(file.path));
    return reversal && reversal.without === (typeof wanted === "string" ? plainText(wanted) : undefined);
  });
  const editor: RestoreHost = {
    objection(path) {
      // A folder is the turn's if one of its files is.
      const leadsTo = (file: { path: string }) => join(changes.root, file.path, "/").startsWith(join(path, "/"));
      if (!turn.ranCommands && !accounted.some(leadsTo)) return NOT_THE_TURNS;
      return unsaved.includes(path) ? "has unsaved changes" : undefined;
    },
    // Going through an open buffer keeps the restore in its undo tree.
    async writeText(path, text) {
      const name = await buffers.admittedName(path);
      const now = name ? await buffers.read(name).catch(skipRefusal) : undefined;
      if (now?.version) await buffers.edit(now.path, now, plainText(text), { save: "ifClean" }).catch(skipRefusal);
    },
  };
  const result = await (await history.plan(direction, { id: changes.id, host: editor }))?.apply();
  for (const { path, status } of result?.files ?? []) {
    if (!path.endsWith("/")) restored.add(nameOf(path));
    if (status === "deleted") await host.moved?.({ path: join(changes.root, path) });
  }
  for (const { path, reason } of [...(result?.conflicts ?? []), ...(result?.failures ?? [])]) {
    const isTheTurns = turn.ranCommands || reversals.some((reversal) => reversal.path === nameOf(path));
    if (reason !== NOT_THE_TURNS && isTheTurns) leftAlone.set(nameOf(path), reason);
  }
  return { restored, leftAlone };
}
