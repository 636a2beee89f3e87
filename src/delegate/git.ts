import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { findExecutable } from "../workspace/executable.js";

/** Enough for the names of about half a million files. */
const MAX_OUTPUT_BYTES = 64 * 1024 * 1024;
/** Git LFS writes while it filters, which fails in a read-only sandbox. Its files are then compared as they are. */
const SETTINGS = ["core.quotePath=false", "core.fsmonitor=false", "filter.lfs.required=false"];
const FLAGS = ["--no-optional-locks", "--literal-pathspecs", ...SETTINGS.flatMap((setting) => ["-c", setting])];

export class TooMuchOutput extends Error {}

export async function git(cwd: string, args: string[], maxBuffer = MAX_OUTPUT_BYTES): Promise<string> {
  const program = findExecutable("git");
  if (!program) throw new Error("Git is not on PATH. Install it.");
  try {
    const running = promisify(execFile)(program, [...FLAGS, ...args], { cwd, maxBuffer, windowsHide: true });
    running.child.stdin?.destroy();
    return (await running).stdout;
  } catch (cause) {
    const { code, stderr } = cause as { code?: string; stderr?: string };
    if (code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER") throw new TooMuchOutput(`git ${args[0]} printed too much.`);
    throw new Error(`git ${args[0]} failed in ${cwd}: ${stderr?.trim() || code}`, { cause });
  }
}

/** Git's one-line answer, or `undefined` where it has none. */
export function askGit(cwd: string, args: string[]): Promise<string | undefined> {
  return git(cwd, args).then(
    (output) => output.replace(/\n$/, ""),
    () => undefined,
  );
}

/** The fields that `-z` separates. */
export function fields(output: string): string[] {
  return output.split("\0").filter(Boolean);
}
