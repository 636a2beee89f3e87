import { abortable, onAbort } from "../../base/waiting.js";
import { CodexError } from "../../rpc/errors.js";
import { answerFormat } from "../answer-format.js";
import type { CodexEvent, Listener } from "../events.js";
import type { ReviewTarget, Thread as ThreadInfo, TokenUsageBreakdown } from "../generated/protocol.js";
import { checkNames, checkOptions } from "../option-names.js";
import type { Schema } from "../schema.js";
import { changeToRestore, type OpenedThread, type Settings, type SettingsChange } from "../settings.js";
import { type SubscribeOptions, type Subscription, subscribe } from "../subscription.js";
import { readHistory, type StoredTurn } from "./history.js";
import { announceInstructions } from "./instructions.js";
import type { LoadOptions } from "./load-requests.js";
import { type LoadedThread, reloadDuringTurn } from "./loaded-thread.js";
import { type Holder, type OpenThread, threadClosed } from "./open-thread.js";
import { checkFolder } from "./option-effects.js";
import type { ForkOptions, ThreadOptions, WaitOptions } from "./options.js";
import { runTurn, streamTurn } from "./run-turn.js";
import type { RunningTurn } from "./running-turn.js";
import type { Input, SteerOutcome, TurnControl, TurnOptions } from "./turn-control.js";
import type { TurnResult } from "./turn-result.js";
import type { TurnHandle } from "./turn-tracker.js";
import type { RestoreResult } from "./undo.js";

export type { ForkOptions, Input, SteerOutcome, ThreadOptions, TurnOptions, WaitOptions };

type StartingOptions = TurnOptions & WaitOptions & { schema?: Schema };

/** One caller's hold on a conversation, which is open in Codex until every hold is closed. */
export class Thread implements AsyncDisposable {
  readonly id: string;
  /** The thread as Codex described it when it was opened. */
  readonly info: ThreadInfo;
  readonly #open: OpenThread;
  readonly #holder: Holder;
  readonly #loaded: LoadedThread;
  readonly #control: TurnControl;
  readonly #fork: (threadId: string, options: ForkOptions) => Promise<Thread>;
  readonly #lifetime = new AbortController();
  #closing: Promise<void> | undefined;

