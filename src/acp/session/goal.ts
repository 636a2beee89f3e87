import type { CodexEvent } from "../../codex/events.js";
import type { ThreadGoal } from "../../codex/generated/protocol.js";
import type { Thread } from "../../codex/thread.js";
import { abortable, deferred } from "../../rpc/waiting.js";
import type { CodexClient } from "../backend.js";

/** Codex starts a goal's next turn within milliseconds. If it has not by now, it is not going to. */
const NEXT_TURN_GRACE_MS = 5_000;

/** A thread's goal, for which Codex starts turn after turn by itself. */
export class Goal {
  #status: ThreadGoal["status"] | undefined;
  #withdrawal = new AbortController();

  constructor(
    private readonly codex: CodexClient,
    private readonly thread: Thread,
    /** Told when the goal turns out to be paused without this session having asked, as it is after every load. */
    private readonly onFoundPaused: () => void,
  ) {}

  /** Aborts when a goal that is asked for now is withdrawn, which may be before it has begun. */
  get withdrawn(): AbortSignal {
    return this.#withdrawal.signal;
  }

  observe({ method, params }: CodexEvent): void {
    if (method === "thread/goal/cleared") this.#status = undefined;
    if (method !== "thread/goal/updated") return;
    if (params.goal.status === "paused" && this.#status !== "paused") this.onFoundPaused();
    this.#status = params.goal.status;
  }

  /** Sets the goal, or takes up a paused one, and resolves when Codex has stopped working on it. */
  async pursue(objective: string | undefined, signal: AbortSignal): Promise<void> {
    const stopped = deferred();
    let timer: NodeJS.Timeout | undefined;
    const expectNextTurn = () => {
      clearTimeout(timer);
      timer = setTimeout(() => this.thread.activeTurn || stopped.resolve(), NEXT_TURN_GRACE_MS);
    };
    const unsubscribe = this.thread.on((event) => {
      this.observe(event);
      const turn =
        event.method === "turn/completed" || event.method === "sdk/turnSettled" ? event.params.turn : undefined;
      const hasEnded = this.#status !== "active" && (turn || event.method === "thread/goal/updated");
      if ((turn && turn.status !== "completed") || (hasEnded && !this.thread.activeTurn)) stopped.resolve();
      else if (turn) expectNextTurn();
    });
    try {
      this.#status = "active";
      await this.codex.request(
        "thread/goal/set",
        { threadId: this.thread.id, objective, status: "active" },
        { signal },
      );
      expectNextTurn();
      await abortable(stopped.promise, signal);
    } finally {
      clearTimeout(timer);
      unsubscribe();
      if (signal.aborted) await this.pause();
    }
  }

  /** Sets the goal without starting work on it. */
  async setPaused(objective: string | undefined, signal: AbortSignal): Promise<void> {
    this.#status = "paused";
    await this.codex.request("thread/goal/set", { threadId: this.thread.id, objective, status: "paused" }, { signal });
  }

  /** Pauses the goal, and keeps any that has been asked for so far from beginning. */
  withdraw(): Promise<void> {
    this.#withdrawal.abort();
    this.#withdrawal = new AbortController();
    return this.pause();
  }

  /** An interrupt alone leaves the goal active, and the next reload would start it again. */
  async pause(): Promise<void> {
    if (this.#status !== "active") return;
    this.#status = "paused";
    const params = { threadId: this.thread.id, status: "paused" } as const;
    await this.codex.unlessFrozen(this.codex.request("thread/goal/set", params));
    await this.thread.interrupt();
  }
}
