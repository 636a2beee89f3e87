import { randomUUID } from "node:crypto";
import { deferred } from "../../base/waiting.js";
import type { CodexEvent } from "../../codex/events.js";
import type { ThreadItemEntry, TokenUsageBreakdown, Turn, UserInput } from "../../codex/generated/protocol.js";
import type { Thread } from "../../codex/thread/thread.js";
import { addUsage } from "../../codex/thread/turn-result.js";
import { CodexError } from "../../rpc/errors.js";
import { internalError, invalidRequest } from "../errors.js";
import type { ServerStartup } from "../mcp/startup.js";
import { textBlock } from "../update.js";
import type { Conversation } from "./conversation.js";
import { type Outcome, outcomeOfError, outcomeOfTurn, toUsage } from "./outcome.js";
import type { Prompt, Task } from "./prompt.js";

const MAX_HELD_PROMPTS = 256;
/** A cancel must end within five seconds, also when Codex is frozen. */
const CANCEL_BUDGET_MS = 4_000;
const MIN_SALVAGE_MS = 500;
const CANCELLED: Outcome = { stopReason: "cancelled" };

/** All that happens between one `running` and its `idle`. */
class Work {
  /** The prompts that Codex has been given, whether or not it has inserted them yet. */
  readonly prompts: Prompt[] = [];
  readonly cancellation = new AbortController();
  readonly done = deferred();
  usage: TokenUsageBreakdown | null = null;
  /** Local work ends when this does, however many turns it takes. Other work ends with its turn. */
  local: Promise<unknown> | undefined;
  lastTurn: Turn | undefined;
  /** Set until Codex has named the turn that the first prompt starts. */
  starting: Promise<{ id: string } | undefined> | undefined;
  refusesSteering = false;

  get isCancelled(): boolean {
    return this.cancellation.signal.aborted;
  }
}

interface ForegroundParts {
  thread: Thread;
  conversation: Conversation;
  servers: ServerStartup;
  /** Stops what the turn has set going beside itself, and resolves when its events have been handled. */
  stopCompanions(turnId: string | undefined, interrupted: Promise<void>): Promise<void>;
  latestItems(withinMs: number): Promise<ThreadItemEntry[]>;
}

/** A session's foreground: it starts, steers, holds and cancels prompts, and follows turns that start by themselves. */
export class Foreground {
  #work: Work | undefined;
  #held: Prompt[] = [];
  /** A prompt on its way into the running turn, whose fate Codex has yet to tell. */
  #steering: Prompt | undefined;
  #blockers = 0;
  #countedTokens: number | undefined;

  constructor(private readonly parts: ForegroundParts) {}

