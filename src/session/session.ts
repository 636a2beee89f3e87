import { randomUUID } from "node:crypto";
import type * as acp from "@agentclientprotocol/sdk/experimental/v2/unstable";
import { messageOf } from "../base/errors.js";
import type { Log } from "../base/log.js";
import { abortable, type Deferred, deferred } from "../base/waiting.js";
import { isAccountCheckDown } from "../codex/account.js";
import type { HandlerContext } from "../codex/connection/server-requests.js";
import type { CodexEvent } from "../codex/events.js";
import type { Model, ThreadItem } from "../codex/generated/protocol.js";
import type { Settings } from "../codex/settings.js";
import { CONFIRM_STOP_MS } from "../codex/stop-deadline.js";
import { terminateCommands } from "../codex/thread/stopping.js";
import type { ForkOptions, Thread, TurnOptions } from "../codex/thread/thread.js";
import type { UndoStore } from "../undo/store.js";
import type { AttachedFiles } from "./attached-files.js";
import { type CodexClient, tellModel } from "./codex-client.js";
import type { CommandTarget } from "./commands/command.js";
import { PlanOffer } from "./commands/plan.js";
import { availableCommands, taskOf } from "./commands/slash-commands.js";
import { invalidParams, invalidRequest, quote } from "./errors.js";
import { CANCELLED, type Outcome, withEarlierUsage } from "./outcome.js";
import { accountCheckNotice, configuredIn, notice, notStoppedNotice } from "./projection/notices.js";
import { againstDisk } from "./projection/overwrites.js";
import { userContent } from "./projection/user-message.js";
import type { Answer, Question, ServerRequest } from "./questions/question.js";
import { Questions } from "./questions/questions.js";
import type { OpenRecord } from "./records.js";
import { type Configuration, stepsFor } from "./setup/configuration.js";
import { checkFolderExists } from "./setup/directories.js";
import { asksBeforeEdits, type EditingSession, type EditorFiles } from "./setup/editor-files.js";
import { McpStartup } from "./setup/mcp-startup.js";
import { modelOf } from "./setup/option-list.js";
import type { Options } from "./setup/options.js";
import { checkSandboxConfig, type SetupRequest } from "./setup/request.js";
import { Setup } from "./setup/setup.js";
import type { ThreadLoader } from "./setup/thread-loader.js";
import type { SessionServers, Wanted } from "./setup/wanted.js";
import { type Joining, Sharing, type SharingOptions } from "./sharing.js";
import { skillInput } from "./skills/listing.js";
import { type FoundSkills, Skills } from "./skills/skills.js";
import { showUnreportedItems, storedUpdates } from "./threads/history.js";
import { Router } from "./threads/router.js";
import { readStoredHistory, type StoredHistory } from "./threads/stored-history.js";
import { announcementOf, ThreadTree } from "./threads/thread-tree.js";
import { normalizeTitle, titleOf, titleOfPrompt } from "./title.js";
import { SessionUndo } from "./undo/session-undo.js";
import type { Command, Option, State, Update } from "./updates.js";
import { AccountLimits } from "./usage/account-limits.js";
import { Usage } from "./usage/usage.js";
import { Goal } from "./work/goal.js";
import { IdempotencyKeys } from "./work/idempotency.js";
import { Prompt } from "./work/prompt.js";
import { textInput } from "./work/prompt-input.js";
import { Work } from "./work/work.js";

export interface Subscriber {
  update?(update: Update, threadId: string): void;
  /** A question stays open until `answer` is called, it is withdrawn, or it expires. */
  question?(question: Question): void;
  /** Codex's own events about the session's threads, and those about no thread. */
  event?(event: CodexEvent): void;
  /** Resolves when the subscriber's output has caught up. */
  drained?(): Promise<void>;
}

