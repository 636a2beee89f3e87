import { CodexError } from "../rpc/errors.js";
import { abortable, deferred } from "../rpc/waiting.js";
import { Attachment } from "./attachment.js";
import { cleanDiagnostic } from "./diagnostics.js";
import { type CodexEvent, type Listener, Listeners, threadIdOf } from "./events.js";
import { EXPERIMENTAL_METHODS } from "./generated/methods.js";
import type { ThreadResumeParams, ThreadStartParams } from "./generated/protocol.js";
import { Link, type ServerInfo } from "./link.js";
import { isPersistNotice, type LoadOptions, loadOptionsOf, resume, withPromptUnload } from "./loading.js";
import { OpenThreads } from "./open-threads.js";
import { type ConnectOptions, linkOptions, recoveryOptions } from "./options.js";
import { type EntryOf, type PagedMethod, paginate } from "./paging.js";
import type { Method, Params, Request, RequestOptions, Result, StableMethod } from "./protocol.js";
import { type HandlerList, ServerRequests } from "./server-requests.js";
import type { OpenedThread } from "./settings.js";
import { type SubscribeOptions, type Subscription, subscribe } from "./subscription.js";
import { type ForkOptions, Thread, type ThreadOptions, threadClosed } from "./thread.js";
import { toolHandler, toolSpec } from "./tools.js";

/** Far deeper than Codex lets subagents nest. */
const MAX_ANCESTORS = 32;
/** What a thread must not miss between Codex opening it and this client hearing so. */
const EARLY_METHODS = new Set(["turn/started", "turn/completed", "thread/tokenUsage/updated"]);

export type StartOptions = ThreadStartParams & ThreadOptions;
export type ResumeOptions = Omit<ThreadResumeParams, "threadId" | "excludeTurns"> & ThreadOptions;

/** Starts the bundled Codex, or connects to the one that the options name. */
export function connect(options: ConnectOptions & { experimental: true }): Promise<Codex<Method>>;
export function connect(options?: ConnectOptions): Promise<Codex>;
export async function connect(options: ConnectOptions = {}): Promise<Codex<Method>> {
  const codex = new Codex<Method>(options);
  await codex.start(options.signal);
  return codex;
}

/** A connection to one Codex app-server. `Allowed` is the methods that `request` takes. */
export class Codex<Allowed extends Method = StableMethod> implements AsyncDisposable {
  readonly #link: Link;
  readonly #listeners = new Listeners();
  readonly #threads: OpenThreads;
  readonly #serverRequests: ServerRequests;
  readonly #refusedMethods: ReadonlySet<string>;
  /** Requests that open a thread, whose reply may come after the thread's first events. */
  readonly #opening = new Map<CodexEvent[], Promise<void>>();
  #threadsHaveHandlers = false;

