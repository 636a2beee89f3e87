import type { Stats } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { codeOf, messageOf } from "../base/errors.js";
import { asText, type Transition } from "./changes.js";
import type { Contents } from "./snapshot/contents.js";
import {
  algorithmOf,
  contentOf,
  type Entry,
  entryWithoutContent,
  hasContent,
  hashOf,
  isSame,
  stampOf,
} from "./tree/entry.js";
import { absolutePath, childOf, foldersAbove, type Name, parentOf, textOf } from "./tree/names.js";
import { forEachPaced } from "./tree/paced.js";
import { TreeReader } from "./tree/reader.js";
import { TreeWriter } from "./tree/writer.js";

/** Lets an editor, or a caller with rules of its own, take part in a restore. Paths are absolute. */
export interface RestoreHost {
  /**
   * A reason to leave this path alone, such as "has unsaved changes". It makes the path a conflict, as throwing does.
   * `text` is the file on disk, and `wanted` what it is to become, each if it is a text file.
   */
  objection?(
    path: string,
    text: string | undefined,
    wanted: string | undefined,
  ): Promise<string | undefined> | string | undefined;
  /** Gets each text file before the disk does. If the disk then lacks the exact bytes, they are written there too. */
  writeText?(path: string, text: string): Promise<void> | void;
}

/** A path that a restore leaves as it is. The reason follows the path in a sentence. */
export interface Conflict {
  path: string;
  reason: string;
}

export interface Step extends Transition {
  /** The change's place in its turn's record. */
  position: number;
  isLate?: boolean;
  /** An interrupted restore had begun on it. */
  wasBegun: boolean;
}

export interface Place {
  root: string;
  /** What a file is called until it is complete. */
  draftName: Name;
}

export interface Checked {
  steps: Step[];
  /** Already as wanted. */
  settled: Step[];
  conflicts: Conflict[];
  /** The stamp of the file or link that each step replaces. */
  seen: Map<Name, string>;
}

const CHANGED_SINCE = "has changed since";
const OWNER_WRITES = 0o200;

/** Sorts the wanted steps, which are in order of name, by what the work tree holds now. It changes nothing. */
export async function checkSteps({ root, draftName }: Place, wanted: Step[], host: RestoreHost): Promise<Checked> {
  const reader = new TreeReader(root);
  const checked: Checked = { steps: [], settled: [], conflicts: [], seen: new Map() };
  const reasons = new Map<Step, string>();
  const open = new Map<Name, Step>();
  await forEachPaced(wanted, (step) => {
    const { entry, stamp } = look(reader, step);
    // Between a file and a folder of the same name there is a moment with neither.
    const isBetween =
      step.wasBegun && entry === null && (step.from?.kind === "folder") !== (step.to?.kind === "folder");
    if (isSame(entry, step.to)) checked.settled.push(step);
    else if (step.isLate) reasons.set(step, "changed after the turn was interrupted");
    else if (!isSame(entry, step.from) && !isBetween) reasons.set(step, CHANGED_SINCE);
    else open.set(step.name, step);
    if (stamp) checked.seen.set(step.name, stamp);
  });

  const refuse = (step: Step, reason?: string) => {
    open.delete(step.name);
    if (reason) reasons.set(step, reason);
  };
  for (const step of host.objection ? [...open.values()] : []) {
    const reason = await objectionTo(root, step, host);
    if (reason) refuse(step, reason);
  }
  for (const step of [...open.values()].reverse()) {
    const listing = step.from?.kind === "folder" ? reader.list(step.name) : undefined;
    const goes = (part: Name) => part === draftName || open.get(childOf(step.name, part))?.to === null;
    // A folder that was only to go stays without a word: what keeps it is named, or is not the turn's.
    if (listing === "unreadable" || (listing && ![...listing].every(goes))) {
      refuse(step, step.to ? "is a folder that holds other files" : undefined);
    }
  }
  for (const step of [...open.values()]) {
    const blocker = foldersAbove(step.name).find(
      (folder) => reader.stat(folder) && !reader.list(folder) && open.get(folder)?.to?.kind !== "folder",
    );
    if (blocker && step.to) refuse(step, `is below ${textOf(blocker)}, which is no folder now`);
  }

  checked.steps = [...open.values()];
  for (const step of wanted) {
    const reason = reasons.get(step);
    if (reason) checked.conflicts.push({ path: textOf(step.name), reason });
  }
  return checked;
}

