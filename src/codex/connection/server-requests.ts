import { messageOf } from "../../base/errors.js";
import { MAX_TIMER_MS } from "../../base/waiting.js";
import { RpcError } from "../../rpc/errors.js";
import type { Peer, RpcId } from "../../rpc/peer.js";
import { type CodexEvent, type EventOf, threadIdOf } from "../events.js";
import type { ThreadItem } from "../generated/protocol.js";
import { type FilePatch, patchesOf } from "../items/patches.js";
import { unwrapCommand } from "../items/script.js";
import type { ServerMethod, ServerParams, ServerResult } from "../protocol.js";
import { isAnswer, type Reply, refusal } from "./refusals.js";

export interface HandlerContext {
  /** Aborts when the answer is no longer wanted: the turn ended, Codex died, or time ran out. */
  signal: AbortSignal;
  requestId: RpcId;
  /** The folder of the thread, or of the thread that a subagent works for. Unknown for one opened by a bare request. */
  cwd?: string | undefined;
  /** The command or the file change to approve. Unknown if it started before this client was listening. */
  item?: ThreadItem | undefined;
  /** For a command: what the model wrote, without Codex's `bash -lc` around it. */
  script?: string | undefined;
  /** For a file change whose `item` is known: what it would do to each file. */
  patches?: FilePatch[] | undefined;
}

/** Returns Codex's answer. `undefined` leaves the request to the next handler, or to the refusal. */
export type Handler<M extends ServerMethod> = (
  params: ServerParams<M>,
  context: HandlerContext,
) => ServerResult<M> | undefined | Promise<ServerResult<M> | undefined>;

export type Handlers = { [M in ServerMethod]?: Handler<M> };

export type HandlerList = Array<Handlers | undefined>;

export interface Answerers {
  /** Most specific first. */
  handlers: HandlerList;
  cwd?: string;
}

type Failure = EventOf<"sdk/unhandledServerRequest">["params"]["reason"];

interface OpenRequest {
  id: RpcId;
  peer: Peer;
  threadId: string | undefined;
  turnId: string | undefined;
  callId: string | undefined;
  withdrawal: AbortController;
  reply?: Reply;
}

export interface ServerRequestOptions {
  /** The handlers to try for a thread. Without any, another client is left to answer. */
  handlersFor(threadId: string | undefined): Answerers | Promise<Answerers | undefined>;
  timeoutMs: number | undefined;
  emit(event: CodexEvent): void;
}

/** Answers what Codex asks. Each request runs its handler once, however often it is delivered. */
export class ServerRequests {
  readonly #open = new Map<string, OpenRequest>();
  /** By thread and item id. An approval names its item, which only an earlier event describes. */
  readonly #startedItems = new Map<string, Map<string, ThreadItem>>();

  constructor(private readonly options: ServerRequestOptions) {}

