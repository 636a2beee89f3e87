import { existsSync } from "node:fs";
import { readFile, realpath } from "node:fs/promises";
import { join, resolve } from "node:path";
import { ancestry } from "../workspace/git.js";

export interface Repository {
  /** The top of this working tree, or the folder itself outside Git. */
  root: string;
  /** The same for every worktree of a repository, and before `git init`. Jobs and settings are filed under it. */
  key: string;
  isGit: boolean;
}

/** Runs no Git: this is outside the sandbox, and PATH may lead into the workspace, as an active virtualenv's does. */
export async function locateRepository(cwd: string): Promise<Repository> {
  const folder = await realpath(cwd).catch((cause) => {
    throw new Error(`The folder ${cwd} no longer exists, or cannot be entered.`, { cause });
  });
  for (const root of ancestry(folder)) {
    const own = resolve(root, (await pointerIn(join(root, ".git")))?.replace(/^gitdir: /, "") ?? ".git");
    // Codex's sandbox leaves an empty .git in a writable folder while a command runs.
    if (!existsSync(join(own, "HEAD"))) continue;
    const common = resolve(await realpath(own), (await pointerIn(join(own, "commondir"))) ?? ".");
    return { root, key: await realpath(common), isGit: true };
  }
  return { root: folder, key: join(folder, ".git"), isGit: false };
}

function pointerIn(file: string): Promise<string | undefined> {
  return readFile(file, "utf8").then(
    (text) => text.replace(/[\r\n]+$/, "") || undefined,
    () => undefined,
  );
}
