import { randomUUID } from "node:crypto";
import type { ListeningClock } from "../../base/listening-clock.js";
import { deferred } from "../../base/waiting.js";
import type { CodexEvent } from "../../codex/events.js";
import type { TokenUsageBreakdown, Turn } from "../../codex/generated/protocol.js";
import { CONFIRM_STOP_MS, STOP_DEADLINE_MS } from "../../codex/stop-deadline.js";
import type { Thread } from "../../codex/thread/thread.js";
import { addUsage } from "../../codex/thread/turn-result.js";
import { CodexError, isDisconnection } from "../../rpc/errors.js";
import { internalError, invalidRequest } from "../errors.js";
import { CANCELLED, type Outcome, outcomeOfError, outcomeOfTurn, toUsage } from "../outcome.js";
import { notStoppedNotice } from "../projection/notices.js";
import type { SessionThread } from "../threads/session-thread.js";
import { textBlock } from "../updates.js";
import type { CommandTask, Prompt, TurnTask } from "./prompt.js";

const MAX_WAITING_PROMPTS = 256;
const LOOK_AT_HISTORY_MS = (STOP_DEADLINE_MS - CONFIRM_STOP_MS) / 2;

/** All that happens between one `running` and its `idle`. */
class Run {
  /** The prompts that end with this run, whether or not Codex has inserted them yet. */
  readonly prompts: Prompt[] = [];
  readonly stop = new AbortController();
  /** Tells whether all that the run has set going is known to have ended. */
  readonly done = deferred<boolean>();
  usage: TokenUsageBreakdown | null = null;
  takesSteering = false;
}

type State =
  | { phase: "idle" }
  /** `turnId` resolves when Codex has named the turn, or to nothing if none has started. */
  | { phase: "starting"; run: Run; turnId: Promise<string | undefined> }
  /** A turn that has started by itself has no `turnId` here, and is ended by any turn's end. */
  | { phase: "turn"; run: Run; turnId?: string }
  /** A slash command ends when its function does, however many turns it takes. */
  | { phase: "command"; run: Run; finished: Promise<void>; lastTurn?: Turn }
  | { phase: "stopping"; run: Run };

/** After `rightsNarrowed`, the prompts that are still waiting go on. They will run with the new rights. */
export type StopReason = "cancelled" | "rightsNarrowed";

export interface WorkParts {
  thread: Pick<Thread, "activeTurn" | "startTurn" | "steer" | "interrupt">;
  shown: Pick<SessionThread, "begin" | "end" | "endTurn" | "send" | "notify">;
  clock: Pick<ListeningClock, "settlesWithin">;
  /** Calls `start` once a turn may begin, unless the signal aborts first. */
  whenReady<Result>(start: () => Promise<Result>, signal: AbortSignal, prompt?: string): Promise<Result>;
  /** What must be done before a run is reported as ended, if anything. It never rejects. */
  beforeEnd?(): Promise<void> | undefined;
  holdEventsUntil?(promise: Promise<unknown>): void;
  stopGoalAndSubagents(turnId: string | undefined, interrupted: Promise<void>): Array<Promise<unknown>>;
  /** Shows what an interrupt has swallowed the news of, and returns those of the messages that Codex has stored. */
  showUnreportedItems(messageIds: string[], signal: AbortSignal): Promise<string[]>;
}

/** A session's prompts: it starts, steers and stops them in order, and follows turns that start by themselves. */
export class Work {
  #state: State = { phase: "idle" };
  /** A prompt stays here until a run has it, also while it is on its way into the running turn. */
  #queue: Prompt[] = [];
  #steering: Prompt | undefined;
  #holds = 0;
  #isOwn = false;
  #idle = deferred();
  #lastStop: Promise<unknown> = Promise.resolve();
  #countedTokens: number | undefined;

  constructor(private readonly parts: WorkParts) {}

  get isWorking(): boolean {
    return this.#state.phase !== "idle" || this.parts.thread.activeTurn !== undefined;
  }

