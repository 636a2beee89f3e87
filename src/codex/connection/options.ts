import type { Readable, Writable } from "node:stream";
import { MAX_TIMER_MS } from "../../base/waiting.js";
import { CodexError } from "../../rpc/errors.js";
import { streamTransport, type Transport } from "../../rpc/transport.js";
import type { Listener } from "../events.js";
import type { ClientInfo, InitializeCapabilities } from "../generated/protocol.js";
import { checkNames } from "../option-names.js";
import { BRIDGE_VERSION } from "../version.js";
import type { ConnectionOptions } from "./connection.js";
import { Launcher, type SettingsOptions } from "./launch.js";
import type { Handlers } from "./server-requests.js";

const DEFAULT_REQUEST_TIMEOUT_MS = 60_000;
const DEFAULT_BACKFILL_TURNS = 20;

export interface RecoveryOptions {
  /** How many recent turns `sdk/sessionBackfilled` holds. Defaults to 20; 0 turns it off. */
  backfillTurns?: number;
  /** Gives up after this many failed attempts in a row. By default it never does. */
  maxAttempts?: number;
}

export interface ConnectOptions extends SettingsOptions {
  /** A running app-server to use instead of spawning one: `ws://…`, `wss://…` or `unix://PATH`. */
  url?: string | undefined;
  /** The bearer token for `url`. */
  token?: string | undefined;
  /** Allows sending the token over plain `ws://` to a host that is not loopback. */
  allowInsecureToken?: boolean;
  /** How often to ping `url`. An unanswered ping ends the connection. Defaults to 15 s. */
  keepAliveMs?: number;
  /**
   * The environment for commands, in place of that of the server at `url`, which must be on this machine.
   * @internal
   */
  commandEnvironment?: NodeJS.ProcessEnv | undefined;
  /** The stdout and stdin of an app-server that you started. A child process fits as it is. */
  streams?: { stdout: Readable; stdin: Writable };
  /** Allows `request` and `list` to call the methods that Codex marks experimental. */
  experimental?: boolean;
  /** Reconnects, or restarts Codex, and resumes every open thread. */
  recover?: boolean | RecoveryOptions;
  /** Listens from the very start, so it also hears Codex's warnings about its configuration. */
  onEvent?: Listener;
  /** Answer Codex's requests for every thread. What no handler answers is refused. */
  handlers?: Handlers | undefined;
  /** Refuses a request whose handler takes longer. By default there is no limit. */
  handlerTimeoutMs?: number;
  requestTimeoutMs?: number;
  maxFrameBytes?: number;
  clientInfo?: Pick<ClientInfo, "name" | "version"> & Partial<ClientInfo>;
  capabilities?: Partial<Omit<InitializeCapabilities, "experimentalApi">>;
  /** Gives up connecting. It has no effect afterwards. */
  signal?: AbortSignal | undefined;
}

const OPTION_NAMES = Object.keys({
  codexPath: true,
  appServerPath: true,
  args: true,
  env: true,
  apiKey: true,
  profile: true,
  onStderr: true,
  url: true,
  token: true,
  allowInsecureToken: true,
  keepAliveMs: true,
  commandEnvironment: true,
  streams: true,
  experimental: true,
  recover: true,
  onEvent: true,
  handlers: true,
  handlerTimeoutMs: true,
  requestTimeoutMs: true,
  maxFrameBytes: true,
  clientInfo: true,
  capabilities: true,
  signal: true,
} satisfies Record<keyof ConnectOptions, true>);

/** Refuses an option that would have no effect. */
export function checkConnectNames(options: ConnectOptions): void {
  checkNames("connect", options, OPTION_NAMES);
  if (options.args?.length && (options.url !== undefined || options.streams)) {
    throw new CodexError(
      "invalidOption",
      "`args` apply only to a Codex that this client starts. Use a thread's `config`.",
    );
  }
  if (typeof options.recover === "object")
    checkNames("recover", options.recover ?? {}, ["backfillTurns", "maxAttempts"]);
}

