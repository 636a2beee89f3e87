import { Listeners } from "../base/listeners.js";
import type { ListeningClock } from "../base/listening-clock.js";
import { cleanDiagnostic } from "../base/redaction.js";
import { abortable, settlesWithin } from "../base/waiting.js";
import { CodexError } from "../rpc/errors.js";
import { Connection, type ServerInfo } from "./connection/connection.js";
import { type ConnectOptions, connectionOptions, recoveryOptions } from "./connection/options.js";
import { ServerRequests } from "./connection/server-requests.js";
import { type CodexEvent, type Listener, threadIdOf } from "./events.js";
import { EXPERIMENTAL_METHODS } from "./generated/methods.js";
import type { ThreadResumeParams, ThreadStartParams } from "./generated/protocol.js";
import { checkNames, checkOptions } from "./option-names.js";
import { type EntryOf, type PagedMethod, paginate } from "./paging.js";
import type { Method, Params, Request, RequestOptions, Result, StableMethod } from "./protocol.js";
import type { OpenedThread } from "./settings.js";
import { type SubscribeOptions, type Subscription, subscribe } from "./subscription.js";
import { HandlerLookup } from "./thread/handler-lookup.js";
import { readHistory, type StoredTurn } from "./thread/history.js";
import { type KnownGoal, resume, withImmediateUnload } from "./thread/load-requests.js";
import { checkFolder, checkTools } from "./thread/option-effects.js";
import { type KnownConfig, planStart } from "./thread/project-trust.js";
import { joinThread, type Opening, type OpeningClient, openThread } from "./thread/register.js";
import { ThreadRegistry } from "./thread/registry.js";
import type { ForkOptions, Thread, ThreadOptions, WaitOptions } from "./thread/thread.js";
import { toolSpec } from "./thread/tools.js";
import type { OpenUndo } from "./thread/undo.js";

