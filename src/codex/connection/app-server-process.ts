import { Child, type ChildOptions } from "../../base/child.js";
import { messageOf } from "../../base/errors.js";
import { cleanDiagnostic } from "../../base/redaction.js";
import { CodexError } from "../../rpc/errors.js";
import { streamTransport, type Transport } from "../../rpc/transport.js";
import { commandLine, type LaunchOptions } from "./command-line.js";

/** Codex takes about 2.3 s to stop a stdio MCP server. */
const EXIT_GRACE_MS = 5_000;
const FIRST_FRAME = /\{\s*"(id|method|jsonrpc|result|error|params)"\s*:/;
const MAX_QUOTED_CHARS = 300;
const ROUTINE_STDERR = /^(\d{4}-\d\d-\d\dT|WARNING: )/;

/** Spawns an app-server and speaks to it on stdio. */
export function childTransport(options: LaunchOptions, maxFrameBytes?: number): Transport {
  const { program: command, args } = commandLine(options);
  let hasBacktrace = false;
  let hasSpoken = false;
  let stray = "";
  const stderr = (line: string) => {
    hasBacktrace ||= line.startsWith("Stack backtrace:");
    const clean = cleanDiagnostic(line);
    options.onStderr?.(clean);
    return hasBacktrace || ROUTINE_STDERR.test(clean) ? undefined : clean;
  };
  const child = launch(command, args, { env: options.env, stderr });
  const exited = child.exited.then(({ description, startError }) =>
    startError
      ? launchFailure(command, startError)
      : new CodexError("connectionLost", `Codex ${description}. ${[...child.stderrTail, stray].join(" ")}`.trim()),
  );
  const close = () => child.end(EXIT_GRACE_MS);

  const streams = streamTransport(child.stdout, child.stdin, maxFrameBytes);
  return {
    ...streams,
    start(receiver) {
      void exited.then((reason) => receiver.closed(reason));
      streams.start({
        frame(text) {
          // A wrapper's shell may print a greeting first, with or without a final newline.
          const start = hasSpoken ? 0 : text.search(FIRST_FRAME);
          hasSpoken = start >= 0;
          stray = hasSpoken ? "" : `It printed: ${cleanDiagnostic(text).slice(0, MAX_QUOTED_CHARS)}`;
          if (hasSpoken) receiver.frame(start > 0 ? text.slice(start) : text);
          else options.onStderr?.(stray);
        },
        // When the pipes end, the exit that follows explains more.
        closed: (reason) => (reason.code === "connectionLost" ? void close() : receiver.closed(reason)),
      });
    },
    close,
  };
}

function launch(command: string, args: string[], options: ChildOptions): Child {
  try {
    return new Child(command, args, options);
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
