import { realpath } from "node:fs/promises";
import { basename, resolve } from "node:path";
import { askGit, git } from "./git.js";

export interface Repository {
  /** The top of this working tree, or the folder itself outside Git. */
  root: string;
  /** The same for every worktree of a repository. Jobs and settings are filed under it. */
  key: string;
  isGit: boolean;
}

/** These Git commands run outside the sandbox, so they are ones that no repository setting can turn into a program. */
export async function locateRepository(cwd: string): Promise<Repository> {
  const [top, common] = (await askGit(cwd, ["rev-parse", "--show-toplevel", "--git-common-dir"]))?.split("\n") ?? [];
  const root = await realpath(top ?? cwd).catch((cause) => {
    throw new Error(`The folder ${cwd} no longer exists, or cannot be entered.`, { cause });
  });
  return { root, key: common ? await realpath(resolve(await realpath(cwd), common)) : root, isGit: Boolean(common) };
}

/** Picks one of the repository's own worktrees by path, folder name or branch. Nothing else can be named. */
export async function selectWorktree(repository: Repository, cwd: string, wanted: string): Promise<string> {
  if (!repository.isGit) throw new Error(`${repository.root} is not a Git repository, so it has no worktrees.`);
  const worktrees = (await git(repository.root, ["worktree", "list", "--porcelain"])).split("\n\n").flatMap((entry) => {
    const path = /^worktree (.+)$/m.exec(entry)?.[1];
    return path ? [{ path: resolve(path), branch: /^branch refs\/heads\/(.+)$/m.exec(entry)?.[1] }] : [];
  });
  const asPath = await realpath(resolve(cwd, wanted)).catch(() => undefined);
  const matches = worktrees.filter(({ path, branch }) => path === asPath || [basename(path), branch].includes(wanted));
  const [match] = matches;
  if (!match || matches.length > 1) {
    const problem = match ? "names several worktrees" : "is not a worktree of this repository";
    throw new Error(`"${wanted}" ${problem}. Choose from: ${worktrees.map(({ path }) => path).join(", ")}.`);
  }
  const found = await locateRepository(match.path).catch(() => undefined);
  if (found?.key !== repository.key) throw new Error(`${match.path} is no longer a worktree of this repository.`);
  return found.root;
}
