import { realpath } from "node:fs/promises";
import { basename, resolve } from "node:path";
import { git } from "../workspace/git.js";
import { locateRepository, type Repository } from "../workspace/repository.js";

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
