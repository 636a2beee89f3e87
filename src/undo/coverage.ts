import { realpathSync } from "node:fs";
import { workTreeOf } from "./history.js";
import { WorkTree } from "./snapshot/work-tree.js";
import { nameOf } from "./tree/names.js";
import { notInWorkTree } from "./wording.js";

/** Why changes in a folder may have gone unseen, if there is a reason. It explains a history that is empty. */
export async function whyNotCovered(cwd: string): Promise<string | undefined> {
  const repository = workTreeOf(cwd);
  if (!repository) return notInWorkTree(cwd);
  const name = nameOf(repository.root, realpathSync.native(cwd));
  if (!name || (await new WorkTree(repository).ignoredAmong([name])).size === 0) return undefined;
  return `Nothing is recorded here: the repository at ${repository.root} ignores ${cwd}, and undo does not cover ignored files.`;
}
