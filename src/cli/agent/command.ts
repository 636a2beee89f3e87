import { type Command, InvalidArgumentError, Option } from "commander";
import { Backend, type BackendOptions } from "../../acp/backend.js";
import { PROFILE_NAMES, type ProfileName } from "../../acp/client-profiles.js";
import type { AgentFlags } from "../../acp/settings.js";
import { isRecord } from "../../base/json.js";
import { LOG_LEVELS, Log, type LogLevel } from "../../base/log.js";
import type { ConnectOptions } from "../../codex/connection/options.js";
import { DEFAULT_MAX_FRAME_BYTES } from "../../rpc/lines.js";
import { CODEX_FLAGS, type CodexFlags, codexArguments, connectOptions } from "../codex-flags.js";
import { addCodexOptions } from "../codex-options.js";
import { ownInvocation } from "../invocation.js";
import { batchFloods } from "./flood.js";
import { localOptions } from "./local-codex.js";
import { readTokenFile } from "./token-file.js";
import { settleV8 } from "./v8.js";

/** A longer time would overflow Node's timers, and a longer frame its strings. */
export const MAX_SECONDS = 2_000_000;
const MAX_FRAME_BYTES = 500 * 1024 * 1024;

const BACKEND_CAPABILITIES: Record<string, (value: unknown) => boolean> = {
  extensions: isRecord,
  requestAttestation: (value) => typeof value === "boolean",
  mcpServerOpenaiFormElicitation: (value) => typeof value === "boolean",
};

const WAITING = `codex-bridge is waiting for an ACP client, such as your editor, to speak to it on stdin.
To use Codex from this terminal: codex-bridge run "<prompt>". For more: codex-bridge --help. To leave: Ctrl-C.`;

export interface Flags extends CodexFlags, Omit<AgentFlags, "invocation" | "editorFiles"> {
  shared?: boolean;
  connect?: string;
  tokenFile?: string;
  allowInsecureToken?: boolean;
  editorFiles?: boolean;
  allowSensitivePaths?: boolean;
  backendCapabilities?: ConnectOptions["capabilities"];
  requestTimeoutSeconds: number;
  logLevel: LogLevel;
}

/** Makes the program serve ACP when it is given no subcommand. */
export function addAgentCommand(program: Command): void {
  const connect = new Option("--connect <url>", "use a running app-server: ws://…, wss://… or unix://PATH");
  addCodexOptions(program)
    .option("--shared", "run sessions in Codex's daemon, where they outlive the client and other clients can join")
    .addOption(connect.conflicts([...CODEX_FLAGS, "editorFiles"]))
    .option("--token-file <file>", "the bearer token for --connect (env: CODEX_CONNECT_TOKEN holds the token itself)")
    .option("--allow-insecure-token", "send that token over plain ws:// beyond loopback")
    .option("--client <name>", `the client, if it does not say: ${PROFILE_NAMES.join(", ")}`, parseClient)
    .option("--editor-files", "read and write files through the editor, and keep Codex's shell read-only")
    .option("--allow-sensitive-paths", "let --editor-files reach files that look secret, such as .env")
    .option("--allow-host-methods", "let _codex/request reach the account, the configuration and the machine", false)
    .option("--backend-capabilities <json>", "capabilities to declare to Codex, such as MCP Apps", parseCapabilities)
    .option("--max-sessions <count>", "sessions open at once", positive(Number.MAX_SAFE_INTEGER, true), 64)
    .option(
      "--max-frame-bytes <bytes>",
      "the longest line from the client",
      positive(MAX_FRAME_BYTES, true),
      DEFAULT_MAX_FRAME_BYTES,
    )
    .option(
      "--request-timeout-seconds <seconds>",
      "how long Codex may take to answer a request",
      positive(MAX_SECONDS),
      60,
    )
    .option("--no-undo", "take no snapshots, so that turns cannot be undone")
    .option(
      "--interaction-timeout-seconds <seconds>",
      "how long an approval waits before it is refused (default: 600, or no limit where a person answers)",
      positive(MAX_SECONDS),
    )
    .addOption(
      new Option("--log-level <level>", "what to log, on stderr or in APP_SERVER_LOGS")
        .choices(LOG_LEVELS)
        .default("warn"),
    )
    .hook("preSubcommand", (_, subcommand) => {
      checkConnectFlags(program.opts());
      if (!program.opts().connect || ["run", "serve", "config", "help"].includes(subcommand.name())) return;
      throw new Error(`${subcommand.name()} works on this machine's Codex, so it cannot follow --connect.`);
    })
    .action(runAgent);
}

