import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { findExecutable } from "../workspace/executable.js";

/** Enough for the names of about half a million files. */
const MAX_OUTPUT_BYTES = 64 * 1024 * 1024;
/** Git LFS writes while it filters, which fails in a read-only sandbox. Its files are then compared as they are. */
const WITHOUT_LFS = "filter.lfs.required=false";
const SETTINGS = ["core.quotePath=false", "core.fsmonitor=false", "diff.autoRefreshIndex=true", WITHOUT_LFS];
const FLAGS = ["--no-optional-locks", ...SETTINGS.flatMap((setting) => ["-c", setting])];

export class TooMuchOutput extends Error {}

/** For the inspector alone: a repository's settings can make Git run any program. */
export async function git(cwd: string, args: string[], maxBuffer = MAX_OUTPUT_BYTES): Promise<string> {
  const program = findExecutable("git");
  if (!program) throw new Error("Git is not on PATH. Install it.");
  try {
    const running = promisify(execFile)(program, [...FLAGS, ...args], { cwd, maxBuffer });
    running.child.stdin?.destroy();
    return (await running).stdout;
  } catch (cause) {
    const { code, stderr } = cause as { code?: string; stderr?: string };
    if (code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER") throw new TooMuchOutput(`git ${args[0]} printed too much.`);
    throw new Error(`git ${args[0]} failed in ${cwd}: ${stderr?.trim() || code}`, { cause });
  }
}

/** Git's one-line answer, or `undefined` where it has none. A repository that it cannot use is an error. */
export function askGit(cwd: string, args: string[]): Promise<string | undefined> {
  return git(cwd, args).then(
    (output) => output.replace(/\n$/, ""),
    (error: Error) => {
      if ((error.cause as { code?: unknown } | undefined)?.code === 1) return undefined;
      throw error;
    },
  );
}

export function commitOf(root: string, name: string): Promise<string | undefined> {
  return askGit(root, ["rev-parse", "--verify", "--quiet", "--end-of-options", `${name}^{commit}`]);
}

export async function headOrEmptyTree(root: string): Promise<string> {
  return (await commitOf(root, "HEAD")) ?? (await git(root, ["hash-object", "-t", "tree", "--stdin"])).trim();
}

/** The fields that `-z` separates. */
export function fields(output: string): string[] {
  return output.split("\0").filter(Boolean);
}