  /** @internal */
  constructor(
    open: OpenThread,
    options: ThreadOptions,
    fork: (threadId: string, options: ForkOptions) => Promise<Thread>,
  ) {
    const { loaded } = open;
    this.#open = open;
    this.#holder = open.hold(options);
    this.#loaded = loaded;
    this.#control = open.control;
    this.#fork = fork;
    this.id = loaded.id;
    this.info = loaded.opened.thread;
    const stopFollowing = onAbort(loaded.lifetime, () => this.#lifetime.abort(loaded.lifetime.reason));
    onAbort(this.#lifetime.signal, stopFollowing);
  }

  get settings(): Settings {
    return this.#loaded.settings;
  }

  /**
   * Like `settings`, which may briefly be Codex's defaults while the thread is loaded again. These never are.
   * @internal
   */
  get intendedSettings(): Settings {
    return this.#loaded.intendedSettings;
  }

  /**
   * Codex's reply to the request that opened the thread.
   * @internal
   */
  get opened(): OpenedThread {
    return this.#loaded.opened;
  }

  /** The tokens of all the thread's turns, failed and stopped ones too. `null` until Codex has reported any. */
  get usage(): TokenUsageBreakdown | null {
    return this.#loaded.totalUsage?.totalTokens ? this.#loaded.totalUsage : null;
  }

  /** The running turn, whoever started it. */
  get activeTurn(): RunningTurn | undefined {
    return this.#open.activeTurn;
  }

  /** The turn that is running, or that ran last since the thread was opened. There is none after a start that failed. */
  get latestTurn(): RunningTurn | undefined {
    return this.#open.latestTurn;
  }

  /** Calls the listener with each of this thread's events, and the client's `sdk/*` ones. Returns the way to stop. */
  on(listener: Listener): () => void {
    const remove = this.#loaded.listeners.add(listener);
    const stopWaiting = onAbort(this.#lifetime.signal, remove);
    return () => {
      stopWaiting();
      remove();
    };
  }

  events(options?: SubscribeOptions): Subscription {
    return subscribe({ on: (listener) => this.#loaded.on(listener), lifetime: this.#lifetime.signal }, options);
  }

  /** Every turn with all its items, oldest first. A running turn is the last, with what Codex has stored of it. */
  async history(options: WaitOptions = {}): Promise<StoredTurn[]> {
    checkNames("history", options, ["signal"]);
    return readHistory(this.#open.parts.connection.request, this.id, this.settings.cwd, options);
  }

  /** Runs one turn. With a schema, `output` is the parsed and validated answer. */
  run<Output>(
    input: Input,
    options: TurnOptions & WaitOptions & { schema: Schema<Output> },
  ): Promise<TurnResult & { output: Output }>;
  run(input: Input, options?: TurnOptions & WaitOptions): Promise<TurnResult>;
  async run(input: Input, options: StartingOptions = {}) {
    this.#checkStart("run", options);
    return runTurn(this.#open, this.#starter(input, options), options.signal);
  }

  /** Runs one turn and yields its events. Leaving the loop early stops the turn. */
  async *stream(input: Input, options: TurnOptions & SubscribeOptions = {}): AsyncGenerator<CodexEvent, void> {
    this.#checkStart("stream", options);
    const { signal, maxBufferedEvents, ...params } = options;
    yield* streamTurn(this.#open, this.#starter(input, { ...params, signal }), { signal, maxBufferedEvents });
  }

  /** Runs a code review as a turn. `text` is its findings. */
  async review(target: ReviewTarget, options: WaitOptions = {}): Promise<TurnResult> {
    this.#checkStart("review", options);
    return this.#run(() => this.#control.review(target, options.signal), options.signal);
  }

  /** Has the model summarise the conversation, as a turn, to free context. */
  async compact(options: WaitOptions = {}): Promise<TurnResult> {
    this.#checkStart("compact", options);
    return this.#run(() => this.#control.compact(options.signal), options.signal);
  }

  /** Starts a turn, and returns the handle for its events and its result. Aborting before this resolves stops the turn. */
  startTurn<Output>(
    input: Input,
    options: TurnOptions & WaitOptions & { schema: Schema<Output> },
  ): Promise<RunningTurn<TurnResult & { output: Output }>>;
  startTurn(input: Input, options?: TurnOptions & WaitOptions): Promise<RunningTurn>;
  async startTurn(input: Input, options: StartingOptions = {}): Promise<RunningTurn> {
    this.#checkStart("startTurn", options);
    const starting = this.#starter(input, options)();
    try {
      return await abortable(starting, options.signal);
    } catch (error) {
      starting.then(() => this.#control.interrupt()).catch(() => {});
      throw error;
    }
  }

  /** Adds input to the running turn. */
  async steer(input: Input, options: WaitOptions & { clientUserMessageId?: string } = {}): Promise<SteerOutcome> {
    this.#checkOptions("steer", options);
    return this.#hasLeftToOthers
      ? "noActiveTurn"
      : this.#control.steer(input, options.clientUserMessageId, options.signal);
  }

  /** Stops the running turn and the commands and subagents that it started, and resolves once they have ended. */
  interrupt({ signal }: WaitOptions = {}): Promise<void> {
    return abortable(this.#hasLeftToOthers ? this.#control.stopped() : this.#control.interrupt(), signal);
  }

  /** Takes back the file changes of the latest turn that is not undone. `undefined` means that there is none. */
  undo(): Promise<RestoreResult | undefined> {
    return this.#restore("undo");
  }

  /** Reverses the latest undo. `undefined` means that there is none. */
  redo(): Promise<RestoreResult | undefined> {
    return this.#restore("redo");
  }

  /** Resolves once the change is in effect for the next turn. A running turn keeps its rights, model and effort. */
  async updateSettings(change: SettingsChange, { signal }: WaitOptions = {}): Promise<Settings> {
    this.#assertOpen(signal);
    this.#checkOptions("updateSettings", change);
    const check = change.cwd && !change.environments ? () => this.#checkFolder(change.cwd) : undefined;
    await abortable(this.#loaded.updateSettings(change, check), signal);
    return this.settings;
  }

  /**
   * Resolves once the thread is loaded, and every change so far has landed or failed for good, even one that timed out.
   * @internal
   */
  settled(): Promise<void> {
    return this.#loaded.ready(undefined);
  }

  /** Loads the thread anew with other options, such as other MCP servers. On failure the old ones stay. */
  async reload(options: LoadOptions & WaitOptions = {}): Promise<void> {
    this.#checkOptions("reload", options);
    await this.reloadOnTrial(options, undefined);
    const { connection, isLibrary } = this.#open.parts;
    if (isLibrary) await announceInstructions(connection.request, this.#loaded);
  }

  /**
   * Like `reload`, with further configuration for this load alone.
   * @internal
   */
  async reloadOnTrial({ signal, ...options }: LoadOptions & WaitOptions, trial: LoadOptions["config"]): Promise<void> {
    this.#assertOpen(signal);
    if (this.#control.isBusy) throw reloadDuringTurn();
    await abortable(
      this.#loaded.reload(options, trial, () => this.#checkFolder(options.cwd)),
      signal,
    );
  }

  /** Opens a copy with the same history, configuration, handlers and, unless overridden, settings. */
  async fork(options: ForkOptions = {}): Promise<Thread> {
    this.#assertOpen(options.signal);
    await abortable(this.#loaded.persist(), options.signal);
    const wanted = { ...this.#loaded.intendedSettings };
    const inherited = {
      ...this.#loaded.loadOptions,
      ...this.#open.optionsFor(this.#holder),
      undo: this.#open.parts.options.undo,
    };
    const modelProvider = options.modelProvider ?? wanted.modelProvider;
    const fork = await this.#fork(this.id, { ...inherited, ...options, modelProvider });
    for (const key of ["model", "serviceTier", "approvalPolicy", "approvalsReviewer"] as const) {
      if (options[key] !== undefined) Object.assign(wanted, { [key]: fork.settings[key] });
    }
    const change = changeToRestore(wanted, fork.settings);
    if (options.permissions ?? options.sandbox) {
      delete change.permissions;
      delete change.sandboxPolicy;
    }
    try {
      await fork.updateSettings(change, options);
    } catch (error) {
      await fork.close();
      throw error;
    }
    return fork;
  }

  /**
   * Ends this caller's hold, and the turn that it started. The last close also ends the thread's commands and
   * subagents, and frees it for other processes. Its history stays.
   */
  close(): Promise<void> {
    return this.#leave(true);
  }

  /**
   * Closes a thread that its caller never got. A turn that it has is another client's, and goes on.
   * @internal
   */
  detach(): Promise<void> {
    return this.#leave(false);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** @internal */
  get closing(): Promise<void> | undefined {
    return this.#closing;
  }

  get #hasLeftToOthers(): boolean {
    return this.#closing !== undefined && this.#open.closing === undefined;
  }

  #leave(stopsWork: boolean): Promise<void> {
    this.#closing ??= this.#open.leave(this.#holder, stopsWork).finally(() => this.#lifetime.abort(threadClosed()));
    return this.#closing;
  }

  #assertOpen(signal: AbortSignal | undefined): void {
    signal?.throwIfAborted();
    if (this.#closing) throw threadClosed();
  }

  #checkOptions(call: Parameters<typeof checkOptions>[0], options: object): void {
    checkOptions(call, options, this.#open.parts.connection.server.version);
  }

  #checkStart(call: Parameters<typeof checkOptions>[0], options: WaitOptions): void {
    if (!this.#closing) this.#open.expectNewTurn();
    this.#checkOptions(call, options);
    this.#assertOpen(options.signal);
  }

  async #checkFolder(cwd: string | null | undefined): Promise<void> {
    const { connection, isLibrary } = this.#open.parts;
    if (isLibrary) await checkFolder(connection, cwd);
  }

  #starter(input: Input, options: StartingOptions): () => Promise<RunningTurn> {
    const { signal, schema, ...params } = options;
    if (schema && params.outputSchema)
      throw new CodexError("invalidOption", "Give `schema` or `outputSchema`, not both.");
    const format = schema && answerFormat(schema);
    if (format) params.outputSchema = format.outputSchema;
    const open = this.#open;
    const cwd = params.cwd ?? (open.hasUncheckedFolder ? this.settings.cwd : undefined);
    const check = async () => {
      await this.#checkFolder(cwd);
      open.hasUncheckedFolder = false;
    };
    const needsCheck = open.parts.isLibrary && cwd !== undefined && !params.environments;
    const send = () => this.#control.start(input, params, signal, needsCheck ? check : undefined);
    return async () => (await open.startFor(this.#holder, send)).expect(format);
  }

  #run(send: () => Promise<TurnHandle>, signal: AbortSignal | undefined): Promise<TurnResult> {
    return runTurn(this.#open, () => this.#open.startFor(this.#holder, send), signal);
  }

  async #restore(direction: "undo" | "redo"): Promise<RestoreResult | undefined> {
    const { undo } = this.#open.parts;
    if (!undo) throw new CodexError("invalidOption", `To use ${direction}, open the thread with { undo: true }.`);
    this.#assertOpen(undefined);
    this.#control.assertIdle();
    await this.#control.recorded();
    return undo.restore(direction);
  }
}