  get isBusy(): boolean {
    return this.isWorking || this.#queue.length > 0;
  }

  /** Whether the latest run began with a prompt of this session, not with a turn that started by itself. */
  get isOwn(): boolean {
    return this.#isOwn;
  }

  get hasOwnRun(): boolean {
    return this.#isOwn && this.#state.phase !== "idle";
  }

  /** A stop that has passed its deadline is waited for too, since Codex may still be starting its turn. */
  untilIdle(): Promise<unknown> {
    return this.isWorking ? this.#idle.promise : this.#lastStop;
  }

  submit(prompt: Prompt): void {
    if (this.#queue.length >= MAX_WAITING_PROMPTS) {
      throw invalidRequest(`${MAX_WAITING_PROMPTS} prompts are already waiting in this session.`);
    }
    this.#queue.push(prompt);
    this.#advance();
  }

  /** Takes a prompt out of the queue, and tells whether it was still there. */
  remove(prompt: Prompt): boolean {
    const index = this.#queue.indexOf(prompt);
    return index >= 0 && this.#queue.splice(index, 1).length > 0;
  }

  holdPromptsUntil<Result>(promise: Promise<Result>): Promise<Result> {
    this.#holds++;
    const release = () => {
      this.#holds--;
      this.#advance();
    };
    promise.then(release, release);
    return promise;
  }

