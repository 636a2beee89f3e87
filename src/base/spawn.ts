import { type ChildProcessByStdio, spawn } from "node:child_process";
import type { Readable, Writable } from "node:stream";

export type Spawned = ChildProcessByStdio<Writable, Readable, Readable | null>;

export interface SpawnRequest {
  program: string;
  args: string[];
  cwd?: string | undefined;
  env?: NodeJS.ProcessEnv | undefined;
  inheritsStderr?: boolean;
}

/** A program that was started before the code that needs it had loaded. */
export interface HeadStart {
  request: SpawnRequest;
  child: Spawned;
}

let headStart: HeadStart | undefined;

/** The next `spawnPiped` takes this process if it asks for the very same. Otherwise it is told to leave. */
export function useHeadStart(started: HeadStart | undefined): void {
  headStart = started;
}

/** Starts a program on pipes. In a process group of its own, it does not get the terminal's Ctrl-C. */
export function spawnPiped(request: SpawnRequest): Spawned {
  const started = headStart;
  headStart = undefined;
  if (started && isRunning(started.child) && keyOf(started.request) === keyOf(request)) return started.child;
  started?.child.stdin.destroy();
  const { program, args, cwd, env, inheritsStderr } = request;
  return spawn(program, args, {
    cwd,
    env,
    stdio: ["pipe", "pipe", inheritsStderr ? "inherit" : "pipe"],
    detached: process.platform !== "win32",
    windowsHide: true,
  }) as Spawned;
}

export function isRunning(child: Spawned): boolean {
  return child.pid !== undefined && (child.exitCode ?? child.signalCode) === null;
}

function keyOf({ program, args, cwd, env, inheritsStderr = false }: SpawnRequest): string {
  return JSON.stringify([program, args, cwd, env, inheritsStderr]);
}