  get isBusy(): boolean {
    return Boolean(this.#work ?? this.#steering ?? this.#held[0] ?? this.parts.thread.activeTurn);
  }

  get isWorking(): boolean {
    return this.#work !== undefined;
  }

  /** Resolves when the work in progress, if any, has ended. */
  get workDone(): Promise<void> {
    return this.#work?.done.promise ?? Promise.resolve();
  }

  submit(prompt: Prompt): void {
    if (this.#held.length >= MAX_HELD_PROMPTS) {
      throw invalidRequest(`${MAX_HELD_PROMPTS} prompts are already waiting in this session.`);
    }
    this.#held.push(prompt);
    this.#advance();
  }

  /** Takes back a prompt that is still held. */
  remove(prompt: Prompt): void {
    this.#held = this.#held.filter((held) => held !== prompt);
  }

  /** Holds prompts until `change` settles, so that none overtakes it. */
  after<Result>(change: Promise<Result>): Promise<Result> {
    this.#blockers++;
    const release = () => {
      this.#blockers--;
      this.#advance();
    };
    change.then(release, release);
    return change;
  }

  /** Resolves once the work has stopped and its idle has been sent. */
  cancel(): Promise<void> {
    for (const prompt of this.#held.splice(0)) prompt.end(CANCELLED);
    return this.stopWork();
  }

  /** Like `cancel`, but the prompts that are waiting stay. */
  stopWork(): Promise<void> {
    if (!this.#work && this.parts.thread.activeTurn) this.#begin();
    if (this.#work && !this.#work.isCancelled) void this.#stop(this.#work);
    return this.workDone;
  }

  /** Ends cancelled work without Codex's word, which cannot come while it is out of reach. */
  giveUp(): void {
    if (this.#work) this.#endCancelled(this.#work);
  }

  observe({ method, params }: CodexEvent): void {
    const work = this.#work;
    switch (method) {
      case "turn/started":
        this.#turnStarted();
        break;
      case "item/completed":
        if (params.item.type === "userMessage") this.#echoed(params.item.clientId);
        break;
      case "thread/tokenUsage/updated": {
        // Codex repeats the last figures when only the rate limits are news.
        const { total, last } = params.tokenUsage;
        if (work && total.totalTokens !== this.#countedTokens) work.usage = addUsage(work.usage, last);
        this.#countedTokens = total.totalTokens;
        break;
      }
      case "sdk/sessionBackfilled":
        for (const item of params.turns.at(-1)?.items ?? [])
          if (item.type === "userMessage") this.#echoed(item.clientId);
        break;
      case "turn/completed":
      case "sdk/turnSettled":
        if (work?.isCancelled) break;
        this.parts.conversation.endTurn(params.turn);
        if (work?.local) work.lastTurn = params.turn;
        else if (work) void this.#turnEnded(work, params.turn);
        else this.#advance();
        break;
    }
  }

  #advance(): void {
    const [prompt] = this.#held;
    if (!prompt || this.#blockers > 0 || this.#steering) return;
    const work = this.#work;
    const { task } = prompt;
    if (!work) {
      // A turn that has started by itself is about to be seen.
      if (this.parts.thread.activeTurn) return;
      this.#held.shift();
      this.#start(prompt);
      this.#advance();
    } else if (task.type === "turn" && !task.options && !work.isCancelled && !work.refusesSteering) {
      this.#held.shift();
      void this.#steer(prompt, task.input, work);
    }
  }

  #begin(): Work {
    this.#work = new Work();
    this.parts.conversation.begin();
    return this.#work;
  }

  #start(prompt: Prompt): void {
    const work = this.#begin();
    const { task, messageId } = prompt;
    const finish = (outcome: Outcome) => work.isCancelled || this.#finish(work, outcome);
    work.prompts.push(prompt);
    if (task.type === "local") {
      prompt.insert();
      work.local = this.#runLocal(messageId, task, work).catch(outcomeOfError).then(finish);
      return;
    }
    const startTurn = () =>
      this.parts.thread.startTurn(task.input, { ...task.options, clientUserMessageId: messageId });
    work.starting = this.parts.servers
      .before(startTurn, work.cancellation.signal)
      .catch((error) => {
        if (!(error instanceof CodexError && error.code === "turnActive")) finish(outcomeOfError(error));
        // Another turn got there first. This work follows that one, and the prompt waits.
        else if (!work.isCancelled) this.#held.unshift(...work.prompts.splice(0));
        return undefined;
      })
      .finally(() => {
        work.starting = undefined;
      });
  }

  /** While the work's own turn waits to start, the one that ends may be an earlier one, whose start had timed out. */
  async #turnEnded(work: Work, turn: Turn): Promise<void> {
    const own = work.starting && (await work.starting);
    if (!work.isCancelled && (own?.id ?? turn.id) === turn.id) this.#finish(work, outcomeOfTurn(turn));
  }

  async #runLocal(id: string, task: Extract<Task, { type: "local" }>, work: Work): Promise<Outcome> {
    const { conversation } = this.parts;
    conversation.send({ type: "message", role: "user", id, content: task.content });
    const answer = await task.run(work.cancellation.signal);
    if (answer) conversation.send({ type: "message", role: "agent", id: randomUUID(), content: [textBlock(answer)] });
    return work.lastTurn ? outcomeOfTurn(work.lastTurn) : { stopReason: "end_turn" };
  }

  async #steer(prompt: Prompt, input: UserInput[], work: Work): Promise<void> {
    this.#steering = prompt;
    try {
      const outcome = await this.parts.thread.steer(input, { clientUserMessageId: prompt.messageId });
      if (outcome === "steered") prompt.accept(outcome);
      if (prompt.isInserted) return;
      if (outcome === "steered" && this.#work === work) work.prompts.push(prompt);
      else if (work.isCancelled) prompt.end(CANCELLED);
      else if (outcome === "steered") prompt.end(notInserted());
      else {
        work.refusesSteering = true;
        this.#held.unshift(prompt);
      }
    } catch (error) {
      if (!prompt.isInserted) prompt.end(work.isCancelled ? CANCELLED : outcomeOfError(error));
    } finally {
      this.#steering = undefined;
      this.#advance();
    }
  }

  #echoed(messageId: string | null): void {
    if (this.#steering?.messageId === messageId) {
      this.#steering.accept("steered");
      this.#work?.prompts.push(this.#steering);
    }
    this.#work?.prompts.find((prompt) => prompt.messageId === messageId)?.insert();
  }

  #turnStarted(): void {
    const work = this.#work ?? this.#begin();
    if (work.lastTurn) {
      // One turn of a goal follows another, and the client is owed an idle between them.
      this.parts.conversation.end(outcomeOfTurn(work.lastTurn));
      this.parts.conversation.begin();
      work.lastTurn = undefined;
    }
    work.refusesSteering = false;
    this.#advance();
  }

