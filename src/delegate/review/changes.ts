import { lstat, readFile } from "node:fs/promises";
import { join } from "node:path";
import { askGit, fields, git, TooMuchOutput } from "../git.js";

/** About 50,000 tokens. Past it the reviewer is told how to read the changes itself. */
const MAX_INLINE_BYTES = 200_000;
const MAX_UNTRACKED_FILE_BYTES = 50_000;
const MAX_LISTED_FILES = 500;
const USUAL_BASES = ["origin/HEAD", "main", "master", "trunk", "origin/main", "origin/master"];
const DIFF = ["diff", "--no-ext-diff", "--no-textconv", "--no-color"];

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

/** The state of a working tree: its commit, and a stamp for each file that differs from it. */
export interface Baseline {
  commit: string;
  stamps: Array<[path: string, stamp: string]>;
}

interface Files {
  tracked: string[];
  untracked: string[];
}

export async function selectedChanges(root: string, { scope, base }: Selection): Promise<Changes> {
  if (scope === "working-tree" && base !== undefined) throw new Error("--base needs --scope branch or auto.");
  if (scope !== "branch" && base === undefined) {
    const commit = await headOrEmptyTree(root);
    const changes = await present(root, "uncommitted changes", [commit], await differingFiles(root, commit));
    if (changes.fileCount > 0 || scope === "working-tree") return changes;
    if (!(await commitOf(root, "HEAD")) || !(await usualBase(root))) return changes;
  }
  return branchChanges(root, base ?? (await usualBase(root)));
}

export async function takeBaseline(root: string): Promise<Baseline> {
  const commit = await headOrEmptyTree(root);
  const { tracked, untracked } = await differingFiles(root, commit);
  return { commit, stamps: await stampsOf(root, [...tracked, ...untracked]) };
}

/** The files changed since the baseline. Committing or staging a file does not change it. */
export async function changesSince(root: string, { commit, stamps }: Baseline): Promise<Changes> {
  const before = new Map(stamps);
  const { tracked, untracked } = await differingFiles(root, commit);
  const now = await stampsOf(root, [...new Set([...tracked, ...untracked, ...before.keys()])]);
  const changed = new Set(now.flatMap(([path, stamp]) => (before.get(path) === stamp ? [] : [path])));
  const added = untracked.filter((path) => changed.delete(path));
  const paths = [...changed];
  const revisions = paths.length > MAX_LISTED_FILES ? [commit] : [commit, "--", ...paths];
  return present(root, "the files that this turn changed", revisions, { tracked: paths, untracked: added });
}

async function branchChanges(root: string, base: string | undefined): Promise<Changes> {
  if (!(await commitOf(root, "HEAD"))) throw new Error("There are no commits yet. Use --scope working-tree.");
  if (base === undefined) throw new Error(`None of ${USUAL_BASES.join(", ")} exists. Name a branch with --base.`);
  const commit = await commitOf(root, base);
  if (!commit) throw new Error(`--base "${base}" is not a branch, tag or commit of this repository.`);
  const fork = await askGit(root, ["merge-base", commit, "HEAD"]);
  if (!fork) throw new Error(`"${base}" shares no history with HEAD. In a shallow clone, fetch more of it.`);
  const tracked = fields(await git(root, [...DIFF, "--name-only", "-z", fork, "HEAD", "--"]));
  return present(root, `commits since ${base}`, [fork, "HEAD"], { tracked, untracked: [] });
}

async function present(root: string, label: string, revisions: string[], files: Files): Promise<Changes> {
  const names = [...files.tracked, ...files.untracked.map((path) => `${path} (untracked)`)];
  const parts = [`Changed files (${names.length}):\n${names.slice(0, MAX_LISTED_FILES).join("\n")}`];
  if (names.length > MAX_LISTED_FILES) parts.push(`Only the first ${MAX_LISTED_FILES} are listed; Git has the rest.`);
  let room = MAX_INLINE_BYTES;
  try {
    const range = revisions.includes("--") ? revisions : [...revisions, "--"];
    const patch = files.tracked.length > 0 ? await git(root, [...DIFF, ...range], room) : "";
    room -= Buffer.byteLength(patch);
    parts.push(patch);
  } catch (error) {
    if (!(error instanceof TooMuchOutput)) throw error;
    const range = revisions.slice(0, 2).filter((revision) => revision !== "--");
    parts.push(`The diff is too large to include. Read it file by file: git diff ${range.join(" ")} -- PATH`);
  }
  for (const path of files.untracked.slice(0, MAX_LISTED_FILES)) {
    const content = await smallText(join(root, path), Math.min(room, MAX_UNTRACKED_FILE_BYTES));
    room -= Buffer.byteLength(content ?? "");
    parts.push(
      `Untracked file ${path}${content === undefined ? " is not included. Read it if need be." : `:\n${content}`}`,
    );
  }
  return { label, fileCount: names.length, text: parts.filter(Boolean).join("\n\n") };
}

/** A link is not followed: it may lead out of the repository. */
async function smallText(path: string, maxBytes: number): Promise<string | undefined> {
  const stats = await lstat(path).catch(() => undefined);
  const bytes = stats?.isFile() && stats.size <= maxBytes ? await readFile(path).catch(() => undefined) : undefined;
  return bytes?.includes(0) ? undefined : bytes?.toString();
}

async function differingFiles(root: string, commit: string): Promise<Files> {
  const [tracked, untracked] = await Promise.all([
    git(root, [...DIFF, "--name-only", "--no-renames", "-z", commit, "--"]),
    git(root, ["ls-files", "--others", "--exclude-standard", "-z"]),
  ]);
  return { tracked: fields(tracked), untracked: fields(untracked) };
}

function stampsOf(root: string, paths: string[]): Promise<Baseline["stamps"]> {
  return Promise.all(
    paths.map(async (path): Promise<[string, string]> => {
      const stats = await lstat(join(root, path), { bigint: true }).catch(() => undefined);
      return [path, stats ? `${stats.size} ${stats.mode} ${stats.mtimeNs}` : "deleted"];
    }),
  );
}

async function usualBase(root: string): Promise<string | undefined> {
  for (const name of USUAL_BASES) if (await commitOf(root, name)) return name;
  return undefined;
}

function commitOf(root: string, name: string): Promise<string | undefined> {
  return askGit(root, ["rev-parse", "--verify", "--quiet", "--end-of-options", `${name}^{commit}`]);
}

async function headOrEmptyTree(root: string): Promise<string> {
  return (await commitOf(root, "HEAD")) ?? (await git(root, ["hash-object", "-t", "tree", "--stdin"])).trim();
}
