import { messageOf } from "../../base/errors.js";
import type { CodexEvent } from "../../codex/events.js";
import type { RateLimitWindow } from "../../codex/generated/protocol.js";
import { SIGN_IN_ADVICE } from "../../session/errors.js";
import type { Outcome } from "../../session/outcome.js";
import type { Question as Asked } from "../../session/questions/question.js";
import type { Session } from "../../session/session.js";
import { isFinal, type Update } from "../../session/updates.js";
import type { RunningTurn, UndoHistory } from "../../undo/history.js";
import { Refusal } from "../../workspace/refusal.js";
import { MAX_KEPT_ANSWER_BYTES, TRUNCATION_MARK } from "../answer.js";
import type { ConversationStatus, ModelChoice, Reply } from "../api.js";
import type { Core } from "../core.js";
import { abridge } from "../text/document.js";
import type { Block } from "./attachments.js";
import { promptIn } from "./context.js";
import { HiddenCommands } from "./hidden-commands.js";
import type { Opened } from "./opening.js";
import { answerFor, questionFor } from "./questions.js";
import { Receipt } from "./receipt.js";
import type { Entry } from "./saved.js";
import type { Transcript } from "./transcript.js";

const MINUTES_PER_DAY = 24 * 60;

const LACKS =
  "This conversation began elsewhere, so it has none of the editor's tools: it sees no unsaved text and leaves no cards.";
const LACKS_WITH_SHELL = `${LACKS} Its edits go straight to disk, without waiting for review.`;
const LACKS_WITHOUT_SHELL = `${LACKS} Without the shell it can only talk.`;

interface Run {
  receipt: Receipt;
  startedAt: number;
  ranCommands: boolean;
  hidden: HiddenCommands;
}

interface LiveParts extends Opened {
  shell: boolean;
  transcript: Transcript;
  history: UndoHistory;
  statusChanged(): void;
  modelChanged(choice: ModelChoice): void;
  /** The client has brought the thread back as it was, which lets in any MCP server that was added since. */
  recovered(): void;
  /** An exchange has ended, so what is stored is behind. */
  ended(): Promise<unknown>;
}

/** The editor's view of an open session: it feeds the transcript, keeps receipts, and has buffers follow the disk. */
export class LiveSession {
  readonly session: Session;
  readonly shell: boolean;
  /** Set once Codex has been lost or signed out. The session is then opened anew, under the present configuration. */
  staleness: "lost" | "signedOut" | undefined;
  #run: Run | undefined;
  #ending: Promise<unknown> = Promise.resolve();
  #snapshot: Promise<RunningTurn | undefined> | undefined;
  /** The prompts that the session has, until they end. */
  readonly #sent = new Set<Entry>();
  readonly #meters: Pick<ConversationStatus, "contextPercent" | "limits"> = {};

  constructor(
    private readonly core: Core,
    private readonly parts: LiveParts,
  ) {
    [this.session, this.shell] = [parts.session, parts.shell];
    this.session.subscribe({
      update: (update, threadId) => (threadId === this.session.id ? this.#update(update) : undefined),
      question: (question) => this.#ask(question),
      event: (event) => this.#observe(event),
    });
  }

  get receipt(): Receipt | undefined {
    return this.#run?.receipt;
  }

  get status(): Partial<ConversationStatus> {
    const { settings } = this.session;
    const { questions } = this.session.snapshot();
    return {
      ...this.#meters,
      ...(this.#run && {
        phase: "running",
        operation: this.parts.transcript.operation,
        startedAt: this.#run.startedAt,
      }),
      planning: settings.collaborationMode?.mode === "plan",
      questions: questions.flatMap((question) => questionFor(question) ?? []),
      lacks: this.parts.isForeign ? (this.shell ? LACKS_WITH_SHELL : LACKS_WITHOUT_SHELL) : undefined,
    };
  }

