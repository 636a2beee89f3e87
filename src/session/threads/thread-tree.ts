import { messageOf } from "../../base/errors.js";
import type { Log } from "../../base/log.js";
import { type Deferred, deferred } from "../../base/waiting.js";
import { ignoring } from "../../codex/errors.js";
import { type CodexEvent, threadIdOf } from "../../codex/events.js";
import type { Thread as ThreadInfo, Turn } from "../../codex/generated/protocol.js";
import { collect } from "../../codex/paging.js";
import type { Request } from "../../codex/protocol.js";
import { CONFIRM_STOP_MS, STOP_DEADLINE_MS } from "../../codex/stop-deadline.js";
import { type Ancestry, findAncestor, stopDescendants, unloadDescendants } from "../../codex/thread/tree.js";
import type { CodexClient } from "../codex-client.js";
import { internalError } from "../errors.js";
import { CANCELLED, type Outcome, outcomeOfTurn } from "../outcome.js";
import { type ProjectionContext, subagentsOf } from "../projection/items.js";
import type { Update } from "../updates.js";
import { EventQueue } from "./event-queue.js";
import type { RunningWork } from "./running-work.js";
import { SessionThread } from "./session-thread.js";

/** How long a stop waits for its last events to be shown. They may be held behind a replay for much longer. */
const SHOW_STOP_MS = STOP_DEADLINE_MS - CONFIRM_STOP_MS;

interface TreeParts {
  codex: CodexClient;
  root: ThreadInfo;
  projection: ProjectionContext;
  log: Log;
  send(update: Update, threadId: string): void;
  /** Gets each event before it is shown. */
  onEvent(event: CodexEvent): void;
  /** Gets each event that is not a subagent's, after it is shown. */
  onRootEvent(event: CodexEvent): void;
  /** Resolves when the subscribers have caught up. */
  drained(): Promise<unknown>;
}

/** A session's root thread and its subagents. A thread counts as one only after Codex has confirmed its ancestry. */
export class ThreadTree {
  readonly root: SessionThread;
  readonly queue: EventQueue;
  readonly #threads = new Map<string, SessionThread>();
  /** The subagents' running turns. The root's are followed by the session's work. */
  readonly #turns = new Map<SessionThread, { rootTurnId: string | null; ended: Deferred<void> }>();
  readonly #request: Request;
  /** Set once work has gone on without a connection, after which history may know more than the events tell. */
  #hasMissedEvents = false;
  /** From the loss of a connection that work survives, until the threads have been resumed. */
  #isRecovering = false;

  constructor(private readonly parts: TreeParts) {
    const { codex, log } = parts;
    this.#request = codex.request.bind(codex);
    this.root = this.#add(parts.root, undefined, parts.projection);
    this.queue = new EventQueue({
      onError: (error) => log.write("error", `An event of session ${this.root.id} failed: ${messageOf(error)}`),
      // Only a replay to a subscriber that has stopped reading holds the queue for long.
      onBacklog: () => codex.pauseUntil(parts.drained()),
    });
  }

  get(threadId: string): SessionThread | undefined {
    return this.#threads.get(threadId);
  }