export interface Snapshot {
  title: string | null;
  settings: Settings;
  options: Option[];
  models: Model[];
  commands: Command[];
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

/** What Codex and the editor's tools call. They are set up before the session is. */
export interface Callbacks extends Omit<EditingSession, "id"> {
  handle(request: ServerRequest & { params: { threadId: string } }, context: HandlerContext): Promise<unknown>;
}

export interface SessionParts {
  codex: CodexClient;
  log: Log;
  /** Without it, a question waits until it is answered or withdrawn. */
  questionTimeoutSeconds: number | undefined;
  /** Whether a finished plan ends with the offer to carry it out. Only a person should get that. */
  offersPlans?: boolean | undefined;
  editorFiles?: EditorFiles | undefined;
  inEditor?: CommandTarget["inEditor"];
  /** Whether Codex is known to have the files of this machine. */
  isLocal?: boolean;
  /** Without one, turns get no snapshots. */
  undoStore?: UndoStore | undefined;
  signOut(): Promise<void>;
  sharing?: SharingOptions | undefined;
  joining: Joining | undefined;
  /** Whether opening it has stopped a turn that Codex's server had started by itself after a restart. */
  hasStoppedRecovery: boolean;
  /** For the first call of `history`, where that is known to follow at once. */
  storedHistory: StoredHistory | undefined;
  thread: Thread;
  loader: ThreadLoader;
  options: Options;
  skills: FoundSkills;
  usesSignIn: boolean;
  record: OpenRecord;
  /** Missing where Codex could not open a file of this machine. */
  attachedFiles: AttachedFiles | undefined;
  wanted: Wanted;
  store(wanted: Wanted): Promise<void>;
  callbacks: Deferred<Callbacks>;
}

/** One open conversation: a Codex thread, its subagents, and all that is pending for them. `openSession` makes one. */
export class Session {
  readonly id: string;
  readonly #parts: SessionParts;
  readonly #subscribers = new Set<Subscriber>();
  readonly #firstSubscriber = deferred();
  readonly #threads: ThreadTree;
  readonly #work: Work;
  readonly #setup: Setup;
  readonly #questions: Questions;
  readonly #undo: SessionUndo;
  readonly #sharing: Sharing | undefined;
  readonly #goal: Goal;
  readonly #keys: IdempotencyKeys;
  readonly #mcpStartup: McpStartup;
  readonly #skills: Skills;
  readonly #usage: Usage;
  readonly #planOffer: PlanOffer;
  #title: string | null;
  #reportedOptions: string;

