import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";

/** The living processes, as `{ pid, parent, command }`. Small Linux systems have no `ps`, so /proc is read there. */
export function livingProcesses() {
  if (process.platform === "linux") return readdirSync("/proc").flatMap((name) => fromProc(Number(name)));
  const table = execFileSync("/bin/ps", ["-A", "-o", "pid=,ppid=,stat=,args="], { encoding: "utf8" });
  const rows = [...table.matchAll(/^ *(\d+) +(\d+) +[^Z\s]\S* +(.*)$/gm)];
  return rows.map(([, pid, parent, command]) => ({ pid: Number(pid), parent: Number(parent), command }));
}

export function isAlive(pid) {
  return livingProcesses().some((living) => living.pid === Number(pid));
}

/** The living processes below one. */
export function descendantsOf(ancestor, all = livingProcesses()) {
  return all
    .filter(({ parent }) => parent === ancestor)
    .flatMap(({ pid, command }) => [{ pid, command }, ...descendantsOf(pid, all)]);
}

/** The ids of the app-servers that this process started. */
export function ownAppServers() {
  return livingProcesses()
    .filter(({ parent, command }) => parent === process.pid && command.endsWith("app-server"))
    .map(({ pid }) => pid);
}

function fromProc(pid) {
  if (!pid) return [];
  try {
    const [, state, parent] = /^.*\) (\S) (\d+)/s.exec(readFileSync(`/proc/${pid}/stat`, "utf8"));
    const command = readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ").trim();
    return state === "Z" ? [] : [{ pid, parent: Number(parent), command }];
  } catch {
    // It has ended meanwhile.
    return [];
  }
}