  async submit(
    entry: Entry,
    content: Block[],
    { steer, signal }: { steer: boolean; signal: AbortSignal },
  ): Promise<void> {
    await this.#ending;
    if (!this.#run) await this.#takeSnapshot(entry);
    try {
      signal.throwIfAborted();
      this.#sent.add(entry);
      // A prompt with options of its own waits for a turn of its own.
      const { ended } = this.session.prompt({ content, messageId: entry.id, ...(!steer && { turn: {} }) });
      void ended.then((outcome) => this.#promptEnded(entry, outcome));
    } catch (error) {
      this.#sent.delete(entry);
      await this.#dropUnusedSnapshot();
      throw error;
    }
  }

  async answer(id: string, reply: Reply): Promise<void> {
    // Agreeing to a plan starts work that no prompt has taken a snapshot for.
    if (this.#run?.receipt.prompt === "") await this.#takeSnapshot({ prompt: "Carry out the plan" });
    const asked = this.session.snapshot().questions.find((question) => question.id === id);
    if (!asked) throw new Refusal("stale", "That question is no longer open.");
    this.session.answer(id, answerFor(asked, reply));
  }

  async interrupt(): Promise<void> {
    await this.session.cancel();
    await this.#ending;
  }

  async close(): Promise<void> {
    await this.session.close().catch(() => {});
    await this.#ending;
    await this.#dropUnusedSnapshot();
  }

  #update(update: Update): void {
    const { transcript, statusChanged } = this.parts;
    const { operation } = transcript;
    if (update.type === "options") this.#noteModel();
    if (update.type === "message" && update.role === "user" && this.#run?.receipt.prompt === "")
      Object.assign(this.#run, { receipt: new Receipt(this.core, promptIn(update.content)), startedAt: Date.now() });
    if (update.type === "state") {
      if (update.state.stopReason) this.#endRun(update.state);
      else if (update.state.state === "running") this.#run ??= this.#beginRun();
    } else if (update.type === "usage") this.#meters.contextPercent = Math.round((100 * update.used) / update.size);
    else if (update.type === "notice" && (update.severity === "info" || !this.#run)) {
      if (update.severity !== "info")
        this.core.emit({ type: "problem", message: [update.title, update.description].filter(Boolean).join(": ") });
    } else transcript.apply(update);
    if (update.type === "tool" || update.type === "checklist") this.#run?.hidden.explain();
    const isPatch = update.type === "tool" && update.content?.some(({ type }) => type === "changes");
    if (this.shell && (update.type === "terminal" || isPatch)) {
      if (this.#run) this.#run.ranCommands = true;
      if (update.type === "terminal" ? update.exit : isFinal(update.status)) this.#reload();
    }
    if (["state", "usage", "options"].includes(update.type) || transcript.operation !== operation) statusChanged();
  }

  #noteModel(): void {
    const { settings } = this.session;
    const { options } = this.session.choices();
    const effort = options.find(({ id }) => id === "reasoning_effort")?.value;
    this.parts.modelChanged({ model: settings.model, effort: typeof effort === "string" ? effort : undefined });
  }

  #observe({ method, params }: CodexEvent): void {
    if (method === "sdk/connectionLost") this.staleness ??= "lost";
    if (method === "sdk/reconnectSucceeded") this.parts.recovered();
    if (method === "thread/tokenUsage/updated") this.#run?.hidden.responded(params.tokenUsage.total.totalTokens);
    if (method !== "account/rateLimits/updated") return;
    const limits = [params.rateLimits.primary, params.rateLimits.secondary].flatMap((window) =>
      window ? limitOf(window) : [],
    );
    if (limits.length > 0) this.#meters.limits = limits;
    this.parts.statusChanged();
  }

  #ask(asked: Asked): void {
    const { statusChanged, isForeign } = this.parts;
    if (asked.type === "form") this.#run?.hidden.explain();
    if (asked.type === "raw") this.session.answer(asked.id, { type: "unsupported", reason: asked.whyNotShown });
    // Edits go through the buffers, wherever the thread has the tools for that.
    else if (asked.request?.method === "item/fileChange/requestApproval" && !isForeign)
      this.session.answer(asked.id, { type: "decline" });
    else {
      asked.closed.addEventListener("abort", statusChanged);
      statusChanged();
    }
  }

  #beginRun(): Run {
    const { transcript } = this.parts;
    const entry = [...this.#sent].find(({ state }) => state === "queued" || state === "running");
    if (entry) transcript.begin(entry);
    const receipt = new Receipt(this.core, entry?.prompt ?? "");
    receipt.begin().catch((error) => this.core.emit({ type: "problem", message: messageOf(error) }));
    return { receipt, startedAt: Date.now(), ranCommands: false, hidden: new HiddenCommands() };
  }

  #endRun(outcome: Outcome): void {
    const [run, entry] = [this.#run, this.parts.transcript.current];
    this.#run = undefined;
    if (outcome.stopReason === "error" && outcome.error.kind === "signInNeeded") this.staleness = "signedOut";
    // The prompts that wait were written on the assumption that this one would work.
    if (outcome.stopReason === "error") queueMicrotask(() => void this.session.cancel());
    if (!run || !entry) return;
    if (this.shell && run.hidden.mayHaveRun({ isCompleted: outcome.stopReason === "end_turn" })) {
      run.ranCommands = true;
      this.#reload();
    }
    const ending = { ...this.#endingOf(outcome), durationMs: Date.now() - run.startedAt };
    const settling = this.#settle(run, entry, ending).catch((error) =>
      this.core.emit({ type: "problem", message: messageOf(error) }),
    );
    this.#ending = this.session.holdPromptsUntil(settling);
  }

  async #settle(
    { receipt, ranCommands }: Run,
    entry: Entry,
    ending: Pick<Entry, "state" | "error" | "durationMs">,
  ): Promise<void> {
    const snapshot = this.#snapshot;
    this.#snapshot = undefined;
    try {
      const changes = await (await snapshot)?.end({
        ranTools: ranCommands || entry.activity.actions > 0 || receipt.hasEdits,
      });
      if (changes && ranCommands) await receipt.recordCommands(changes, { threadId: this.session.id });
      await receipt.end({
        state: ending.state === "completed" ? "answered" : ending.state === "failed" ? "failed" : "cancelled",
        answer: abridge(entry.answer, MAX_KEPT_ANSWER_BYTES, TRUNCATION_MARK),
        error: ending.error,
        exchange: entry.id,
        snapshot: changes?.problem ? undefined : changes?.id,
        ranCommands,
      });
    } finally {
      this.parts.transcript.end(entry, ending);
      this.parts.statusChanged();
    }
    await this.parts.ended();
    const [next] = this.#sent;
    if (next) await this.#takeSnapshot(next);
  }

  /** The prompt that a run ended in has its ending already. Any other was dropped before Codex took it. */
  async #promptEnded(entry: Entry, outcome: Outcome): Promise<void> {
    this.#sent.delete(entry);
    await this.#ending;
    const ending = this.#endingOf(outcome);
    const wasHeldBack = entry.state === "queued" && ending.state === "interrupted";
    this.parts.transcript.end(
      entry,
      wasHeldBack ? { state: "failed", error: "Not sent, as the turn before it did not finish." } : ending,
    );
    await Promise.all([this.#dropUnusedSnapshot(), this.parts.ended()]);
  }

  #endingOf(outcome: Outcome): Pick<Entry, "state" | "error"> {
    const { runtime } = this.core;
    if (outcome.stopReason === "end_turn") return { state: "completed" };
    if (outcome.stopReason !== "error" || runtime.isClosed) return { state: "interrupted" };
    return { state: "failed", error: outcome.error.message.replace(SIGN_IN_ADVICE, runtime.signInAdvice) };
  }

  #takeSnapshot({ prompt }: Pick<Entry, "prompt">): Promise<unknown> {
    this.#snapshot ??= this.parts.history.begin(this.core.workspace.root, { label: prompt });
    return this.#snapshot;
  }

  async #dropUnusedSnapshot(): Promise<void> {
    const snapshot = this.#snapshot;
    if (this.#run || this.#sent.size > 0) return;
    this.#snapshot = undefined;
    await (await snapshot)?.end({ ranTools: false });
  }

  #reload(): void {
    // A busy editor catches up before its next read or edit.
    this.core.host.reload?.().catch(() => {});
  }
}

function limitOf({ usedPercent, windowDurationMins: minutes }: RateLimitWindow): { name: string; percent: number } {
  const name = !minutes
    ? "limit"
    : minutes >= MINUTES_PER_DAY
      ? `${Math.round(minutes / MINUTES_PER_DAY)}d`
      : `${Math.round(minutes / 60)}h`;
  return { name, percent: Math.round(usedPercent) };
}
