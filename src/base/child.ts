import { type ChildProcess, spawn } from "node:child_process";
import type { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { isRunning, type Spawned, spawnPiped } from "./spawn.js";
import { deferred, settlesWithin } from "./waiting.js";

const GROUP_GRACE_MS = 3_000;
const GROUP_POLL_MS = 20;
/** A surviving grandchild may hold a pipe open for ever, so after the exit each is read for only so long. */
const STDOUT_GRACE_MS = 3_000;
const STDERR_GRACE_MS = 200;
const KEPT_STDERR_LINES = 20;
const MAX_STDERR_LINE_CHARACTERS = 16 * 1024;

export interface ChildOptions {
  cwd?: string;
  env?: NodeJS.ProcessEnv | undefined;
  /** Sees each line, and returns what to keep of it in `stderrTail`. By default that is all. */
  stderr?: "inherit" | ((line: string) => string | undefined);
  /** For a program that cannot be trusted to end what it starts: its process group outlives neither it nor us. */
  endsGroup?: boolean;
}

export interface Exit {
  /** Such as "exited with code 1". */
  description: string;
  startError?: Error;
}

/** A program that serves us on stdio. */
export class Child {
  readonly pid: number | undefined;
  readonly stdin: Writable;
  readonly stdout: Readable;
  readonly stderrTail: string[] = [];
  /** Settles once the program is gone and `stderrTail` is complete. */
  readonly exited: Promise<Exit>;
  readonly #process: Spawned;
  readonly #group: number | undefined;

  constructor(program: string, args: string[], { cwd, env, stderr = (line) => line, endsGroup }: ChildOptions = {}) {
    const child = spawnPiped({ program, args, cwd, env, inheritsStderr: stderr === "inherit" });
    this.#process = child;
    this.pid = child.pid;
    this.stdin = child.stdin.on("error", () => {});
    this.stdout = child.stdout;
    this.#group = endsGroup && process.platform !== "win32" ? child.pid : undefined;
    const guard = this.#group === undefined ? undefined : startGuard(this.#group);
    const finishStderr = child.stderr && stderr !== "inherit" ? this.#keepTail(child.stderr, stderr) : undefined;

    this.exited = new Promise((resolve) => {
      child.on("error", (startError) => {
        resolve({ description: `could not be started (${startError.message})`, startError });
      });
      child.on("exit", async (code, signal) => {
        if (this.#group !== undefined) await endGroup(this.#group);
        guard?.kill("SIGKILL");
        setTimeout(() => child.stdout.destroy(), STDOUT_GRACE_MS).unref();
        await finishStderr?.();
        resolve({ description: signal ? `was ended by ${signal}` : `exited with code ${code}` });
      });
    });
  }

  /** Closes the program's stdin, and kills it if it has not left within the time. Returns only once it is gone. */
  async end(graceMs: number): Promise<void> {
    this.stdin.end();
    this.stdout.resume();
    // A stopped process must run again to end its commands, which SIGKILL would orphan.
    if (process.platform !== "win32") this.#process.kill("SIGCONT");
    if (!(await settlesWithin(this.exited, graceMs))) {
      if (this.#group === undefined) this.#process.kill("SIGKILL");
      else if (isRunning(this.#process)) await endGroup(this.#group);
    }
    await this.exited;
    this.stdout.destroy();
    this.#process.stderr?.destroy();
  }

  /** Returns the way to wait for the last line. A line past the limit is dropped: cut, a secret in it could not be told. */
  #keepTail(stderr: Readable, select: (line: string) => string | undefined): () => Promise<void> {
    let unfinished = "";
    const read = (chunk: string) => {
      const lines = (unfinished + chunk).split("\n");
      unfinished = lines.pop()?.slice(0, MAX_STDERR_LINE_CHARACTERS + 1) ?? "";
      for (const line of lines) {
        const kept = line.length <= MAX_STDERR_LINE_CHARACTERS && line.trim() && select(line.trim());
        if (kept && this.stderrTail.push(kept) > KEPT_STDERR_LINES) this.stderrTail.shift();
      }
    };
    const closed = deferred();
    stderr.setEncoding("utf8").on("data", read).on("close", closed.resolve);
    return () => settlesWithin(closed.promise, STDERR_GRACE_MS).then(() => read("\n"));
  }
}

/** Every member gets time to end, since Codex's sandbox removes its placeholders from the workspace as it does. */
export async function endGroup(group: number): Promise<void> {
  if (!signalGroup(group, "SIGTERM")) return;
  for (const deadline = performance.now() + GROUP_GRACE_MS; performance.now() < deadline; await sleep(GROUP_POLL_MS)) {
    if (!signalGroup(group, 0)) return;
  }
  signalGroup(group, "SIGKILL");
}

/** Ends the group as soon as this process dies. Its commands would go on otherwise, even after the program has left. */
function startGuard(group: number): ChildProcess {
  const script = `read _; kill -s TERM -- -$0 && { sleep ${GROUP_GRACE_MS / 1000}; kill -s KILL -- -$0; }`;
  return spawn("/bin/sh", ["-c", script, String(group)], {
    cwd: "/",
    env: { PATH: "/usr/bin:/bin" },
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  }).on("error", () => {});
}

/** Returns whether the group still has a member. */
function signalGroup(group: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-group, signal);
  } catch {
    return false;
  }
}