  constructor(parts: SessionParts) {
    const { codex, log, thread, loader, editorFiles } = parts;
    const { cwd } = thread.settings;
    this.id = thread.id;
    this.#parts = parts;
    this.#title = titleOf(thread.info);
    this.#reportedOptions = JSON.stringify(parts.options.list(parts.wanted));
    const threads = new ThreadTree({
      codex,
      log,
      root: thread.info,
      projection: {
        cwd,
        originOfServer: (name) => loader.servers.find((server) => server.name === name)?.origin,
        describeTool: editorFiles && ((item) => editorFiles.describe(cwd, item)),
      },
      send: (update, threadId) => {
        if (update.type === "message" && update.role === "user")
          update.isFromOthers = this.#sharing && !this.#sharing.isOwnPrompt(update.id);
        for (const subscriber of this.#subscribers) subscriber.update?.(update, threadId);
        this.#undo.observeUpdate(update);
        if (parts.offersPlans && threadId === this.id) this.#planOffer.observe(update);
      },
      onEvent: (event) => {
        for (const subscriber of this.#subscribers) subscriber.event?.(event);
        // Each client would record the same turn, and a joiner only a part of it.
        if (event.method !== "turn/started" || !this.#sharing || this.#work.hasOwnRun) this.#undo.observe(event);
      },
      onRootEvent: (event) => this.#observe(event),
      drained: () => Promise.all([...this.#subscribers].map((subscriber) => subscriber.drained?.())),
    });
    const { root } = threads;
    this.#threads = threads;
    this.#sharing =
      parts.sharing &&
      new Sharing({
        ...parts.sharing,
        codex,
        threadId: this.id,
        isOwnWork: () => this.#work.isOwn,
        notify: (message) => root.notify(message),
      });
    this.#undo = new SessionUndo({
      store: parts.undoStore,
      host: editorFiles?.restoreHost?.(this.id),
      codex,
      thread,
      threads,
      confirm: (approval, signal) => this.#questions.confirm(root, approval, signal),
    });
    this.#work = new Work({
      thread,
      shown: root,
      clock: codex.clock,
      whenReady: (start, signal, label) => this.#whenReady(start, signal, label),
      stopGoalAndSubagents: (turnId, interrupted) => {
        this.#questions.withdraw([root, ...threads.workingFor(turnId)]);
        return [this.#goal.pause(), threads.stopAfter(interrupted, turnId)];
      },
      beforeEnd: () => this.#undo.afterWork(),
      holdEventsUntil: (promise) => threads.queue.holdUntil(promise),
      showUnreportedItems: (messageIds, signal) => showUnreportedItems(codex, root, messageIds, signal),
    });
    this.#setup = new Setup(
      {
        thread,
        work: this.#work,
        commands: {
          areRunning: () => root.timeline.backgroundCommands.length > 0,
          stop: () => terminateCommands(codex.request.bind(codex), this.id),
        },
        subagents: {
          areWorking: () => threads.hasWorkingSubagents,
          unload: () => {
            this.#questions.withdraw(root.descendants);
            return threads.unloadSubagents();
          },
        },
        reload: (load) => loader.reload(thread, load, (error) => root.notify(notice("error", messageOf(error)))),
        store: parts.store,
        onChange: () => {
          this.#reportOptions();
          this.#skills.followFolders();
        },
        notify: (message) => root.notify(message),
      },
      parts.wanted,
    );
    this.#questions = new Questions({
      timeoutSeconds: parts.questionTimeoutSeconds,
      onAsked: (question) => {
        for (const subscriber of this.#subscribers) subscriber.question?.(question);
      },
      stop: ({ id }) => void this.cancel(id),
      isSessionsServer: (name) => loader.serverNames.includes(name),
      modeSwitch: () => {
        if (!parts.options.canAllowEdits(this.#setup.wanted)) return undefined;
        return () => this.configure({ type: "option", id: "mode", value: "workspace-write" });
      },
      leavesToOthers: (question, closure) => this.#sharing?.leavesToOthers(question, closure) ?? false,
      tellModel: ({ id }, text) =>
        tellModel(codex, id, text).catch((error) => log.write("warn", `The model was not told: ${messageOf(error)}`)),
    });
    this.#goal = new Goal(codex, thread, () =>
      root.notify(notice("warning", "This session's goal is paused", "Send /goal resume to go on.")),
    );
    this.#keys = new IdempotencyKeys(codex, thread.info, parts.record, this.#work);
    this.#mcpStartup = new McpStartup({
      codex,
      threadId: this.id,
      servers: () => loader.servers,
      notify: (message) => root.notify(message),
      redact: (text) => log.redact(text),
      caughtUp: () => this.caughtUp(),
    });
    this.#skills = new Skills(
      {
        codex,
        threadId: this.id,
        folders: () => [this.#setup.wanted.settings.cwd, ...(this.#setup.wanted.load.additionalDirectories ?? [])],
        onChange: (skills) =>
          threads.queue.run(() => root.send({ type: "commands", commands: availableCommands(skills) })),
      },
      parts.skills,
    );
    // Some providers tell their limits only with an answer, so /status must have been listening.
    AccountLimits.of(codex);
    this.#usage = new Usage({
      isWorking: () => root.activity !== "idle",
      notify: (message) => root.notify(message),
    });
    this.#planOffer = new PlanOffer({
      work: this.#work,
      session: () => this.#commandTarget(),
      confirm: (approval, signal) => this.#questions.confirm(root, approval, signal),
    });
    threads.queue.holdUntil(this.#firstSubscriber.promise);
    threads.queue.run(() => this.#tellSkipped(parts.wanted.load.servers));
    threads.queue.run(() => this.#skills.followFolders());
    if (parts.hasStoppedRecovery) threads.queue.run(() => this.#sharing?.tellRecoveryStopped());
    threads.join(parts.joining?.runningWork ?? []);
    Router.of(codex).add(threads);
    parts.callbacks.resolve({
      handle: async (request, context) => {
        // Edits go through the editor's tools alone.
        if (editorFiles && request.method === "item/fileChange/requestApproval") return undefined;
        const asker = await this.#asker(request.params.threadId);
        if (request.method === "item/fileChange/requestApproval") {
          await asker?.timeline.comparePatch(request.params.itemId, (changes) => againstDisk(codex, changes));
        }
        return asker && this.#questions.handle(asker, request, context);
      },
      approveEdit: async (edit, { threadId, callId: id, signal }) => {
        if (!asksBeforeEdits(this.#setup.wanted)) return true;
        const asker = (await this.#asker(threadId)) ?? root;
        return this.#questions.approveEdit(asker, { type: "tool", id, ...edit(), name: undefined }, signal);
      },
      beforeSave: async (path, unsaved) => this.#undo.beforeSave(path, unsaved),
    });
  }

  /** Events wait for the first subscriber. A later one starts from `snapshot` and `history`. Returns the way to stop. */
  subscribe(subscriber: Subscriber): () => void {
    this.#subscribers.add(subscriber);
    this.#firstSubscriber.resolve();
    return () => void this.#subscribers.delete(subscriber);
  }

  snapshot(): Snapshot {
    const { options, thread, joining } = this.#parts;
    const { wanted } = this.#setup;
    const threads = this.#threads.all.map((one) => ({
      id: one.id,
      parentId: one.parent?.id,
      announcement: announcementOf(one),
      state: one.state,
      runningItems: () => one.timeline.runningItems(),
    }));
    return {
      title: this.#title,
      settings: wanted.settings,
      options: options.list(wanted),
      models: options.models,
      commands: availableCommands(this.#skills.all),
      isBusy: this.#work.isBusy,
      isWatching: this.#sharing !== undefined && (this.#work.isWorking ? !this.#work.hasOwnRun : joining !== undefined),
      isEphemeral: thread.info.ephemeral,
      threads: threads as Snapshot["threads"],
      questions: this.#questions.open,
    };
  }

  prompt({ content, idempotencyKey, messageId: givenId, turn }: PromptRequest): Prompt {
    const { model } = this.#setup.wanted.settings;
    const task = taskOf(content, this.#commandTarget(), {
      model,
      // Codex drops audio for a model that it does not list.
      modalities: modelOf(model, this.#parts.options.models)?.inputModalities ?? ["text", "image"],
      skill: (name) => skillInput(this.#skills.all, name),
      attachedFiles: this.#parts.attachedFiles,
    });
    if (task.type === "turn") task.options = turn;
    else if (turn) throw invalidParams("A slash command takes no _meta.codex.turn.");
    const messageId = idempotencyKey ? this.#keys.messageIdFor(idempotencyKey) : (givenId ?? randomUUID());
    // Otherwise the command would wait for the very goal that it is to end.
    if (task.type === "command" && task.endsGoal && !this.#keys.knowsCommand(messageId)) {
      this.#goal.withdraw().catch((error) => this.#threads.root.notify(notStoppedNotice(error)));
    }
    if (task.type === "command" && task.stopsAll && this.#sharing && this.#work.isWorking && !this.#work.hasOwnRun) {
      const [stopped, { run }] = [this.#work.stop("cancelled"), task];
      task.run = async (signal) => `${(await stopped) ? "Stopped the turn. " : ""}${await run(signal)}`;
    }
    this.#sharing?.notePrompt(messageId);
    this.#planOffer.withdraw();
    if (idempotencyKey) return this.#keys.submit(messageId, task);
    const prompt = new Prompt(messageId, task);
    this.#work.submit(prompt);
    return prompt;
  }

  /** How a prompt has ended, once the offer that follows a plan has ended too, with the work that it has started. */
  async outcomeOf(prompt: Prompt): Promise<Outcome> {
    const outcome = await prompt.ended;
    const offer = this.#planOffer.ended;
    return offer ? withEarlierUsage(await offer, outcome) : outcome;
  }

  /** Stops the session's work and every prompt accepted so far, or a subagent's work. A failure becomes a notice. */
  async cancel(threadId = this.id): Promise<void> {
    const threads = this.#threads;
    if (threadId === this.id) return void (await this.#work.stop("cancelled"));
    const subagent = threads.get(threadId);
    if (!subagent) return;
    const working = threads.withWorkingDescendants(subagent);
    const stopped = threads.stop(working, subagent);
    this.#questions.withdraw(working);
    await stopped.catch((error) => threads.root.notify(notStoppedNotice(error)));
  }

  /** Stops one command that has outlived its turn. */
  async cancelCommand(threadId: string, terminalId: string): Promise<void> {
    if (!this.#threads.get(threadId)?.timeline.backgroundCommands.includes(terminalId)) {
      throw invalidParams(`No command is running in the background in the terminal ${quote(terminalId)}.`);
    }
    const { codex } = this.#parts;
    await terminateCommands(codex.request.bind(codex), threadId, (itemId) => itemId === terminalId);
  }

  /** Resolves once the change is in effect. If it fails, nothing has changed. */
  async configure(configuration: Configuration): Promise<void> {
    if (configuration.type === "servers" && this.#work.isBusy) {
      throw invalidRequest("A session can be refreshed only between turns.");
    }
    const { joining, loader } = this.#parts;
    if (configuration.type === "resume" && joining) {
      const notApplied = joining.check(configuration.request, this.#setup.wanted);
      return this.#threads.queue.run(() => void this.#sharing?.tellNotApplied(notApplied, loader.forgetOwnServers()));
    }
    await this.#setup.change(...stepsFor(configuration, this.#parts.options));
    if (configuration.type === "servers") this.#tellSkipped(configuration.servers);
    else if (configuration.type === "resume") this.#tellSkipped(configuration.request.servers);
  }

  answer(questionId: string, answer: Answer): void {
    this.#questions.answer(questionId, answer);
  }

  /** Stops all work, says so, and frees the thread for other processes. Work that is shared can be left to go on. */
  async close({ leavesWork = false } = {}): Promise<void> {
    const { codex, thread, loader } = this.#parts;
    const threads = this.#threads;
    this.#firstSubscriber.resolve();
    try {
      if (!leavesWork) await this.#work.stop("cancelled");
      await codex.clock.settlesWithin(this.#setup.close(), CONFIRM_STOP_MS);
      if (!leavesWork) this.#questions.withdraw(threads.all);
      await (leavesWork ? thread.detach() : thread.close());
    } finally {
      await this.caughtUp();
      this.#skills.close();
      await this.#undo.close();
      Router.of(codex).remove(threads);
      threads.endAll(CANCELLED);
      this.#questions.withdraw(threads.all);
      this.#subscribers.clear();
      await loader.close();
      if (thread.info.ephemeral) await this.#parts.attachedFiles?.remove();
    }
  }

  async setTitle(title: string): Promise<string> {
    const name = normalizeTitle(title);
    await this.#parts.codex.request("thread/name/set", { threadId: this.id, name });
    this.#retitle(name);
    return name;
  }

  /** The updates that show a thread's stored items, by the page, oldest first. Hold the events while you read them. */
  async *history(threadId = this.id): AsyncGenerator<Update[]> {
    const thread = this.#threads.get(threadId);
    const { codex, storedHistory } = this.#parts;
    this.#parts.storedHistory = undefined;
    const begun = threadId === this.id ? storedHistory : undefined;
    if (thread) yield* storedUpdates(thread, begun ?? readStoredHistory(codex, threadId));
  }

  /** Drops a turn and all later ones from the history. Files stay as they are. */
  rewind(beforeTurnId: string): Promise<unknown> {
    const reverted = this.#parts.codex.request("thread/revert", { threadId: this.id, beforeTurnId });
    return this.#work.holdPromptsUntil(reverted.finally(() => this.#keys.forget()));
  }

  /** Whether the thread is this session's, or a subagent of it. One that is new to the session is announced. */
  hasThread(threadId: string): Promise<boolean> {
    return this.#threads.find(threadId);
  }

  announceStoredSubagents(): Promise<void> {
    return this.#threads.findAll();
  }

  /** Resolves once the subscribers have been told of all that Codex has sent so far. */
  caughtUp(): Promise<void> {
    return this.#threads.queue.caughtUp();
  }

  /** Keeps Codex's events waiting while a subscriber says something first, such as a replay. */
  holdEventsUntil(promise: Promise<unknown>): void {
    this.#threads.queue.holdUntil(promise);
  }

  holdPromptsUntil<Result>(promise: Promise<Result>): Promise<Result> {
    return this.#work.holdPromptsUntil(promise);
  }

  /** Opens a copy of the thread with the accepted settings, for `openSession`. */
  async forkThread(options: ForkOptions, given: SetupRequest["thread"]): Promise<Thread> {
    if (this.#parts.thread.info.ephemeral) throw invalidRequest("An ephemeral session cannot be forked.");
    checkSandboxConfig(given, this.#setup.wanted);
    return this.#setup.whenInEffect(() => this.#parts.thread.fork(options));
  }

  async #whenReady<Result>(start: () => Promise<Result>, signal: AbortSignal, label = ""): Promise<Result> {
    const { codex, isLocal } = this.#parts;
    await checkFolderExists(codex, this.#setup.wanted.settings.cwd, signal, isLocal);
    await this.#mcpStartup.untilStarted(signal);
    await abortable(this.#skills.beforeTurn(label), signal);
    await abortable(this.#undo.beforeTurn(label), signal);
    return this.#setup.whenInEffect(start, signal);
  }

  #commandTarget(): CommandTarget {
    const { codex, thread, signOut, usesSignIn, inEditor } = this.#parts;
    return {
      codex,
      thread,
      signOut,
      usesSignIn,
      inEditor,
      terminalCommand: this.#parts.sharing?.terminalCommand(this.id),
      goal: this.#goal,
      undo: this.#undo,
      mcpStartup: this.#mcpStartup,
      threadsWithCommands: () =>
        this.#threads.all
          .filter(({ parent, timeline }) => !parent || timeline.backgroundCommands.length > 0)
          .map(({ id }) => id),
      skills: this.#skills,
      tokens: () => this.#usage.tokens,
      wanted: () => this.#setup.wanted,
      options: () => this.snapshot().options,
      setOption: (id, value) => this.configure({ type: "option", id, value }),
      setModel: (modelId) => this.configure({ type: "model", modelId }),
      setTitle: (title) => this.setTitle(title),
      whenReady: (start, signal, label) => this.#whenReady(start, signal, label),
    };
  }

  /** The thread that asks, once the subscribers have seen the tool call that it asks about. */
  async #asker(threadId: string) {
    await Router.of(this.#parts.codex).findOwner(threadId);
    await this.caughtUp();
    return this.#threads.get(threadId);
  }

  #observe(event: CodexEvent): void {
    const { method, params } = event;
    if (method === "item/completed") this.#completed(params.item);
    else if (method === "thread/name/updated") this.#retitle(params.threadName ?? null);
    else if (method === "sdk/connectionLost") this.#keys.forget();
    else if (method === "turn/started" && this.#parts.usesSignIn) void this.#tellOfAccountCheck(params.turn.id);
    this.#sharing?.observe(event);
    this.#mcpStartup.observe(event);
    this.#goal.observe(event);
    this.#skills.observe(event);
    this.#usage.observe(event);
    this.#work.observe(event);
  }

  /** Codex asks the model only after that check, and says nothing for its first 45 s of waiting. */
  async #tellOfAccountCheck(turnId: string): Promise<void> {
    const { root } = this.#threads;
    const isDown = await isAccountCheckDown(this.#parts.codex).catch(() => false);
    if (isDown && root.activity === "running") root.notify(accountCheckNotice(turnId));
  }

  #completed(item: ThreadItem): void {
    if (item.type === "userMessage" && !this.#title) {
      this.#retitle(titleOfPrompt(userContent(item.content)));
    } else if (item.type === "agentMessage" && item.questions?.length) {
      this.#questions
        .askWithoutBlocking(this.#threads.root, item.questions)
        .then((text) => text && this.#work.submit(new Prompt(randomUUID(), { type: "turn", input: [textInput(text)] })))
        .catch((error) =>
          this.#threads.root.notify(notice("error", "Your answer was not passed on", messageOf(error))),
        );
    }
  }

  #tellSkipped(servers: SessionServers | undefined): void {
    for (const { name, reason } of servers?.skipped ?? []) {
      this.#threads.root.notify(
        notice("warning", `Skipped the MCP server ${name}: ${reason}${configuredIn(servers?.origin)}`),
      );
    }
  }

  #retitle(title: string | null): void {
    if (title !== this.#title) this.#threads.root.send({ type: "title", title });
    this.#title = title;
  }

  #reportOptions(): void {
    const options = this.#parts.options.list(this.#setup.wanted);
    const json = JSON.stringify(options);
    if (json !== this.#reportedOptions) this.#threads.root.send({ type: "options", options });
    this.#reportedOptions = json;
  }
}
