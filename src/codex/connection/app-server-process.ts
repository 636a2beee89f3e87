import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { messageOf } from "../../base/errors.js";
import { cleanDiagnostic } from "../../base/redaction.js";
import { deferred, settlesWithin } from "../../base/waiting.js";
import { CodexError } from "../../rpc/errors.js";
import { LineSplitter } from "../../rpc/lines.js";
import { streamTransport, type Transport } from "../../rpc/transport.js";
import { bundledCodexPath } from "../binary.js";

/** Codex takes about 2.3 s to stop a stdio MCP server. */
const EXIT_GRACE_MS = 5_000;
const LAST_WORDS_GRACE_MS = 200;
const KEPT_STDERR_LINES = 20;
const MAX_STDERR_LINE_BYTES = 16 * 1024;
const ROUTINE_STDERR = /^(\d{4}-\d\d-\d\dT|WARNING: )/;

export interface LaunchOptions {
  /** A Codex CLI to run instead of the bundled one. */
  codexPath?: string | undefined;
  /** A standalone app-server to run instead. */
  appServerPath?: string | undefined;
  /** Arguments that go before `app-server`, such as `["-c", 'model="gpt-5.5"']`. */
  args?: string[];
  /** Codex's whole environment. Defaults to this process's. */
  env?: NodeJS.ProcessEnv;
  /** Receives each line of Codex's stderr, without colours or recognisable secrets. */
  onStderr?: (line: string) => void;
}

/** Spawns an app-server and speaks to it on stdio. */
export function childTransport(options: LaunchOptions, maxFrameBytes?: number): Transport {
  const [command, args] = commandLine(options);
  const child = launch(command, args, options.env);

  const lastWords: string[] = [];
  let hasBacktrace = false;
  const line = (text: string) => {
    hasBacktrace ||= text.startsWith("Stack backtrace:");
    const clean = cleanDiagnostic(text);
    options.onStderr?.(clean);
    if (clean && !hasBacktrace && !ROUTINE_STDERR.test(clean) && lastWords.push(clean) > KEPT_STDERR_LINES)
      lastWords.shift();
  };
  const stderr = new LineSplitter({ line, tooLong() {} }, MAX_STDERR_LINE_BYTES);
  const stderrEnded = deferred();
  child.stderr.on("data", (chunk: Buffer) => stderr.push(chunk)).on("close", stderrEnded.resolve);

  const exited = deferred<CodexError>();
  child.on("error", (cause) => exited.resolve(launchFailure(command, cause)));
  child.on("exit", async (code, signal) => {
    // A surviving grandchild may hold stderr open.
    await settlesWithin(stderrEnded.promise, LAST_WORDS_GRACE_MS);
    stderr.end();
    const how = signal ? `was ended by ${signal}` : `exited with code ${code}`;
    exited.resolve(new CodexError("connectionLost", `Codex ${how}. ${lastWords.join(" ")}`.trim()));
  });

  const close = async () => {
    child.stdin.end();
    child.stdout.resume();
    // A stopped process must run again to end its commands, which SIGKILL would orphan.
    if (process.platform !== "win32") child.kill("SIGCONT");
    if (!(await settlesWithin(exited.promise, EXIT_GRACE_MS))) child.kill("SIGKILL");
    await exited.promise;
    child.stdout.destroy();
    child.stderr.destroy();
  };

  const streams = streamTransport(child.stdout, child.stdin, maxFrameBytes);
  return {
    ...streams,
    start(receiver) {
      void exited.promise.then((reason) => receiver.closed(reason));
      streams.start({
        frame: (text) => receiver.frame(text),
        // When the pipes end, the exit that follows explains more.
        closed: (reason) => (reason.code === "connectionLost" ? void close() : receiver.closed(reason)),
      });
    },
    close,
  };
}

function launch(command: string, args: string[], env: NodeJS.ProcessEnv | undefined): ChildProcessWithoutNullStreams {
  try {
    // In a group of its own, Codex does not get the terminal's Ctrl-C. It still exits when its stdin closes.
    return spawn(command, args, { env, windowsHide: true, detached: process.platform !== "win32" });
  } catch (cause) {
    throw launchFailure(command, cause);
  }
}

function launchFailure(command: string, cause: unknown): CodexError {
  // Node's own error carries the arguments, which may hold a secret.
  const reason = (cause as NodeJS.ErrnoException).code ?? messageOf(cause);
  const isScript = /\.(cmd|bat|ps1)$/i.test(command);
  const remedy = isScript ? "Name codex.exe itself, not npm's script." : "Check the path, or use the bundled Codex.";
  return new CodexError("launchFailed", `Could not start Codex at ${command} (${reason}). ${remedy}`);
}

function commandLine({ codexPath, appServerPath, args = [] }: LaunchOptions): [string, string[]] {
  if (codexPath && appServerPath) {
    throw new CodexError("invalidOption", "Name either a Codex CLI or a standalone app-server, not both.");
  }
  if (appServerPath) return [appServerPath, [...args, "--listen", "stdio://"]];
  return [codexPath ?? bundledCodexPath(), [...args, "app-server"]];
}
