import { type CodexEvent, threadIdOf } from "../../codex/events.js";
import type { Context } from "../context.js";
import { invalidRequest, sessionNotFound } from "../errors.js";
import { forwardEvent } from "../extensions/events.js";
import type { Session } from "./session.js";
import { lineageOf } from "./subagents.js";
import { subagentRefusal } from "./thread-params.js";

/** Codex repeats none of its start-up warnings, so the first few are kept for the sessions that open later. */
const MAX_KEPT_WARNINGS = 16;

/** The open sessions, and which of them each of Codex's threads belongs to. */
export class Router {
  /** Includes sessions that are closing, whose last events are still to come. */
  readonly #sessions = new Map<string, Session>();
  readonly #closing = new Set<Session>();
  readonly #opening = new Set<Promise<unknown>>();
  /** Threads whose owner is being looked for, with what they have sent meanwhile. */
  readonly #unclaimed = new Map<string, { events: CodexEvent[]; owner: Promise<Session | undefined> }>();
  readonly #warnings = new Map<string, CodexEvent>();

  constructor(private readonly maxSessions: number) {}

  get all(): Session[] {
    return [...this.#sessions.values()].filter((session) => !this.#closing.has(session));
  }

  find(sessionId: string): Session | undefined {
    const session = this.#sessions.get(sessionId);
    return session && !this.#closing.has(session) ? session : undefined;
  }

  require(sessionId: string): Session {
    const session = this.find(sessionId);
    if (session) return session;
    this.refuseSubagent(sessionId);
    throw sessionNotFound(sessionId, "is not open here. Resume it first");
  }

  refuseSubagent(sessionId: string): void {
    if (!this.#sessions.has(sessionId) && this.ownerOf(sessionId)) throw subagentRefusal(sessionId);
  }

  ownerOf(threadId: string): Session | undefined {
    return (
      this.#sessions.get(threadId) ?? [...this.#sessions.values()].find(({ subagents }) => subagents.get(threadId))
    );
  }

  /** Adds a session. Its events wait for `announced`, since the client must know of it first. */
  async add(open: () => Promise<Session>, announced: (session: Session) => Promise<unknown>): Promise<Session> {
    if (this.#sessions.size + this.#opening.size >= this.maxSessions) {
      throw invalidRequest(`${this.maxSessions} sessions are already open. Close one, or raise --max-sessions.`);
    }
    const added = open().then((session) => {
      this.#sessions.set(session.id, session);
      session.inbox.holdUntil(announced(session));
      for (const event of this.#warnings.values()) session.inbox.run(() => session.handle(event));
      this.#claim(session.id, session);
      return session;
    });
    this.#opening.add(added);
    return added.finally(() => this.#opening.delete(added));
  }

  async close(session: Session): Promise<void> {
    this.#closing.add(session);
    try {
      await session.close();
    } finally {
      this.#sessions.delete(session.id);
      this.#closing.delete(session);
    }
  }

  route(event: CodexEvent, context: Context | undefined): void {
    const threadId = threadIdOf(event);
    if (threadId === undefined) {
      if (event.method === "configWarning" && this.#warnings.size < MAX_KEPT_WARNINGS) {
        this.#warnings.set(event.params.summary, event);
      }
      if (context) forwardEvent(context, null, event);
      for (const session of this.#sessions.values()) session.inbox.run(() => session.handle(event));
      return;
    }
    const owner = this.#unclaimed.has(threadId) ? undefined : this.ownerOf(threadId);
    if (owner) this.#deliver(owner, event);
    else if (context && (this.#unclaimed.has(threadId) || this.#mayFindOwner(event))) {
      void this.findOwner(threadId, context);
      this.#unclaimed.get(threadId)?.events.push(event);
    }
  }

  /** A thread may belong to a session that is still opening, or be a subagent that nothing has announced. */
  findOwner(threadId: string, context: Context): Promise<Session | undefined> {
    const known = this.#unclaimed.get(threadId)?.owner ?? this.ownerOf(threadId);
    if (known) return Promise.resolve(known);
    const lookUp = async () => {
      const rootOf = (id: string | null | undefined) => this.ownerOf(id ?? "");
      const lineage = await lineageOf(context, threadId, (id) => rootOf(id) !== undefined).catch(() => undefined);
      if (!lineage) await Promise.allSettled(this.#opening);
      const owner = rootOf(threadId) ?? rootOf(lineage?.[0]?.parentThreadId);
      owner?.inbox.run(() => {
        for (const info of lineage ?? []) if (info.id !== owner.id) owner.subagents.adopt(info);
      });
      this.#claim(threadId, owner);
      return owner;
    };
    const owner = lookUp();
    this.#unclaimed.set(threadId, { events: [], owner });
    return owner;
  }

  #mayFindOwner({ method }: CodexEvent): boolean {
    return this.#opening.size > 0 || (this.#sessions.size > 0 && /^(turn|item)\//.test(method));
  }

  #claim(threadId: string, owner: Session | undefined): void {
    const events = this.#unclaimed.get(threadId)?.events ?? [];
    this.#unclaimed.delete(threadId);
    if (owner) for (const event of events) this.#deliver(owner, event);
  }

  #deliver(session: Session, event: CodexEvent): void {
    session.inbox.run(() => {
      forwardEvent(session.context, session.id, event);
      session.handle(event);
    });
  }
}