  async #stop(work: Work): Promise<void> {
    const { thread, conversation, stopCompanions } = this.parts;
    const turnId = thread.activeTurn?.id;
    const deadline = Date.now() + CANCEL_BUDGET_MS;
    // The interrupt goes first, so that the model never gets to act on the refusals that follow.
    const interrupted = thread.interrupt();
    work.cancellation.abort();
    conversation.withdrawQuestions();
    await Promise.allSettled([stopCompanions(turnId, interrupted), work.local]);
    await this.#salvage(work, Math.max(deadline - Date.now(), MIN_SALVAGE_MS));
    if (this.#work === work) this.#endCancelled(work);
  }

  /** An interrupt can swallow the news that a prompt was stored, or that an edit was made. History knows. */
  async #salvage(work: Work, withinMs: number): Promise<void> {
    const { timeline } = this.parts.conversation;
    const doubtful = new Set([
      ...[...work.prompts, this.#steering].flatMap((prompt) => (prompt?.isInserted === false ? prompt.messageId : [])),
      ...timeline.openToolCalls(({ type }) => type === "fileChange").map(({ id }) => id),
    ]);
    if (doubtful.size === 0) return;
    const stored = await this.parts.latestItems(withinMs);
    if (this.#work !== work) return;
    for (const { item, turnId } of stored) {
      const isPrompt = item.type === "userMessage" && doubtful.has(item.clientId ?? "");
      const isEdit = item.type === "fileChange" && item.status === "completed" && doubtful.has(item.id);
      if (isPrompt || isEdit) timeline.complete(item, turnId);
      if (isPrompt) this.#echoed(item.clientId);
    }
  }

  #endCancelled(work: Work): void {
    this.parts.conversation.timeline.endTurn("stopped");
    this.#finish(work, CANCELLED);
  }

  #finish(work: Work, ending: Outcome): void {
    if (this.#work !== work) return;
    this.#work = undefined;
    // A hook can turn a prompt away, and Codex then completes the turn all the same.
    const wasTurnedAway = ending.stopReason === "end_turn" && work.prompts[0]?.isInserted === false;
    const outcome = {
      ...(wasTurnedAway ? notInserted() : ending),
      usage: work.usage ? toUsage(work.usage) : undefined,
    };
    this.parts.conversation.end(outcome);
    for (const prompt of work.prompts) {
      prompt.end(prompt.isInserted || outcome.stopReason !== "end_turn" ? outcome : notInserted());
    }
    work.done.resolve();
    // In v1 the next turn's updates must not come before this one's response.
    if (this.#held.length > 0) void this.after(new Promise((resolve) => setImmediate(resolve)));
  }
}

function notInserted(): Outcome {
  const message = "Codex ended the turn without taking the prompt. If no hook has blocked it, send it again.";
  return { stopReason: "error", error: internalError(message) };
}
