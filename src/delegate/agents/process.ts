import { type ChildProcess, type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { deferred, settlesWithin } from "../../base/waiting.js";
import { LineSplitter } from "../../rpc/lines.js";
import { identify, isRunning, type ProcessIdentity } from "../../storage/process-identity.js";
import type { CommandLine } from "../places.js";

const EXIT_GRACE_MS = 3_000;
const EXIT_POLL_MS = 20;
const OUTPUT_GRACE_MS = 3_000;
const LAST_WORDS_GRACE_MS = 200;
const KEPT_STDERR_LINES = 8;
const MAX_STDERR_LINE_BYTES = 2_000;

/** An agent's process, in a process group of its own. */
export class AgentProcess {
  readonly child: ChildProcessWithoutNullStreams;
  readonly identity: ProcessIdentity | undefined;
  /** Says how it ended, such as "exited with code 1". */
  readonly exited: Promise<string>;
  readonly lastWords: string[] = [];

  constructor([program, ...args]: CommandLine, cwd: string, env: NodeJS.ProcessEnv) {
    const child = spawn(program, args, { cwd, env, detached: true });
    this.child = child;
    this.identity = identify(child.pid ?? 0);
    child.stdin.on("error", () => {});
    const guard = child.pid === undefined ? undefined : startGuard(child.pid);

    const line = (text: string) => {
      if (this.lastWords.push(text) > KEPT_STDERR_LINES) this.lastWords.shift();
    };
    const stderr = new LineSplitter({ line, tooLong() {} }, MAX_STDERR_LINE_BYTES);
    const stderrEnded = deferred();
    child.stderr.on("data", (chunk: Buffer) => stderr.push(chunk)).on("close", stderrEnded.resolve);

    this.exited = new Promise((resolve) => {
      child.on("error", (error) => resolve(`could not be started (${error.message})`));
      child.on("exit", async (code, signal) => {
        await endGroup(child.pid as number);
        guard?.kill("SIGKILL");
        // A process that left the group may hold the pipe open for ever.
        setTimeout(() => child.stdout.destroy(), OUTPUT_GRACE_MS).unref();
        await settlesWithin(stderrEnded.promise, LAST_WORDS_GRACE_MS);
        stderr.end();
        resolve(signal ? `was ended by ${signal}` : `exited with code ${code}`);
      });
    });
  }

  /** Returns only once the process is gone. */
  async end(graceMs = EXIT_GRACE_MS): Promise<void> {
    this.child.stdin.end();
    if (!(await settlesWithin(this.exited, graceMs)) && this.identity) await terminate(this.identity);
    await this.exited;
  }
}

/** Ends an agent and its process group, if it still runs. Returns only once it is gone. */
export async function terminate(agent: ProcessIdentity): Promise<void> {
  if (!isRunning(agent)) return;
  await endGroup(agent.pid);
  while (isRunning(agent)) await sleep(EXIT_POLL_MS);
}

/** Every member gets time to end, since Codex's sandbox removes its placeholders from the workspace as it does. */
async function endGroup(group: number): Promise<void> {
  if (!signalGroup(group, "SIGTERM")) return;
  for (const deadline = performance.now() + EXIT_GRACE_MS; performance.now() < deadline; await sleep(EXIT_POLL_MS)) {
    if (!signalGroup(group, 0)) return;
  }
  signalGroup(group, "SIGKILL");
}

/** Ends the group as soon as this process dies. Its commands would go on otherwise, even after the agent has left. */
function startGuard(group: number): ChildProcess {
  const script = `read _; kill -s TERM -- -$0 && { sleep ${EXIT_GRACE_MS / 1000}; kill -s KILL -- -$0; }`;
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
