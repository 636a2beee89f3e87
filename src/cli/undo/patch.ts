import type { FileDiff } from "../../undo/changes.js";

/** One file in Git's patch format. What is not text gets a comment line, which `git apply` skips. */
export function patchOf(file: FileDiff): string {
  const { path, status, modes } = file;
  const [from, to] = [quotedPath(`a/${path}`), quotedPath(`b/${path}`)];
  const remark = file.remark();
  if (!file.texts()) return `# ${status} ${quotedPath(path)} (${quotedPath(remark ?? "")})\n`;

  const [before, after] = [gitMode(modes.before), gitMode(modes.after)];
  const hunks = file.hunks();
  const header = {
    added: `new file mode ${after}\n`,
    deleted: `deleted file mode ${before}\n`,
    modified: before === after ? "" : `old mode ${before}\nnew mode ${after}\n`,
  }[status];
  if (!header && !hunks) return `# ${status} ${quotedPath(path)} (${remark})\n`;
  const names = `--- ${status === "added" ? "/dev/null" : from}\n+++ ${status === "deleted" ? "/dev/null" : to}\n`;
  return `diff --git ${from} ${to}\n${header}${hunks && names + hunks}`;
}

/** Quoted as Git does, so that a name cannot pass for a line of its own. */
export function quotedPath(path: string): string {
  const octal = (byte: number) => `\\${byte.toString(8).padStart(3, "0")}`;
  const escaped = path
    .replace(/["\\]/g, "\\$&")
    .replace(/\p{Cc}/gu, (mark) => [...Buffer.from(mark)].map(octal).join(""));
  return escaped === path ? path : `"${escaped}"`;
}

function gitMode(mode = 0): string {
  return mode & 0o100 ? "100755" : "100644";
}
