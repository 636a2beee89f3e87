import { existsSync } from "node:fs";
import { lstat } from "node:fs/promises";
import { join } from "node:path";
import { digest } from "../installation.js";
import { type Changes, describeChanges, smallFile } from "./changes.js";
import { compare, headOrEmptyTree, narrowed, untrackedFiles } from "./diff.js";

/** A baseline is taken at every prompt, so larger and further files are known by their size and time alone. */
const MAX_HASHED_FILE_BYTES = 200_000;
const MAX_HASHED_FILES = 500;

/** The state of a working tree: its commit, and a stamp for each file that differs from it. */
export interface Baseline {
  commit: string;
  /** In order: the first `MAX_HASHED_FILES` stand for a file's content. */
  stamps: Array<[path: string, stamp: string]>;
}

export async function takeBaseline(root: string): Promise<Baseline> {
  const commit = await headOrEmptyTree(root);
  const [{ files }, untracked] = await Promise.all([compare(root, commit), untrackedFiles(root)]);
  return { commit, stamps: await stampsOf(root, [...new Set([...files, ...untracked])]) };
}

/** The files changed since the baseline. Committing, staging or stashing a file and back does not change it. */
export async function changesSince(root: string, { commit, stamps }: Baseline): Promise<Changes> {
  const before = new Map(stamps);
  const [diff, untracked, now] = await Promise.all([
    compare(root, commit),
    untrackedFiles(root),
    stampsOf(root, [...before.keys()]),
  ]);
  const changed = new Set([
    ...[...diff.files, ...untracked].filter((path) => !before.has(path)),
    ...now.flatMap(([path, stamp]) => (before.get(path) === stamp ? [] : [path])),
  ]);
  const added = untracked.filter((path) => changed.delete(path));
  return describeChanges(root, "the files that this turn changed", [narrowed(diff, [...changed])], added);
}

async function stampsOf(root: string, paths: string[]): Promise<Baseline["stamps"]> {
  const stamps: Baseline["stamps"] = [];
  for (const path of paths) stamps.push([path, await stampOf(join(root, path), stamps.length < MAX_HASHED_FILES)]);
  return stamps;
}

async function stampOf(path: string, byContent: boolean): Promise<string> {
  const stats = await lstat(path, { bigint: true }).catch(() => undefined);
  if (!stats) return "deleted";
  // A submodule's folder keeps its time when a file in it changes.
  const isRepository = stats.isDirectory() && existsSync(join(path, ".git"));
  const content = isRepository
    ? await takeBaseline(path).then(JSON.stringify, () => undefined)
    : byContent && (await smallFile(path, MAX_HASHED_FILE_BYTES));
  // Of a file's mode, Git keeps only whether it may be run.
  return `${stats.mode & 0o100n} ${content ? digest(content) : `${stats.size} ${stats.mtimeNs}`}`;
}
