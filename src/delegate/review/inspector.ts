import { spawn } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { cleanDiagnostic } from "../../codex/diagnostics.js";
import { messageOf } from "../../rpc/errors.js";
import type { Call } from "../jobs/start.js";
import { commandFor } from "../places.js";
import { confined, readOnly } from "../sandbox.js";
import { changesSince, selectedChanges, takeBaseline } from "./changes.js";

const QUESTIONS = { selectedChanges, changesSince, takeBaseline };
type Questions = typeof QUESTIONS;
const MAX_REASON_CHARACTERS = 500;

/**
 * Asks about the repository from inside a read-only sandbox. A repository's settings can make `git diff` run programs,
 * and the files that Codex may not read must not reach a reviewer this way either.
 */
export async function inspect<Name extends keyof Questions>(
  { caller, self, interrupted }: Call,
  name: Name,
  ...args: Parameters<Questions[Name]>
): Promise<Awaited<ReturnType<Questions[Name]>>> {
  const [program, ...rest] = confined(readOnly(caller.permissions), commandFor("inspector", self));
  const child = spawn(program, rest, { cwd: caller.cwd, signal: interrupted, windowsHide: true });
  let failure = "";
  child.on("error", (error) => (failure = error.message));
  child.stdin.on("error", () => {}).end(JSON.stringify({ name, args }));
  const [output, stderr] = await Promise.all([text(child.stdout), text(child.stderr)]);
  interrupted.throwIfAborted();
  if (!output) {
    const reason = cleanDiagnostic(failure || stderr).slice(0, MAX_REASON_CHARACTERS);
    throw new Error(`Could not read the changes inside Codex's sandbox: ${reason}`);
  }
  const { value, error } = JSON.parse(output);
  if (error !== undefined) throw new Error(error);
  return value;
}

/** The other side of `inspect`. Node's own stdio streams do not work here: the sandbox denies their socket calls. */
export async function runInspector(): Promise<void> {
  const { name, args } = JSON.parse(readFileSync(0, "utf8")) as { name: keyof Questions; args: [string, never] };
  const outcome = await QUESTIONS[name](...args).then(
    (value) => ({ value }),
    (error) => ({ error: messageOf(error) }),
  );
  writeFileSync(1, JSON.stringify(outcome));
}
