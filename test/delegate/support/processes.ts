import { readdirSync, readFileSync, statSync } from "node:fs";

/** The command lines of the processes that work in a folder, whatever sandbox they are in. Linux only. */
export function processesIn(folder) {
  const { ino } = statSync(folder);
  return readdirSync("/proc").flatMap((pid) => {
    try {
      return statSync(`/proc/${pid}/cwd`).ino === ino ? [readFileSync(`/proc/${pid}/cmdline`, "utf8")] : [];
    } catch {
      return [];
    }
  });
}