/** Without an address, what was meant for another machine would run on this one. */
function checkConnectFlags({ connect, tokenFile, allowInsecureToken }: Flags): void {
  if (connect?.trim() === "") throw new Error("--connect was given an empty address.");
  if (connect !== undefined) return;
  if (tokenFile !== undefined)
    throw new Error("--token-file needs --connect. The clients' token file goes after serve.");
  if (allowInsecureToken) throw new Error("--allow-insecure-token needs --connect.");
}

async function runAgent(flags: Flags): Promise<void> {
  checkConnectFlags(flags);
  const log = new Log(flags.logLevel, process.env.APP_SERVER_LOGS?.trim());
  // Codex starts first, and gets ready while the rest of the agent loads.
  const backend = new Backend({ ...backendOptions(flags, log), onEvent: batchFloods() });
  const stopped = stopSignal();
  process.stderr.on("error", () => {});
  if (process.stdin.isTTY) console.error(WAITING);

  // Loading blocks the event loop, so Codex is sent its first request before that.
  await new Promise(setImmediate);
  const { serve } = await import("../../acp/serve.js");
  const editorFiles = flags.editorFiles
    ? (await import("./editor-files.js")).editorFiles(flags.allowSensitivePaths)
    : undefined;
  const streams = { input: process.stdin, output: process.stdout };
  const served = serve({
    backend,
    flags: { ...flags, editorFiles, invocation: signInInvocation(flags) },
    env: process.env,
    log,
    ...streams,
    stopped,
  });
  // The editor's tools do real computing.
  settleV8({ onlyRelays: !flags.editorFiles });
  await served;
  process.exit();
}

export function backendOptions(flags: Flags, log: Log): BackendOptions {
  if (flags.shared) checkSharable(flags);
  if (flags.backendCapabilities?.requestAttestation && !flags.allowHostMethods) {
    throw new Error("requestAttestation in --backend-capabilities needs --allow-host-methods.");
  }
  return {
    ...(flags.connect ? remoteOptions(flags) : localOptions(flags)),
    shared: flags.shared,
    capabilities: flags.backendCapabilities,
    requestTimeoutMs: flags.requestTimeoutSeconds * 1000,
    // Codex repeats a prompt, and a page of history holds many.
    maxFrameBytes: MAX_FRAME_BYTES,
    onStderr: (line) => log.write("debug", `Codex: ${line}`),
  };
}

export function checkSharable({ editorFiles, config, codexArg, profile, appServerPath }: Flags): void {
  if (editorFiles) {
    throw new Error(
      "--editor-files cannot be used for shared sessions: a turn would lose its files when the editor leaves.",
    );
  }
  const [flag] =
    Object.entries({
      "-c": config?.length,
      "--codex-arg": codexArg?.length,
      "--profile": profile,
      "--app-server-path": appServerPath,
    }).find(([, given]) => given) ?? [];
  if (!flag) return;
  throw new Error(
    `${flag} cannot be used for shared sessions: their Codex runs already, for all its clients. Put settings in CODEX_CONFIG or config.toml.`,
  );
}

/** Overrides are left out: they may hold secrets, and this goes to the client. */
export function signInInvocation({ codexPath }: Flags): AgentFlags["invocation"] {
  const { command, args } = ownInvocation();
  return { command, args: [...args, ...codexArguments({ codexPath })] };
}

export function stopSignal(): Promise<unknown> {
  return new Promise((resolve) => {
    for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.once(signal, resolve);
  });
}

function remoteOptions({ connect: url, tokenFile, allowInsecureToken }: Flags): ConnectOptions {
  const token = tokenFile === undefined ? process.env.CODEX_CONNECT_TOKEN?.trim() : readTokenFile(tokenFile);
  return { url, token: token || undefined, allowInsecureToken, env: connectOptions({}).env };
}

export function positive(max: number, isWhole = false): (text: string) => number {
  return (text) => {
    const value = Number(text);
    if (value > 0 && value <= max && (!isWhole || Number.isInteger(value))) return value;
    throw new InvalidArgumentError(`It must be a ${isWhole ? "whole " : ""}number above 0, and at most ${max}.`);
  };
}

function parseClient(text: string): ProfileName {
  const name = PROFILE_NAMES.find((known) => known === text.trim().toLowerCase());
  if (!name) throw new InvalidArgumentError(`Choose from: ${PROFILE_NAMES.join(", ")}.`);
  return name;
}

function parseCapabilities(text: string): Record<string, unknown> {
  const expected = `It must be a JSON object with some of: ${Object.keys(BACKEND_CAPABILITIES).join(", ")}.`;
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    throw new InvalidArgumentError(expected);
  }
  const isValid = ([key, setting]: [string, unknown]) =>
    Object.hasOwn(BACKEND_CAPABILITIES, key) && BACKEND_CAPABILITIES[key]?.(setting);
  if (!isRecord(value) || !Object.entries(value).every(isValid)) throw new InvalidArgumentError(expected);
  return value;
}
