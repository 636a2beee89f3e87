import { encodeJson, isRecord, nestsDeeperThan } from "../base/json.js";
import { ListeningClock } from "../base/listening-clock.js";
import { type Deferred, deferred, onAbort } from "../base/waiting.js";
import { CodexError, RpcError, type RpcErrorBody } from "./errors.js";
import type { Transport } from "./transport.js";

/** On stdio, Codex loses replies for good once a few hundred requests are in flight. */
const MAX_REQUESTS_IN_FLIGHT = 64;
const MAX_QUEUED_REQUESTS = 100_000;
/** Codex's parser gives up at 128 levels, without any reply. */
const MAX_FRAME_DEPTH = 120;

export type RpcId = string | number;

export interface PeerListener {
  notification(message: { method: string; params: unknown }): void;
  request(id: RpcId, method: string, params: unknown): void;
  closed(reason: CodexError): void;
}

export interface CallOptions {
  timeoutMs: number;
  signal?: AbortSignal;
  /** Sent at once, even when the limit on requests in flight is reached. */
  urgent?: boolean;
  /** Gets a result that comes after the timeout, to undo what nobody waits for any more. */
  onLateResult?(result: unknown): void;
}

interface Call extends Pick<CallOptions, "onLateResult"> {
  id: number;
  method: string;
  frame: string;
  timeoutMs: number;
  cancelTimeout?(): void;
  outcome: Deferred<unknown>;
}

/** JSON-RPC as Codex speaks it, over one transport, until that transport ends. */
export class Peer {
  /** Rises with every frame received, which tells a slow server from a frozen one. */
  framesReceived = 0;
  #nextId = 1;
  #closedBy: CodexError | undefined;
  readonly #inFlight = new Map<RpcId, Call>();
  readonly #queued = new Set<Call>();
  readonly #timedOut = new Map<RpcId, Call>();

  constructor(
    readonly transport: Transport,
    private readonly listener: PeerListener,
    private readonly clock = new ListeningClock(),
  ) {
    transport.start({ frame: (text) => this.#receive(text), closed: (reason) => void this.close(reason) });
  }

  get isOpen(): boolean {
    return !this.#closedBy;
  }

  async request(method: string, params: unknown, options: CallOptions): Promise<unknown> {
    const { timeoutMs, signal, urgent, onLateResult } = options;
    signal?.throwIfAborted();
    if (this.#closedBy) throw this.#closedBy;
    if (this.#queued.size >= MAX_QUEUED_REQUESTS) {
      throw new CodexError("limitExceeded", `${MAX_QUEUED_REQUESTS} requests are already waiting for Codex.`);
    }
    const id = this.#nextId++;
    const frame = encodeFrame({ id, method, params }, `The params of ${method} nest`);
    const call: Call = { id, method, frame, timeoutMs, onLateResult, outcome: deferred() };
    if (urgent || this.#inFlight.size < MAX_REQUESTS_IN_FLIGHT) this.#send(call);
    else this.#queued.add(call);

    // An abandoned request keeps its place in flight: Codex is still working on it.
    const stopListening = onAbort(signal, () => {
      this.#queued.delete(call);
      call.outcome.reject(signal?.reason);
    });
    try {
      return await call.outcome.promise;
    } finally {
      stopListening();
    }
  }

  notify(method: string): void {
    if (this.isOpen) this.transport.send(encodeJson({ method }));
  }

  respond(id: RpcId, outcome: { result: unknown } | { error: RpcErrorBody }): void {
    const frame = encodeFrame({ id, ...outcome }, "The answer nests");
    if (this.isOpen) this.transport.send(frame);
  }

  close(reason: CodexError): Promise<void> {
    if (!this.#closedBy) {
      this.#closedBy = reason;
      for (const call of [...this.#inFlight.values(), ...this.#queued]) {
        call.cancelTimeout?.();
        call.outcome.reject(reason);
      }
      this.#inFlight.clear();
      this.#queued.clear();
      this.listener.closed(reason);
    }
    return this.transport.close();
  }

  #send(call: Call): void {
    this.#inFlight.set(call.id, call);
    call.cancelTimeout = this.clock.start(call.timeoutMs, () => {
      if (call.onLateResult) this.#timedOut.set(call.id, call);
      this.#release(call.id)?.reject(noAnswer(call.method, call.timeoutMs));
    });
    this.transport.send(call.frame);
    call.frame = "";
  }

  #release(id: RpcId): Deferred<unknown> | undefined {
    const call = this.#inFlight.get(id);
    call?.cancelTimeout?.();
    this.#inFlight.delete(id);
    for (const next of this.#queued) {
      if (this.#inFlight.size >= MAX_REQUESTS_IN_FLIGHT) break;
      this.#queued.delete(next);
      this.#send(next);
    }
    return call?.outcome;
  }

  #receive(text: string): void {
    if (this.#closedBy) return;
    this.framesReceived++;
    const message = parseFrame(text);
    if (!message) {
      void this.close(new CodexError("connectionLost", "Codex sent a frame that is not a JSON object."));
      return;
    }
    const id = message.id as RpcId | undefined;
    if (typeof message.method === "string") {
      if (id === undefined) this.listener.notification(message as { method: string; params: unknown });
      else this.listener.request(id, message.method, message.params);
    } else if (id !== undefined) {
      if (!message.error) this.#timedOut.get(id)?.onLateResult?.(message.result);
      this.#timedOut.delete(id);
      const outcome = this.#release(id);
      if (message.error) outcome?.reject(new RpcError(message.error as RpcErrorBody));
      else outcome?.resolve(message.result);
    }
  }
}

export function noAnswer(method: string, timeoutMs: number): CodexError {
  return new CodexError("timeout", `Codex did not answer ${method} within ${timeoutMs / 1000} s.`);
}

function encodeFrame(message: object, whatNests: string): string {
  const frame = encodeJson(message);
  if (nestsDeeperThan(frame, MAX_FRAME_DEPTH)) {
    throw new CodexError("limitExceeded", `${whatNests} deeper than ${MAX_FRAME_DEPTH} levels.`);
  }
  return frame;
}

function parseFrame(text: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
