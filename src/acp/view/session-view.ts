import type { CodexEvent } from "../../codex/events.js";
import type { CodexClient } from "../../session/codex-client.js";
import type { Question } from "../../session/questions/question.js";
import type { Session, ThreadSnapshot } from "../../session/session.js";
import type { Update } from "../../session/updates.js";
import { type Client, takesStatusPushes } from "../client.js";
import { ask } from "./asking.js";
import { childPlacement, foldedPlacement, type Placement } from "./placement.js";

/** For a client that shows a session as busy only during a prompt of its own. */
const STILL_WORKING: Update = {
  type: "notice",
  severity: "info",
  series: "still working",
  title: "Joined while Codex was working. Send a message to steer it, or /stop",
};

/** One session as an ACP client sees it: where each of its threads appears, its replay, and its questions. */
export class SessionView {
  readonly #root: Placement;
  /** The threads that the client has been told of. */
  readonly #placements = new Map<string, Placement & { parentId?: string }>();
  /** Aborts when the root's running work ends. */
  #run = new AbortController();
  /** The questions that the client is being asked. */
  readonly #asking = new Set<string>();
  #isThreadIdle = true;
  #isClosed = false;

  constructor(
    readonly session: Session,
    /** The connection that the session lives on. */
    readonly codex: CodexClient,
    private readonly client: Client,
  ) {
    this.#root = { sessionId: session.id, outlet: client.outlet(session.id, session.settings.cwd) };
    this.#placements.set(session.id, this.#root);
  }

  /** Starts to show the session, which the client must know of by now. */
  follow(): void {
    const { session, client } = this;
    session.subscribe({
      update: (update, threadId) => this.send(update, threadId),
      question: (question) => void this.#ask(question),
      event: takesStatusPushes(client) ? (event) => this.#pushThreadStatus(event) : undefined,
      drained: () => client.written(),
    });
  }

  placementOf(threadId: string): Placement | undefined {
    return this.#placements.get(threadId);
  }

  send(update: Update, threadId = this.session.id): void {
    const placement = this.#placements.get(threadId);
    if (!placement || this.#isClosed) return;
    if (update.type === "subagent") return this.#announce(update, threadId, placement);
    placement.outlet.send(this.#withKnownSessions(update));
    if (update.type !== "state") return;
    const { state } = update;
    if (placement.parentId) this.send({ type: "subagent", sessionId: threadId, state }, placement.parentId);
    else if (state.stopReason) {
      this.#run.abort();
      this.#run = new AbortController();
    }
  }

  /** Tells a client that resumes where things stand, after the history if it wants that. */
  async recap(withHistory: boolean): Promise<void> {
    const { session, client } = this;
    const recapped = (async () => {
      await (withHistory ? this.#replay(session.id, new Set()) : this.#announceSubagents());
      const { isWatching, isBusy } = session.snapshot();
      if (isWatching && isBusy && !client.features.unpromptedWork) this.send(STILL_WORKING);
      // A client that can only append would show the running items twice.
      if (!withHistory && !client.features.upserts) return;
      for (const { id, runningItems } of session.snapshot().threads)
        for (const update of runningItems()) this.send(update, id);
    })();
    session.holdEventsUntil(recapped);
    await session.holdPromptsUntil(recapped);
    await session.caughtUp();
    const { title, threads, questions } = session.snapshot();
    if (title) this.send({ type: "title", title });
    for (const { id, state } of threads.reverse()) this.send({ type: "state", state }, id);
    // In a shared session, a question that this client has not answered stays open.
    for (const question of questions) void this.#ask(question);
  }

  close(): void {
    this.#isClosed = true;
    for (const { outlet } of this.#placements.values()) outlet.close();
  }

  #pushThreadStatus({ method, params }: CodexEvent): void {
    if (method !== "thread/status/changed" || params.threadId !== this.session.id || this.#isClosed) return;
    const { threadId: sessionId, status: threadStatus } = params;
    // Opening, reloading and closing a thread are our business, and no news to the client.
    if (threadStatus.type === "notLoaded" || (threadStatus.type === "idle" && this.#isThreadIdle)) return;
    this.#isThreadIdle = threadStatus.type === "idle";
    const update = { sessionUpdate: "session_info_update", _meta: { codex: { threadStatus } } };
    this.client.notify("session/update", { sessionId, update });
  }

  async #ask(question: Question): Promise<void> {
    if (this.#asking.has(question.id)) return;
    const { session, client } = this;
    const placement = this.placementOf(question.threadId) ?? this.#root;
    this.#asking.add(question.id);
    await ask(question, { session, client, placement, runEnded: this.#run.signal });
    this.#asking.delete(question.id);
  }

  #announce(update: Extract<Update, { type: "subagent" }>, parentId: string, parent: Placement): void {
    const { sessionId: threadId, title = "", cwd = "" } = update;
    const hasChildSessions = this.client.features.subagents;
    if (!this.#placements.has(threadId)) {
      const placement = hasChildSessions
        ? childPlacement(this.client.outlet(threadId, cwd), threadId, parentId)
        : foldedPlacement(this.#root, threadId, title);
      this.#placements.set(threadId, { ...placement, parentId });
    }
    if (hasChildSessions) parent.outlet.send(update);
  }

  /** Leaves out references to threads that the client has not been told of, such as those of a fork's source. */
  #withKnownSessions(update: Update): Update {
    if (update.type !== "tool" || !update.content) return update;
    const content = update.content.filter((part) => part.type !== "session" || this.#placements.has(part.sessionId));
    return { ...update, content };
  }

  get #subagents(): ThreadSnapshot[] {
    return this.session.snapshot().threads.slice(1);
  }

  async #announceSubagents(): Promise<void> {
    for (const { announcement, parentId } of this.#subagents) this.send(announcement, parentId);
    if (this.client.features.subagents) await this.session.announceStoredSubagents();
  }

  /** Sends a thread's stored history, with that of the subagents that it names. None of it goes back to the model. */
  async #replay(threadId: string, replayed: Set<string>): Promise<void> {
    let isComplete = false;
    replayed.add(threadId);
    this.send({ type: "replayStarted" }, threadId);
    try {
      for await (const updates of this.session.history(threadId)) {
        for (const update of updates) {
          const parts = update.type === "tool" ? (update.content ?? []) : [];
          for (const part of parts) if (part.type === "session") await this.#replaySubagent(part.sessionId, replayed);
          this.send(update, threadId);
        }
        // This bounds the memory of a replay.
        await this.client.written();
      }
      // A running subagent may not be in history yet.
      if (threadId === this.session.id) for (const { id } of this.#subagents) await this.#replaySubagent(id, replayed);
      isComplete = true;
    } finally {
      this.send({ type: "replayEnded", isComplete }, threadId);
    }
  }

  async #replaySubagent(threadId: string, replayed: Set<string>): Promise<void> {
    if (replayed.has(threadId)) return;
    replayed.add(threadId);
    const wasKnown = this.#placements.has(threadId);
    if (!(await this.session.hasThread(threadId))) return;
    const subagent = this.#subagents.find(({ id }) => id === threadId);
    if (!subagent?.parentId) return;
    await this.#replaySubagent(subagent.parentId, replayed);
    if (wasKnown || !this.#placements.has(threadId)) this.send(subagent.announcement, subagent.parentId);
    await this.#replay(threadId, replayed);
  }
}
