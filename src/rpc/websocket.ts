import { connect, isIPv4, type Socket } from "node:net";
import { WebSocket } from "ws";
import { messageOf } from "../base/errors.js";
import { deferred, onAbort, settlesWithin } from "../base/waiting.js";
import { CodexError } from "./errors.js";
import { DEFAULT_MAX_FRAME_BYTES } from "./lines.js";
import { frameTooLong, type Transport } from "./transport.js";

const HANDSHAKE_TIMEOUT_MS = 10_000;
const CLOSE_GRACE_MS = 1_000;
const DEFAULT_KEEP_ALIVE_MS = 15_000;
const UNIX_SCHEME = /^unix:\/\//i;

interface SocketOptions {
  url: string;
  token?: string;
  allowInsecureToken?: boolean;
  keepAliveMs?: number;
  maxFrameBytes?: number;
}

/** One frame per WebSocket message, over TCP, TLS or a Unix socket. Resolves once the socket is open. */
export async function socketTransport(options: SocketOptions, signal: AbortSignal): Promise<Transport> {
  const { keepAliveMs = DEFAULT_KEEP_ALIVE_MS, maxFrameBytes = DEFAULT_MAX_FRAME_BYTES } = options;
  const { url, path, label } = parseAddress(options.url.trim());
  const socket = new WebSocket(url, {
    headers: authorization(url, options),
    maxPayload: maxFrameBytes,
    handshakeTimeout: HANDSHAKE_TIMEOUT_MS,
    perMessageDeflate: false,
    ...(path !== undefined && { createConnection: () => connect({ path }) }),
  });

  const ended = deferred<CodexError>();
  const gone = deferred();
  const lost = (why: string) =>
    ended.resolve(new CodexError("connectionLost", `The connection to Codex at ${label} ${why}.`));
  socket.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code === "WS_ERR_UNSUPPORTED_MESSAGE_LENGTH") ended.resolve(frameTooLong(maxFrameBytes));
    else lost(`failed: ${error.message}`);
  });
  socket.on("close", () => {
    lost("has ended");
    gone.resolve();
  });

  const wire = await opened(socket, label, signal);
  keepAlive(socket, wire, keepAliveMs, () => lost("has gone silent"));
  return {
    ownsServer: false,
    start(receiver) {
      socket.on("message", (data) => receiver.frame(data.toString()));
      void ended.promise.then((reason) => receiver.closed(reason));
    },
    send: (frame) => socket.send(frame),
    pause: () => socket.pause(),
    resume: () => socket.resume(),
    async close() {
      socket.resume();
      socket.close(1000);
      if (!(await settlesWithin(gone.promise, CLOSE_GRACE_MS))) socket.terminate();
    },
  };
}

/** `label` names the server in errors. It leaves out the parts of a URL that may hold a secret. */
function parseAddress(address: string): { url: URL; path?: string; label: string } {
  const path = address.replace(UNIX_SCHEME, "");
  if (path && path !== address) return { url: new URL("ws://localhost/"), path, label: address };
  if (!/^wss?:\/\//i.test(address) || !URL.canParse(address) || address.includes("#")) {
    throw new CodexError("invalidOption", "Codex's address must be ws://HOST:PORT, wss://HOST:PORT or unix://PATH.");
  }
  const url = new URL(address);
  if (url.username || url.password) {
    throw new CodexError("invalidOption", "Codex's address must not hold credentials. Give a token instead.");
  }
  return { url, label: url.origin };
}

function authorization(url: URL, options: SocketOptions): Record<string, string> {
  if (options.token === undefined) return {};
  // A token read from a file usually ends in a newline.
  const token = options.token.trim();
  if (!/^[ -~]+$/.test(token)) throw new CodexError("invalidOption", "The token must be one line of ASCII text.");
  if (!isPrivate(url) && !options.allowInsecureToken) {
    throw new CodexError(
      "invalidOption",
      `The token would travel unencrypted to ${url.host}. Use wss:// or a tunnel, or allow an insecure token.`,
    );
  }
  return { authorization: `Bearer ${token}` };
}

/** Whether nobody on the network can read what is sent there. */
export function isPrivate({ protocol, hostname }: URL): boolean {
  if (protocol === "wss:" || hostname === "localhost" || hostname === "[::1]") return true;
  return isIPv4(hostname) && hostname.startsWith("127.");
}

async function opened(socket: WebSocket, label: string, signal: AbortSignal): Promise<Socket> {
  const wire = deferred<Socket>();
  const fail = (why: string) =>
    wire.reject(new CodexError("connectFailed", `Could not connect to Codex at ${label}: ${why}`));
  socket.once("upgrade", (response) => socket.once("open", () => wire.resolve(response.socket)));
  socket.once("error", (error: NodeJS.ErrnoException) => {
    const remedy = /CERT|UNABLE_TO_VERIFY/.test(error.code ?? "")
      ? "Check the certificate. NODE_EXTRA_CA_CERTS names a private authority to trust."
      : "Check that `codex app-server --listen` runs there.";
    fail(`${messageOf(error) || error.code}. ${remedy}`);
  });
  socket.once("unexpected-response", (_, { statusCode }) => {
    fail(statusCode === 401 ? "it needs a valid token (HTTP 401)." : `it answered HTTP ${statusCode}.`);
    socket.terminate();
  });
  const stopListening = onAbort(signal, () => socket.terminate());
  return wire.promise.finally(stopListening);
}

/** Pings at each interval, and gives up when a whole interval after a ping brings no byte. */
export function keepAlive(socket: WebSocket, wire: Socket, intervalMs: number, silent: () => void): void {
  if (!Number.isFinite(intervalMs)) return;
  let bytesAtPing = -1;
  const check = () => {
    if (wire.bytesRead === bytesAtPing) {
      silent();
      socket.terminate();
    } else {
      bytesAtPing = socket.isPaused ? -1 : wire.bytesRead;
      socket.ping();
    }
  };
  const timer = setInterval(() => {
    if (socket.isPaused) bytesAtPing = -1;
    // If this process was busy, the answer is still waiting to be read.
    setImmediate(check);
  }, intervalMs);
  socket.once("close", () => clearInterval(timer));
}