  /** Ancestors come before their descendants. */
  get all(): SessionThread[] {
    return [...this.#threads.values()];
  }

  get hasWorkingSubagents(): boolean {
    return this.#turns.size > 0;
  }

  receive(event: CodexEvent): void {
    this.queue.run(() => {
      this.parts.onEvent(event);
      const lookUp = this.#lookUpFor(event);
      if (lookUp) this.queue.holdUntil(lookUp, () => this.#show(event));
      else this.#show(event);
    });
  }

  /** Announces a thread and its ancestors, if they descend from the root. */
  async find(threadId: string): Promise<boolean> {
    const ancestry = await findAncestor(this.#request, threadId, (id) => this.#threads.has(id));
    if (ancestry) this.adopt(ancestry);
    return ancestry !== undefined;
  }

  /** Announces the stored subagents too. */
  async findAll(): Promise<void> {
    const params = { ancestorThreadId: this.root.id, limit: 100 };
    for await (const { id } of this.parts.codex.list("thread/list", params)) await this.find(id);
  }

  adopt({ path }: Ancestry): void {
    for (const info of path.filter(({ id }) => !this.#threads.has(id))) {
      const parent = this.get(info.parentThreadId ?? "") ?? this.root;
      parent.send(announcementOf(this.#add(info, parent, { cwd: info.cwd })));
    }
  }

  /** Shows what the threads were doing when they were joined, before any later event. */
  join(runningWork: RunningWork[]): void {
    for (const { info, backgroundCommands, missed } of runningWork) {
      const thread =
        this.get(info.id) ?? this.#add(info, this.get(info.parentThreadId ?? "") ?? this.root, { cwd: info.cwd });
      this.queue.run(() => {
        for (const item of backgroundCommands)
          thread.observe({ method: "item/started", params: { item } } as CodexEvent);
        thread.endTurn("completed");
        thread.reportState();
      });
      for (const event of missed) this.receive(event);
    }
  }

  /** The subagents below a thread that work for this turn of the root. */
  workingFor(rootTurnId: string | null | undefined, below = this.root): SessionThread[] {
    return below.descendants.filter(
      (thread) => this.#turns.has(thread) && this.#turns.get(thread)?.rootTurnId === rootTurnId,
    );
  }

  /** A subagent, if it is working, and the subagents that work with it. What earlier turns have started goes on. */
  withWorkingDescendants(subagent: SessionThread): SessionThread[] {
    const turn = this.#turns.get(subagent);
    return turn ? [subagent, ...this.workingFor(turn.rootTurnId, subagent)] : [];
  }

  /** Stops subagents that work for the same turn, and resolves once each has said so. */
  async stop(subagents: SessionThread[], below: SessionThread): Promise<void> {
    const [first] = subagents;
    if (!first) return;
    const earlier = subagents.flatMap(({ timeline }) => timeline.backgroundCommands);
    const stopped = stopDescendants(this.#request, below.id, {
      including: subagents.map(({ id }) => id),
      rootTurnId: this.#turns.get(first)?.rootTurnId,
      spares: (itemId) => earlier.includes(itemId),
    });
    await this.parts.codex.unlessFrozen(stopped);
    const ended = Promise.all(subagents.map((thread) => this.#turns.get(thread)?.ended.promise));
    await this.parts.codex.clock.settlesWithin(ended, SHOW_STOP_MS);
  }

  /** The root's interrupt stops the subagents that Codex lists for that turn. This stops any others. */
  async stopAfter(interrupted: Promise<void>, rootTurnId: string | undefined): Promise<void> {
    const [{ status }] = await Promise.allSettled([interrupted]);
    await this.parts.codex.clock.settlesWithin(this.queue.caughtUp(), SHOW_STOP_MS);
    if (status === "rejected") return;
    // An ended command's output can come after the reply to the request that ended it.
    const shown = this.parts.codex.clock.settlesWithin(this.root.timeline.commandsEnded(), SHOW_STOP_MS);
    await Promise.all([shown, this.stop(this.workingFor(rootTurnId), this.root)]);
  }

  /**
   * The default model's subagents refuse a change of settings, and their root remembers the rights of unloaded ones.
   * Once both have been unloaded, a subagent that is used again gets the root's current rights. Tells whether the root
   * must be reloaded for that.
   */
  async unloadSubagents(): Promise<boolean> {
    const ids = this.root.descendants.map(({ id }) => id);
    if (ids.length === 0) return false;
    await unloadDescendants(this.#request, this.root.id, ids);
    // An ephemeral thread's subagents are gone for good.
    return !this.root.info.ephemeral;
  }

  /** Reports the end of all that is open, deepest first, because Codex has gone or the session is closing. */
  endAll(outcome: Outcome): void {
    for (const thread of this.all.reverse()) this.#end(thread, outcome);
  }

  #add(info: ThreadInfo, parent: SessionThread | undefined, projection: ProjectionContext): SessionThread {
    const { log, send } = this.parts;
    const thread = new SessionThread(info, parent, projection, log, (update) => send(update, info.id));
    this.#threads.set(info.id, thread);
    return thread;
  }

  /** What must be learnt before the event can be shown. */
  #lookUpFor({ method, params }: CodexEvent): Promise<unknown> | undefined {
    if (method === "item/started" || method === "item/completed") {
      // A subagent is announced before any update names it.
      const unknown = subagentsOf(params.item).filter((id) => !this.#threads.has(id));
      return unknown.length > 0 ? Promise.allSettled(unknown.map((id) => this.find(id))) : undefined;
    }
    // Around a reconnect, this can be the only news of a turn that has ended well.
    const closed = method === "thread/closed" && this.#hasMissedEvents ? this.get(params.threadId) : undefined;
    return closed && this.#turns.has(closed) ? this.#catchUp(closed) : undefined;
  }

  #show(event: CodexEvent): void {
    const thread = this.get(threadIdOf(event) ?? "") ?? this.root;
    thread.observe(event);
    if (event.method === "item/agentMessage/delta") return;
    if (thread !== this.root) return this.#followSubagent(thread, event);
    this.#followConnection(event);
    this.parts.onRootEvent(event);
  }

  #followSubagent(subagent: SessionThread, { method, params }: CodexEvent): void {
    if (method === "turn/started") {
      this.#turns.set(subagent, { rootTurnId: params.turn.rootTurnId, ended: deferred() });
      subagent.begin();
    } else if (method === "turn/completed") this.#completeTurn(subagent, params.turn);
    else if (method === "thread/closed") this.#end(subagent, CANCELLED);
  }

  #followConnection({ method, params }: CodexEvent): void {
    const { root } = this;
    if (method === "sdk/connectionLost") {
      this.#hasMissedEvents ||= params.workSurvives;
      if (!params.workSurvives) return this.endAll({ stopReason: "error", error: internalError(params.message) });
    }
    // The recovery is about to tell how the turn and the background commands have ended.
    if (method === "thread/closed" && !this.#isRecovering) this.#end(root, CANCELLED);
    if (!this.#hasMissedEvents) return;
    // A failed attempt may have got far enough to show the work as running again.
    if (method === "sdk/connectionLost" || method === "sdk/reconnectFailed") {
      this.#isRecovering = true;
      for (const thread of this.all) thread.markStateUnknown();
    } else if (method === "sdk/sessionBackfilled") {
      const isWorking = root.activity !== "idle";
      if (isWorking) root.begin();
      for (const turn of params.turns)
        root.timeline.catchUp(turn, { onlyOpenItems: !isWorking || turn !== params.turns.at(-1) });
    } else if (method === "sdk/sessionRecovered") {
      this.#isRecovering = false;
      this.queue.holdUntil(Promise.all(this.all.map((thread) => this.#catchUp(thread))));
    }
  }

  /** Shows how a subagent's turn, and any thread's background commands, have fared while the connection was down. */
  async #catchUp(thread: SessionThread): Promise<void> {
    const { codex, log } = this.parts;
    const { id: threadId, timeline } = thread;
    try {
      const latest =
        this.#turns.has(thread) &&
        (await codex.request("thread/turns/list", { threadId, limit: 1, itemsView: "full" }));
      for (const turn of latest ? latest.data : []) {
        thread.begin();
        timeline.catchUp(turn);
        if (turn.status !== "inProgress") this.#completeTurn(thread, turn);
      }
      if (timeline.backgroundCommands.length > 0) {
        const listed = collect(codex.list("thread/backgroundTerminals/list", { threadId }));
        // A thread that could not be resumed has none.
        const running = (await listed.catch(ignoring("unknownThread", "threadClosing"))) ?? [];
        timeline.keepBackgroundCommands(running.map(({ itemId }) => itemId));
      }
      thread.reportState();
    } catch (error) {
      log.write("warn", `Catching up failed: ${messageOf(error)}`);
    }
  }

  #completeTurn(subagent: SessionThread, turn: Turn): void {
    subagent.endTurn(turn.status);
    this.#endTurn(subagent, outcomeOfTurn(turn));
  }

  #end(thread: SessionThread, outcome: Outcome): void {
    thread.timeline.endAll(outcome.stopReason === "error" ? "failed" : "cancelled");
    this.#endTurn(thread, outcome);
    thread.reportState();
  }

  #endTurn(subagent: SessionThread, outcome: Outcome): void {
    this.#turns.get(subagent)?.ended.resolve();
    if (this.#turns.delete(subagent)) subagent.end(outcome);
  }
}

/** The update that introduces a subagent. It is sent on its parent. */
export function announcementOf({ info }: SessionThread): Extract<Update, { type: "subagent" }> {
  const { id: sessionId, agentNickname, agentRole, cwd } = info;
  return {
    type: "subagent",
    sessionId,
    title: agentNickname ?? agentRole ?? "Subagent",
    description: agentRole ?? undefined,
    cwd,
  };
}
