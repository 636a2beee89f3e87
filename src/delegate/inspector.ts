import { spawn } from "node:child_process";
import { copyFile, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { text } from "node:stream/consumers";
import { messageOf } from "../base/errors.js";
import { cleanDiagnostic } from "../base/redaction.js";
import { confinedInput, writeConfinedOutput } from "./confined-stdio.js";
import { type CommandLine, commandFor, requireInstalled } from "./installation.js";
import type { CallContext } from "./jobs/start.js";
import { changesSince, takeBaseline } from "./review/baseline.js";
import { selectedChanges } from "./review/changes.js";
import { canRead, type Permissions, readOnly, sandboxedCommand, withAccess } from "./sandbox.js";
import { selectWorktree } from "./worktree.js";

const QUESTIONS = { selectedChanges, changesSince, takeBaseline, selectWorktree };
type Questions = typeof QUESTIONS;
const MAX_REASON_CHARACTERS = 500;

/**
 * Asks about the repository from inside a read-only sandbox. A repository's settings can make `git diff` run programs,
 * and the files that Codex may not read must not reach a reviewer this way either.
 */
export async function inspect<Name extends keyof Questions>(
  { caller, self, interrupted }: CallContext,
  name: Name,
  ...args: Parameters<Questions[Name]>
): Promise<Awaited<ReturnType<Questions[Name]>>> {
  requireInstalled(self);
  await using inspector = await confinedInspector(readOnly(caller.permissions), self);
  const [program, ...rest] = inspector.command;
  const child = spawn(program, rest, { cwd: caller.cwd, signal: interrupted });
  let failure = "";
  child.on("error", (error) => (failure = error.message));
  child.stdin.on("error", () => {}).end(JSON.stringify({ name, args }));
  const [output, stderr] = await Promise.all([text(child.stdout), text(child.stderr)]);
  interrupted.throwIfAborted();
  if (!output) {
    const reason = cleanDiagnostic(failure || stderr).slice(0, MAX_REASON_CHARACTERS);
    throw new Error(`Could not read the repository inside Codex's sandbox: ${reason}`);
  }
  const { value, error } = JSON.parse(output);
  if (error !== undefined) throw new Error(error);
  return value;
}

/** A profile may hide CODEX_HOME, and this program with it. No entry reopens a denied path, so a copy runs then. */
async function confinedInspector(permissions: Permissions, self: CommandLine) {
  const [node, script] = self;
  if (!script || canRead(permissions, script)) {
    return { command: sandboxedCommand(permissions, commandFor("inspector", self)), async [Symbol.asyncDispose]() {} };
  }
  const folder = await mkdtemp(join(tmpdir(), "delegate-"));
  const copy = join(folder, basename(script));
  await copyFile(script, copy);
  return {
    command: sandboxedCommand(withAccess(permissions, "read", [folder]), commandFor("inspector", [node, copy])),
    [Symbol.asyncDispose]: () => rm(folder, { recursive: true, force: true }),
  };
}

/** The other side of `inspect`. */
export async function runInspector(): Promise<void> {
  const { name, args } = JSON.parse(await text(confinedInput())) as {
    name: keyof Questions;
    args: [never, never, never];
  };
  const outcome = await (QUESTIONS[name] as (...given: typeof args) => Promise<unknown>)(...args).then(
    (value) => ({ value }),
    (error) => ({ error: messageOf(error) }),
  );
  await writeConfinedOutput(JSON.stringify(outcome));
}
