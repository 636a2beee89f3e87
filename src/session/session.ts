import { randomUUID } from "node:crypto";
import type * as acp from "@agentclientprotocol/sdk/experimental/v2/unstable";
import type { Model } from "../codex/generated/protocol.js";
import type { Settings } from "../codex/settings.js";
import { CONFIRM_STOP_MS } from "../codex/stop-deadline.js";
import { terminateCommands } from "../codex/thread/stopping.js";
import type { ForkOptions, Thread, TurnOptions } from "../codex/thread/thread.js";
import { availableCommands, taskOf } from "./commands/slash-commands.js";
import { invalidParams, invalidRequest, quote } from "./errors.js";
import { CANCELLED, type Outcome, withEarlierUsage } from "./outcome.js";
import { notStoppedNotice } from "./projection/notices.js";
import type { Answer, Question } from "./questions/question.js";
import { type Configuration, stepsFor } from "./setup/configuration.js";
import { modelOf } from "./setup/option-list.js";
import { checkSandboxConfig, type SetupRequest } from "./setup/request.js";
import { skillInput } from "./skills/listing.js";
import type { Subscriber } from "./subscriber.js";
import { storedUpdates } from "./threads/history.js";
import { Router } from "./threads/router.js";
import { readStoredHistory } from "./threads/stored-history.js";
import { announcementOf } from "./threads/thread-tree.js";
import { normalizeTitle } from "./title.js";
import type { Command, Option, State, Update } from "./updates.js";
import { type SessionParts, Wiring } from "./wiring.js";
import { Prompt } from "./work/prompt.js";

/** What a user can choose from in a session. */
export interface Choices {
  options: Option[];
  models: Model[];
  commands: Command[];
}

export interface Snapshot {
  title: string | null;
  /** Whether work is running, or a prompt is waiting. */
  isBusy: boolean;
  /** Whether its work, or without any the thread itself, is another client's. */
  isWatching: boolean;
  isEphemeral: boolean;
  /** The root comes first, and ancestors before their descendants. */
  threads: [ThreadSnapshot, ...ThreadSnapshot[]];
  questions: Question[];
}

export interface ThreadSnapshot {
  id: string;
  parentId: string | undefined;
  announcement: Extract<Update, { type: "subagent" }>;
  state: State;
  /** The updates that show its running items, as far as they have come. */
  runningItems(): Update[];
}

export interface PromptRequest {
  content: acp.ContentBlock[];
  idempotencyKey?: string | null | undefined;
  /** The id that the user's message gets in updates and in history. An idempotency key decides it instead. */
  messageId?: string;
  turn?: TurnOptions | undefined;
}

/** One open conversation: a Codex thread, its subagents, and all that is pending for them. `openSession` makes one. */
export class Session {
  readonly id: string;
  readonly #parts: SessionParts;
  readonly #wiring: Wiring;

  constructor(parts: SessionParts) {
    this.id = parts.thread.id;
    this.#parts = parts;
    this.#wiring = new Wiring(parts, this);
  }

  /**
   * Events wait for the first subscriber. A later one starts from `snapshot`, `choices` and `history`.
   * Returns the way to stop.
   */
  subscribe(subscriber: Subscriber): () => void {
    this.#wiring.subscribers.add(subscriber);
    this.#wiring.firstSubscriber.resolve();
    return () => void this.#wiring.subscribers.delete(subscriber);
  }

  /** As they were last accepted. Codex may get them only when the running turn has ended. */
  get settings(): Settings {
    return this.#wiring.setup.wanted.settings;
  }

