import { spawn } from "node:child_process";
import { once } from "node:events";
import { sep } from "node:path";
import { findRepository } from "./repository.js";

const MAX_WALK_ENTRIES = 65_536;
const MAX_WALK_MS = 5_000;

export interface Walk {
  /** Sorted. */
  paths: string[];
  /** Whether the walk stopped at its limit of entries or time. */
  truncated: boolean;
}

/**
 * Runs ripgrep over the whole root and keeps some of the paths that it prints. It is never given a path or a
 * positive glob: either would override its ignore and symlink rules.
 */
export async function walk(ripgrep: string, root: string, args: string[], keep: (path: string) => boolean) {
  // With --no-require-git, rules from above a repository would apply inside it.
  const scope = findRepository(root) ? [] : ["--no-require-git", "--no-ignore-parent"];
  const common = ["--no-config", "--no-messages", "--null", "--hidden", "--glob=!.git", ...scope];
  const child = spawn(ripgrep, [...common, ...args], {
    cwd: root,
    stdio: ["ignore", "pipe", "ignore"],
    windowsHide: true,
  });
  const result: Walk = { paths: [], truncated: false };
  const stop = () => {
    result.truncated = true;
    child.kill();
  };
  let partial = "";
  child.stdout.setEncoding("utf8").on("data", (chunk: string) => {
    const paths = (partial + (sep === "/" ? chunk : chunk.replaceAll(sep, "/"))).split("\0");
    partial = paths.pop() ?? "";
    for (const path of paths) {
      if (!keep(path)) continue;
      if (result.paths.length === MAX_WALK_ENTRIES) return stop();
      result.paths.push(path);
    }
  });
  const timer = setTimeout(stop, MAX_WALK_MS);
  const [, signal] = await once(child, "close").finally(() => clearTimeout(timer));
  result.truncated ||= signal !== null;
  result.paths.sort();
  return result;
}
