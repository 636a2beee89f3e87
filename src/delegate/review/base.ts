import { askGit, commitOf } from "../../workspace/git.js";

const USUAL_BRANCHES = ["main", "master", "trunk"];
/** Any other remote, such as one for deploying, may hold the very commits under review. */
const USUAL_REMOTES = ["origin", "upstream"];

export const NO_USUAL_BASE = `None of origin/HEAD, ${USUAL_BRANCHES.join(", ")} exists. Name a branch with --base.`;

/** The branch that the remote calls its default, or else the first usual one that exists here or there. */
export async function usualBase(root: string): Promise<string | undefined> {
  const remoteDefault = await askGit(root, ["symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"]);
  for (const name of [
    ...(remoteDefault ? [remoteDefault.replace("refs/remotes/origin/", "")] : []),
    ...USUAL_BRANCHES,
  ]) {
    if ((await copiesOf(root, name)).length > 0) return name;
  }
  return undefined;
}

/**
 * Where HEAD left a base. A branch has a local copy and remote ones, and any of them may lag, so the copy that shares
 * the most history with HEAD counts. `since` names it.
 */
export async function forkPoint(root: string, base: string): Promise<{ commit: string; since: string }> {
  const copies = await copiesOf(root, base);
  if (copies.length === 0) throw new Error(`--base "${base}" is not a branch, tag or commit of this repository.`);
  let nearest: { commit: string; since: string } | undefined;
  for (const copy of copies) {
    const commit = await askGit(root, ["merge-base", copy.commit, "HEAD"]);
    if (!commit || (nearest && (await isAncestor(root, commit, nearest.commit)))) continue;
    nearest = { commit, since: copy.name };
  }
  if (!nearest) throw new Error(`"${base}" shares no history with HEAD. In a shallow clone, fetch more of it.`);
  return nearest;
}

async function copiesOf(root: string, base: string): Promise<Array<{ name: string; commit: string }>> {
  const names = [base];
  // `main~2` and `HEAD` say exactly which commit is meant.
  if (base !== "HEAD" && (await askGit(root, ["check-ref-format", `refs/heads/${base}`])) !== undefined) {
    const tracked = await askGit(root, ["for-each-ref", "--format=%(upstream:short)", `refs/heads/${base}`]);
    // A branch may track the one that it started from, which is no copy of it.
    if (tracked?.endsWith(`/${base}`)) names.push(tracked);
    names.push(...USUAL_REMOTES.map((remote) => `${remote}/${base}`));
  }
  const copies = [];
  for (const name of new Set(names)) {
    const commit = await commitOf(root, name);
    if (commit) copies.push({ name, commit });
  }
  // On the base itself, the commits to review are those that have not been pushed.
  const isCheckedOut = (await askGit(root, ["symbolic-ref", "--quiet", "HEAD"])) === `refs/heads/${base}`;
  return isCheckedOut && copies.length > 1 ? copies.filter(({ name }) => name !== base) : copies;
}

async function isAncestor(root: string, commit: string, of: string): Promise<boolean> {
  return (await askGit(root, ["merge-base", "--is-ancestor", commit, of])) !== undefined;
}