  receive(id: RpcId, method: string, params: unknown, peer: Peer): void {
    const { turnId, callId } = (params ?? {}) as Record<string, string | undefined>;
    const threadId = threadIdOf({ params });
    // After a reconnect an approval keeps its request id, while a tool call is known by its call id.
    // A restarted server reuses ids, so the question itself must match too.
    const key = JSON.stringify(method === "item/tool/call" ? [threadId, turnId, callId] : [method, id, params]);
    const redelivered = this.#open.get(key);
    if (redelivered) {
      Object.assign(redelivered, { id, peer });
      if (redelivered.reply) peer.respond(id, redelivered.reply);
      return;
    }
    const request: OpenRequest = { id, peer, threadId, turnId, callId, withdrawal: new AbortController() };
    this.#open.set(key, request);
    void this.#answer(request, method, params).then(() => {
      // Nothing would ever resolve a request that belongs to no thread.
      if (!threadId) this.#open.delete(key);
    });
  }

  observe(event: CodexEvent): void {
    this.#followItems(event);
    if (this.#open.size === 0) return;
    const { method, params } = event;
    if (method === "serverRequest/resolved") {
      this.withdraw(({ id, threadId }) => id === params.requestId && threadId === params.threadId);
    } else if (method === "item/completed") this.withdraw(({ callId }) => callId === params.item.id);
    else if (method === "thread/closed") this.withdraw(({ threadId }) => threadId === params.threadId);
    else if (method === "turn/completed" || method === "sdk/turnSettled") {
      this.withdraw(({ threadId, turnId }) => threadId === params.threadId && turnId === params.turn.id);
    }
  }

  withdraw(matches: (request: OpenRequest) => boolean): void {
    for (const [key, request] of this.#open) {
      if (!matches(request)) continue;
      this.#open.delete(key);
      if (!request.reply) request.withdrawal.abort();
    }
  }

  #followItems({ method, params }: CodexEvent): void {
    if (method === "item/started" && (params.item.type === "fileChange" || params.item.type === "commandExecution")) {
      const items = this.#startedItems.get(params.threadId) ?? new Map();
      this.#startedItems.set(params.threadId, items.set(params.item.id, params.item));
    } else if (method === "item/completed") this.#startedItems.get(params.threadId)?.delete(params.item.id);
    else if (method === "turn/completed" || method === "sdk/turnSettled" || method === "thread/closed") {
      this.#startedItems.delete(params.threadId);
    }
  }

  #contextOf(request: OpenRequest, params: unknown, cwd: string | undefined): HandlerContext {
    const { itemId = "", command } = (params ?? {}) as { itemId?: string; command?: unknown };
    const item = this.#startedItems.get(request.threadId ?? "")?.get(itemId);
    return {
      signal: request.withdrawal.signal,
      requestId: request.id,
      cwd,
      item,
      script: typeof command === "string" ? unwrapCommand(command) : undefined,
      get patches() {
        return item?.type === "fileChange" ? patchesOf(item.changes, cwd ?? process.cwd()) : undefined;
      },
    };
  }

  async #answer(request: OpenRequest, method: string, params: unknown): Promise<void> {
    const { signal } = request.withdrawal;
    const send = (reply: Reply) => {
      request.peer.respond(request.id, reply);
      request.reply = reply;
    };
    const refuse = (reason: Failure, message: string, reply = refusal(method, message)) => {
      send(reply);
      const report = { threadId: request.threadId, method, reason, message, reply };
      this.options.emit({ method: "sdk/unhandledServerRequest", params: report });
    };
    const { timeoutMs = Number.POSITIVE_INFINITY } = this.options;
    const expire = () => {
      refuse("timedOut", `No answer to ${method} came within ${timeoutMs / 1000} s.`);
      request.withdrawal.abort();
    };
    let timer: NodeJS.Timeout | undefined;
    signal.addEventListener("abort", () => clearTimeout(timer));

    try {
      // Without a wait, a handler runs in order with the events around its request.
      const found = this.options.handlersFor(request.threadId);
      const candidates = found instanceof Promise ? await found : found;
      if (!candidates) return;
      if (timeoutMs <= MAX_TIMER_MS) timer = setTimeout(expire, timeoutMs);
      for (const handlers of candidates.handlers) {
        if (signal.aborted) return;
        const handler = handlers?.[method as ServerMethod] as Handler<ServerMethod> | undefined;
        if (!handler) continue;
        const result = await handler(params as never, this.#contextOf(request, params, candidates.cwd));
        if (signal.aborted) return;
        if (result === undefined) continue;
        if (isAnswer(method, result)) return send({ result });
        return refuse("invalidAnswer", `The handler for ${method} returned something that is not an answer to it.`);
      }
      if (signal.aborted) return;
      refuse("noHandler", `This client has no handler for ${method}.`);
    } catch (error) {
      if (signal.aborted) return;
      // Codex treats an error response as a refusal too.
      refuse("threw", messageOf(error), error instanceof RpcError ? { error: error.rpc } : undefined);
    } finally {
      clearTimeout(timer);
    }
  }
}