  choices(): Choices {
    const { options } = this.#parts;
    const commands = availableCommands(this.#wiring.skills.all);
    return { options: options.list(this.#wiring.setup.wanted), models: options.models, commands };
  }

  snapshot(): Snapshot {
    const { work, sharing, questions, title } = this.#wiring;
    const { thread, joining } = this.#parts;
    const threads = this.#wiring.threads.all.map((one) => ({
      id: one.id,
      parentId: one.parent?.id,
      announcement: announcementOf(one),
      state: one.state,
      runningItems: () => one.timeline.runningItems(),
    }));
    return {
      title,
      isBusy: work.isBusy,
      isWatching: sharing !== undefined && (work.isWorking ? !work.hasOwnRun : joining !== undefined),
      isEphemeral: thread.info.ephemeral,
      threads: threads as Snapshot["threads"],
      questions: questions.open,
    };
  }

  prompt({ content, idempotencyKey, messageId: givenId, turn }: PromptRequest): Prompt {
    const { threads, work, sharing, goal, keys, skills, planOffer } = this.#wiring;
    const { model } = this.settings;
    const task = taskOf(content, this.#wiring.commandTarget(), {
      model,
      // Codex drops audio for a model that it does not list.
      modalities: modelOf(model, this.#parts.options.models)?.inputModalities ?? ["text", "image"],
      skill: (name) => skillInput(skills.all, name),
      attachedFiles: this.#parts.attachedFiles,
    });
    if (task.type === "turn") task.options = turn;
    else if (turn) throw invalidParams("A slash command takes no _meta.codex.turn.");
    const messageId = idempotencyKey ? keys.messageIdFor(idempotencyKey) : (givenId ?? randomUUID());
    // Otherwise the command would wait for the very goal that it is to end.
    if (task.type === "command" && task.endsGoal && !keys.knowsCommand(messageId)) {
      goal.withdraw().catch((error) => threads.root.notify(notStoppedNotice(error)));
    }
    if (task.type === "command" && task.stopsAll && sharing && work.isWorking && !work.hasOwnRun) {
      const [stopped, { run }] = [work.stop("cancelled"), task];
      task.run = async (signal) => `${(await stopped) ? "Stopped the turn. " : ""}${await run(signal)}`;
    }
    sharing?.notePrompt(messageId);
    planOffer.withdraw();
    if (idempotencyKey) return keys.submit(messageId, task);
    const prompt = new Prompt(messageId, task);
    work.submit(prompt);
    return prompt;
  }

  /** How a prompt has ended, once the offer that follows a plan has ended too, with the work that it has started. */
  async outcomeOf(prompt: Prompt): Promise<Outcome> {
    const outcome = await prompt.ended;
    const offer = this.#wiring.planOffer.ended;
    return offer ? withEarlierUsage(await offer, outcome) : outcome;
  }

  /** Stops the session's work and every prompt accepted so far, or a subagent's work. A failure becomes a notice. */
  async cancel(threadId = this.id): Promise<void> {
    const { threads, work, questions } = this.#wiring;
    if (threadId === this.id) return void (await work.stop("cancelled"));
    const subagent = threads.get(threadId);
    if (!subagent) return;
    const working = threads.withWorkingDescendants(subagent);
    const stopped = threads.stop(working, subagent);
    questions.withdraw(working);
    await stopped.catch((error) => threads.root.notify(notStoppedNotice(error)));
  }

  /** Stops one command that has outlived its turn. */
  async cancelCommand(threadId: string, terminalId: string): Promise<void> {
    if (!this.#wiring.threads.get(threadId)?.timeline.backgroundCommands.includes(terminalId)) {
      throw invalidParams(`No command is running in the background in the terminal ${quote(terminalId)}.`);
    }
    const { codex } = this.#parts;
    await terminateCommands(codex.request.bind(codex), threadId, (itemId) => itemId === terminalId);
  }

