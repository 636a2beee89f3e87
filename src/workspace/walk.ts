import { spawn } from "node:child_process";
import { once } from "node:events";
import { sep } from "node:path";
import { projectRepository } from "./ignore-rules.js";

const MAX_WALK_ENTRIES = 65_536;
const MAX_WALK_MS = 5_000;

export interface Walk {
  /** Sorted. */
  paths: string[];
  /** Whether the walk met its limit of entries or time. Past the limit of entries, the deepest are left out. */
  truncated: boolean;
}

/**
 * Runs ripgrep over the whole root and keeps some of the paths that it prints. It is never given a path or a
 * positive glob: either would override its ignore and symlink rules.
 */
export async function walk(ripgrep: string, root: string, args: string[], keep: (path: string) => boolean) {
  // With --no-require-git, rules from above a repository would apply inside it.
  const scope = projectRepository(root) ? [] : ["--no-require-git", "--no-ignore-parent"];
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
      if (keep(path) && result.paths.push(path) === 2 * MAX_WALK_ENTRIES) dropDeepest(result);
    }
  });
  const timer = setTimeout(stop, MAX_WALK_MS);
  const [, signal] = await once(child, "close").finally(() => clearTimeout(timer));
  result.truncated ||= signal !== null;
  dropDeepest(result);
  result.paths.sort();
  return result;
}

/** At one depth the folders take turns, so that a huge one does not crowd out its neighbours. */
function dropDeepest(result: Walk): void {
  if (result.paths.length <= MAX_WALK_ENTRIES) return;
  const counts = new Map<string, number>();
  const ranked = result.paths.map((path) => {
    const folder = path.slice(0, path.lastIndexOf("/") + 1);
    const turn = counts.get(folder) ?? 0;
    counts.set(folder, turn + 1);
    return { path, depth: folder.split("/").length, turn };
  });
  ranked.sort((a, b) => a.depth - b.depth || a.turn - b.turn);
  result.paths = ranked.slice(0, MAX_WALK_ENTRIES).map(({ path }) => path);
  result.truncated = true;
}
