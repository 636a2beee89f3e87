import { messageOf } from "../../base/errors.js";
import { abortable, deferred } from "../../base/waiting.js";
import { CodexError, isDisconnection, isTimeout } from "../../rpc/errors.js";
import type { Connection } from "../connection/connection.js";
import { refusalOf } from "../errors.js";
import type { CodexEvent } from "../events.js";
import type { ReviewTarget, ThreadItem, Turn, TurnStartParams, UserInput } from "../generated/protocol.js";
import { collect, paginate } from "../paging.js";
import type { LoadedThread } from "./loaded-thread.js";
import { interruptTurn, terminateCommands } from "./stopping.js";
import { stopDescendants, stopSubagent } from "./tree.js";
import type { TurnHandle } from "./turn-tracker.js";
import type { ThreadUndo, TurnChanges } from "./undo.js";

/** A prompt whose reply was lost is among the latest turns, if it arrived at all. */
const TURNS_SEARCHED = 5;
/** Far longer than Codex takes to start a subagent. */
const LATE_SUBAGENT_MS = 10_000;

export type Input = string | ReadonlyArray<UserInput | { type: "text"; text: string }>;
export type TurnOptions = Omit<TurnStartParams, "threadId" | "input">;
export type SteerOutcome = "steered" | "noActiveTurn" | "notSteerable";

/** Starts, steers and stops one thread's turns, one turn at a time. */
export class TurnControl {
  #starting: Promise<TurnHandle> | undefined;
  #stopping: Promise<unknown> | undefined;
  #recording: Promise<TurnChanges> | undefined;
  readonly #recordings = new WeakMap<TurnHandle, Promise<TurnChanges>>();
  readonly #threadId: string;

  constructor(
    private readonly connection: Connection,
    private readonly loaded: LoadedThread,
    private readonly emit: (event: CodexEvent) => void,
    private readonly undo?: ThreadUndo,
  ) {
    this.#threadId = loaded.id;
  }

