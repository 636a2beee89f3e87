import type { Readable, Writable } from "node:stream";
import { CodexError } from "../rpc/errors.js";
import { streamTransport, type Transport } from "../rpc/transport.js";
import { childTransport, type LaunchOptions } from "./child.js";
import type { ClientInfo, InitializeCapabilities } from "./generated/protocol.js";
import type { LinkOptions } from "./link.js";
import type { Handlers } from "./server-requests.js";
import { BRIDGE_VERSION } from "./version.js";

const DEFAULT_REQUEST_TIMEOUT_MS = 60_000;

export interface ConnectOptions extends LaunchOptions {
  /** A running app-server to use instead of spawning one: `ws://…`, `wss://…` or `unix://PATH`. */
  url?: string;
  /** The bearer token for `url`. */
  token?: string;
  /** Allows sending the token over plain `ws://` to a host that is not loopback. */
  allowInsecureToken?: boolean;
  /** The stdout and stdin of an app-server that you started. */
  streams?: { input: Readable; output: Writable };
  /** Allows `request` and `list` to call the methods that Codex marks experimental. */
  experimental?: boolean;
  /** Reconnects, or restarts Codex, and resumes every open thread. */
  recover?: boolean | { backfillTurns: number };
  /** Answer Codex's requests for every thread. What no handler answers is refused. */
  handlers?: Handlers;
  /** Refuses a request whose handler takes longer. By default there is no limit. */
  handlerTimeoutMs?: number;
  requestTimeoutMs?: number;
  maxFrameBytes?: number;
  clientInfo?: Pick<ClientInfo, "name" | "version"> & Partial<ClientInfo>;
  capabilities?: Partial<Omit<InitializeCapabilities, "experimentalApi">>;
  /** Gives up connecting. It has no effect afterwards. */
  signal?: AbortSignal;
}

export function linkOptions(options: ConnectOptions): LinkOptions {
  if (options.streams && (options.recover || options.url)) {
    throw new CodexError("invalidOption", "`streams` cannot be combined with `url`, nor reopened by `recover`.");
  }
  return {
    open: () => openTransport(options),
    initialize: {
      clientInfo: { name: "codex-bridge", version: BRIDGE_VERSION, title: null, ...options.clientInfo },
      // The client itself needs experimental methods, to stop commands and to change settings.
      capabilities: { requestAttestation: false, ...options.capabilities, experimentalApi: true },
    },
    requestTimeoutMs: options.requestTimeoutMs ?? DEFAULT_REQUEST_TIMEOUT_MS,
    recover: Boolean(options.recover),
  };
}

function openTransport(options: ConnectOptions): Transport | Promise<Transport> {
  const { streams, maxFrameBytes } = options;
  if (streams) return streamTransport(streams.input, streams.output, maxFrameBytes);
  return childTransport(options, maxFrameBytes);
}