  /** @internal */
  constructor(options: ConnectOptions) {
    const emit = (event: CodexEvent) => this.#dispatch(event);
    const { handlers, handlerTimeoutMs, onEvent } = options;
    if (onEvent) this.#listeners.add(onEvent);
    this.#refusedMethods = new Set(options.experimental ? [] : EXPERIMENTAL_METHODS);
    this.#threads = new OpenThreads(emit, recoveryOptions(options).backfillTurns);
    this.#serverRequests = new ServerRequests({
      handlersFor: (threadId) => {
        const open = this.#threads.byId.get(threadId ?? "");
        if (open || !threadId || !this.#threadsHaveHandlers) return [...(open?.handlers ?? []), handlers];
        return this.#inheritedHandlers(threadId).then((inherited) => [...inherited, handlers]);
      },
      timeoutMs: handlerTimeoutMs,
      emit,
    });
    this.#link = new Link(linkOptions(options), {
      event: emit,
      serverRequest: (id, method, params, peer) => this.#serverRequests.receive(id, method, params, peer),
      lost: (reason, workSurvives) => {
        if (!workSurvives) this.#serverRequests.withdraw(() => true);
        this.#threads.lost(reason, workSurvives);
      },
      restore: (request, workSurvived) => this.#threads.restore(request, workSurvived),
    });
    this.#link.lifetime.addEventListener("abort", () => {
      for (const { attachment } of this.#threads.byId.values()) attachment.end(this.#link.lifetime.reason);
    });
  }

  /** Codex's version, home folder and platform. */
  get server(): ServerInfo {
    return this.#link.server;
  }

  /** @internal */
  start(signal: AbortSignal | undefined): Promise<void> {
    return this.#link.start(signal);
  }

  request<M extends Allowed>(
    method: M,
    ...[params, options]: undefined extends Params<M>
      ? [params?: Params<M>, options?: RequestOptions]
      : [params: Params<M>, options?: RequestOptions]
  ): Promise<Result<M>> {
    return this.#request(method, params as Params<M>, options);
  }

  /** Iterates over every entry of a paged list, such as `thread/list`. */
  list<M extends Allowed & PagedMethod>(
    method: M,
    params: Params<M>,
    options?: RequestOptions,
  ): AsyncGenerator<EntryOf<M>> {
    return paginate(this.#request, method, params, options);
  }

  /** Calls the listener with every event, as it arrives. Returns the way to stop. */
  on(listener: Listener): () => void {
    return this.#listeners.add(listener);
  }

  events(options?: SubscribeOptions): Subscription {
    return subscribe({ on: (listener) => this.on(listener), lifetime: this.#link.lifetime }, options);
  }

  /** Stops reading from Codex until `ready` settles, for a consumer that must neither lose events nor hoard them. */
  pauseUntil(ready: Promise<unknown>): void {
    this.#link.pauseUntil(ready);
  }

  async startThread(options: StartOptions = {}): Promise<Thread> {
    const { signal, handlers, tools, ...params } = options;
    if (tools?.length) params.dynamicTools = [...(params.dynamicTools ?? []), ...tools.map(toolSpec)];
    return this.#open(options, false, () => this.#link.request("thread/start", withPromptUnload(params)));
  }

  /** Opens a stored thread. One that this client already has open is returned as it is. */
  async resumeThread(threadId: string, options: ResumeOptions = {}): Promise<Thread> {
    const { signal, handlers, tools, ...params } = options;
    signal?.throwIfAborted();
    const open = this.#threads.byId.get(threadId)?.thread;
    if (open && !open.closing) return open;
    if (open) await abortable(Promise.allSettled([open.closing]), signal);
    return this.#open(options, true, () => resume(this.#link.request, { ...params, threadId }));
  }

  /** Opens a copy of a stored thread. `thread.fork()` also carries over an open thread's settings. */
  async forkThread(threadId: string, options: ForkOptions = {}): Promise<Thread> {
    const { signal, handlers, tools, ...params } = options;
    const forkParams = { ...withPromptUnload(params), threadId, excludeTurns: true };
    return this.#open(options, true, () => this.#link.request("thread/fork", forkParams));
  }

  /** Ends the connection, and the Codex process if this client started it. */
  close(): Promise<void> {
    return this.#link.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  readonly #request: Request = async (method, params, options) => {
    if (this.#refusedMethods.has(method)) {
      throw new CodexError("invalidOption", `${method} is experimental. Connect with { experimental: true }.`);
    }
    return this.#link.request(method, params, options);
  };

  async #open(options: ThreadOptions & LoadOptions, isStored: boolean, send: () => Promise<OpenedThread>) {
    options.signal?.throwIfAborted();
    const opening = this.#attach(options, isStored, send);
    try {
      return await abortable(opening, options.signal);
    } catch (error) {
      // Codex goes on opening a thread that is no longer wanted.
      opening.then((thread) => thread.close()).catch(() => {});
      throw error;
    }
  }

  async #attach(options: ThreadOptions & LoadOptions, isStored: boolean, send: () => Promise<OpenedThread>) {
    const early: CodexEvent[] = [];
    const registered = deferred();
    this.#opening.set(early, registered.promise);
    this.#threadsHaveHandlers ||= Boolean(options.handlers ?? options.tools);
    const { thread, attachment } = await send()
      .then((opened) => this.#threads.byId.get(opened.thread.id) ?? this.#register(opened, options, isStored, early))
      .finally(() => {
        this.#opening.delete(early);
        registered.resolve();
      });
    try {
      // Recovery can resume only what Codex has stored.
      if (this.#link.recovers) await attachment.persist();
      const hasUnseenTurn = thread.info.status.type === "active" && !thread.activeTurn;
      if (hasUnseenTurn) await this.#threads.catchUp(attachment, this.#link.request);
    } catch (error) {
      await thread.close().catch(() => {});
      throw error;
    }
    return thread;
  }

  #register(opened: OpenedThread, options: ThreadOptions & LoadOptions, isStored: boolean, early: CodexEvent[]) {
    const { id } = opened.thread;
    const attachment = new Attachment(this.#link, opened, loadOptionsOf(options), isStored);
    const thread: Thread = new Thread({
      link: this.#link,
      attachment,
      options,
      fork: (threadId, forkOptions) => this.forkThread(threadId, forkOptions),
      emit: (event) => this.#dispatch(event),
      forget: () => {
        const reason = threadClosed();
        this.#threads.abandonTurn(attachment, reason);
        this.#threads.byId.delete(id);
        this.#serverRequests.withdraw(({ threadId }) => threadId === id);
        attachment.end(reason);
      },
    });
    const handlers = [options.tools && { "item/tool/call": toolHandler(options.tools) }, options.handlers];
    const open = { thread, attachment, handlers };
    this.#threads.byId.set(id, open);
    for (const event of early) if (threadIdOf(event) === id) attachment.observe(event);
    return open;
  }

  /** The handlers of a thread that is still being opened, or of a subagent's nearest open ancestor. */
  async #inheritedHandlers(threadId: string): Promise<HandlerList> {
    await Promise.all(this.#opening.values());
    let id: string | null = threadId;
    for (let depth = 0; id && depth < MAX_ANCESTORS; depth++) {
      const open = this.#threads.byId.get(id);
      if (open) return open.handlers;
      id = (await this.#link.request("thread/read", { threadId: id })).thread.parentThreadId as string | null;
    }
    return [];
  }

  #dispatch(received: CodexEvent): void {
    if (isPersistNotice(received)) return;
    // A warning about config.toml quotes the offending value.
    if (received.method === "configWarning") received.params.details &&= cleanDiagnostic(received.params.details);
    const threadId = threadIdOf(received);
    const attachment = this.#threads.byId.get(threadId ?? "")?.attachment;
    const event = attachment?.observe(received) ?? received;
    this.#serverRequests.observe(event);
    if (attachment) attachment.listeners.emit(event);
    else if (threadId && EARLY_METHODS.has(event.method)) for (const early of this.#opening.keys()) early.push(event);
    else if (!threadId && event.method.startsWith("sdk/")) {
      for (const open of this.#threads.byId.values()) open.attachment.listeners.emit(event);
    }
    this.#listeners.emit(event);
  }
}
