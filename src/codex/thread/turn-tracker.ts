import { type Deferred, deferred } from "../../base/waiting.js";
import type { CodexError } from "../../rpc/errors.js";
import type { CodexEvent } from "../events.js";
import type { Turn } from "../generated/protocol.js";

/** A turn can end before the reply that announces it is read, so the last few are remembered. */
const REMEMBERED_TURNS = 8;

export interface TurnHandle {
  readonly id: string;
  /** The turn's final state. It never rejects: losing Codex gives a `failed` turn. */
  readonly ended: Promise<Turn>;
}

interface TrackedTurn extends TurnHandle {
  outcome: Deferred<Turn>;
  state: "running" | "stopping" | "ended";
  isReview?: boolean;
  /** Known for a turn found in history. If that is a review, it completes under this id. */
  rootTurnId?: string | null;
}

/** Follows one thread's turns, and the commands that they leave running. */
export class TurnTracker {
  /** The turn that started last, whether or not it has ended. */
  latest: TurnHandle | undefined;
  #active: TrackedTurn | undefined;
  readonly #recent = new Map<string, TrackedTurn>();
  readonly #turnOfRunningCommand = new Map<string, string>();

  get active(): TurnHandle | undefined {
    return this.#active;
  }

  track(id: string): TurnHandle {
    return this.#track(id);
  }

  trackReview(id: string): TurnHandle {
    return Object.assign(this.#track(id), { isReview: true });
  }

  /** Tracks a running turn whose start this client did not see. */
  adopt({ id, rootTurnId }: Turn): void {
    if (!this.hasEnded(rootTurnId ?? id) || !this.isReview(rootTurnId ?? id)) this.#track(id).rootTurnId = rootTurnId;
  }

  hasEnded(id: string): boolean {
    return this.#recent.get(id)?.state === "ended";
  }

  isReview(id: string): boolean {
    return this.#recent.get(id)?.isReview ?? false;
  }

  requestStop(): void {
    if (this.#active) this.#active.state = "stopping";
  }

  /** The turn that started a command which is still running. */
  turnOfCommand(itemId: string): string | undefined {
    return this.#turnOfRunningCommand.get(itemId);
  }

  /** Takes note of an event, and returns it as listeners should see it. */
  observe(event: CodexEvent): CodexEvent {
    switch (event.method) {
      case "turn/started": {
        // A review announces a second turn id, which no other event uses and which never completes.
        const { turn } = event.params;
        const review = this.#active?.isReview ? this.#active.id : undefined;
        const id = review && (turn.rootTurnId ?? review) === review ? review : turn.id;
        this.#track(id);
        return id === turn.id ? event : { ...event, params: { ...event.params, turn: { ...turn, id } } };
      }
      case "item/started": {
        const { item, turnId } = event.params;
        if (item.type === "commandExecution") this.#turnOfRunningCommand.set(item.id, turnId);
        if (item.type === "enteredReviewMode") this.trackReview(turnId);
        break;
      }
      case "item/completed":
        this.#turnOfRunningCommand.delete(event.params.item.id);
        break;
      case "turn/completed":
      case "sdk/turnSettled": {
        const { turn } = event.params;
        if (this.#active?.rootTurnId === turn.id && !this.#recent.has(turn.id)) this.#end(this.#active, turn);
        this.#end(this.#remember(turn.id), turn);
        break;
      }
      case "thread/closed":
        this.#turnOfRunningCommand.clear();
        break;
    }
    return event;
  }

  /** What becomes of a turn, by default the active one, now that no word of it can come. */
  abandon(reason: CodexError, id = this.#active?.id): Turn | undefined {
    this.#turnOfRunningCommand.clear();
    if (id === undefined) return undefined;
    const wasStopping = this.#recent.get(id)?.state === "stopping";
    const error = { message: reason.message, codexErrorInfo: reason.code, additionalDetails: null, misalignment: null };
    return {
      id,
      clientTurnId: null,
      rootTurnId: id,
      items: [],
      itemsView: "notLoaded",
      status: wasStopping ? "interrupted" : "failed",
      error: wasStopping ? null : error,
      startedAt: null,
      completedAt: null,
      durationMs: null,
    };
  }

  #end(tracked: TrackedTurn, turn: Turn): void {
    if (this.#active === tracked) this.#active = undefined;
    tracked.state = "ended";
    tracked.outcome.resolve(turn);
  }

  #track(id: string): TrackedTurn {
    const isNew = !this.#recent.has(id);
    const tracked = this.#remember(id);
    if (isNew) this.latest = this.#active = tracked;
    return tracked;
  }

  #remember(id: string): TrackedTurn {
    const known = this.#recent.get(id);
    if (known) return known;
    const outcome = deferred<Turn>();
    const tracked: TrackedTurn = { id, ended: outcome.promise, outcome, state: "running" };
    this.#recent.set(id, tracked);
    for (const oldest of this.#recent.keys()) {
      if (this.#recent.size <= REMEMBERED_TURNS) break;
      this.#recent.delete(oldest);
    }
    return tracked;
  }
}
