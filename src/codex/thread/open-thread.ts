import { settlesWithin } from "../../base/waiting.js";
import { CodexError, isDisconnection, RpcError } from "../../rpc/errors.js";
import type { Connection } from "../connection/connection.js";
import type { HandlerList } from "../connection/server-requests.js";
import type { Listener } from "../events.js";
import { STOP_DEADLINE_MS } from "../stop-deadline.js";
import type { LoadedThread } from "./loaded-thread.js";
import type { ThreadOptions } from "./options.js";
import { RunningTurn } from "./running-turn.js";
import { toolHandler } from "./tools.js";
import { releaseDescendants } from "./tree.js";
import { TurnControl } from "./turn-control.js";
import { TurnLogs } from "./turn-log.js";
import type { TurnHandle } from "./turn-tracker.js";
import type { ThreadUndo } from "./undo.js";

/** One caller that has the thread open. */
export interface Holder {
  readonly options: ThreadOptions;
}

export interface OpenThreadParts {
  connection: Connection;
  loaded: LoadedThread;
  /** What the thread was opened with. */
  options: ThreadOptions;
  isStored: boolean;
  /** Known for a thread that this client started. */
  toolNames: string[] | undefined;
  undo: ThreadUndo | undefined;
  /** Whether the callers are a user's program. The package's own keep track of turns and check folders themselves. */
  isLibrary: boolean;
  emit: Listener;
  forget(): void;
}

/** A thread that this client has open, shared by all the callers that hold it. The last one to leave closes it. */
export class OpenThread {
  readonly loaded: LoadedThread;
  readonly control: TurnControl;
  readonly logs: TurnLogs;
  closing: Promise<void> | undefined;
  /** Whether a turn has yet to check that the folder which Codex has stored still exists. */
  hasUncheckedFolder: boolean;
  readonly #holders = new Set<Holder>();
  #opener: Holder | undefined;
  /** The latest start by a holder. It has no `turn` until Codex has answered. */
  #start: { holder: Holder; turn?: TurnHandle } | undefined;
  /** The latest turn at the time when a caller last asked for a new one. */
  #superseded: TurnHandle | undefined;
  #handle: RunningTurn | undefined;

  constructor(readonly parts: OpenThreadParts) {
    const { connection, loaded, emit, undo, isLibrary } = parts;
    this.loaded = loaded;
    this.control = new TurnControl(connection, loaded, emit, undo);
    this.logs = new TurnLogs(loaded, !connection.ownsServer);
    if (isLibrary) this.logs.keep();
    this.hasUncheckedFolder = parts.isStored;
  }

  get activeTurn(): RunningTurn | undefined {
    const { active } = this.loaded.turns;
    return active && this.#handleOf(active);
  }

  get latestTurn(): RunningTurn | undefined {
    const { latest } = this.loaded.turns;
    return latest && latest !== this.#superseded ? this.#handleOf(latest) : undefined;
  }

  /** Who answers Codex's requests: the caller that started the turn, or else the one that has held the thread longest. */
  get handlers(): HandlerList {
    const { handlers, tools } = this.optionsFor(this.#start?.holder ?? [...this.#holders][0] ?? this.#opener);
    return [tools && { "item/tool/call": toolHandler(tools) }, handlers];
  }

  /** A caller that gave no handlers or tools has those of the first, while that one holds the thread. */
  optionsFor(holder: Holder | undefined): Pick<ThreadOptions, "handlers" | "tools"> {
    const first = this.#opener && (this.#holders.has(this.#opener) ? this.#opener.options : undefined);
    return { handlers: holder?.options.handlers ?? first?.handlers, tools: holder?.options.tools ?? first?.tools };
  }

  hold(options: ThreadOptions): Holder {
    const holder = { options };
    this.#opener ??= holder;
    this.#holders.add(holder);
    return holder;
  }

  /** Keeps a start that fails from leaving the turn before it in `latestTurn`, where it would pass for the new one. */
  expectNewTurn(): void {
    if (!this.control.isBusy) this.#superseded = this.loaded.turns.latest;
  }

  async startFor(holder: Holder, send: () => Promise<TurnHandle>): Promise<RunningTurn> {
    this.control.assertIdle();
    const start: { holder: Holder; turn?: TurnHandle } = { holder };
    this.#start = start;
    try {
      start.turn = await send();
    } catch (error) {
      if (this.#start === start) this.#start = undefined;
      throw error;
    }
    return this.#handleOf(start.turn);
  }

  /** With `stopsWork`, the holder's own turn is stopped, and all the thread's work if nobody else holds it. */
  async leave(holder: Holder, stopsWork: boolean): Promise<void> {
    this.#holders.delete(holder);
    if (this.#holders.size === 0) {
      this.closing ??= this.#close(stopsWork ? this.#release() : this.loaded.release());
      return this.closing;
    }
    if (this.#start?.holder !== holder) return;
    const start = this.#start;
    if (stopsWork && this.#isWorkingOnOwnStart) await this.#untilStopped(this.control.interrupt());
    if (this.#start === start) this.#start = undefined;
  }

  get #isWorkingOnOwnStart(): boolean {
    return this.#start !== undefined && (!this.#start.turn || this.#start.turn === this.loaded.turns.active);
  }

  #handleOf(tracked: TurnHandle): RunningTurn {
    if (this.#handle?.id !== tracked.id) {
      this.#handle = new RunningTurn(tracked, this.logs.of(tracked.id), this.loaded, this.control);
    }
    return this.#handle;
  }

  async #close(released: Promise<unknown>): Promise<void> {
    try {
      await this.#untilStopped(released);
    } finally {
      this.parts.forget();
      if (this.parts.undo) await settlesWithin(this.control.recorded(), STOP_DEADLINE_MS);
    }
  }

  async #untilStopped(stopping: Promise<unknown>): Promise<void> {
    const { connection } = this.parts;
    try {
      // A server that is out of reach must not keep the caller for good.
      while (!(await settlesWithin(stopping, STOP_DEADLINE_MS))) if (!connection.isConnected) return;
      await stopping;
    } catch (error) {
      // Without a connection there is nothing left to release.
      if (!isDisconnection(error) && connection.isConnected) throw error;
    }
  }

  async #release(): Promise<void> {
    const { connection, isLibrary } = this.parts;
    const mayBeAnotherClients =
      isLibrary && !connection.ownsServer && this.loaded.turns.active && !this.#isWorkingOnOwnStart;
    // What does not stop must not keep the rest from being released.
    try {
      // A goal's turns are nobody's, and would go on without end.
      if (mayBeAnotherClients && !(await this.#hasActiveGoal())) return;
      await this.control.interrupt();
      // Recovery may be loading the thread at this moment.
      await connection.ready();
      if (this.loaded.hasSubagents) await releaseDescendants(connection.request, this.loaded.id);
    } finally {
      if (connection.isConnected) await this.loaded.release();
    }
  }

  #hasActiveGoal(): Promise<boolean> {
    return this.parts.connection.request("thread/goal/get", { threadId: this.loaded.id }).then(
      ({ goal }) => goal?.status === "active",
      // Goals may be switched off.
      (error) => (error instanceof RpcError ? false : Promise.reject(error)),
    );
  }
}

export function threadClosed(): CodexError {
  return new CodexError("closed", "This thread is closed. Resume it to go on.");
}
