import { existsSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { messageOf } from "../../base/errors.js";
import { cleanDiagnostic } from "../../base/redaction.js";
import type { Codex } from "../../codex/client.js";
import type { Method } from "../../codex/protocol.js";
import { error, type Outcome, ok, warning } from "./finding.js";

const FIX =
  process.platform === "linux"
    ? "Install your distribution's bubblewrap package, and allow unprivileged user namespaces (in a container, too)."
    : "Run codex-bridge outside any other sandbox.";

export async function checkSandbox(codex: Codex<Method>): Promise<Outcome> {
  try {
    return await (process.platform === "win32" ? askReadiness(codex) : tryToWrite(codex));
  } catch (cause) {
    return error(`No command can run in the sandbox: ${cleanDiagnostic(messageOf(cause))}`, FIX);
  }
}

async function tryToWrite(codex: Codex<Method>): Promise<Outcome> {
  const cwd = await mkdtemp(join(tmpdir(), "codex-bridge-doctor-"));
  try {
    const { stdout, stderr } = await codex.request("command/exec", {
      command: ["/bin/sh", "-c", "echo started; echo > written"],
      cwd,
      sandboxPolicy: { type: "readOnly", networkAccess: false },
    });
    if (!stdout.includes("started")) throw new Error(stderr);
    if (existsSync(join(cwd, "written"))) return error("The read-only sandbox let a command write a file.", FIX);
    return ok("A command ran, and its write was blocked.");
  } finally {
    await rm(cwd, { recursive: true, force: true });
  }
}

async function askReadiness(codex: Codex<Method>): Promise<Outcome> {
  const { status } = await codex.request("windowsSandbox/readiness");
  if (status === "ready") return ok("The Windows sandbox is set up.");
  const problem = status === "updateRequired" ? "needs an update" : "is not set up";
  return warning(`The Windows sandbox ${problem}.`, "Run `codex-bridge cli`, and accept its offer to set it up.");
}