  get isBusy(): boolean {
    return Boolean(this.#starting ?? this.loaded.turns.active);
  }

  /** Resolves when every interrupt so far has finished its work. */
  async stopped(): Promise<void> {
    await this.#stopping;
  }

  /** Resolves when the latest turn that was started here has had its second snapshot, if it gets any. */
  async recorded(): Promise<TurnChanges | undefined> {
    return this.#recording;
  }

  async changesOf(turn: TurnHandle): Promise<TurnChanges | undefined> {
    return this.#recordings.get(turn);
  }

  /** The start is sent only once `check` has passed. */
  start(
    input: Input,
    options: TurnOptions,
    signal: AbortSignal | undefined,
    check?: () => Promise<void>,
  ): Promise<TurnHandle> {
    // The global loads on first use. An import would delay the start of Codex.
    const clientUserMessageId = options.clientUserMessageId ?? crypto.randomUUID();
    const send = async () => {
      const params = { ...options, clientUserMessageId, threadId: this.#threadId, input: toUserInput(input) };
      try {
        const { turn } = await this.connection.request("turn/start", params);
        return this.loaded.turns.track(turn.id);
      } catch (error) {
        const turn = this.connection.mayHaveSurvived(error) && (await this.#findTurn(clientUserMessageId));
        if (turn) return turn;
        throw error;
      }
    };
    const text = toUserInput(input).find((part) => part.type === "text")?.text ?? "";
    const start = this.#withSnapshots(send, signal, text, options.cwd);
    return this.#begin(signal, check ? () => abortable(check(), signal).then(start) : start);
  }

  review(target: ReviewTarget, signal: AbortSignal | undefined): Promise<TurnHandle> {
    const send = async () => {
      const { turn } = await this.connection.request("review/start", { threadId: this.#threadId, target });
      return this.loaded.turns.trackReview(turn.id);
    };
    return this.#begin(signal, this.#withSnapshots(send, signal, "Review"));
  }

  compact(signal: AbortSignal | undefined): Promise<TurnHandle> {
    const { turns, listeners, lifetime } = this.loaded;
    return this.#begin(signal, async () => {
      // The reply does not name the turn.
      const started = deferred<TurnHandle>();
      const unsubscribe = listeners.add(({ method, params }) => {
        if (method === "turn/started" || method === "turn/completed") started.resolve(turns.track(params.turn.id));
        else if (method === "sdk/connectionLost") started.reject(new CodexError("connectionLost", params.message));
      });
      try {
        await this.connection.request("thread/compact/start", { threadId: this.#threadId });
        return await abortable(started.promise, lifetime);
      } finally {
        unsubscribe();
      }
    });
  }

  async steer(input: Input, clientUserMessageId: string | undefined, signal?: AbortSignal): Promise<SteerOutcome> {
    signal?.throwIfAborted();
    if (this.#starting) await abortable(Promise.allSettled([this.#starting]), signal);
    const expectedTurnId = this.loaded.turns.active?.id;
    if (!expectedTurnId) return "noActiveTurn";
    // Input for a turn that is being stopped would be lost with it.
    if (this.#stopping || this.loaded.turns.isReview(expectedTurnId)) return "notSteerable";
    try {
      const params = { threadId: this.#threadId, expectedTurnId, clientUserMessageId, input: toUserInput(input) };
      await this.connection.request("turn/steer", params, { signal });
      return "steered";
    } catch (error) {
      const refusal = refusalOf(error);
      if (refusal === "noActiveTurn" || refusal === "notSteerable") return refusal;
      throw error;
    }
  }

  async interrupt(): Promise<void> {
    if (!this.isBusy) return this.stopped();
    const { turns } = this.loaded;
    const stopActive = () => this.#stop(turns.active);
    return this.#watchStop(this.#starting?.then(stopActive, stopActive) ?? stopActive());
  }

  /** Codex would silently turn a second start into steering. */
  assertIdle(): void {
    if (this.isBusy) {
      throw new CodexError("turnActive", "This thread is already running a turn. Steer it, or wait for it to end.");
    }
  }

  #watchStop(stopped: Promise<void>): Promise<void> {
    const stopping = Promise.allSettled([this.#stopping, stopped]).then(() => {
      if (this.#stopping === stopping) this.#stopping = undefined;
    });
    this.#stopping = stopping;
    void this.connection.dropIfFrozen(stopped);
    return stopped;
  }

  storedItems(turnId: string): Promise<ThreadItem[]> {
    const params = { threadId: this.#threadId, turnId, limit: 100 };
    return collect(paginate(this.connection.read, "thread/items/list", params)).then((all) =>
      all.map(({ item }) => item),
    );
  }

  #withSnapshots(send: () => Promise<TurnHandle>, signal: AbortSignal | undefined, label: string, cwd?: string | null) {
    const { undo } = this;
    if (!undo) return send;
    return async () => {
      await this.#recording;
      await undo.begin(label, cwd ?? undefined);
      const starting = signal?.aborted ? Promise.reject(signal.reason) : send();
      const over = Promise.allSettled([starting.then(({ ended }) => ended)]).then(() => this.stopped());
      const recording = over.then(() => undo.end());
      this.#recording = recording;
      const turn = await starting;
      this.#recordings.set(turn, recording);
      return turn;
    };
  }

  /** `signal` counts until the start is sent. */
  async #begin(signal: AbortSignal | undefined, start: () => Promise<TurnHandle>): Promise<TurnHandle> {
    this.assertIdle();
    const startOrRevoke = () => {
      const previous = this.loaded.turns.latest;
      return start().catch((error) => {
        if (isTimeout(error)) void this.#watchStop(this.#revokeStart(previous));
        throw error;
      });
    };
    const startWhenReady = async () => {
      // An interrupt that is still ending commands must not meet the new turn's.
      await abortable(this.stopped(), signal);
      await this.loaded.ready(signal);
      return startOrRevoke();
    };
    this.#starting = this.loaded.isReady && !this.#stopping ? startOrRevoke() : startWhenReady();
    try {
      return await this.#starting;
    } finally {
      this.#starting = undefined;
    }
  }

  /** A start that has timed out is still on its way, and must not run after its caller was told that it failed. */
  async #revokeStart(previous: TurnHandle | undefined): Promise<void> {
    await interruptTurn(this.connection.read, this.#threadId, { timeoutMs: Number.POSITIVE_INFINITY });
    // If only the reply was slow, the turn has had time to start commands.
    const { latest } = this.loaded.turns;
    if (latest !== previous) await this.#stop(latest);
  }

  /** Looks for a turn whose start went unanswered because the connection dropped. */
  async #findTurn(clientId: string): Promise<TurnHandle | undefined> {
    const { turns } = this.loaded;
    const threadId = this.#threadId;
    const { data } = await this.connection.read("thread/turns/list", {
      threadId,
      limit: TURNS_SEARCHED,
      itemsView: "full",
    });
    const promptsOf = (turn?: Turn) => turn?.items.filter((item) => item.type === "userMessage") ?? [];
    const turn = data.find((candidate) => promptsOf(candidate).some((prompt) => prompt.clientId === clientId));
    if (!turn) {
      // A turn that has only just started has not stored its prompt yet.
      return promptsOf(data.find(({ id }) => id === turns.active?.id)).length === 0 ? turns.active : undefined;
    }
    if (turn.status !== "inProgress" && !turns.hasEnded(turn.id)) {
      this.emit({ method: "sdk/turnSettled", params: { threadId, turn } });
    }
    return turns.track(turn.id);
  }

  async #stop(turn: TurnHandle | undefined): Promise<void> {
    if (!turn) return;
    this.loaded.turns.requestStop();
    const stopListening = this.#stopLateSubagents(turn.id);
    // The interrupt may have to wait for a connection, so the time counts from its end.
    await this.#stopWork(turn).finally(() => setTimeout(stopListening, LATE_SUBAGENT_MS).unref());
  }

  async #stopWork(turn: TurnHandle): Promise<void> {
    const { turns } = this.loaded;
    const { request } = this.connection;
    // Commands that earlier turns left in the background go on.
    const endCommands = async () => {
      if (!this.loaded.isLoaded) return;
      await terminateCommands(request, this.#threadId, (id) => (turns.turnOfCommand(id) ?? turn.id) === turn.id);
    };
    for (;;) {
      try {
        // Closing a thread that is out of reach gives up on its turn, which must still be stopped.
        if (turns.active === turn || this.loaded.lifetime.aborted) await interruptTurn(request, this.#threadId);
        await endCommands();
        await turn.ended;
        // A command may have been starting during the first look.
        if (!turns.active) await endCommands();
        const { hasSubagents, isLoaded } = this.loaded;
        if (hasSubagents && isLoaded) await stopDescendants(request, this.#threadId, { rootTurnId: turn.id });
        return;
      } catch (error) {
        // A turn dies with its server, but a remote one outlives the connection.
        const survives = this.connection.recovers && !this.connection.ownsServer && !this.connection.lifetime.aborted;
        if (survives && isDisconnection(error)) await this.#reconnected();
        else if (isDisconnection(error) || !this.loaded.isLoaded) return;
        else throw error;
      }
    }
  }

  /** A spawn that is under way goes on after an interrupt, and its subagent may not be listed when we look for it. */
  #stopLateSubagents(rootTurnId: string): () => void {
    return this.connection.notifications.add(({ method, params }) => {
      if (method !== "turn/started" || params.threadId === this.#threadId) return;
      if (params.turn.rootTurnId !== rootTurnId) return;
      this.#stopIfSubagent(params.threadId).catch((error) => {
        // The interrupt may have resolved by now, so this goes the way of Codex's own warnings.
        const message = `A subagent started after the turn was stopped, and may still be working: ${messageOf(error)}`;
        this.emit({ method: "warning", params: { threadId: this.#threadId, message } });
      });
    });
  }

  /** A program can name the same root for a turn that it starts in another thread of its own. */
  async #stopIfSubagent(threadId: string): Promise<void> {
    const { request } = this.connection;
    const read = await request("thread/read", { threadId }).catch(() => undefined);
    if (read?.thread.parentThreadId !== null) await stopSubagent(request, threadId);
  }

  #reconnected(): Promise<unknown> {
    return Promise.allSettled([this.connection.connected()]);
  }
}

function toUserInput(input: Input): UserInput[] {
  const parts = typeof input === "string" ? [{ type: "text", text: input } as const] : input;
  return parts.map((part) => (part.type === "text" ? { text_elements: [], ...part } : part));
}