  /** Resolves once the change is in effect. If it fails, nothing has changed. */
  async configure(configuration: Configuration): Promise<void> {
    const { threads, work, setup, sharing } = this.#wiring;
    if (configuration.type === "servers" && work.isBusy) {
      throw invalidRequest("A session can be refreshed only between turns.");
    }
    const { joining, loader } = this.#parts;
    if (configuration.type === "resume" && joining) {
      const notApplied = joining.check(configuration.request, setup.wanted);
      return threads.queue.run(() => void sharing?.tellNotApplied(notApplied, loader.forgetOwnServers()));
    }
    await setup.change(...stepsFor(configuration, this.#parts.options));
    if (configuration.type === "servers") this.#wiring.tellSkipped(configuration.servers);
    else if (configuration.type === "resume") this.#wiring.tellSkipped(configuration.request.servers);
  }

  answer(questionId: string, answer: Answer): void {
    this.#wiring.questions.answer(questionId, answer);
  }

  /** Stops all work, says so, and frees the thread for other processes. Work that is shared can be left to go on. */
  async close({ leavesWork = false } = {}): Promise<void> {
    const { threads, work, setup, questions, skills, undo, subscribers, firstSubscriber } = this.#wiring;
    const { codex, thread, loader } = this.#parts;
    firstSubscriber.resolve();
    try {
      if (!leavesWork) await work.stop("cancelled");
      await codex.clock.settlesWithin(setup.close(), CONFIRM_STOP_MS);
      if (!leavesWork) questions.withdraw(threads.all);
      await (leavesWork ? thread.detach() : thread.close());
    } finally {
      await this.caughtUp();
      skills.close();
      await undo.close();
      Router.of(codex).remove(threads);
      threads.endAll(CANCELLED);
      questions.withdraw(threads.all);
      subscribers.clear();
      await loader.close();
      if (thread.info.ephemeral) await this.#parts.attachedFiles?.remove();
    }
  }

  async setTitle(title: string): Promise<string> {
    const name = normalizeTitle(title);
    await this.#parts.codex.request("thread/name/set", { threadId: this.id, name });
    this.#wiring.retitle(name);
    return name;
  }

  /** The updates that show a thread's stored items, by the page, oldest first. Hold the events while you read them. */
  async *history(threadId = this.id): AsyncGenerator<Update[]> {
    const thread = this.#wiring.threads.get(threadId);
    const { codex, storedHistory } = this.#parts;
    this.#parts.storedHistory = undefined;
    const begun = threadId === this.id ? storedHistory : undefined;
    if (thread) yield* storedUpdates(thread, begun ?? readStoredHistory(codex, threadId));
  }

  /** Drops a turn and all later ones from the history. Files stay as they are. */
  rewind(beforeTurnId: string): Promise<unknown> {
    const reverted = this.#parts.codex.request("thread/revert", { threadId: this.id, beforeTurnId });
    return this.#wiring.work.holdPromptsUntil(reverted.finally(() => this.#wiring.keys.forget()));
  }

  /** Whether the thread is this session's, or a subagent of it. One that is new to the session is announced. */
  hasThread(threadId: string): Promise<boolean> {
    return this.#wiring.threads.find(threadId);
  }

  announceStoredSubagents(): Promise<void> {
    return this.#wiring.threads.findAll();
  }

  /** Resolves once the subscribers have been told of all that Codex has sent so far. */
  caughtUp(): Promise<void> {
    return this.#wiring.threads.queue.caughtUp();
  }

  /** Keeps Codex's events waiting while a subscriber says something first, such as a replay. */
  holdEventsUntil(promise: Promise<unknown>): void {
    this.#wiring.threads.queue.holdUntil(promise);
  }

  holdPromptsUntil<Result>(promise: Promise<Result>): Promise<Result> {
    return this.#wiring.work.holdPromptsUntil(promise);
  }

  /** Opens a copy of the thread with the accepted settings, for `openSession`. */
  async forkThread(options: ForkOptions, given: SetupRequest["thread"]): Promise<Thread> {
    if (this.#parts.thread.info.ephemeral) throw invalidRequest("An ephemeral session cannot be forked.");
    checkSandboxConfig(given, this.#wiring.setup.wanted);
    return this.#wiring.setup.whenInEffect(() => this.#parts.thread.fork(options));
  }
}