  /** Resolves once the work has been reported as ended, to whether Codex has confirmed that. If not, the user is told. */
  stop(reason: StopReason): Promise<boolean> {
    if (this.#state.phase === "idle" && this.parts.thread.activeTurn) this.#followTurn();
    const state = this.#state;
    // Codex may have inserted it, so it ends with the run.
    if (state.phase !== "idle") this.#adoptSteered(state.run);
    if (reason === "cancelled") for (const prompt of this.#queue.splice(0)) prompt.end(CANCELLED);
    if (state.phase === "idle") return this.parts.clock.settlesWithin(this.#lastStop, CONFIRM_STOP_MS);
    if (state.phase !== "stopping") void this.#stop(state);
    return state.run.done.promise;
  }

  observe({ method, params }: CodexEvent): void {
    switch (method) {
      case "turn/started":
        return this.#turnStarted();
      case "turn/completed":
      case "sdk/turnSettled":
        return this.#turnEnded(params.turn);
      case "item/completed":
        if (params.item.type === "userMessage") this.#inserted(params.item.clientId);
        return;
      case "sdk/sessionBackfilled":
        for (const item of params.turns.at(-1)?.items ?? [])
          if (item.type === "userMessage") this.#inserted(item.clientId);
        return;
      case "thread/tokenUsage/updated": {
        // Codex repeats the last figures when only the rate limits are news.
        const { total, last } = params.tokenUsage;
        if (this.#run && total.totalTokens !== this.#countedTokens) this.#run.usage = addUsage(this.#run.usage, last);
        this.#countedTokens = total.totalTokens;
      }
    }
  }

  get #run(): Run | undefined {
    return this.#state.phase === "idle" ? undefined : this.#state.run;
  }

  #isActive(run: Run): boolean {
    return this.#run === run && this.#state.phase !== "stopping";
  }

  #advance(): void {
    const [prompt] = this.#queue;
    if (!prompt || this.#holds > 0 || this.#steering) return;
    const { task } = prompt;
    const run = this.#run;
    if (!this.isWorking) {
      this.#queue.shift();
      this.#isOwn = true;
      if (task.type === "turn") this.#startTurn(prompt, task);
      else this.#startCommand(prompt, task);
    } else if (run?.takesSteering && this.#isActive(run) && task.type === "turn" && !task.options && !task.prepare) {
      void this.#steer(prompt, task, run);
    }
  }

  #followTurn(): void {
    this.#state = { phase: "turn", run: new Run() };
    this.#isOwn = false;
    this.parts.shown.begin();
  }

  #startTurn(prompt: Prompt, { input, options, prepare }: TurnTask): void {
    const { thread, shown, whenReady } = this.parts;
    const run = new Run();
    const { signal } = run.stop;
    const turnId = deferred<string | undefined>();
    run.prompts.push(prompt);
    this.#state = { phase: "starting", run, turnId: turnId.promise };
    shown.begin();
    const running = (id?: string) => {
      if (this.#isActive(run)) this.#state = { phase: "turn", run, turnId: id };
      run.takesSteering = true;
      turnId.resolve(id);
      this.#advance();
    };
    const start = () =>
      whenReady(
        () => thread.startTurn(input, { ...options, clientUserMessageId: prompt.messageId, signal }),
        signal,
        input.find((part) => part.type === "text")?.text,
      );
    (prepare ? prepare().then(start) : start()).then(
      ({ id }) => running(id),
      (error) => {
        const wasOvertaken = error instanceof CodexError && error.code === "turnActive";
        // This run follows the turn that got there first, and the prompt waits again.
        if (wasOvertaken && this.#isActive(run)) {
          this.#queue.unshift(...run.prompts.splice(0));
          this.#isOwn = false;
        } else this.#finishUnlessStopping(run, outcomeOfError(error));
        running();
      },
    );
  }

  #startCommand(prompt: Prompt, task: CommandTask): void {
    const { shown } = this.parts;
    const run = new Run();
    const finished = deferred();
    const state: State = { phase: "command", run, finished: finished.promise };
    run.prompts.push(prompt);
    this.#state = state;
    shown.begin();
    prompt.insert();
    if (task.content.length > 0)
      shown.send({ type: "message", role: "user", id: prompt.messageId, content: task.content });
    const perform = async (): Promise<Outcome> => {
      const answer = await task.run(run.stop.signal);
      if (answer) shown.send({ type: "message", role: "agent", id: randomUUID(), content: [textBlock(answer)] });
      return state.lastTurn ? outcomeOfTurn(state.lastTurn) : { stopReason: "end_turn" };
    };
    finished.resolve(
      perform()
        .catch(outcomeOfError)
        .then((outcome) => this.#finishUnlessStopping(run, outcome)),
    );
  }

  async #steer(prompt: Prompt, { input }: TurnTask, run: Run): Promise<void> {
    this.#steering = prompt;
    // A refusal holds until the next turn starts, which may be before the refusal is read.
    run.takesSteering = false;
    try {
      const options = { clientUserMessageId: prompt.messageId, signal: run.stop.signal };
      if ((await this.parts.thread.steer(input, options)) !== "steered") return;
      run.takesSteering = true;
      prompt.accept("steered");
      if (this.#run === run) this.#adoptSteered(run);
      else if (this.remove(prompt)) prompt.end(notInserted());
    } catch (error) {
      run.takesSteering = true;
      if (this.remove(prompt)) prompt.end(outcomeOfError(error));
    } finally {
      this.#steering = undefined;
      this.#advance();
    }
  }

  #adoptSteered(run: Run): void {
    if (this.#steering && this.remove(this.#steering)) run.prompts.push(this.#steering);
  }

  #inserted(messageId: string | null): void {
    const run = this.#run;
    if (run && this.#steering?.messageId === messageId) {
      this.#steering.accept("steered");
      this.#adoptSteered(run);
    }
    run?.prompts.find((prompt) => prompt.messageId === messageId)?.insert();
  }

  #turnStarted(): void {
    if (this.#state.phase === "idle") this.#followTurn();
    const state = this.#state;
    if (state.phase === "command" && state.lastTurn) {
      // One turn of a goal follows another, and each is reported as a run of its own.
      this.parts.shown.end(outcomeOfTurn(state.lastTurn));
      this.parts.shown.begin();
      state.lastTurn = undefined;
    }
    if (state.phase === "turn" || state.phase === "command") state.run.takesSteering = true;
    this.#advance();
  }

