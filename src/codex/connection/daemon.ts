import { execFile } from "node:child_process";
import { connect } from "node:net";
import { homedir } from "node:os";
import { join } from "node:path";
import { cleanDiagnostic } from "../../base/redaction.js";
import { CodexError } from "../../rpc/errors.js";
import { bundledCodexPath } from "../binary.js";
import { codexHome } from "../home.js";
import type { LaunchOptions } from "./command-line.js";

/** The first start copies Codex into its home, and one that meets a restart waits for that to end. */
const START_TIMEOUT_MS = 120_000;

type DaemonOptions = Pick<LaunchOptions, "codexPath" | "env">;

function socketOf({ env }: DaemonOptions): string {
  return join(codexHome(env), "app-server-control", "app-server-control.sock");
}

/** The address of the daemon that Codex's terminal UI uses. */
export function daemonUrl(options: DaemonOptions): string {
  return `unix://${socketOf(options)}`;
}

export function isDaemonRunning(options: DaemonOptions): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect({ path: socketOf(options) });
    socket.on("error", () => resolve(false));
    socket.on("connect", () => {
      socket.destroy();
      resolve(true);
    });
  });
}

/** Starts the daemon unless it runs. It outlives this process. */
export async function startDaemon(options: DaemonOptions): Promise<void> {
  if (await isDaemonRunning(options)) return;
  const { codexPath = bundledCodexPath() } = options;
  // The daemon keeps its environment for every later client, and writes it to disk in snapshots of the shell.
  const { CODEX_API_KEY: _, OPENAI_API_KEY: __, ...env } = options.env ?? process.env;
  await new Promise<void>((resolve, reject) => {
    const settings = {
      env: { ...env, CODEX_HOME: codexHome(env) },
      cwd: homedir(),
      timeout: START_TIMEOUT_MS,
      windowsHide: true,
    };
    execFile(codexPath, ["app-server", "daemon", "start"], settings, (error, _stdout, stderr) => {
      if (!error) return resolve();
      // Its other lines are progress reports.
      const cause = cleanDiagnostic(stderr.slice(Math.max(0, stderr.search(/^error:/im)))) || error.code;
      reject(new CodexError("launchFailed", `Could not start Codex's daemon with ${codexPath}: ${cause}`));
    });
  });
}
