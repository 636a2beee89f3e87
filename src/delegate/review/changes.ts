import { existsSync } from "node:fs";
import { lstat, readFile } from "node:fs/promises";
import { join } from "node:path";
import { commitOf, GitError } from "../../workspace/git.js";
import { forkPoint, NO_USUAL_BASE, usualBase } from "./base.js";
import { compare, type Diff, headOrEmptyTree, narrowed, patchOf, untrackedFiles } from "./diff.js";

/** About 50,000 tokens. Past it the reviewer is told how to read the changes itself. */
const MAX_INLINE_BYTES = 200_000;
const MAX_UNTRACKED_FILE_BYTES = 50_000;
const MAX_LISTED_FILES = 500;

export interface Selection {
  scope: "auto" | "working-tree" | "branch";
  base?: string;
}

export interface Changes {
  label: string;
  fileCount: number;
  /** What the reviewer is shown. */
  text: string;
}

export async function selectedChanges(root: string, { scope, base }: Selection): Promise<Changes> {
  if (scope === "working-tree" && base !== undefined) throw new Error("--base needs --scope branch or auto.");
  const commit = await headOrEmptyTree(root);
  const [tree, index, untracked] = await Promise.all([
    compare(root, commit),
    compare(root, "--cached", commit),
    untrackedFiles(root),
  ]);
  // A change that was staged and then undone in the working tree would still be committed.
  const inTree = new Set([...tree.files, ...untracked]);
  const onlyStaged = index.files.filter((path) => !inTree.has(path));
  const isDirty = inTree.size + onlyStaged.length > 0;
  const hasCommits = (await commitOf(root, "HEAD")) !== undefined;
  const since = base ?? (await usualBase(root));

  if (scope === "working-tree" || (scope === "auto" && !base && (isDirty || !hasCommits || !since))) {
    return describeChanges(root, "uncommitted changes", [tree, narrowed(index, onlyStaged)], untracked);
  }
  if (!hasCommits) throw new Error("There are no commits yet. Use --scope working-tree.");
  if (!since) throw new Error(NO_USUAL_BASE);
  const fork = await forkPoint(root, since);
  const label = `commits since ${fork.since}${isDirty ? " (uncommitted changes are left out)" : ""}`;
  return describeChanges(root, label, [await compare(root, fork.commit, "HEAD")], []);
}

export async function describeChanges(
  root: string,
  label: string,
  diffs: Diff[],
  untracked: string[],
): Promise<Changes> {
  const tracked = diffs.flatMap(({ files }) => files);
  const names = [...tracked, ...untracked.map((path) => `${path} (untracked)`)];
  const parts = [`Changed files (${names.length}):\n${names.slice(0, MAX_LISTED_FILES).join("\n")}`];
  if (names.length > MAX_LISTED_FILES) parts.push(`Only the first ${MAX_LISTED_FILES} are listed; Git has the rest.`);
  let room = MAX_INLINE_BYTES;
  for (const diff of diffs.filter(({ files }) => files.length > 0)) {
    const patch = await smallPatch(root, diff, room);
    room -= Buffer.byteLength(patch ?? "");
    if (diff.revisions.includes("--cached")) parts.push("Staged, but undone again in the working tree:");
    parts.push(
      patch ?? `The diff is too large to include. Read it file by file: git diff ${diff.revisions.join(" ")} -- PATH`,
    );
  }
  for (const path of tracked.slice(0, MAX_LISTED_FILES)) {
    if (existsSync(join(root, path, ".git"))) parts.push(`${path} is a submodule. Read its changes with Git in there.`);
  }
  for (const path of untracked.slice(0, MAX_LISTED_FILES)) {
    const bytes = await smallFile(join(root, path), Math.min(room, MAX_UNTRACKED_FILE_BYTES));
    const content = bytes?.includes(0) ? undefined : bytes?.toString();
    room -= Buffer.byteLength(content ?? "");
    parts.push(
      `Untracked file ${path}${content === undefined ? " is not included. Read it if need be." : `:\n${content}`}`,
    );
  }
  return { label, fileCount: names.length, text: parts.filter(Boolean).join("\n\n") };
}

/** A link is not followed: it may lead out of the repository. */
export async function smallFile(path: string, maxBytes: number): Promise<Buffer | undefined> {
  const stats = await lstat(path).catch(() => undefined);
  return stats?.isFile() && stats.size <= maxBytes ? readFile(path).catch(() => undefined) : undefined;
}

async function smallPatch(root: string, diff: Diff, maxBytes: number): Promise<string | undefined> {
  if (diff.pathspecs.length > MAX_LISTED_FILES || maxBytes <= 0) return undefined;
  return patchOf(root, diff, maxBytes).catch((error) => {
    if (error instanceof GitError && error.reason === "tooMuchOutput") return undefined;
    throw error;
  });
}