  #turnEnded(turn: Turn): void {
    const state = this.#state;
    if (state.phase === "stopping") return;
    this.parts.shown.endTurn(turn.status);
    if (state.phase === "idle") return this.#becameIdle();
    // It may be an earlier turn, whose start had timed out.
    const finishIfOwn = (id = turn.id) => id === turn.id && this.#finishUnlessStopping(state.run, outcomeOfTurn(turn));
    if (state.phase === "command") state.lastTurn = turn;
    else if (state.phase === "turn") finishIfOwn(state.turnId);
    else void state.turnId.then(finishIfOwn);
  }

  async #stop(state: Exclude<State, { phase: "idle" }>): Promise<void> {
    const { thread, shown, clock, stopGoalAndSubagents, showUnreportedItems } = this.parts;
    const { run } = state;
    this.#state = { phase: "stopping", run };
    const turnId = thread.activeTurn?.id;
    // The interrupt goes first, so that the model never gets to act on the refusals that follow.
    const interrupted = thread.interrupt();
    run.stop.abort();
    const steps = [
      interrupted,
      ...stopGoalAndSubagents(turnId, interrupted),
      state.phase === "command" && state.finished,
    ];
    // Even after the deadline, what is left of this stop must not meet the next prompt's turn.
    const stopped = this.holdPromptsUntil(Promise.allSettled(steps)).then((outcomes) => {
      // Work ends with a Codex that is lost.
      const failure = outcomes.find((outcome) => outcome.status === "rejected" && !isDisconnection(outcome.reason));
      if (failure?.status === "rejected") shown.notify(notStoppedNotice(failure.reason));
      return !failure;
    });
    this.#lastStop = stopped;
    const isInTime = await clock.settlesWithin(stopped, CONFIRM_STOP_MS);
    if (!isInTime) shown.notify(notStoppedNotice("It is slow or out of reach, and will stop as soon as it can."));

    const doubtful = run.prompts.filter(({ isInserted }) => !isInserted).map(({ messageId }) => messageId);
    for (const messageId of await showUnreportedItems(doubtful, AbortSignal.timeout(LOOK_AT_HISTORY_MS)))
      this.#inserted(messageId);
    shown.endTurn("stopped");
    const lastTask = this.parts.beforeEnd?.();
    if (lastTask) await lastTask;
    this.#finish(run, CANCELLED, isInTime && (await stopped));
  }

  #finishUnlessStopping(run: Run, outcome: Outcome): void {
    const finish = () => this.#isActive(run) && this.#finish(run, outcome);
    const lastTask = this.#isActive(run) ? this.parts.beforeEnd?.() : undefined;
    if (!lastTask) return void finish();
    run.takesSteering = false;
    // A turn that starts by itself meanwhile belongs to the next run.
    const finished = lastTask.then(finish);
    this.parts.holdEventsUntil?.(finished);
  }

  #finish(run: Run, ending: Outcome, isConfirmed = true): void {
    this.#state = { phase: "idle" };
    // A hook can turn a prompt away, and Codex then completes the turn all the same.
    const wasTurnedAway = ending.stopReason === "end_turn" && run.prompts[0]?.isInserted === false;
    const outcome = { ...(wasTurnedAway ? notInserted() : ending), usage: run.usage ? toUsage(run.usage) : undefined };
    this.parts.shown.end(outcome);
    for (const prompt of run.prompts) {
      prompt.end(prompt.isInserted || outcome.stopReason !== "end_turn" ? outcome : notInserted());
    }
    run.done.resolve(isConfirmed);
    this.#becameIdle();
  }

  #becameIdle(): void {
    this.#idle.resolve();
    this.#idle = deferred();
    // Whoever waits for this run's end must be able to say so before the next run's first update.
    if (this.#queue.length > 0) void this.holdPromptsUntil(new Promise((resolve) => setImmediate(resolve)));
  }
}

function notInserted(): Outcome {
  const message = "Codex ended the turn without taking the prompt. If no hook has blocked it, send it again.";
  return { stopReason: "error", error: internalError(message) };
}