const STORING_GRACE_MS = 1_000;
const MAX_KEPT_WARNINGS = 16;
const OPENING_METHODS = new Set(["thread/start", "thread/resume", "thread/fork"]);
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
  /**
   * Codex does not repeat its start-up warnings, so the first few are kept for whoever listens later.
   * @internal
   */
  readonly configWarnings = new Map<string, CodexEvent>();
  readonly #connection: Connection;
  readonly #listeners = new Listeners<CodexEvent>();
  readonly #threads: ThreadRegistry;
  readonly #serverRequests: ServerRequests;
  readonly #refusedMethods: ReadonlySet<string>;
  readonly #handlers: HandlerLookup;
  readonly #options: ConnectOptions;
  /** Given for a user's program, which also gets checks of its options and a log of each turn. */
  readonly #library: { openUndo: OpenUndo } | undefined;
  /** Resumes under way, by thread id, including those whose callers have given up. */
  readonly #resuming = new Map<string, Promise<Thread>>();

  /** @internal */
  constructor(options: ConnectOptions, library?: { openUndo: OpenUndo }) {
    this.#library = library;
    const emit = (event: CodexEvent) => this.#dispatch(event);
    const { handlers, handlerTimeoutMs, onEvent } = options;
    if (onEvent) this.#listeners.add(onEvent);
    this.#refusedMethods = new Set(options.experimental ? [] : EXPERIMENTAL_METHODS);
    this.#threads = new ThreadRegistry(emit, recoveryOptions(options).backfillTurns);
    this.#serverRequests = new ServerRequests({
      handlersFor: (threadId) => this.#handlers.find(threadId),
      timeoutMs: handlerTimeoutMs,
      emit,
    });
    this.#options = { ...options };
    this.#connection = new Connection(connectionOptions(this.#options), {
      event: emit,
      serverRequest: (id, method, params, peer) => this.#serverRequests.receive(id, method, params, peer),
      lost: (reason, workSurvives) => {
        if (!workSurvives) this.#serverRequests.withdraw(() => true);
        this.#threads.lost(reason, workSurvives);
      },
      restore: (...recovery) => this.#threads.restore(...recovery),
    });
    this.#handlers = new HandlerLookup(this.#connection, this.#threads, handlers);
    this.#connection.lifetime.addEventListener("abort", () => {
      for (const { loaded } of this.#threads.byId.values()) loaded.end(this.#connection.lifetime.reason);
    });
  }

  /** Codex's version, home folder and platform. */
  get server(): ServerInfo {
    return this.#connection.server;
  }

  /** @internal */
  start(signal: AbortSignal | undefined): Promise<void> {
    return this.#connection.start(signal);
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
    ...[params, options]: object extends Params<M>
      ? [params?: Params<M>, options?: RequestOptions]
      : [params: Params<M>, options?: RequestOptions]
  ): AsyncGenerator<EntryOf<M>> {
    return paginate(this.#request, method, params as Params<M>, options);
  }

  /** Calls the listener with every event, as it arrives. Returns the way to stop. */
  on(listener: Listener): () => void {
    return this.#listeners.add(listener);
  }

  events(options?: SubscribeOptions): Subscription {
    return subscribe({ on: (listener) => this.on(listener), lifetime: this.#connection.lifetime }, options);
  }

  /**
   * Stops reading from Codex until `ready` settles, for a consumer that must neither lose events nor hoard them.
   * @internal
   */
  pauseUntil(ready: Promise<unknown>): void {
    this.#connection.pauseUntil(ready);
  }

  /**
   * Waits for work that stops something, and gives Codex up as lost if it falls silent meanwhile.
   * @internal
   */
  unlessFrozen<T>(work: Promise<T>): Promise<T> {
    void this.#connection.dropIfFrozen(work);
    return work;
  }

  /**
   * For time limits on Codex.
   * @internal
   */
  get clock(): ListeningClock {
    return this.#connection.clock;
  }

  startThread(options: StartOptions = {}): Promise<Thread> {
    return this.startThreadFrom(undefined, options);
  }

  /**
   * For a caller that has just read the configuration of `options.cwd`.
   * @internal
   */
  async startThreadFrom(known: KnownConfig | undefined, options: StartOptions): Promise<Thread> {
    const { signal, handlers, tools, undo, ...params } = options;
    checkOptions("startThread", options, this.server.version);
    if (tools?.length) params.dynamicTools = [...(params.dynamicTools ?? []), ...tools.map(toolSpec)];
    signal?.throwIfAborted();
    const checked = this.#checkEffects({ cwd: params.environments ? undefined : params.cwd });
    const [plan] = await abortable(Promise.all([planStart(this.#connection.request, params, known), checked]), signal);
    const send = () =>
      this.#connection.request("thread/start", withImmediateUnload(plan.params, this.#connection.ownsServer));
    const toolNames = params.dynamicTools?.map(({ name }) => name) ?? [];
    return abortable(this.#open({ options, isStored: false, toolNames, send, grant: plan.grant }), signal);
  }

  /** Opens a stored thread. Each call gives a `Thread` of its own to close, even for one that is open already. */
  resumeThread(threadId: string, options: ResumeOptions = {}): Promise<Thread> {
    return this.resumeThreadFrom(undefined, threadId, options);
  }

  /**
   * For a caller that has just read the thread's goal.
   * @internal
   */
  async resumeThreadFrom(known: KnownGoal | undefined, threadId: string, options: ResumeOptions): Promise<Thread> {
    const { signal, handlers, tools, undo, ...params } = options;
    checkOptions("resumeThread", options, this.server.version);
    signal?.throwIfAborted();
    const checked = this.#checkEffects(options, threadId);
    if (checked) await abortable(checked, signal);
    for (;;) {
      signal?.throwIfAborted();
      this.#connection.lifetime.throwIfAborted();
      const open = this.#threads.byId.get(threadId);
      const underWay = this.#resuming.get(threadId) ?? open?.closing;
      if (underWay) await abortable(Promise.allSettled([underWay]), signal);
      else if (open) return joinThread(this.#openingClient(options), open, options);
      else break;
    }
    const send = () => resume(this.#connection.request, { ...params, threadId }, this.#connection, known);
    const resuming = this.#open({ options, isStored: true, isResume: true, send }).finally(() =>
      this.#resuming.delete(threadId),
    );
    this.#resuming.set(threadId, resuming);
    return abortable(resuming, signal);
  }

  /** Opens a copy of a stored thread. `thread.fork()` also carries over an open thread's settings. */
  async forkThread(threadId: string, options: ForkOptions = {}): Promise<Thread> {
    const { signal, handlers, tools, undo, ...params } = options;
    checkOptions("forkThread", options, this.server.version);
    signal?.throwIfAborted();
    const checked = this.#checkEffects(options, threadId);
    if (checked) await abortable(checked, signal);
    const forkParams = { ...withImmediateUnload(params, this.#connection.ownsServer), threadId, excludeTurns: true };
    const send = () => this.#connection.request("thread/fork", forkParams);
    return abortable(this.#open({ options, isStored: true, send }), signal);
  }

  /** Like `thread.history()`, without opening the thread. It works while another process has it open. */
  async history(threadId: string, options: WaitOptions = {}): Promise<StoredTurn[]> {
    checkNames("history", options, ["signal"]);
    const { signal } = options;
    const { thread } = await this.#connection.request("thread/read", { threadId }, { signal });
    return readHistory(this.#connection.request, threadId, thread.cwd, { signal });
  }

  /** Ends the connection, and the Codex process if this client started it. */
  async close(): Promise<void> {
    const storing = [...this.#threads.byId.values()].flatMap(({ loaded }) => loaded.storing ?? []);
    if (storing.length > 0) await settlesWithin(Promise.allSettled(storing), STORING_GRACE_MS);
    await this.#connection.close();
  }

  /**
   * Replaces the Codex process, as recovery does, and ends its turns. If Codex fails to start with the new
   * arguments, the old ones are restored.
   * @internal
   */
  async restart(changes: Pick<ConnectOptions, "args" | "env" | "apiKey"> = {}): Promise<void> {
    if (!this.#connection.recovers || !this.#connection.ownsServer) {
      throw new CodexError("invalidOption", "Only a Codex that this client started, with `recover`, can be restarted.");
    }
    await Promise.allSettled([...this.#threads.byId.values()].map(({ loaded }) => loaded.storing));
    const { args, env, apiKey } = this.#options;
    Object.assign(this.#options, changes);
    try {
      await this.#connection.restart();
    } catch (error) {
      Object.assign(this.#options, { args, env, apiKey });
      throw error;
    }
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  readonly #request: Request = async (method, params, options) => {
    if (this.#refusedMethods.has(method)) {
      throw new CodexError("invalidOption", `${method} is experimental. Connect with { experimental: true }.`);
    }
    const result = await this.#connection.request(method, params, options);
    if (OPENING_METHODS.has(method)) {
      const { id, parentThreadId } = (result as OpenedThread).thread;
      this.#handlers.bareThreads.set(id, { isSubagent: Boolean(parentThreadId) });
    }
    return result;
  };

  /** `undefined` if there is nothing to ask Codex. */
  #checkEffects({ cwd, tools }: Pick<ResumeOptions, "cwd" | "tools">, threadId = ""): Promise<unknown> | undefined {
    if (!this.#library || (typeof cwd !== "string" && !tools?.length)) return undefined;
    const known = this.#threads.byId.get(threadId)?.parts.toolNames;
    return Promise.all([
      checkFolder(this.#connection, cwd),
      tools?.length && checkTools(this.#connection.request, threadId, tools, known),
    ]);
  }

  #open(opening: Opening): Promise<Thread> {
    return openThread(this.#openingClient(opening.options), opening);
  }

  #openingClient({ handlers, tools, undo }: ThreadOptions): OpeningClient {
    this.#handlers.threadsNeedFinding ||= Boolean(handlers ?? tools ?? (this.#library && this.#options.handlers));
    return {
      connection: this.#connection,
      threads: this.#threads,
      serverRequests: this.#serverRequests,
      fork: (threadId, options) => this.forkThread(threadId, options),
      emit: (event) => this.#dispatch(event),
      isLibrary: this.#library !== undefined,
      openUndo: undo ? this.#library?.openUndo : undefined,
    };
  }

  #dispatch(received: CodexEvent): void {
    if (received.method === "configWarning") {
      // It quotes the offending value.
      received.params.details &&= cleanDiagnostic(received.params.details);
      if (this.configWarnings.size < MAX_KEPT_WARNINGS) this.configWarnings.set(received.params.summary, received);
    }
    const threadId = threadIdOf(received);
    const loaded = this.#threads.byId.get(threadId ?? "")?.loaded;
    const event = loaded?.observe(received) ?? received;
    this.#serverRequests.observe(event);
    if (event.method === "thread/closed") this.#handlers.bareThreads.delete(event.params.threadId);
    if (loaded) loaded.listeners.emit(event);
    else if (threadId && EARLY_METHODS.has(event.method)) {
      for (const early of this.#threads.opening.keys()) early.push(event);
    } else if (!threadId && event.method.startsWith("sdk/")) {
      for (const open of this.#threads.byId.values()) open.loaded.listeners.emit(event);
    }
    this.#listeners.emit(event);
  }
}
