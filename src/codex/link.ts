import { setTimeout as sleep } from "node:timers/promises";
import { CodexError, messageOf } from "../rpc/errors.js";
import { Peer, type RpcId } from "../rpc/peer.js";
import type { Transport } from "../rpc/transport.js";
import { abortable, type Deferred, deferred, settlesWithin } from "../rpc/waiting.js";
import type { CodexEvent } from "./events.js";
import type { InitializeParams, InitializeResponse } from "./generated/protocol.js";
import type { Request, Result } from "./protocol.js";
import { supportedVersion } from "./version.js";

const FIRST_BACKOFF_MS = 100;
const MAX_BACKOFF_MS = 10_000;
/** A connection that lasted this long starts the back-off afresh. */
const HEALTHY_AFTER_MS = 10_000;
/** Leaves a second to report a cancelled turn within five. */
const FROZEN_AFTER_MS = 4_000;
/** Stopping work must not wait behind other requests. */
const URGENT_METHODS = new Set([
  "turn/interrupt",
  "thread/backgroundTerminals/list",
  "thread/backgroundTerminals/terminate",
]);

export interface LinkOptions {
  open(): Transport | Promise<Transport>;
  initialize: InitializeParams;
  requestTimeoutMs: number;
  recover: boolean;
}

export interface LinkOwner {
  event(event: CodexEvent): void;
  serverRequest(id: RpcId, method: string, params: unknown, peer: Peer): void;
  /** `workSurvives` says that the server's turns go on, and that recovery will find them. */
  lost(reason: CodexError, workSurvives: boolean): void;
  /** Runs after each new handshake, before any waiting request is sent. */
  restore(request: Request): Promise<void>;
}

export interface ServerInfo extends InitializeResponse {
  version: string;
}

/** The connection to Codex over time: the handshake, and a new one whenever it is lost. */
export class Link {
  server!: ServerInfo;
  #peer!: Peer;
  /** The recovery attempt that requests are waiting for. */
  #attempt: Deferred<void> | undefined;
  #recovery: Promise<void> | undefined;
  #connectedAt: number | undefined;
  #failures = 0;
  #pauses = 0;
  readonly #lifetime = new AbortController();

  constructor(
    private readonly options: LinkOptions,
    private readonly owner: LinkOwner,
  ) {}

  get lifetime(): AbortSignal {
    return this.#lifetime.signal;
  }

  get ownsServer(): boolean {
    return this.#peer.transport.ownsServer;
  }

  get recovers(): boolean {
    return this.options.recover;
  }

  async start(signal?: AbortSignal): Promise<void> {
    try {
      await abortable(this.#handshake(), signal);
      this.#connectedAt = Date.now();
    } catch (error) {
      await this.close();
      throw error;
    }
  }

  readonly request: Request = async (method, params, options) => {
    while (this.#attempt) await abortable(this.#attempt.promise, options?.signal);
    this.lifetime.throwIfAborted();
    return this.#requestNow(method, params, options);
  };

  /** Resolves once connected, however many attempts that takes. */
  async connected(): Promise<void> {
    await this.#recovery;
    this.lifetime.throwIfAborted();
  }

  /** Drops the connection if Codex falls silent before `work` settles. */
  async dropIfFrozen(work: Promise<unknown>): Promise<void> {
    const peer = this.#peer;
    while (peer.isOpen) {
      const frames = peer.framesReceived;
      if (await settlesWithin(work, FROZEN_AFTER_MS)) return;
      if (peer.framesReceived === frames && this.#pauses === 0) {
        void peer.close(new CodexError("connectionLost", "Codex stopped responding."));
      }
    }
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

  readonly #requestNow: Request = (method, params, options) =>
    this.#peer.request(method, params, {
      timeoutMs: options?.timeoutMs ?? this.options.requestTimeoutMs,
      signal: options?.signal,
      urgent: URGENT_METHODS.has(method),
    }) as Promise<Result<typeof method>>;

  async #handshake(): Promise<void> {
    const transport = await this.options.open();
    const peer: Peer = new Peer(transport, {
      notification: (message) => this.owner.event(message as CodexEvent),
      request: (id, method, params) => this.owner.serverRequest(id, method, params, peer),
      closed: (reason) => this.#lost(reason),
    });
    this.#peer = peer;
    try {
      this.lifetime.throwIfAborted();
      const server = await this.#requestNow("initialize", this.options.initialize);
      this.server = { ...server, version: supportedVersion(server.userAgent) };
      peer.notify("initialized");
    } catch (error) {
      await peer.close(new CodexError("closed", "The handshake failed."));
      const diedAtStart = error instanceof CodexError && error.code === "connectionLost" && transport.ownsServer;
      throw diedAtStart ? new CodexError("launchFailed", error.message) : error;
    }
  }

  #lost(reason: CodexError): void {
    if (this.#connectedAt === undefined || this.lifetime.aborted) return;
    if (Date.now() - this.#connectedAt > HEALTHY_AFTER_MS) this.#failures = 0;
    this.#connectedAt = undefined;
    const willRecover = this.options.recover;
    if (willRecover) this.#recovery = this.#recover();
    this.owner.event({ method: "sdk/connectionLost", params: { message: reason.message, willRecover } });
    this.owner.lost(reason, willRecover && !this.ownsServer);
    if (!willRecover) this.#lifetime.abort(reason);
  }

  async #recover(): Promise<void> {
    for (let attempt = 1; !this.lifetime.aborted; attempt++) {
      const outcome = deferred();
      this.#attempt = outcome;
      try {
        const backoff = Math.min(FIRST_BACKOFF_MS * 2 ** this.#failures++, MAX_BACKOFF_MS);
        // The old process holds its threads' locks until it has gone.
        await Promise.all([this.#peer.transport.close(), sleep(backoff, undefined, { signal: this.lifetime })]);
        this.owner.event({ method: "sdk/reconnectStarted", params: { attempt } });
        await this.#handshake();
        await this.owner.restore(this.#requestNow);
        if (!this.#peer.isOpen) throw new CodexError("connectionLost", "The connection was lost again.");
        this.#connectedAt = Date.now();
        this.#attempt = undefined;
        this.owner.event({ method: "sdk/reconnectSucceeded", params: { attempt } });
        outcome.resolve();
        return;
      } catch (error) {
        outcome.reject(this.lifetime.reason ?? error);
        if (this.lifetime.aborted) return;
        this.owner.event({ method: "sdk/reconnectFailed", params: { attempt, message: messageOf(error) } });
      }
    }
  }
}