/** Takes each step whose path is still as it was seen. One that fails does not stop the others. */
export async function takeSteps({ root, draftName }: Place, { steps, seen }: Checked, host: RestoreHost) {
  const writer = new TreeWriter(root, draftName);
  const conflicts: Conflict[] = [];
  const failures: Conflict[] = [];
  const dropped = new Set<Step>();
  const attempt = async (step: Step, act: () => boolean | Promise<boolean>) => {
    if (dropped.has(step)) return;
    // The steps are synchronous, and other sessions must go on meanwhile.
    await setImmediate();
    const path = textOf(step.name);
    try {
      if (await act()) return;
      conflicts.push({ path, reason: CHANGED_SINCE });
    } catch (error) {
      // The system's own message would name a /proc path.
      const isSystemError = (error as NodeJS.ErrnoException).syscall !== undefined;
      failures.push({ path, reason: `could not be written (${isSystemError ? codeOf(error) : messageOf(error)})` });
    }
    dropped.add(step);
  };
  const reader = new TreeReader(root);

  // A folder that is to go may be read-only, as those of Go's module cache are.
  for (const step of steps) {
    const stats = step.from?.kind === "folder" ? reader.stat(step.name) : undefined;
    if (typeof stats !== "object" || !stats.isDirectory() || stats.mode & OWNER_WRITES) continue;
    await attempt(step, () => {
      writer.setFolderMode(step.name, (stats.mode & 0o777) | OWNER_WRITES);
      return true;
    });
  }
  for (const step of steps.toReversed()) {
    const { name, from, to } = step;
    if (hasContent(from) && !hasContent(to) && seen.has(name)) {
      await attempt(step, () => writer.remove(name, seen.get(name)));
    } else if (from?.kind === "folder" && reader.list(name)) {
      await attempt(step, () => writer.removeFolder(name));
    }
  }
  for (const step of steps) {
    const { name, to } = step;
    if (!to) continue;
    await attempt(step, async () => {
      if (parentOf(name)) writer.makeFoldersAbove(name);
      if (to.kind === "folder") return writer.makeFolder(name, to.mode);
      const bytes = step.toContents.read(to);
      const path = absolutePath(root, name);
      const text = host.writeText && to.kind === "file" && isFreeOfLinks(root, name) ? asText(bytes) : undefined;
      if (path === undefined || text === undefined) return writer.put(name, to, bytes, seen.get(name));
      if (look(new TreeReader(root), step).stamp !== seen.get(name)) return false;
      await host.writeText?.(path, text);
      const written = look(new TreeReader(root), step);
      return isSame(written.entry, to) || writer.put(name, to, bytes, written.stamp);
    });
  }
  for (const step of steps.toReversed()) {
    const { name, to } = step;
    if (to?.kind !== "folder") continue;
    await attempt(step, () => {
      writer.setFolderMode(name, to.mode);
      return true;
    });
  }
  return { taken: steps.filter((step) => !dropped.has(step)), conflicts, failures };
}

/** Clears away the file that an interrupted restore was writing. */
export function removeDrafts({ root, draftName }: Place, steps: Step[]): Promise<void> {
  const writer = new TreeWriter(root, draftName);
  return forEachPaced(steps, ({ name, wasBegun }) => wasBegun && writer.removeDraftBeside(name));
}

/** An editor writes in place and by path, so it would follow any link, hard or symbolic. */
function isFreeOfLinks(root: string, name: Name): boolean {
  const reader = new TreeReader(root);
  const [folder, file] = [reader.stat(parentOf(name)), reader.stat(name)];
  if (typeof folder !== "object" || !folder.isDirectory() || file === "unreadable") return false;
  return !file || (file.isFile() && file.nlink === 1);
}

function look(reader: TreeReader, { name, from, to }: Step): { entry: Entry; stamp?: string } {
  const stats = reader.stat(name);
  const stamp = typeof stats === "object" && !stats.isDirectory() ? stampOf(stats) : undefined;
  const entry = entryWithoutContent(stats);
  if (entry !== undefined) return { entry, stamp };
  const bytes = reader.read(name, stats as Stats);
  if (!Buffer.isBuffer(bytes)) return { entry: { kind: "uncovered", reason: "unreadable" }, stamp };
  const algorithm = algorithmOf([from, to].find(hasContent)?.hash ?? "");
  return { entry: contentOf(stats as Stats, hashOf(bytes, algorithm), bytes.length), stamp };
}

async function objectionTo(root: string, { name, from, to, fromContents, toContents }: Step, host: RestoreHost) {
  const textIn = (side: Entry, contents: Contents) => (side?.kind === "file" ? asText(contents.read(side)) : undefined);
  try {
    const path = absolutePath(root, name) ?? `${root}/${textOf(name)}`;
    return await host.objection?.(path, textIn(from, fromContents), textIn(to, toContents));
  } catch (error) {
    return `could not be checked (${messageOf(error)})`;
  }
}
