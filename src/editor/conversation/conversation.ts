import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../base/errors.js";
import { abortable } from "../../base/waiting.js";
import { refusalOf } from "../../codex/errors.js";
import type { Thread } from "../../codex/thread/thread.js";
import { Refusal } from "../../workspace/refusal.js";
import { MAX_KEPT_ANSWER_BYTES, TRUNCATION_MARK } from "../answer.js";
import type { Conversation, ConversationStatus, ModelChoice } from "../api.js";
import type { Core } from "../core.js";
import { recapOf } from "../inline/prompt.js";
import { checkPrompt } from "../prompts.js";
import { NO_ENVIRONMENT } from "../runtime.js";
import { abridge } from "../text/document.js";
import { announce, runExchange } from "./exchange.js";
import { checkChoice, configuredModel, listModels } from "./models.js";
import { Receipt } from "./receipt.js";
import { MAX_ENTRIES, reconcile, storedEntries } from "./reconciling.js";
import { type Entry, type Saved, SavedConversation } from "./saved.js";
import { CONVERSATION_INSTRUCTIONS, conversationTools } from "./tools.js";

const MAX_QUEUED_PROMPTS = 32;
/** Dropping old exchanges redraws the whole transcript, so it is done seldom. Codex keeps them. */
const DROPPED_AT_ONCE = 50;
/** The Codex of an editor that was killed holds its threads for a moment longer. */
const RESUME_ATTEMPTS = 20;
const RESUME_PAUSE_MS = 250;

interface Running {
  receipt: Receipt;
  stop: AbortController;
  startedAt: number;
  operation: string;
}

/** The workspace's conversation: one stored thread, and the prompts that wait for it. */
export class Chat implements Conversation {
  #state: Saved = { entries: [] };
  #thread: Thread | undefined;
  #running: Running | undefined;
  #preview: ModelChoice | undefined;
  #error: string | undefined;
  #loading: Promise<void> | undefined;
  #restoring: Promise<void> | undefined;
  #opening: Promise<Thread> | undefined;
  #draining: Promise<void> | undefined;
  readonly #saved: SavedConversation;

  constructor(
    private readonly core: Core,
    folder: string | undefined,
  ) {
    this.#saved = new SavedConversation(folder, (message) => core.emit({ type: "problem", message }));
  }

