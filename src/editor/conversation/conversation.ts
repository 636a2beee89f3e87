import { messageOf } from "../../base/errors.js";
import { abortable, Serial, settlesWithin } from "../../base/waiting.js";
import { refusalOf } from "../../codex/errors.js";
import { SessionError } from "../../session/errors.js";
import type { Session } from "../../session/session.js";
import { UndoStore } from "../../undo/store.js";
import { Refusal } from "../../workspace/refusal.js";
import type { Conversation, ConversationStatus, ModelChoice, Reply, UndoOutcome } from "../api.js";
import type { Core } from "../core.js";
import { recapOf } from "../inline/prompt.js";
import { checkPrompt } from "../prompts.js";
import type { WaitingEdit } from "../review/waiting.js";
import { attachedBlocks, type Block, skillBlocks } from "./attachments.js";
import { checkAvailable, isSessionCommand, type OwnCommand, ownCommandIn } from "./commands.js";
import { Completion } from "./completion.js";
import { contextFor } from "./context.js";
import { listConversations } from "./listing.js";
import { LiveSession } from "./live.js";
import { checkChoice, configuredModel, listModels } from "./models.js";
import { homeOf, openConversation } from "./opening.js";
import { reconcile } from "./reconciling.js";
import { type Entry, SavedConversation } from "./saved.js";
import { conversationTools } from "./tools.js";
import { isUnfinished, Transcript } from "./transcript.js";
import { changesOf, latestDiff, restoreTurn, turnToRestore } from "./undoing.js";

const MAX_QUEUED_PROMPTS = 32;
/** Closing does not wait for the snapshot of a large work tree. */
const PREPARE_WAIT_MS = 1_000;
const LOCKED = "Another Codex has this conversation open. Close it there and send again, or start a new one.";

/** The workspace's current conversation: which thread that is, what is stored of it, and its session once it is open. */
export class Chat implements Conversation {
  #threadId: string | undefined;
  /** Set for a thread of the first release, which has the editor's tools but no mark that says so. */
  #isUnmarked: boolean | undefined;
  #live: LiveSession | undefined;
  /** What the user has asked for, until a turn takes it. */
  #choice: ModelChoice | undefined;
  #planning: boolean | undefined;
  #shell: boolean;
  /** The model of the latest turn, or the configured one before there is a thread. */
  #model: ModelChoice | undefined;
  #error: string | undefined;
  #isRestoring = false;
  #loading: Promise<void> | undefined;
  #preparing: Promise<void> | undefined;
  /** Aborting it drops the prompts that have not reached the session yet. */
  #unsent = new AbortController();
  readonly #accepting = new Serial();
  /** Opening, closing and prompting the session happen in the order that they were asked for. */
  readonly #steps = new Serial();
  readonly #saved: SavedConversation;
  readonly #transcript: Transcript;
  readonly #completion: Completion;
  readonly #undo: UndoStore;

