import type * as acp from "@agentclientprotocol/sdk/experimental/v2/unstable";
import type { CodexEvent } from "../../codex/events.js";
import type { Turn } from "../../codex/generated/protocol.js";
import type { Outlet } from "../client.js";
import type { Log } from "../log.js";
import type { ProjectionContext } from "../projection/items.js";
import { noticeOf } from "../projection/notices.js";
import { Timeline } from "../projection/timeline.js";
import type { Notice, State, ToolCall, Update } from "../update.js";
import type { Outcome } from "./outcome.js";

/** Where a thread appears to the client. */
export interface Placement {
  /** The ACP session that carries the thread's updates and requests. */
  sessionId: string;
  outlet: Outlet;
  /** A tool call as the client knows it, when that differs from how the thread does. */
  present?(call: ToolCall): ToolCall;
}

interface ConversationOptions {
  threadId: string;
  placement: Placement;
  projection: ProjectionContext;
  log: Log;
  subagents: { busyChildrenOf(threadId: string): string[]; withKnownSessions(update: Update): Update };
  onState?(state: State): void;
}

/** One thread as its client sees it, be it a session's own or a subagent's: its items and its state. */
export class Conversation {
  readonly threadId: string;
  readonly placement: Placement;
  readonly timeline: Timeline;
  #activity: "idle" | "running" | "unknown" = "idle";
  #reported = JSON.stringify({ state: "idle", background: [] });
  #isClosed = false;
  #stoppedTurnId: string | undefined;
  /** Codex repeats these to all whenever any thread starts. */
  readonly #deprecations = new Set<string>();
  /** The open requests to the client. Those that block the work are marked `true`. */
  readonly #questions = new Map<AbortController, boolean>();

  constructor(private readonly options: ConversationOptions) {
    this.threadId = options.threadId;
    this.placement = options.placement;
    this.timeline = new Timeline(options.projection, (update) => this.send(update));
  }

  get projection(): ProjectionContext {
    return this.options.projection;
  }

  get isWorking(): boolean {
    return this.#activity === "running";
  }

  get background(): acp.BackgroundWork[] {
    const terminals = this.timeline.backgroundCommands.map((terminalId) => ({ type: "terminal", terminalId }) as const);
    const subagents = this.options.subagents
      .busyChildrenOf(this.threadId)
      .map((sessionId) => ({ type: "subagent", sessionId }) as const);
    return [...terminals, ...subagents];
  }

  get state(): State {
    const isBlocked = this.isWorking && [...this.#questions.values()].includes(true);
    return { state: isBlocked ? "requires_action" : this.#activity, background: this.background } as State;
  }

  send(update: Update): void {
    if (!this.#isClosed) this.placement.outlet.send(this.options.subagents.withKnownSessions(update));
  }

  notify({ severity, title, description }: Notice): void {
    const { log } = this.options;
    log.write(severity === "info" ? "info" : "warn", description ? `${title}: ${description}` : title);
    this.send({
      type: "notice",
      severity,
      title: log.redact(title),
      description: description && log.redact(description),
    });
  }

  observe(event: CodexEvent): void {
    this.timeline.observe(event);
    if (event.method === "item/agentMessage/delta") return;
    if (event.method === "deprecationNotice") {
      if (this.#deprecations.has(event.params.summary)) return;
      this.#deprecations.add(event.params.summary);
    }
    const notice = noticeOf(event);
    if (notice) this.notify(notice);
    else if (event.method === "item/completed") this.report();
    else if (event.method === "turn/completed" && event.params.turn.status === "interrupted") {
      this.#stoppedTurnId = event.params.turn.id;
    } else if (event.method === "thread/tokenUsage/updated") {
      const { last, modelContextWindow: size } = event.params.tokenUsage;
      if (size) this.send({ type: "usage", used: last.totalTokens, size });
    }
  }

  /** Whether this is the turn that was last interrupted. */
  hasStopped(turnId: string | null): boolean {
    return turnId === this.#stoppedTurnId;
  }

  begin(): void {
    this.#activity = "running";
    this.report();
  }

  endTurn({ status }: Turn): void {
    this.timeline.endTurn(status === "inProgress" ? "interrupted" : status);
  }

  end(outcome: Outcome): void {
    this.#activity = "idle";
    if (outcome.stopReason === "error") outcome.error.message = this.options.log.redact(outcome.error.message);
    const error = outcome.stopReason === "error" ? outcome.error.toErrorResponse() : undefined;
    this.#reported = JSON.stringify(this.state);
    this.#announce({ ...this.state, ...outcome, error } as State);
  }

  /** For when the work may be going on where we cannot see it. */
  loseSight(): void {
    if (this.isWorking) this.#activity = "unknown";
    this.report();
  }

  /** Sends the state if it has changed. Only the idle that ends work has a stop reason. */
  report({ always = false } = {}): void {
    const { state } = this;
    const json = JSON.stringify(state);
    if (json === this.#reported && !always) return;
    this.#reported = json;
    this.#announce(state);
  }

  /** Asks the client something. The signal aborts when the question is withdrawn. */
  async ask<Answer>(blocksWork: boolean, ask: (withdrawal: AbortController) => Promise<Answer>): Promise<Answer> {
    const withdrawal = new AbortController();
    if (this.#isClosed) withdrawal.abort();
    this.#questions.set(withdrawal, blocksWork);
    this.report();
    try {
      return await ask(withdrawal);
    } finally {
      this.#questions.delete(withdrawal);
      // Withdrawn questions belong to work that is about to report its end.
      if (!withdrawal.signal.aborted || withdrawal.signal.reason === "expired") this.report();
    }
  }

  withdrawQuestions(): void {
    for (const withdrawal of this.#questions.keys()) withdrawal.abort();
  }

  close(): void {
    this.withdrawQuestions();
    this.#isClosed = true;
    this.placement.outlet.close();
  }

  #announce(state: State): void {
    this.send({ type: "state", state });
    this.options.onState?.(state);
  }
}