export function isLocalSocket(url: string | undefined): boolean {
  return /^\s*unix:/i.test(url ?? "");
}

export function recoveryOptions({ recover }: ConnectOptions): Required<RecoveryOptions> {
  const given = typeof recover === "object" ? recover : undefined;
  return {
    backfillTurns: given?.backfillTurns ?? DEFAULT_BACKFILL_TURNS,
    maxAttempts: given?.maxAttempts ?? Number.POSITIVE_INFINITY,
  };
}

export function connectionOptions(options: ConnectOptions): ConnectionOptions {
  check(options);
  const launcher = options.url === undefined && !options.streams ? new Launcher(options) : undefined;
  return {
    open: (signal) => launcher?.open(options.maxFrameBytes) ?? joinTransport(options, signal),
    launcher,
    isLocalSocket: isLocalSocket(options.url),
    commandEnvironment: options.commandEnvironment,
    initialize: {
      clientInfo: { name: "codex-bridge", version: BRIDGE_VERSION, title: null, ...options.clientInfo },
      // The client itself needs experimental methods, to stop commands and to change settings.
      capabilities: { requestAttestation: false, ...options.capabilities, experimentalApi: true },
    },
    requestTimeoutMs: options.requestTimeoutMs ?? DEFAULT_REQUEST_TIMEOUT_MS,
    maxAttempts: options.recover ? recoveryOptions(options).maxAttempts : 0,
  };
}

function check(options: ConnectOptions): void {
  const refuse = (message: string) => {
    throw new CodexError("invalidOption", message);
  };
  const ways = (["url", "streams", "codexPath", "appServerPath"] as const).filter((name) => options[name]);
  if (ways.length > 1) refuse(`\`${ways.join("` and `")}\` each name a Codex. Give only one.`);
  if (options.streams && !(options.streams.stdout?.readable && options.streams.stdin?.writable)) {
    refuse("`streams` needs a readable `stdout` and a writable `stdin`. Check that the app-server still runs.");
  }
  // A missing address would otherwise run, on this machine, what was meant for another.
  if (options.token !== undefined && options.url === undefined) refuse("`token` needs a `url`.");
  const isOwn = options.url === undefined && !options.streams;
  if (!isOwn && options.profile !== undefined) refuse("`profile` applies only to a Codex that this client starts.");
  if (!isOwn && options.apiKey) refuse("A Codex that this client has not started would store `apiKey`.");
  if (options.apiKey?.trim() === "") refuse("`apiKey` is empty.");
  if (options.streams && options.recover) refuse("`recover` cannot reopen `streams`.");

  const { keepAliveMs, handlerTimeoutMs, requestTimeoutMs, maxFrameBytes } = options;
  const { backfillTurns, maxAttempts } = recoveryOptions(options);
  const limits = { keepAliveMs, handlerTimeoutMs, requestTimeoutMs, maxFrameBytes, maxAttempts };
  for (const [name, value] of Object.entries(limits)) {
    if (value === undefined || value === Number.POSITIVE_INFINITY) continue;
    const isValid = typeof value === "number" && value > 0 && value <= MAX_TIMER_MS;
    if (!isValid) refuse(`\`${name}\` must be a positive number up to ${MAX_TIMER_MS}, or Infinity, not ${value}.`);
  }
  if (!Number.isInteger(backfillTurns) || backfillTurns < 0) {
    refuse(`\`backfillTurns\` must be a whole number from 0, not ${backfillTurns}.`);
  }
}

async function joinTransport(options: ConnectOptions, signal: AbortSignal): Promise<Transport> {
  const { url = "", streams, maxFrameBytes } = options;
  if (streams) return streamTransport(streams.stdout, streams.stdin, maxFrameBytes);
  return (await import("../../rpc/websocket.js")).socketTransport({ ...options, url }, signal);
}
