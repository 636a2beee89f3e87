import type { CodexError } from "../rpc/errors.js";
import { type Deferred, deferred } from "../rpc/waiting.js";
import type { CodexEvent } from "./events.js";
import type { Turn } from "./generated/protocol.js";

/** A turn can end before the reply that announces it is read, so the last few are remembered. */
const REMEMBERED_TURNS = 8;

export interface TurnHandle {
  readonly id: string;
  /** The turn's final state. It never rejects: losing Codex gives a `failed` turn. */
  readonly ended: Promise<Turn>;
}

interface TrackedTurn extends TurnHandle {
  outcome: Deferred<Turn>;
  stopRequested: boolean;
}

/** Follows one thread's turns, and the commands that they leave running. */
export class Turns {
  #active: TrackedTurn | undefined;
  #reviewTurnId: string | undefined;
  readonly #recent = new Map<string, TrackedTurn>();
  readonly #turnOfRunningCommand = new Map<string, string>();

  get active(): TurnHandle | undefined {
    return this.#active;
  }

  track(id: string): TurnHandle {
    return this.#track(id);
  }

  knows(id: string): boolean {
    return this.#recent.has(id);
  }

  requestStop(): void {
    if (this.#active) this.#active.stopRequested = true;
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
        const id = turn.rootTurnId === this.#reviewTurnId ? this.#reviewTurnId : turn.id;
        this.#track(id);
        return id === turn.id ? event : { ...event, params: { ...event.params, turn: { ...turn, id } } };
      }
      case "item/started": {
        const { item, turnId } = event.params;
        if (item.type === "commandExecution") this.#turnOfRunningCommand.set(item.id, turnId);
        if (item.type === "enteredReviewMode") this.#reviewTurnId = this.#track(turnId).id;
        break;
      }
      case "item/completed":
        this.#turnOfRunningCommand.delete(event.params.item.id);
        break;
      case "turn/completed":
      case "sdk/turnSettled": {
        const tracked = this.#track(event.params.turn.id);
        if (this.#active === tracked) this.#active = undefined;
        this.#reviewTurnId = undefined;
        tracked.outcome.resolve(event.params.turn);
        break;
      }
      case "thread/closed":
        this.#turnOfRunningCommand.clear();
        break;
    }
    return event;
  }

  /** What becomes of the active turn, if any, now that its server has gone. */
  abandon(reason: CodexError): Turn | undefined {
    this.#turnOfRunningCommand.clear();
    if (!this.#active) return undefined;
    const { id, stopRequested } = this.#active;
    const error = { message: reason.message, codexErrorInfo: reason.code, additionalDetails: null, misalignment: null };
    return {
      id,
      clientTurnId: null,
      rootTurnId: id,
      items: [],
      itemsView: "notLoaded",
      status: stopRequested ? "interrupted" : "failed",
      error: stopRequested ? null : error,
      startedAt: null,
      completedAt: null,
      durationMs: null,
    };
  }

  #track(id: string): TrackedTurn {
    const known = this.#recent.get(id);
    if (known) return known;
    const outcome = deferred<Turn>();
    this.#active = { id, ended: outcome.promise, outcome, stopRequested: false };
    this.#recent.set(id, this.#active);
    for (const oldest of this.#recent.keys()) {
      if (this.#recent.size <= REMEMBERED_TURNS) break;
      this.#recent.delete(oldest);
    }
    return this.#active;
  }
}
