import type { Log } from "../../base/log.js";
import type { CodexEvent } from "../../codex/events.js";
import type { Thread as ThreadInfo, Turn } from "../../codex/generated/protocol.js";
import type { Outcome } from "../outcome.js";
import type { ProjectionContext } from "../projection/items.js";
import { noticeOf } from "../projection/notices.js";
import { Timeline } from "../projection/timeline.js";
import type { BackgroundWork, Notice, State, Update } from "../updates.js";

/** One thread of a session as its user sees it, be it the root or a subagent: its items and its state. */
export class SessionThread {
  readonly id: string;
  readonly timeline: Timeline;
  readonly children: SessionThread[] = [];
  /** How many open questions the work waits for. */
  blockingQuestions = 0;
  #activity: "idle" | "running" | "unknown" = "idle";
  #reported = JSON.stringify({ state: "idle", background: [] });
  #interruptedTurnId: string | undefined;
  /** Codex repeats these to all whenever any thread starts. */
  readonly #deprecations = new Set<string>();

  constructor(
    readonly info: ThreadInfo,
    readonly parent: SessionThread | undefined,
    readonly projection: ProjectionContext,
    readonly log: Log,
    readonly send: (update: Update) => void,
  ) {
    this.id = info.id;
    this.timeline = new Timeline(projection, send);
    parent?.children.push(this);
  }

  get activity(): "idle" | "running" | "unknown" {
    return this.#activity;
  }

  get state(): State {
    const isBusy = ({ activity, state }: SessionThread) => activity === "running" || state.background.length > 0;
    const background: BackgroundWork[] = [
      ...this.timeline.backgroundCommands.map((terminalId) => ({ type: "terminal", terminalId }) as const),
      ...this.children.filter(isBusy).map(({ id: sessionId }) => ({ type: "subagent", sessionId }) as const),
    ];
    const isBlocked = this.#activity === "running" && this.blockingQuestions > 0;
    return { state: isBlocked ? "requires_action" : this.#activity, background };
  }

  /** Ancestors come before their descendants. */
  get descendants(): SessionThread[] {
    return this.children.flatMap((child) => [child, ...child.descendants]);
  }

  notify({ severity, title, description, series }: Notice): void {
    const { log } = this;
    log.write(severity === "info" ? "info" : "warn", description ? `${title}: ${description}` : title);
    this.send({
      type: "notice",
      severity,
      series,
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
    const notice = noticeOf(event, this.projection);
    if (notice) this.notify(notice);
    else if (event.method === "item/completed") this.reportState();
    else if (event.method === "turn/completed" && event.params.turn.status === "interrupted") {
      this.#interruptedTurnId = event.params.turn.id;
    } else if (event.method === "thread/tokenUsage/updated") {
      const { last, modelContextWindow: size } = event.params.tokenUsage;
      if (size) this.send({ type: "usage", used: last.totalTokens, size });
    }
  }

  /** Whether this is the turn that was last interrupted. */
  wasInterrupted(turnId: string | null): boolean {
    return turnId === this.#interruptedTurnId;
  }

  begin(): void {
    this.#activity = "running";
    this.reportState();
  }

  /** Closes the turn's open items. Only `stopped` says that its commands have been ended too. */
  endTurn(status: Turn["status"] | "stopped"): void {
    this.timeline.endTurn(status === "inProgress" ? "interrupted" : status);
  }

  end(outcome: Outcome): void {
    this.#activity = "idle";
    if (outcome.stopReason === "error") outcome.error.message = this.log.redact(outcome.error.message);
    this.reportState(outcome);
  }

  /** For when the work may be going on where we cannot see it. */
  markStateUnknown(): void {
    if (this.#activity === "running") this.#activity = "unknown";
    this.reportState();
  }

  /** Sends the state if it has changed, or if it ends a run with this outcome. */
  reportState(outcome?: Outcome): void {
    const { state } = this;
    const json = JSON.stringify(state);
    if (json === this.#reported && !outcome) return;
    this.#reported = json;
    this.send({ type: "state", state: { ...state, ...outcome } });
    this.parent?.reportState();
  }
}
