import { randomUUID } from "node:crypto";
import { messageOf } from "../base/errors.js";
import type { Log } from "../base/log.js";
import { abortable, type Deferred, deferred } from "../base/waiting.js";
import { isAccountCheckDown } from "../codex/account.js";
import type { HandlerContext } from "../codex/connection/server-requests.js";
import type { CodexEvent } from "../codex/events.js";
import type { ThreadItem } from "../codex/generated/protocol.js";
import { terminateCommands } from "../codex/thread/stopping.js";
import type { Thread } from "../codex/thread/thread.js";
import type { UndoStore } from "../undo/store.js";
import type { AttachedFiles } from "./attached-files.js";
import { type CodexClient, tellModel } from "./codex-client.js";
import type { CommandTarget } from "./commands/command.js";
import { PlanOffer } from "./commands/plan.js";
import { availableCommands } from "./commands/slash-commands.js";
import { accountCheckNotice, configuredIn, notice } from "./projection/notices.js";
import { againstDisk } from "./projection/overwrites.js";
import { userContent } from "./projection/user-message.js";
import type { ServerRequest } from "./questions/question.js";
import { Questions } from "./questions/questions.js";
import type { OpenRecord } from "./records.js";
import type { Configuration } from "./setup/configuration.js";
import { checkFolderExists } from "./setup/directories.js";
import { asksBeforeEdits, type EditingSession, type EditorFiles } from "./setup/editor-files.js";
import { McpStartup } from "./setup/mcp-startup.js";
import type { Options } from "./setup/options.js";
import { Setup } from "./setup/setup.js";
import type { ThreadLoader } from "./setup/thread-loader.js";
import type { SessionServers, Wanted } from "./setup/wanted.js";
import { type Joining, Sharing, type SharingOptions } from "./sharing.js";
import { type FoundSkills, Skills } from "./skills/skills.js";
import type { Subscriber } from "./subscriber.js";
import { showUnreportedItems } from "./threads/history.js";
import { Router } from "./threads/router.js";
import type { StoredHistory } from "./threads/stored-history.js";
import { ThreadTree } from "./threads/thread-tree.js";
import { titleOf, titleOfPrompt } from "./title.js";
import { SessionUndo } from "./undo/session-undo.js";
import { AccountLimits } from "./usage/account-limits.js";
import { Usage } from "./usage/usage.js";
import { Goal } from "./work/goal.js";
import { IdempotencyKeys } from "./work/idempotency.js";
import { Prompt } from "./work/prompt.js";
import { textInput } from "./work/prompt-input.js";
import { Work } from "./work/work.js";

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

/** What the parts do as the user would, such as a slash command that changes the mode. */
interface SessionActions {
  cancel(threadId: string): Promise<void>;
  configure(configuration: Configuration): Promise<void>;
  setTitle(title: string): Promise<string>;
}

/** Makes a session's parts, gives each what it needs of the others, and passes Codex's events to them. */
export class Wiring {
  readonly subscribers = new Set<Subscriber>();
  readonly firstSubscriber = deferred();
  readonly threads: ThreadTree;
  readonly work: Work;
  readonly setup: Setup;
  readonly questions: Questions;
  readonly undo: SessionUndo;
  readonly sharing: Sharing | undefined;
  readonly goal: Goal;
  readonly keys: IdempotencyKeys;
  readonly skills: Skills;
  readonly planOffer: PlanOffer;
  title: string | null;
  readonly #id: string;
  readonly #parts: SessionParts;
  readonly #session: SessionActions;
  readonly #mcpStartup: McpStartup;
  readonly #usage: Usage;
  #reportedOptions: string;

