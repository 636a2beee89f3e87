import { abortable, settlesWithin } from "../../base/waiting.js";
import { CodexError, isDisconnection } from "../../rpc/errors.js";
import type { Connection } from "../connection/connection.js";
import type { Handlers } from "../connection/server-requests.js";
import type { CodexEvent, Listener } from "../events.js";
import type { ReviewTarget, ThreadForkParams, Thread as ThreadInfo } from "../generated/protocol.js";
import { answerSchema, type Schema } from "../schema.js";
import { changeToRestore, type Settings, type SettingsChange } from "../settings.js";
import { STOP_DEADLINE_MS } from "../stop-deadline.js";
import { type SubscribeOptions, type Subscription, subscribe } from "../subscription.js";
import type { LoadOptions } from "./load-requests.js";
import { type LoadedThread, reloadDuringTurn } from "./loaded-thread.js";
import { parseOutput, runTurn, streamTurn } from "./run-turn.js";
import type { Tool } from "./tools.js";
import { releaseDescendants } from "./tree.js";
import { type Input, type SteerOutcome, TurnControl, type TurnOptions } from "./turn-control.js";
import type { TurnResult } from "./turn-result.js";
import type { TurnHandle } from "./turn-tracker.js";
import type { RestoreResult, ThreadUndo } from "./undo.js";

export type { Input, SteerOutcome, TurnOptions };

export interface WaitOptions {
  signal?: AbortSignal | undefined;
}

export interface ThreadOptions extends WaitOptions {
  /** Tried before the client's handlers, for this thread and its subagents. */
  handlers?: Handlers | undefined;
  /** Codex learns of tools when a thread starts. On resume and fork, these only supply the handlers. */
  tools?: readonly Tool[] | undefined;
  /** Takes a snapshot of the Git work tree around each turn, for `TurnResult.changes`, `undo` and `redo`. */
  undo?: boolean | undefined;
}

export type ForkOptions = Omit<ThreadForkParams, "threadId" | "excludeTurns"> & ThreadOptions;

/** @internal */
export interface ThreadParts {
  connection: Connection;
  loaded: LoadedThread;
  options: ThreadOptions;
  undo: ThreadUndo | undefined;
  fork(threadId: string, options: ForkOptions): Promise<Thread>;
  emit(event: CodexEvent): void;
  forget(): void;
}

/** One conversation, open in Codex until it is closed. */
export class Thread implements AsyncDisposable {
  readonly id: string;
  /** The thread as Codex described it when it was opened. */
  readonly info: ThreadInfo;
  readonly #parts: ThreadParts;
  readonly #loaded: LoadedThread;
  readonly #control: TurnControl;
  #closing: Promise<void> | undefined;

