import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";

/** A `.git` or `commondir` file holds one path. */
const MAX_POINTER_BYTES = 8192;

export interface GitRepository {
  /** The top of this working tree. */
  root: string;
  /** This working tree's own Git folder, which holds its HEAD and index. */
  gitDir: string;
  /** The Git folder that all worktrees share, which holds the objects. */
  commonDir: string;
}

/** Where a folder belongs, inside Git or not. */
export interface Repository {
  /** The top of this working tree, or the folder itself outside Git. */
  root: string;
  /** The same for every worktree of a repository, and before `git init`. State can be filed under it. */
  key: string;
  isGit: boolean;
}

/**
 * The nearest repository at or above a folder, whose path must have no links in it. Runs no Git: callers are outside
 * the sandbox, and PATH may lead into the workspace, as an active virtualenv's does.
 */
export function findRepository(folder: string): GitRepository | undefined {
  for (const root of ancestry(folder)) {
    const own = resolve(root, pointerIn(join(root, ".git"))?.replace(/^gitdir: /, "") ?? ".git");
    // Codex's sandbox leaves an empty .git in a writable folder while a command runs.
    if (!existsSync(join(own, "HEAD"))) continue;
    const gitDir = realpathSync.native(own);
    const common = resolve(gitDir, pointerIn(join(gitDir, "commondir")) ?? ".");
    if (existsSync(common)) return { root, gitDir, commonDir: realpathSync.native(common) };
  }
  return undefined;
}

export async function locateRepository(cwd: string): Promise<Repository> {
  const folder = await realpath(cwd).catch((cause) => {
    throw new Error(`The folder ${cwd} no longer exists, or cannot be entered.`, { cause });
  });
  const found = findRepository(folder);
  return { root: found?.root ?? folder, key: found?.commonDir ?? join(folder, ".git"), isGit: found !== undefined };
}

/** The folder and those above it, nearest first. */
export function ancestry(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...ancestry(dirname(folder))];
}

function pointerIn(file: string): string | undefined {
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats?.isFile() || stats.size > MAX_POINTER_BYTES) return undefined;
    return readFileSync(file, "utf8").replace(/[\r\n]+$/, "") || undefined;
  } catch {
    return undefined;
  }
}
