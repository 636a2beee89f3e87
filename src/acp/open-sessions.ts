import { invalidRequest, sessionNotFound, subagentRefusal } from "../session/errors.js";
import type { SessionView } from "./view/session-view.js";

/** The sessions that the client has open. */
export class OpenSessions {
  /** Includes sessions that are closing, whose last updates are still to come. */
  readonly #views = new Map<string, SessionView>();
  readonly #closing = new Set<SessionView>();
  #opening = 0;

  constructor(private readonly maxSessions: number) {}

  get all(): SessionView[] {
    return [...this.#views.values()].filter((view) => !this.#closing.has(view));
  }

  find(sessionId: string): SessionView | undefined {
    const view = this.#views.get(sessionId);
    return view && !this.#closing.has(view) ? view : undefined;
  }

  require(sessionId: string): SessionView {
    const view = this.find(sessionId);
    if (view) return view;
    this.refuseSubagent(sessionId);
    throw sessionNotFound(sessionId, "is not open here. Resume it first");
  }

  refuseSubagent(sessionId: string): void {
    if (!this.#views.has(sessionId) && this.ownerOf(sessionId)) throw subagentRefusal(sessionId);
  }

  /** The session that a thread is the root or a subagent of. */
  ownerOf(threadId: string): SessionView | undefined {
    return this.#views.get(threadId) ?? [...this.#views.values()].find((view) => view.placementOf(threadId));
  }

  async add(open: () => Promise<SessionView>): Promise<SessionView> {
    if (this.#views.size + this.#opening >= this.maxSessions) {
      throw invalidRequest(`${this.maxSessions} sessions are already open. Close one, or raise --max-sessions.`);
    }
    this.#opening++;
    try {
      const view = await open();
      this.#views.set(view.session.id, view);
      return view;
    } finally {
      this.#opening--;
    }
  }

  /** Does nothing for a session that is not open. */
  async close(sessionId: string, options?: { leavesWork: boolean }): Promise<void> {
    const view = this.find(sessionId);
    if (!view) return;
    this.#closing.add(view);
    try {
      await view.session.close(options);
    } finally {
      view.close();
      this.#views.delete(sessionId);
      this.#closing.delete(view);
    }
  }
}
