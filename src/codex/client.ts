import { CodexError } from "../rpc/errors.js";
import { abortable } from "../rpc/waiting.js";
import { Attachment } from "./attachment.js";
import { type CodexEvent, type Listener, Listeners, threadIdOf } from "./events.js";
import { EXPERIMENTAL_METHODS } from "./generated/methods.js";
import type { ThreadResumeParams, ThreadStartParams } from "./generated/protocol.js";
import { Link, type ServerInfo } from "./link.js";
import { isPersistNotice, type LoadOptions, loadOptionsOf, resume, withPromptUnload } from "./loading.js";
import { OpenThreads } from "./open-threads.js";
import { type ConnectOptions, linkOptions } from "./options.js";
import { type EntryOf, type PagedMethod, paginate } from "./paging.js";
import type { Method, Params, Request, RequestOptions, Result, StableMethod } from "./protocol.js";
import { ServerRequests } from "./server-requests.js";
import type { OpenedThread } from "./settings.js";
import { type SubscribeOptions, type Subscription, subscribe } from "./subscription.js";
import { type ForkOptions, Thread, type ThreadOptions } from "./thread.js";
import { toolHandler, toolSpec } from "./tools.js";

const DEFAULT_BACKFILL_TURNS = 20;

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
  readonly #opening = new Set<CodexEvent[]>();

  /** @internal */
  constructor(options: ConnectOptions) {
    const emit = (event: CodexEvent) => this.#dispatch(event);
    const { recover, handlers, handlerTimeoutMs } = options;
    this.#refusedMethods = new Set(options.experimental ? [] : EXPERIMENTAL_METHODS);
    this.#threads = new OpenThreads(emit, typeof recover === "object" ? recover.backfillTurns : DEFAULT_BACKFILL_TURNS);
    this.#serverRequests = new ServerRequests({
      handlersFor: (threadId) => [...(this.#threads.byId.get(threadId ?? "")?.handlers ?? []), handlers],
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
      restore: (request) => this.#threads.restore(request),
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
    const open = this.#threads.byId.get(threadId)?.thread;
    return open ?? this.#open(options, true, () => resume(this.#link.request, { ...params, threadId }));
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
    this.#opening.add(early);
    const opened = await send().finally(() => this.#opening.delete(early));
    const { id } = opened.thread;
    const known = this.#threads.byId.get(id);
    if (known) return known.thread;

    const attachment = new Attachment(this.#link, opened, loadOptionsOf(options), isStored);
    const thread: Thread = new Thread({
      link: this.#link,
      attachment,
      options,
      fork: (threadId, forkOptions) => this.forkThread(threadId, forkOptions),
      forget: () => {
        this.#threads.byId.delete(id);
        this.#serverRequests.withdraw(({ threadId }) => threadId === id);
        attachment.end(new CodexError("closed", "This thread is closed. Resume it to go on."));
      },
    });
    const handlers = [options.tools && { "item/tool/call": toolHandler(options.tools) }, options.handlers];
    this.#threads.byId.set(id, { thread, attachment, handlers });
    for (const event of early) if (threadIdOf(event) === id) attachment.observe(event);
    // Recovery can resume only what Codex has stored.
    if (this.#link.recovers) await attachment.persist();
    return thread;
  }

  #dispatch(received: CodexEvent): void {
    if (isPersistNotice(received)) return;
    const threadId = threadIdOf(received);
    const attachment = this.#threads.byId.get(threadId ?? "")?.attachment;
    const event = attachment?.observe(received) ?? received;
    this.#serverRequests.observe(event);
    if (attachment) attachment.listeners.emit(event);
    else if (event.method.startsWith("turn/")) for (const early of this.#opening) early.push(event);
    else if (!threadId && event.method.startsWith("sdk/")) {
      for (const open of this.#threads.byId.values()) open.attachment.listeners.emit(event);
    }
    this.#listeners.emit(event);
  }
}