  /** @internal */
  constructor(parts: ThreadParts) {
    this.#parts = parts;
    this.#loaded = parts.loaded;
    this.#control = new TurnControl(parts.connection, parts.loaded, parts.emit, parts.undo);
    this.id = parts.loaded.id;
    this.info = parts.loaded.opened.thread;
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

  /** The running turn, whoever started it. */
  get activeTurn(): TurnHandle | undefined {
    return this.#loaded.turns.active;
  }

  /** Calls the listener with each of this thread's events, and the client's `sdk/*` ones. Returns the way to stop. */
  on(listener: Listener): () => void {
    return this.#loaded.listeners.add(listener);
  }

  events(options?: SubscribeOptions): Subscription {
    return subscribe(this.#loaded, options);
  }

  /** Runs one turn. With a schema, `output` is the parsed and validated answer. */
  run<Output>(
    input: Input,
    options: TurnOptions & WaitOptions & { schema: Schema<Output> },
  ): Promise<TurnResult & { output: Output }>;
  run(input: Input, options?: TurnOptions & WaitOptions): Promise<TurnResult>;
  async run(input: Input, options: TurnOptions & WaitOptions & { schema?: Schema } = {}) {
    const { signal, schema, ...params } = options;
    if (schema) params.outputSchema = answerSchema(schema);
    const result = await this.#run(() => this.#control.start(input, params, signal), signal);
    return schema ? { ...result, output: await parseOutput(schema, result) } : result;
  }

  /** Runs one turn and yields its events. Leaving the loop early stops the turn. */
  stream(input: Input, options: TurnOptions & SubscribeOptions = {}): AsyncGenerator<CodexEvent, void> {
    const { signal, maxBufferedEvents, ...params } = options;
    const start = async () => {
      this.#assertOpen(signal);
      return this.#control.start(input, params, signal);
    };
    return streamTurn(this.#loaded, this.#control, start, { signal, maxBufferedEvents });
  }

  /** Runs a code review as a turn. `text` is its findings. */
  review(target: ReviewTarget, { signal }: WaitOptions = {}): Promise<TurnResult> {
    return this.#run(() => this.#control.review(target, signal), signal);
  }

  /** Has the model summarise the conversation, as a turn, to free context. */
  compact({ signal }: WaitOptions = {}): Promise<TurnResult> {
    return this.#run(() => this.#control.compact(signal), signal);
  }

  /** Starts a turn without waiting for it. Aborting before this resolves stops the turn. */
  async startTurn(input: Input, { signal, ...options }: TurnOptions & WaitOptions = {}): Promise<TurnHandle> {
    this.#assertOpen(signal);
    const starting = this.#control.start(input, options, signal);
    try {
      return await abortable(starting, signal);
    } catch (error) {
      starting.then(() => this.#control.interrupt()).catch(() => {});
      throw error;
    }
  }

  /** Adds input to the running turn. */
  steer(input: Input, options: WaitOptions & { clientUserMessageId?: string } = {}): Promise<SteerOutcome> {
    return this.#control.steer(input, options.clientUserMessageId, options.signal);
  }

  /** Stops the running turn and the commands and subagents that it started, and resolves once they have ended. */
  interrupt({ signal }: WaitOptions = {}): Promise<void> {
    return abortable(this.#control.interrupt(), signal);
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
    await abortable(this.#loaded.updateSettings(change), signal);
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
  reload(options: LoadOptions & WaitOptions = {}): Promise<void> {
    return this.reloadOnTrial(options, undefined);
  }

  /**
   * Like `reload`, with further configuration for this load alone.
   * @internal
   */
  async reloadOnTrial({ signal, ...options }: LoadOptions & WaitOptions, trial: LoadOptions["config"]): Promise<void> {
    this.#assertOpen(signal);
    if (this.#control.isBusy) throw reloadDuringTurn();
    await abortable(this.#loaded.reload(options, trial), signal);
  }

  /** Opens a copy with the same history, configuration, handlers and, unless overridden, settings. */
  async fork(options: ForkOptions = {}): Promise<Thread> {
    this.#assertOpen(options.signal);
    await abortable(this.#loaded.persist(), options.signal);
    const { handlers, tools, undo } = this.#parts.options;
    const wanted = { ...this.#loaded.intendedSettings };
    const inherited = { ...this.#loaded.loadOptions, handlers, tools, undo };
    const modelProvider = options.modelProvider ?? wanted.modelProvider;
    const fork = await this.#parts.fork(this.id, { ...inherited, ...options, modelProvider });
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

  /** Ends the thread's turn, commands and subagents, and frees it for other processes. Its history stays. */
  close(): Promise<void> {
    this.#closing ??= this.#close(this.#release());
    return this.#closing;
  }

  /**
   * Closes a thread that its caller never got. A turn that it has is another client's, and goes on.
   * @internal
   */
  detach(): Promise<void> {
    this.#closing ??= this.#close(this.#loaded.release());
    return this.#closing;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** @internal */
  get closing(): Promise<void> | undefined {
    return this.#closing;
  }

  #assertOpen(signal: AbortSignal | undefined): void {
    signal?.throwIfAborted();
    if (this.#closing) throw threadClosed();
  }

  async #run(start: () => Promise<TurnHandle>, signal: AbortSignal | undefined): Promise<TurnResult> {
    this.#assertOpen(signal);
    return runTurn(this.#loaded, this.#control, start, signal);
  }

  async #restore(direction: "undo" | "redo"): Promise<RestoreResult | undefined> {
    const { undo } = this.#parts;
    if (!undo) throw new CodexError("invalidOption", `To use ${direction}, open the thread with { undo: true }.`);
    this.#assertOpen(undefined);
    this.#control.assertIdle();
    await this.#control.recorded();
    return undo.restore(direction);
  }

  async #close(released: Promise<unknown>): Promise<void> {
    const { connection, forget } = this.#parts;
    try {
      // A server that is out of reach must not keep the caller for good.
      while (!(await settlesWithin(released, STOP_DEADLINE_MS))) if (!connection.isConnected) return;
      await released;
    } catch (error) {
      // Without a connection there is nothing left to release.
      if (!isDisconnection(error) && connection.isConnected) throw error;
    } finally {
      forget();
      if (this.#parts.undo) await settlesWithin(this.#control.recorded(), STOP_DEADLINE_MS);
    }
  }

  async #release(): Promise<void> {
    const { connection } = this.#parts;
    // What does not stop must not keep the rest from being released.
    try {
      await this.#control.interrupt();
      // Recovery may be loading the thread at this moment.
      await connection.ready();
      if (this.#loaded.hasSubagents) await releaseDescendants(connection.request, this.id);
    } finally {
      if (connection.isConnected) await this.#loaded.release();
    }
  }
}

/** @internal */
export function threadClosed(): CodexError {
  return new CodexError("closed", "This thread is closed. Resume it to go on.");
}
