import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../base/errors.js";
import { Listeners } from "../../base/listeners.js";
import { ListeningClock } from "../../base/listening-clock.js";
import { cleanDiagnostic } from "../../base/redaction.js";
import { abortable, type Deferred, deferred } from "../../base/waiting.js";
import { CodexError, RpcError } from "../../rpc/errors.js";
import { Peer, type PeerListener, type RpcId } from "../../rpc/peer.js";
import type { Transport } from "../../rpc/transport.js";
import { reasonOf, refusalOf } from "../errors.js";
import type { CodexEvent } from "../events.js";
import type { InitializeParams, InitializeResponse } from "../generated/protocol.js";
import type { Request, RequestOptions, Result } from "../protocol.js";
import type { OpenedThread } from "../settings.js";
import { supportedVersion } from "../version.js";
import { withCommandEnvironment } from "./command-environment.js";
import type { Launcher } from "./launch.js";
import { closeIfFrozen } from "./watchdog.js";

const FIRST_BACKOFF_MS = 100;
const MAX_BACKOFF_MS = 10_000;
/** A daemon that has restarted starts turns by itself, which must be stopped at once. These tries come without back-off. */
const QUICK_TRIES_ON_THIS_MACHINE = 300;
/** A connection that lasted this long starts the back-off afresh. */
const HEALTHY_AFTER_MS = 10_000;
/** Stopping work must not wait behind other requests. */
const URGENT_METHODS = new Set([
  "turn/interrupt",
  "thread/backgroundTerminals/list",
  "thread/backgroundTerminals/terminate",
  "command/exec/terminate",
  "process/kill",
]);
/** Only the reply names the thread that these open. */
const CREATING_METHODS = new Set(["thread/start", "thread/fork"]);

export interface ConnectionOptions {
  open(signal: AbortSignal): Transport | Promise<Transport>;
  /** Set if this client starts Codex itself. */
  launcher: Pick<Launcher, "signIn" | "adapt"> | undefined;
  isLocalSocket: boolean;
  /** The environment for commands, in place of that of a server that this client has not started. */
  commandEnvironment: NodeJS.ProcessEnv | undefined;
  initialize: InitializeParams;
  requestTimeoutMs: number;
  /** How many attempts in a row recovery may make. With 0 there is no recovery. */
  maxAttempts: number;
}

export interface ConnectionOwner {
  event(event: CodexEvent): void;
  serverRequest(id: RpcId, method: string, params: unknown, peer: Peer): void;
  /** `workSurvives` says that the server's turns go on, and that recovery will find them. */
  lost(reason: CodexError, workSurvives: boolean): void;
  /** Runs after each new handshake, before any waiting request is sent. */
  restore(request: Request, workSurvived: boolean, serverRestarted: boolean): Promise<void>;
}

export interface ServerInfo extends InitializeResponse {
  version: string;
}

