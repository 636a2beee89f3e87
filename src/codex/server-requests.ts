import { messageOf, RpcError, type RpcErrorBody } from "../rpc/errors.js";
import type { Peer, RpcId } from "../rpc/peer.js";
import { type CodexEvent, type EventOf, threadIdOf } from "./events.js";
import type { ServerMethod, ServerParams, ServerResult } from "./protocol.js";

export interface HandlerContext {
  /** Aborts when the answer is no longer wanted: the turn ended, Codex died, or time ran out. */
  signal: AbortSignal;
  requestId: RpcId;
}

/** Returns Codex's answer. `undefined` leaves the request to the next handler, or to the refusal. */
export type Handler<M extends ServerMethod> = (
  params: ServerParams<M>,
  context: HandlerContext,
) => ServerResult<M> | undefined | Promise<ServerResult<M> | undefined>;

export type Handlers = { [M in ServerMethod]?: Handler<M> };

type Reply = { result: unknown } | { error: RpcErrorBody };
type Failure = EventOf<"sdk/unhandledServerRequest">["params"]["reason"];

const REFUSALS: { [M in ServerMethod]?: (why: string) => ServerResult<M> } = {
  "item/commandExecution/requestApproval": () => ({ decision: "decline" }),
  "item/fileChange/requestApproval": () => ({ decision: "decline" }),
  "item/permissions/requestApproval": () => ({ permissions: {}, scope: "turn" }),
  "item/tool/requestUserInput": () => ({ answers: {} }),
  "mcpServer/elicitation/request": () => ({ action: "decline", content: null, _meta: null }),
  "item/tool/call": (text) => ({ success: false, contentItems: [{ type: "inputText", text }] }),
  applyPatchApproval: (rejection) => ({ decision: { denied: { rejection } } }),
  execCommandApproval: (rejection) => ({ decision: { denied: { rejection } } }),
};

/** An answer that grants nothing and lets the turn go on. */
function refusal(method: string, why: string): Reply {
  const refuse = Object.hasOwn(REFUSALS, method) ? REFUSALS[method as ServerMethod] : undefined;
  return refuse ? { result: refuse(why) } : { error: { code: -32601, message: why } };
}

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
  /** The handlers to try for a thread, most specific first. */
  handlersFor(threadId: string | undefined): Array<Handlers | undefined>;
  timeoutMs: number | undefined;
  emit(event: CodexEvent): void;
}

/** Answers what Codex asks. Each request runs its handler once, however often it is delivered. */
export class ServerRequests {
  readonly #open = new Map<string, OpenRequest>();

  constructor(private readonly options: ServerRequestOptions) {}

  receive(id: RpcId, method: string, params: unknown, peer: Peer): void {
    const { turnId, itemId, callId } = (params ?? {}) as Record<string, string | undefined>;
    const threadId = threadIdOf({ params });
    // After a reconnect an approval keeps its request id, while a tool call is known by its call id.
    const key = JSON.stringify([method, threadId, turnId, itemId, method === "item/tool/call" ? callId : id]);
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
    if (this.#open.size === 0) return;
    const { method, params } = event;
    if (method === "serverRequest/resolved") this.withdraw(({ id }) => id === params.requestId);
    else if (method === "item/completed") this.withdraw(({ callId }) => callId === params.item.id);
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
    const { timeoutMs } = this.options;
    const expire = () => {
      refuse("timedOut", `No answer to ${method} came within ${Number(timeoutMs) / 1000} s.`);
      request.withdrawal.abort();
    };
    const timer = Number.isFinite(timeoutMs) ? setTimeout(expire, timeoutMs) : undefined;
    signal.addEventListener("abort", () => clearTimeout(timer));

    try {
      for (const handlers of this.options.handlersFor(request.threadId)) {
        const handler = handlers?.[method as ServerMethod] as Handler<ServerMethod> | undefined;
        const result = await handler?.(params as never, { signal, requestId: request.id });
        if (signal.aborted) return;
        if (result !== undefined) return send({ result });
      }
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