  constructor(parts: SessionParts, session: SessionActions) {
    const { codex, log, thread, loader, editorFiles } = parts;
    const { cwd } = thread.settings;
    this.#id = thread.id;
    this.#parts = parts;
    this.#session = session;
    this.title = titleOf(thread.info);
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
          update.isFromOthers = this.sharing && !this.sharing.isOwnPrompt(update.id);
        for (const subscriber of this.subscribers) subscriber.update?.(update, threadId);
        this.undo.observeUpdate(update);
        if (parts.offersPlans && threadId === this.#id) this.planOffer.observe(update);
      },
      onEvent: (event) => {
        for (const subscriber of this.subscribers) subscriber.event?.(event);
        // Each client would record the same turn, and a joiner only a part of it.
        if (event.method !== "turn/started" || !this.sharing || this.work.hasOwnRun) this.undo.observe(event);
      },
      onRootEvent: (event) => this.#observe(event),
      drained: () => Promise.all([...this.subscribers].map((subscriber) => subscriber.drained?.())),
    });
    const { root } = threads;
    this.threads = threads;
    this.sharing =
      parts.sharing &&
      new Sharing({
        ...parts.sharing,
        codex,
        threadId: this.#id,
        isOwnWork: () => this.work.isOwn,
        notify: (message) => root.notify(message),
      });
    this.undo = new SessionUndo({
      store: parts.undoStore,
      host: editorFiles?.restoreHost?.(this.#id),
      codex,
      thread,
      threads,
      confirm: (approval, signal) => this.questions.confirm(root, approval, signal),
    });
    this.work = new Work({
      thread,
      shown: root,
      clock: codex.clock,
      whenReady: (start, signal, label) => this.#whenReady(start, signal, label),
      stopGoalAndSubagents: (turnId, interrupted) => {
        this.questions.withdraw([root, ...threads.workingFor(turnId)]);
        return [this.goal.pause(), threads.stopAfter(interrupted, turnId)];
      },
      beforeEnd: () => this.undo.afterWork(),
      holdEventsUntil: (promise) => threads.queue.holdUntil(promise),
      showUnreportedItems: (messageIds, signal) => showUnreportedItems(codex, root, messageIds, signal),
    });
    this.setup = new Setup(
      {
        thread,
        work: this.work,
        commands: {
          areRunning: () => root.timeline.backgroundCommands.length > 0,
          stop: () => terminateCommands(codex.request.bind(codex), this.#id),
        },
        subagents: {
          areWorking: () => threads.hasWorkingSubagents,
          unload: () => {
            this.questions.withdraw(root.descendants);
            return threads.unloadSubagents();
          },
        },
        reload: (load) => loader.reload(thread, load, (error) => root.notify(notice("error", messageOf(error)))),
        store: parts.store,
        onChange: () => {
          this.#reportOptions();
          this.skills.followFolders();
        },
        notify: (message) => root.notify(message),
      },
      parts.wanted,
    );
    this.questions = new Questions({
      timeoutSeconds: parts.questionTimeoutSeconds,
      onAsked: (question) => {
        for (const subscriber of this.subscribers) subscriber.question?.(question);
      },
      stop: ({ id }) => void session.cancel(id),
      isSessionsServer: (name) => loader.serverNames.includes(name),
      modeSwitch: () => {
        if (!parts.options.canAllowEdits(this.setup.wanted)) return undefined;
        return () => session.configure({ type: "option", id: "mode", value: "workspace-write" });
      },
      leavesToOthers: (question, closure) => this.sharing?.leavesToOthers(question, closure) ?? false,
      tellModel: ({ id }, text) =>
        tellModel(codex, id, text).catch((error) => log.write("warn", `The model was not told: ${messageOf(error)}`)),
    });
    this.goal = new Goal(codex, thread, () =>
      root.notify(notice("warning", "This session's goal is paused", "Send /goal resume to go on.")),
    );
    this.keys = new IdempotencyKeys(codex, thread.info, parts.record, this.work);
    this.#mcpStartup = new McpStartup({
      codex,
      threadId: this.#id,
      servers: () => loader.servers,
      notify: (message) => root.notify(message),
      redact: (text) => log.redact(text),
      caughtUp: () => this.threads.queue.caughtUp(),
    });
    this.skills = new Skills(
      {
        codex,
        threadId: this.#id,
        folders: () => [this.setup.wanted.settings.cwd, ...(this.setup.wanted.load.additionalDirectories ?? [])],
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
    this.planOffer = new PlanOffer({
      work: this.work,
      session: () => this.commandTarget(),
      confirm: (approval, signal) => this.questions.confirm(root, approval, signal),
    });
    threads.queue.holdUntil(this.firstSubscriber.promise);
    threads.queue.run(() => this.tellSkipped(parts.wanted.load.servers));
    // After a replay this takes several requests, for which the answer to the client need not wait.
    threads.queue.run(() => void setImmediate(() => this.skills.followFolders()));
    if (parts.hasStoppedRecovery) threads.queue.run(() => this.sharing?.tellRecoveryStopped());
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
        return asker && this.questions.handle(asker, request, context);
      },
      approveEdit: async (edit, { threadId, callId: id, signal }) => {
        if (!asksBeforeEdits(this.setup.wanted)) return true;
        const asker = (await this.#asker(threadId)) ?? root;
        return this.questions.approveEdit(asker, { type: "tool", id, ...edit(), name: undefined }, signal);
      },
      beforeSave: async (path, unsaved) => this.undo.beforeSave(path, unsaved),
    });
  }

  async #whenReady<Result>(start: () => Promise<Result>, signal: AbortSignal, label = ""): Promise<Result> {
    const { codex, isLocal } = this.#parts;
    await checkFolderExists(codex, this.setup.wanted.settings.cwd, signal, isLocal);
    await this.#mcpStartup.untilStarted(signal);
    await abortable(this.skills.beforeTurn(label), signal);
    await abortable(this.undo.beforeTurn(label), signal);
    return this.setup.whenInEffect(start, signal);
  }

  commandTarget(): CommandTarget {
    const { codex, thread, signOut, usesSignIn, inEditor } = this.#parts;
    return {
      codex,
      thread,
      signOut,
      usesSignIn,
      inEditor,
      terminalCommand: this.#parts.sharing?.terminalCommand(this.#id),
      goal: this.goal,
      undo: this.undo,
      mcpStartup: this.#mcpStartup,
      threadsWithCommands: () =>
        this.threads.all
          .filter(({ parent, timeline }) => !parent || timeline.backgroundCommands.length > 0)
          .map(({ id }) => id),
      skills: this.skills,
      tokens: () => this.#usage.tokens,
      wanted: () => this.setup.wanted,
      options: () => this.#parts.options.list(this.setup.wanted),
      setOption: (id, value) => this.#session.configure({ type: "option", id, value }),
      setModel: (modelId) => this.#session.configure({ type: "model", modelId }),
      setTitle: (title) => this.#session.setTitle(title),
      whenReady: (start, signal, label) => this.#whenReady(start, signal, label),
    };
  }

  /** The thread that asks, once the subscribers have seen the tool call that it asks about. */
  async #asker(threadId: string) {
    await Router.of(this.#parts.codex).findOwner(threadId);
    await this.threads.queue.caughtUp();
    return this.threads.get(threadId);
  }

  #observe(event: CodexEvent): void {
    const { method, params } = event;
    if (method === "item/completed") this.#completed(params.item);
    else if (method === "thread/name/updated") this.retitle(params.threadName ?? null);
    else if (method === "sdk/connectionLost") this.keys.forget();
    else if (method === "turn/started" && this.#parts.usesSignIn) void this.#tellOfAccountCheck(params.turn.id);
    this.sharing?.observe(event);
    this.#mcpStartup.observe(event);
    this.goal.observe(event);
    this.skills.observe(event);
    this.#usage.observe(event);
    this.work.observe(event);
  }

  /** Codex asks the model only after that check, and says nothing for its first 45 s of waiting. */
  async #tellOfAccountCheck(turnId: string): Promise<void> {
    const { root } = this.threads;
    const isDown = await isAccountCheckDown(this.#parts.codex).catch(() => false);
    if (isDown && root.activity === "running") root.notify(accountCheckNotice(turnId));
  }

  #completed(item: ThreadItem): void {
    if (item.type === "userMessage" && !this.title) {
      this.retitle(titleOfPrompt(userContent(item.content)));
    } else if (item.type === "agentMessage" && item.questions?.length) {
      this.questions
        .askWithoutBlocking(this.threads.root, item.questions)
        .then((text) => text && this.work.submit(new Prompt(randomUUID(), { type: "turn", input: [textInput(text)] })))
        .catch((error) => this.threads.root.notify(notice("error", "Your answer was not passed on", messageOf(error))));
    }
  }

  tellSkipped(servers: SessionServers | undefined): void {
    for (const { name, reason } of servers?.skipped ?? []) {
      this.threads.root.notify(
        notice("warning", `Skipped the MCP server ${name}: ${reason}${configuredIn(servers?.origin)}`),
      );
    }
  }

  retitle(title: string | null): void {
    if (title !== this.title) this.threads.root.send({ type: "title", title });
    this.title = title;
  }

  #reportOptions(): void {
    const options = this.#parts.options.list(this.setup.wanted);
    const json = JSON.stringify(options);
    if (json !== this.#reportedOptions) this.threads.root.send({ type: "options", options });
    this.#reportedOptions = json;
  }
}
