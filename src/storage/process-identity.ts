import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";

/** Tells a process from a later one that is given the same id. */
export interface ProcessIdentity {
  pid: number;
  /** Letters and digits only. */
  birth: string;
}

/** Returns `undefined` when no such process runs. One that has exited but awaits its parent does not run. */
export function identify(pid: number): ProcessIdentity | undefined {
  const birth = exists(pid) ? birthOf(pid) : undefined;
  return birth === undefined ? undefined : { pid, birth: birth.replace(/[^a-z0-9]/gi, "") };
}

export function isRunning({ pid, birth }: ProcessIdentity): boolean {
  return identify(pid)?.birth === birth;
}

function exists(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

function birthOf(pid: number): string | undefined {
  if (process.platform === "win32") return "unknown";
  try {
    const [state = "", ...birth] = process.platform === "linux" ? askProc(pid) : askPs(pid);
    return /^[ZX]/.test(state) ? undefined : birth.join("");
  } catch (error) {
    // Any other failure, such as too many open files, must not pass for a death.
    const { code, status } = error as { code?: string; status?: number };
    if (code === "ENOENT" || code === "ESRCH" || status === 1) return undefined;
    throw error;
  }
}

function askProc(pid: number): Array<string | undefined> {
  const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
  // The fields follow the program's name, which may itself hold spaces and brackets.
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  const ticksSinceBoot = fields[19];
  return [fields[0], ticksSinceBoot, readFileSync("/proc/sys/kernel/random/boot_id", "utf8")];
}

function askPs(pid: number): string[] {
  const env = { LC_ALL: "C", TZ: "UTC" };
  return execFileSync("/bin/ps", ["-o", "state=,lstart=", "-p", String(pid)], { encoding: "utf8", env })
    .trim()
    .split(/\s+/);
}
