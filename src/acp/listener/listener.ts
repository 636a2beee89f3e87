import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, STATUS_CODES } from "node:http";
import { createServer as createTlsServer } from "node:https";
import type { AddressInfo, Socket } from "node:net";
import { WebSocketServer } from "ws";
import { messageOf } from "../../base/errors.js";
import type { Log } from "../../base/log.js";
import { deferred } from "../../base/waiting.js";
import { chooseProtocol, type Policy, type Refusal, refusalOf } from "./admission.js";
import { ClientSocket } from "./client-socket.js";
import { Handshakes } from "./handshakes.js";

/** Anybody can cause a refusal, so each reason is logged once, and only this many. */
const MAX_LOGGED_REFUSALS = 100;
const NOT_A_WEBSOCKET: Refusal = { status: 426, reason: "This address serves ACP over WebSocket only." };

export interface ListenOptions {
  /** As in a URL, with an IPv6 address in brackets. */
  host: string;
  port: number;
  tls?: { cert: string; key: string };
  policy: Policy;
  maxConnections: number;
  maxFrameBytes: number;
  clientTimeoutMs: number;
}

/** Serves one client, until its input ends or `stopped` resolves. */
type ServeClient = (client: ClientSocket, stopped: Promise<void>) => Promise<void>;

/** Takes WebSocket connections, and hands those that the policy admits to `serveClient`. */
export class Listener {
  readonly #server;
  readonly #upgrader: WebSocketServer;
  readonly #handshakes = new Handshakes();
  /** Each client's way to be stopped, and its end. */
  readonly #clients = new Map<() => void, Promise<void>>();
  readonly #loggedRefusals = new Set<string>();

  constructor(
    private readonly options: ListenOptions,
    private readonly log: Log,
    private readonly serveClient: ServeClient,
  ) {
    log.hide([options.policy.token]);
    this.#upgrader = new WebSocketServer({
      noServer: true,
      clientTracking: false,
      maxPayload: options.maxFrameBytes,
      handleProtocols: chooseProtocol,
    }).on("headers", (headers) => headers.push(`Acp-Connection-Id: ${randomUUID()}`));
    this.#server = options.tls ? createTlsServer(options.tls) : createServer();
    this.#server.on("connection", (socket: Socket) => this.#handshakes.begin(socket));
    this.#server.on("upgrade", (request: IncomingMessage, _, head: Buffer) => this.#upgrade(request, head));
    this.#server.on("request", (request: IncomingMessage) => this.#refuse(request.socket, NOT_A_WEBSOCKET));
  }

  /** Resolves with the port, which the system chooses when 0 was asked for. */
  async start(): Promise<number> {
    const { host, port } = this.options;
    await once(this.#server.listen(port, host.replace(/^\[|\]$/g, "")), "listening");
    // Such as running out of file descriptors, which must not end the other connections.
    this.#server.on("error", (error) => this.log.write("error", `Could not take a connection: ${messageOf(error)}`));
    return (this.#server.address() as AddressInfo).port;
  }

  async close(): Promise<void> {
    this.#server.close();
    this.#handshakes.dropAll();
    for (const stop of this.#clients.keys()) stop();
    await Promise.all(this.#clients.values());
  }

  #upgrade(request: IncomingMessage, head: Buffer): void {
    const { policy, maxConnections, clientTimeoutMs } = this.options;
    const { socket: wire } = request;
    wire.on("error", () => {});
    const refusal = refusalOf(request, policy);
    if (refusal) return this.#refuse(wire, refusal);
    if (this.#clients.size >= maxConnections) {
      return this.#refuse(wire, { status: 503, reason: `All ${maxConnections} of --max-connections are in use.` });
    }
    this.#upgrader.handleUpgrade(request, wire, head, (socket) => {
      this.#handshakes.admit(wire);
      const name = `The client at ${wire.remoteAddress}, port ${wire.remotePort},`;
      const onDropped = (why: string) => this.log.write("warn", `${name} was dropped: ${why}.`);
      const client = new ClientSocket(socket, wire, { timeoutMs: clientTimeoutMs, onDropped });
      const { promise: stopped, resolve: stop } = deferred();
      const served = this.#serve(client, name, stopped).finally(() => this.#clients.delete(stop));
      this.#clients.set(stop, served);
    });
  }

  async #serve(client: ClientSocket, name: string, stopped: Promise<void>): Promise<void> {
    this.log.write("info", `${name} has connected.`);
    // The socket closes first. The agent would report its work as ended when it leaves Codex, though that goes on.
    void stopped.then(() => client.close());
    try {
      await this.serveClient(client, stopped);
    } catch (error) {
      this.log.write("error", `${name} could not be served: ${messageOf(error)}`);
    }
    await client.close();
    this.log.write("info", `${name} has left.`);
  }

  #refuse(wire: Socket, { status, reason }: Refusal): void {
    // A browser hides the response from its user, so the log must tell the reason too.
    if (this.#loggedRefusals.size < MAX_LOGGED_REFUSALS && !this.#loggedRefusals.has(reason)) {
      this.#loggedRefusals.add(reason);
      this.log.write("warn", `Refused ${wire.remoteAddress}. ${reason}`);
    }
    const headers = [
      `HTTP/1.1 ${status} ${STATUS_CODES[status]}`,
      "Connection: close",
      "Content-Type: text/plain; charset=utf-8",
      "X-Content-Type-Options: nosniff",
      `Content-Length: ${Buffer.byteLength(reason)}`,
      ...(status === 401 ? ["WWW-Authenticate: Bearer"] : []),
      ...(status === 426 ? ["Upgrade: websocket"] : []),
    ];
    wire.end(`${headers.join("\r\n")}\r\n\r\n${reason}`, () => wire.destroy());
  }
}