  constructor(
    private readonly core: Core,
    private readonly waiting: WaitingEdit,
    folder: string | undefined,
  ) {
    this.#shell = core.options.shell ?? false;
    this.#saved = new SavedConversation(folder, (message) => core.emit({ type: "problem", message }));
    this.#transcript = new Transcript({
      root: core.workspace.root,
      emit: core.emit,
      changesOf: (id) => changesOf(core, id),
    });
    this.#completion = new Completion(core);
    this.#undo = new UndoStore(homeOf(core));
  }

  async open(): Promise<void> {
    await this.#load();
    // The user is still typing, so the first turn need not wait for the slow part of its snapshot.
    this.#preparing ??= this.#undo.history(this.#threadId ?? "none").prepare(this.core.workspace.root);
    this.#transcript.replace(this.#transcript.entries);
    await this.#steps.run(async () => {
      try {
        this.#error = undefined;
        if (this.#threadId) await this.#resume();
        if (!this.#live) this.#model = await configuredModel(this.core);
      } catch (error) {
        this.#error = explain(error);
      }
    });
    this.#showStatus();
  }

  send(prompt: string, { attachments = [], steer = false }: Parameters<Conversation["send"]>[1] = {}): Promise<string> {
    return this.#accepting.run(async () => {
      checkPrompt(prompt);
      await this.#load();
      checkAvailable(prompt, this.#shell);
      const own = ownCommandIn(prompt);
      if (own) return this.#runOwnCommand(prompt, own);
      if (this.#transcript.entries.filter(({ state }) => state === "queued").length >= MAX_QUEUED_PROMPTS) {
        throw new Refusal("full", `${MAX_QUEUED_PROMPTS} prompts are queued already.`);
      }
      const attached = await attachedBlocks(this.core, attachments);
      const entry = this.#transcript.add(prompt, this.#isBusy ? "queued" : "running");
      const { signal } = this.#unsent;
      this.#error = undefined;
      this.#showStatus();
      void this.#steps.run(() => this.#submit(entry, attached, steer, signal));
      await Promise.all([this.#save(), this.#saved.prompts(prompt)]);
      return entry.id;
    });
  }

  async answer(question: string, reply: Reply): Promise<void> {
    if (!this.#live) throw new Refusal("stale", "That question is no longer open.");
    await this.#live.answer(question, reply);
  }

  async interrupt(): Promise<void> {
    this.#unsent.abort();
    this.#unsent = new AbortController();
    await Promise.all([this.#live?.interrupt(), this.#steps.run(() => {})]);
  }

  async configure({ shell = this.#shell, planning }: Parameters<Conversation["configure"]>[0]): Promise<void> {
    await this.#load();
    if (shell !== this.#shell) this.#checkIdle("switch the shell");
    [this.#shell, this.#planning] = [shell, planning ?? this.#planning];
    // Closing the session also ends the commands that have outlived their turn.
    if (this.#live && this.#live.shell !== shell) await this.#steps.run(() => this.#resume());
    this.#showStatus();
  }

  async clear(): Promise<void> {
    await this.#load();
    for (const entry of this.#transcript.entries) entry.cleared = !isUnfinished(entry);
    this.#transcript.replace(this.#transcript.entries);
    await this.#save();
  }

  startNew(): Promise<void> {
    return this.#moveTo(undefined);
  }

  async switchTo(id: string): Promise<void> {
    await this.#load();
    if (id === this.#threadId) return this.open();
    this.#checkIdle("open another conversation");
    await this.#moveTo(id);
  }

  async list(): ReturnType<Conversation["list"]> {
    await this.#load();
    return listConversations(this.core, this.#threadId);
  }

  complete(word: string): ReturnType<Conversation["complete"]> {
    return this.#completion.of(word, this.#live?.session, this.#shell);
  }

  undo(turn?: string): Promise<UndoOutcome> {
    return this.#restore("undo", turn);
  }

  redo(turn?: string): Promise<UndoOutcome> {
    return this.#restore("redo", turn);
  }

  models(): ReturnType<Conversation["models"]> {
    return listModels(this.core);
  }

  async chooseModel(choice: ModelChoice): Promise<void> {
    await this.#load();
    this.#choice = await checkChoice(this.core, choice);
    this.#showStatus();
    await this.#save();
  }

  prompts(): Promise<string[]> {
    return this.#saved.prompts();
  }

  async recap(): Promise<string> {
    await this.#load();
    return recapOf(this.#transcript.entries.filter(({ state }) => state === "completed"));
  }

  async choice(): Promise<ModelChoice | undefined> {
    await this.#load();
    return this.#choice ?? this.#model;
  }

  async close(): Promise<void> {
    this.#unsent.abort();
    await this.#loading;
    await this.#steps.run(() => this.#closeSession());
    await this.#save();
    await this.#saved.close();
    await settlesWithin(Promise.resolve(this.#preparing), PREPARE_WAIT_MS);
  }

  get #isBusy(): boolean {
    return this.#transcript.entries.some(isUnfinished);
  }

  #checkIdle(action: string): void {
    if (this.#isBusy) throw new Refusal("invalid", `A turn is running. Wait for it or stop it, then ${action}.`);
  }

  #load(): Promise<void> {
    this.#loading ??= this.#saved.load().then(({ threadId, isUnmarked, choice, entries } = { entries: [] }) => {
      this.#isUnmarked = isUnmarked;
      for (const entry of entries.filter(isUnfinished)) {
        Object.assign(entry, { state: "failed", error: "The editor closed before this was answered." });
      }
      [this.#threadId, this.#choice, this.#transcript.entries] = [threadId, choice, entries];
    });
    return this.#loading;
  }

  async #moveTo(threadId: string | undefined): Promise<void> {
    await this.#accepting.run(async () => {
      await this.#load();
      await this.interrupt();
      await this.#steps.run(() => this.#closeSession());
      [this.#threadId, this.#choice, this.#planning, this.#transcript.entries] = [threadId, undefined, undefined, []];
      this.#isUnmarked = undefined;
      this.core.notes.clear();
      await this.#save();
    });
    await this.open();
  }

  async #submit(entry: Entry, attached: Block[], steer: boolean, signal: AbortSignal): Promise<void> {
    try {
      signal.throwIfAborted();
      if (this.#threadId) await this.#resume();
      const live = this.#live ?? (await this.#openSession());
      await this.#applyWishes(live.session);
      const { commands } = live.session.choices();
      const isCommand = isSessionCommand(entry.prompt, commands);
      // The user's words come first, since they become the conversation's title.
      const content: Block[] = [{ type: "text", text: entry.prompt }];
      if (!isCommand) {
        content.push(...attached, ...(live.shell ? [] : await skillBlocks(entry.prompt, commands)));
        const context = await abortable(
          contextFor(this.core, { shell: live.shell, recap: this.#archivedRecap() }),
          signal,
        );
        if (context) content.push({ type: "text", text: context });
      }
      // Codex joins the parts without a break, and the title is their first line.
      if (content.length > 1) content[0] = { type: "text", text: `${entry.prompt}\n` };
      await live.submit(entry, content, { steer: steer || isCommand, signal });
    } catch (error) {
      const wasDropped = signal.aborted || this.core.runtime.isClosed;
      const dropped =
        entry.state === "queued"
          ? ({ state: "failed", error: "Not sent, as the turn before it did not finish." } as const)
          : ({ state: "interrupted" } as const);
      this.#transcript.end(entry, wasDropped ? dropped : { state: "failed", error: explain(error) });
      await this.#save();
    }
    this.#showStatus();
  }

  /** For the first turn of a thread that follows one that was lost. */
  #archivedRecap(): string {
    const completed = this.#transcript.entries.filter(({ state }) => state === "completed");
    return completed.every(({ archived }) => archived) ? recapOf(completed) : "";
  }

  async #applyWishes(session: Session): Promise<void> {
    const [choice, planning] = [this.#choice, this.#planning];
    if (choice) await session.configure({ type: "option", id: "model", value: choice.model });
    if (choice?.effort) await session.configure({ type: "option", id: "reasoning_effort", value: choice.effort });
    if (planning !== undefined)
      await session.configure({ type: "option", id: "collaboration_mode", value: planning ? "plan" : "default" });
    if (this.#choice === choice) this.#choice = undefined;
    if (this.#planning === planning) this.#planning = undefined;
    // Codex does not report an effort that is the model's default.
    if (choice || modelOf(session).model !== this.#model?.model) this.#model = choice ?? modelOf(session);
  }

  /** Only a thread that is gone is given up. One that is locked, or that Codex cannot load for now, is tried again. */
  async #resume(): Promise<void> {
    const stale = this.#live;
    if (stale && !stale.staleness && stale.shell === this.#shell) return;
    this.#isRestoring = true;
    this.#showStatus();
    try {
      await this.#closeSession();
      if (stale?.staleness === "signedOut") await this.core.runtime.restart();
      await this.#openSession();
    } catch (error) {
      const isGone =
        (error instanceof SessionError && error.kind === "notFound") || refusalOf(error) === "unknownThread";
      if (!isGone) throw error;
      this.#threadId = undefined;
      for (const entry of this.#transcript.entries) entry.archived ||= !isUnfinished(entry);
      this.#transcript.replace(this.#transcript.entries);
      const message = "Codex no longer has this conversation. The next prompt starts a new one, with a recap.";
      if (this.#transcript.entries.some(({ archived }) => archived)) this.core.emit({ type: "problem", message });
      await this.#save();
    } finally {
      this.#isRestoring = false;
    }
  }

  async #openSession(): Promise<LiveSession> {
    const { core } = this;
    const [threadId, shell, transcript] = [this.#threadId, this.#shell, this.#transcript];
    const tools = conversationTools(core, this.waiting, () => this.#live?.receipt);
    const opened = await openConversation(core, { threadId, isUnmarked: this.#isUnmarked, shell, tools });
    const { session } = opened;
    if (threadId) {
      const stored = await storedEntries(core, session).catch(async (error) => {
        await session.close().catch(() => {});
        throw error;
      });
      transcript.replace(reconcile(transcript.entries, stored));
    }
    const history = this.#undo.history(session.id);
    this.#live = new LiveSession(core, {
      ...opened,
      shell,
      transcript,
      history,
      statusChanged: () => this.#showStatus(),
      modelChanged: (choice) => {
        this.#model = choice;
      },
      recovered: () => void this.open(),
      ended: () => this.#save(),
    });
    [this.#threadId, this.#model] = [session.id, modelOf(session)];
    await this.#save();
    return this.#live;
  }

  async #closeSession(): Promise<void> {
    await this.#live?.close();
    this.#live = undefined;
  }

  #restore(direction: "undo" | "redo", id: string | undefined): Promise<UndoOutcome> {
    return this.#steps.run(async () => {
      await this.#load();
      this.#checkIdle(direction);
      const turn = turnToRestore(this.core, direction, id, this.#threadId);
      const outcome = await restoreTurn(this.core, direction, turn, this.#undo.history(turn.threadId ?? "none"));
      const entry = this.#transcript.entries.find((one) => one.id === turn.exchange);
      if (entry) this.#transcript.announce(entry);
      return outcome;
    });
  }

  async #runOwnCommand(prompt: string, name: OwnCommand): Promise<string> {
    this.#checkIdle(`send /${name}`);
    const text =
      name === "diff" ? latestDiff(this.core, this.#threadId) : (await this.#restore(name, undefined)).summary;
    const entry = this.#transcript.add(prompt, "running");
    this.#transcript.begin(entry);
    this.#transcript.apply({ type: "message", role: "agent", id: entry.id, content: [{ type: "text", text }] });
    this.#transcript.end(entry, { state: "completed" });
    return entry.id;
  }

  #save(): Promise<unknown> {
    return this.#saved.save(() => ({
      threadId: this.#threadId,
      isUnmarked: this.#isUnmarked,
      choice: this.#choice,
      entries: this.#transcript.entries,
    }));
  }

  #showStatus(): void {
    const live = this.#live?.status;
    const status: ConversationStatus = {
      ...(this.#isBusy ? { phase: "running", operation: "Working", startedAt: Date.now() } : { phase: "idle" }),
      ...live,
      ...(this.#isRestoring && { phase: "restoring" }),
      current: this.#model,
      next: this.#choice,
      error: this.#error,
      shell: this.#shell,
      planning: this.#planning ?? live?.planning ?? false,
    };
    this.core.emit({ type: "status", status });
  }
}

function modelOf(session: Session): ModelChoice {
  const { model, effort } = session.settings;
  return { model, effort: effort ?? undefined };
}

function explain(error: unknown): string {
  return refusalOf(error) === "threadLocked" ? LOCKED : messageOf(error);
}

/** The thread's exchanges as Codex has them, oldest first. */
async function storedEntries({ workspace }: Core, session: Session): Promise<Entry[]> {
  const replay = new Transcript({ root: workspace.root, emit: () => {}, changesOf: () => undefined });
  for await (const updates of session.history()) for (const update of updates) replay.apply(update);
  if (replay.current) replay.end(replay.current, { state: "completed" });
  return replay.entries;
}