  async open(): Promise<void> {
    await this.#load();
    this.#showTranscript();
    if (this.#state.threadId && !this.#thread) await this.#restore().catch(() => {});
    this.#showStatus();
    if (this.#thread || this.#error) return;
    try {
      this.#preview = await configuredModel(this.core);
    } catch (error) {
      this.#error = messageOf(error);
    }
    this.#showStatus();
  }

  async send(prompt: string): Promise<string> {
    checkPrompt(prompt);
    await this.#load();
    if (this.#queued().length >= MAX_QUEUED_PROMPTS)
      throw new Refusal("full", `${MAX_QUEUED_PROMPTS} prompts are queued already.`);
    const entry: Entry = {
      id: randomUUID(),
      prompt,
      answer: "",
      state: "queued",
      activity: { actions: 0, issues: 0, recent: [] },
    };
    this.#state.entries.push(entry);
    if (this.#state.entries.length > MAX_ENTRIES) {
      this.#state.entries.splice(0, DROPPED_AT_ONCE);
      this.#showTranscript();
    } else announce(this.core, entry, { withAnswer: true });
    this.#draining ??= this.#drain();
    await Promise.all([this.#save(), this.#saved.prompts(prompt)]);
    return entry.id;
  }

  async interrupt(): Promise<void> {
    this.#withdrawQueue("Not sent, as the turn before it was interrupted.");
    this.#running?.stop.abort();
    await this.#draining;
  }

  async clear(): Promise<void> {
    await this.#load();
    for (const entry of this.#state.entries) entry.cleared = entry.state !== "queued" && entry.state !== "running";
    this.#showTranscript();
    await this.#save();
  }

  async startNew(): Promise<void> {
    await this.#load();
    await this.interrupt();
    await Promise.allSettled([this.#restoring, this.#opening]);
    this.#dropThread();
    [this.#state, this.#error] = [{ entries: [] }, undefined];
    await this.#save();
    await this.open();
  }

  models(): ReturnType<Conversation["models"]> {
    return listModels(this.core);
  }

  async chooseModel(choice: ModelChoice): Promise<void> {
    await this.#load();
    this.#state.choice = await checkChoice(this.core, choice);
    this.#showStatus();
    await this.#save();
  }

  prompts(): Promise<string[]> {
    return this.#saved.prompts();
  }

  async recap(): Promise<string> {
    await this.#load();
    return recapOf(this.#state.entries.filter(({ state }) => state === "completed"));
  }

  async close(): Promise<void> {
    await this.interrupt();
    await Promise.allSettled([this.#loading, this.#restoring]);
    await this.#saved.close();
  }

  #load(): Promise<void> {
    this.#loading ??= this.#saved.load().then((stored) => {
      this.#state = stored ?? this.#state;
      for (const entry of this.#state.entries) {
        if (entry.state !== "queued" && entry.state !== "running") continue;
        Object.assign(entry, { state: "failed", error: "The editor closed before this was answered." });
      }
    });
    return this.#loading;
  }

  async #drain(): Promise<void> {
    for (let [entry] = this.#queued(); entry; [entry] = this.#queued()) await this.#run(entry);
    this.#draining = undefined;
  }

  async #run(entry: Entry): Promise<void> {
    const { core } = this;
    const running = {
      receipt: new Receipt(core, entry.prompt),
      stop: new AbortController(),
      startedAt: Date.now(),
      operation: "Starting",
    };
    const { signal } = running.stop;
    [this.#running, this.#error, entry.state] = [running, undefined, "running"];
    announce(core, entry);
    this.#showStatus();
    let outcome: Pick<Entry, "state" | "error">;
    try {
      await running.receipt.begin();
      this.#opening ??= this.#ready().finally(() => {
        this.#opening = undefined;
      });
      const thread = await abortable(this.#opening, signal);
      const { choice, entries } = this.#state;
      const isFirst = !entries.some(({ archived, state }) => !archived && state === "completed");
      outcome = await runExchange(core, thread, entry, {
        recap: isFirst ? recapOf(entries.filter(({ archived, state }) => archived && state === "completed")) : "",
        choice,
        signal,
        onStarted: () => {
          if (this.#state.choice === choice) this.#state.choice = undefined;
        },
        onOperation: (operation) => {
          running.operation = operation;
          this.#showStatus();
        },
      });
    } catch (error) {
      outcome = signal.aborted ? { state: "interrupted" } : { state: "failed", error: messageOf(error) };
    }
    if (core.runtime.isClosed && outcome.state === "failed") outcome = { state: "interrupted" };
    Object.assign(entry, outcome, { durationMs: Date.now() - running.startedAt });
    this.#running = undefined;
    announce(core, entry);
    // They were written on the assumption that this one would work.
    if (outcome.state === "failed") this.#withdrawQueue("Not sent, as the turn before it failed.");
    this.#showStatus();
    const state = outcome.state === "completed" ? "answered" : outcome.state === "failed" ? "failed" : "cancelled";
    const answer = abridge(entry.answer, MAX_KEPT_ANSWER_BYTES, TRUNCATION_MARK);
    await Promise.all([running.receipt.end({ state, answer, error: entry.error }), this.#save()]);
  }

  async #ready(): Promise<Thread> {
    if (this.#restoring || (this.#state.threadId && !this.#thread)) await this.#restore();
    if (this.#thread) return this.#thread;
    const thread = this.#adopt(await this.core.runtime.start(this.#plan()));
    await this.#save();
    return thread;
  }

  #plan() {
    const tools = conversationTools(this.core, () => this.#running?.receipt);
    return { instructions: CONVERSATION_INSTRUCTIONS, tools, ephemeral: false };
  }

  #adopt(thread: Thread): Thread {
    [this.#thread, this.#state.threadId] = [thread, thread.id];
    thread.on(({ method, params }) => {
      if (this.#thread !== thread) return;
      if (method === "thread/settings/updated") this.#showStatus();
      if (method !== "sdk/connectionLost" || this.core.runtime.isClosed) return;
      if (params.willRecover) this.#restore().catch(() => {});
      else this.#thread = undefined;
    });
    return thread;
  }

  /** Rejects if Codex cannot be reached, which leaves the thread to be tried again. */
  #restore(): Promise<void> {
    this.#restoring ??= this.#resume().finally(() => {
      this.#restoring = undefined;
      this.#showTranscript();
      this.#showStatus();
    });
    this.#showStatus();
    return this.#restoring;
  }

  async #resume(): Promise<void> {
    const { runtime, workspace } = this.core;
    const threadId = this.#state.threadId ?? "";
    for (let attempt = 1; ; attempt++) {
      try {
        await this.#releaseRecovered();
        await this.#adopt(await runtime.resume(threadId, this.#plan())).updateSettings(NO_ENVIRONMENT);
        const stored = await storedEntries(await runtime.codex(), threadId, workspace.root);
        [this.#state.entries, this.#error] = [reconcile(this.#state.entries, stored), undefined];
        break;
      } catch (error) {
        const refusal = refusalOf(error);
        if (!refusal || refusal === "badConfiguration") {
          this.#error = messageOf(error);
          throw error;
        }
        if (attempt < RESUME_ATTEMPTS && refusal === "threadLocked") await sleep(RESUME_PAUSE_MS);
        else {
          this.#archive(messageOf(error));
          break;
        }
      }
    }
    await this.#save();
  }

  /** After a crash the client brings the thread back as it was, which lets in any MCP server added since. */
  async #releaseRecovered(): Promise<void> {
    const thread = this.#thread;
    // This waits until the client has it back.
    await thread?.updateSettings(NO_ENVIRONMENT);
    await thread?.close();
    this.#thread = undefined;
  }

  #archive(reason: string): void {
    this.#dropThread();
    for (const entry of this.#state.entries) entry.archived ||= entry.state !== "queued" && entry.state !== "running";
    this.core.emit({
      type: "problem",
      message: `The conversation could not be resumed (${reason}). The next prompt starts a new one, with a recap.`,
    });
  }

  #dropThread(): void {
    this.#thread?.close().catch(() => {});
    [this.#thread, this.#state.threadId] = [undefined, undefined];
  }

  #queued(): Entry[] {
    return this.#state.entries.filter(({ state }) => state === "queued");
  }

  #withdrawQueue(error: string): void {
    for (const entry of this.#queued()) announce(this.core, Object.assign(entry, { state: "failed", error }));
  }

  #save(): Promise<unknown> {
    return this.#saved.save(() => this.#state);
  }

  #showTranscript(): void {
    const visible = this.#state.entries.filter(({ cleared }) => !cleared);
    this.core.emit({
      type: "transcript",
      exchanges: visible.map(({ cleared, ...exchange }) => structuredClone(exchange)),
    });
  }

  #showStatus(): void {
    const settings = this.#thread?.settings;
    const status: ConversationStatus = {
      phase: this.#restoring ? "restoring" : this.#running ? "running" : "idle",
      operation: this.#running?.operation,
      startedAt: this.#running?.startedAt,
      current: settings ? { model: settings.model, effort: settings.effort ?? undefined } : this.#preview,
      next: this.#state.choice,
      error: this.#error,
    };
    this.core.emit({ type: "status", status });
  }
}