/** The connection to Codex over time: the handshake, and a new one whenever it is lost. */
export class Connection {
  server!: ServerInfo;
  /** For every time limit on Codex. */
  readonly clock = new ListeningClock(() => this.#pauses > 0);
  /** Rises whenever a new connection finds another process of a server that this client has not started. */
  restarts = 0;
  /** Codex's own notifications. */
  readonly notifications = new Listeners<CodexEvent>();
  #processId: number | undefined;
  #peer!: Peer;
  /** The recovery attempt that requests are waiting for. */
  #attempt: Deferred<void> | undefined;
  #recovery: Promise<void> | undefined;
  #connectedAt: number | undefined;
  #failures = 0;
  #skipsBackoff = false;
  #lastFailure = "";
  #pauses = 0;
  readonly #lifetime = new AbortController();

  constructor(
    private readonly options: ConnectionOptions,
    private readonly owner: ConnectionOwner,
  ) {}

  get lifetime(): AbortSignal {
    return this.#lifetime.signal;
  }

  get ownsServer(): boolean {
    return this.#peer.transport.ownsServer;
  }

  get isConnected(): boolean {
    return this.#connectedAt !== undefined && !this.lifetime.aborted;
  }

  get requestTimeoutMs(): number {
    return this.options.requestTimeoutMs;
  }

  get recovers(): boolean {
    return this.options.maxAttempts > 0;
  }

  async start(signal?: AbortSignal): Promise<void> {
    try {
      signal?.throwIfAborted();
      await abortable(this.#handshake(), signal);
      this.#connectedAt = Date.now();
    } catch (error) {
      await this.close();
      throw error;
    }
  }

  readonly request: Request = async (method, params, options) => {
    if (this.#attempt) await this.ready(options);
    this.lifetime.throwIfAborted();
    return this.#requestNow(method, params, options);
  };

  /** For a request that is safe to repeat. It outlasts any outage, and is sent again if its reply is lost. */
  readonly read: Request = async (method, params, options) => {
    for (;;) {
      await this.connected();
      try {
        return await this.request(method, params, options);
      } catch (error) {
        if (!this.mayHaveSurvived(error)) throw error;
      }
    }
  };

  /** Whether Codex may have acted on the request that failed so, and recovery can find out. */
  mayHaveSurvived(error: unknown): boolean {
    return error instanceof CodexError && error.code === "connectionLost" && this.recovers && !this.ownsServer;
  }

  /** Ends the connection, and resolves when recovery has made the next one. */
  async restart(): Promise<void> {
    // An attempt that is under way has opened its transport already.
    await this.ready().catch(() => {});
    this.lifetime.throwIfAborted();
    this.#skipsBackoff = true;
    if (this.isConnected) void this.#peer.close(new CodexError("connectionLost", "Codex was restarted."));
    await this.ready();
  }

  /** Resolves once connected, however many attempts that takes. */
  async connected(): Promise<void> {
    await this.#recovery;
    this.lifetime.throwIfAborted();
  }

  /** Drops the connection if Codex falls silent before `work` settles. */
  dropIfFrozen(work: Promise<unknown>): Promise<void> {
    return closeIfFrozen(this.#peer, work, () => this.#pauses > 0);
  }

  pauseUntil(ready: Promise<unknown>): void {
    const resume = () => {
      if (--this.#pauses === 0) this.#peer.transport.resume();
    };
    if (this.#pauses++ === 0) this.#peer.transport.pause();
    ready.then(resume, resume);
  }

  async close(): Promise<void> {
    const reason = new CodexError("closed", "This Codex client is closed.");
    if (!this.lifetime.aborted) {
      this.owner.lost(reason, false);
      this.#lifetime.abort(reason);
    }
    await this.#peer?.close(reason);
  }

  /** Waits for recovery. A Codex that will not start says why at once, while a network gets time to come back. */
  async ready(options?: RequestOptions): Promise<void> {
    if (!this.#attempt) return;
    if (this.ownsServer) return abortable(this.#attempt.promise, options?.signal);
    const timeoutMs = options?.timeoutMs ?? this.requestTimeoutMs;
    const connected = abortable(this.connected(), options?.signal);
    if (await this.clock.settlesWithin(connected, timeoutMs)) return connected;
    throw new CodexError(
      "connectFailed",
      `Codex has been out of reach for ${timeoutMs / 1000} s. ${this.#lastFailure}`,
    );
  }

  readonly #requestNow: Request = (method, params, options) => {
    const { launcher, commandEnvironment } = this.options;
    const adapted = commandEnvironment
      ? withCommandEnvironment(this.#send, commandEnvironment, this.server?.codexHome)
      : launcher?.adapt(this.#send);
    return (adapted ?? this.#send)(method, params, options);
  };

  readonly #send: Request = async (method, params, options) => {
    try {
      return (await this.#peer.request(method, params, {
        timeoutMs: options?.timeoutMs ?? this.options.requestTimeoutMs,
        signal: options?.signal,
        urgent: URGENT_METHODS.has(method),
        onLateResult: CREATING_METHODS.has(method) ? this.#discardThread : undefined,
      })) as Result<typeof method>;
    } catch (error) {
      if (!(error instanceof RpcError)) throw error;
      // Codex's refusals quote the configuration that it could not load.
      throw new RpcError({ ...error.rpc, message: cleanDiagnostic(error.message) }, reasonOf(error));
    }
  };

  readonly #discardThread = (opened: unknown) =>
    this.#requestNow("thread/unsubscribe", { threadId: (opened as OpenedThread).thread.id }).catch(() => {});

  async #handshake(): Promise<void> {
    const transport = await this.options.open(this.lifetime);
    const listener: PeerListener = {
      notification: (message) => {
        this.notifications.emit(message as CodexEvent);
        this.owner.event(message as CodexEvent);
      },
      request: (id, method, params) => this.owner.serverRequest(id, method, params, peer),
      closed: (reason) => this.#lost(reason),
    };
    const peer: Peer = new Peer(transport, listener, this.clock);
    this.#peer = peer;
    if (this.#pauses > 0) transport.pause();
    try {
      this.lifetime.throwIfAborted();
      const server = await this.#requestNow("initialize", this.options.initialize);
      this.server = { ...server, version: supportedVersion(server.userAgent) };
      peer.notify("initialized");
      await this.options.launcher?.signIn(this.#requestNow);
      if (this.recovers && !transport.ownsServer) await this.#identifyProcess();
    } catch (error) {
      await peer.close(new CodexError("closed", "The handshake failed."));
      const diedAtStart = error instanceof CodexError && error.code === "connectionLost" && transport.ownsServer;
      throw diedAtStart ? new CodexError("launchFailed", error.message) : error;
    }
  }

  async #identifyProcess(): Promise<void> {
    const diagnostics = await this.#send("server/diagnostics", {}).catch((error) =>
      refusalOf(error) ? undefined : Promise.reject(error),
    );
    if (this.#processId !== undefined && diagnostics?.process.id !== this.#processId) this.restarts++;
    this.#processId = diagnostics?.process.id;
  }

  #lost(reason: CodexError): void {
    if (this.#connectedAt === undefined || this.lifetime.aborted) return;
    if (Date.now() - this.#connectedAt > HEALTHY_AFTER_MS) this.#failures = 0;
    this.#connectedAt = undefined;
    this.#lastFailure = reason.message;
    if (!this.recovers) {
      this.#giveUp(reason);
      return;
    }
    this.#recovery = this.#recover();
    this.#announceLoss(reason, true);
  }

  #giveUp(reason: CodexError): void {
    this.#announceLoss(reason, false);
    this.#lifetime.abort(reason);
  }

  #announceLoss(reason: CodexError, willRecover: boolean): void {
    const workSurvives = willRecover && !this.ownsServer;
    this.owner.event({ method: "sdk/connectionLost", params: { message: reason.message, willRecover, workSurvives } });
    this.owner.lost(reason, workSurvives);
  }

  async #recover(): Promise<void> {
    const restartsBefore = this.restarts;
    for (let attempt = 1; !this.lifetime.aborted; attempt++) {
      const outcome = deferred();
      this.#attempt = outcome;
      try {
        const slowTries = Math.max(0, this.#failures - (this.options.isLocalSocket ? QUICK_TRIES_ON_THIS_MACHINE : 0));
        const backoff = this.#skipsBackoff ? 0 : Math.min(FIRST_BACKOFF_MS * 2 ** slowTries, MAX_BACKOFF_MS);
        if (backoff > 0) this.#failures++;
        this.#skipsBackoff = false;
        const replaced = new CodexError("connectionLost", this.#lastFailure);
        // The old process holds its threads' locks until it has gone.
        await Promise.all([this.#peer.close(replaced), sleep(backoff, undefined, { signal: this.lifetime })]);
        this.owner.event({ method: "sdk/reconnectStarted", params: { attempt } });
        await this.#handshake();
        await this.owner.restore(this.#requestNow, !this.ownsServer, this.restarts > restartsBefore);
        if (!this.#peer.isOpen) throw new CodexError("connectionLost", "The connection was lost again.");
        this.#connectedAt = Date.now();
        this.#attempt = undefined;
        this.owner.event({ method: "sdk/reconnectSucceeded", params: { attempt } });
        outcome.resolve();
        return;
      } catch (error) {
        outcome.reject(this.lifetime.reason ?? error);
        if (this.lifetime.aborted) return;
        const message = messageOf(error);
        this.#lastFailure = message;
        this.owner.event({ method: "sdk/reconnectFailed", params: { attempt, message } });
        if (attempt < this.options.maxAttempts) continue;
        const reason = new CodexError("connectionLost", `Gave up reconnecting at attempt ${attempt}. ${message}`);
        this.#giveUp(reason);
        await this.#peer.close(reason);
      }
    }
  }
}
