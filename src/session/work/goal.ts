import { abortable, deferred } from "../../base/waiting.js";
import type { CodexEvent } from "../../codex/events.js";
import type { ThreadGoal } from "../../codex/generated/protocol.js";
import { interruptTurn } from "../../codex/thread/stopping.js";
import type { Thread } from "../../codex/thread/thread.js";
import type { CodexClient } from "../codex-client.js";

/** Codex starts a goal's next turn within milliseconds. If it has not by now, it is not going to. */
const NEXT_TURN_GRACE_MS = 5_000;

/** A thread's goal, for which Codex starts turn after turn by itself. */
export class Goal {
  /** As the session's events tell it, which may be some way behind Codex. */
  #status: ThreadGoal["status"] | undefined;
  #pursuit: { isActive: boolean } | undefined;
  #pausing: Promise<void> | undefined;
  #expectsPause = false;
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
    if (params.goal.status === "paused") {
      if (this.#status !== "paused" && !this.#expectsPause) this.onFoundPaused();
      this.#expectsPause = false;
    }
    this.#status = params.goal.status;
  }

  /** Sets the goal, or takes up a paused one, and resolves when Codex has stopped working on it. */
  async pursue(objective: string | undefined, signal: AbortSignal): Promise<void> {
    const stopped = deferred();
    const pursuit = { isActive: true };
    let timer: NodeJS.Timeout | undefined;
    const expectNextTurn = () => {
      clearTimeout(timer);
      timer = setTimeout(() => this.thread.activeTurn || stopped.resolve(), NEXT_TURN_GRACE_MS);
    };
    const unsubscribe = this.thread.on((event) => {
      if (event.method === "thread/goal/cleared") pursuit.isActive = false;
      if (event.method === "thread/goal/updated") pursuit.isActive = event.params.goal.status === "active";
      const turn =
        event.method === "turn/completed" || event.method === "sdk/turnSettled" ? event.params.turn : undefined;
      const hasEnded = !pursuit.isActive && (turn || event.method === "thread/goal/updated");
      if ((turn && turn.status !== "completed") || (hasEnded && !this.thread.activeTurn)) stopped.resolve();
      else if (turn) expectNextTurn();
    });
    try {
      this.#pursuit = pursuit;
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
      // The pause's interrupt must not meet the next prompt's turn.
      await (signal.aborted ? this.pause() : Promise.allSettled([this.#pausing])).finally(() => {
        this.#pursuit = undefined;
      });
    }
  }

  /** Sets the goal without starting work on it. */
  async setPaused(objective: string | undefined, signal: AbortSignal): Promise<void> {
    this.#expectsPause = true;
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
    if (this.#pursuit?.isActive ?? this.#status === "active") {
      this.#pausing ??= this.#pause().finally(() => {
        this.#pausing = undefined;
      });
    }
    await this.#pausing;
  }

  async #pause(): Promise<void> {
    const { codex, thread } = this;
    this.#expectsPause = true;
    await codex.unlessFrozen(codex.request("thread/goal/set", { threadId: thread.id, status: "paused" }));
    // Codex may have started the goal's next turn without having announced it yet.
    if (!thread.activeTurn) await codex.unlessFrozen(interruptTurn(codex.request.bind(codex), thread.id));
    await thread.interrupt();
  }
}
