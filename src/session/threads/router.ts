import { type CodexEvent, threadIdOf } from "../../codex/events.js";
import { findAncestor } from "../../codex/thread/tree.js";
import type { CodexClient } from "../codex-client.js";
import type { ThreadTree } from "./thread-tree.js";

interface Unclaimed {
  events: CodexEvent[];
  search?: Promise<void>;
}

const routers = new WeakMap<CodexClient, Router>();

/** Hands each event of one Codex connection to the session whose thread it is about. */
export class Router {
  readonly #trees = new Map<string, ThreadTree>();
  readonly #opening = new Set<Promise<unknown>>();
  /** Threads whose owner is being opened or looked for, with what they have sent meanwhile. */
  readonly #unclaimed = new Map<string, Unclaimed>();

  private constructor(private readonly codex: CodexClient) {
    codex.on((event) => this.#route(event));
  }

  static of(codex: CodexClient): Router {
    const router = routers.get(codex) ?? new Router(codex);
    routers.set(codex, router);
    return router;
  }

  /** Keeps the events of unknown threads while a session opens, since one of them is about to be its own. */
  whileOpening<Result>(opening: Promise<Result>): Promise<Result> {
    this.#opening.add(opening);
    return opening.finally(() => {
      this.#opening.delete(opening);
      if (this.#opening.size > 0) return;
      for (const [threadId, { search }] of this.#unclaimed) if (!search) this.#claim(threadId, this.#ownerOf(threadId));
    });
  }

  add(tree: ThreadTree): void {
    this.#trees.set(tree.root.id, tree);
    for (const warning of this.codex.configWarnings.values()) tree.receive(warning);
    this.#claim(tree.root.id, tree);
  }

  remove(tree: ThreadTree): void {
    if (this.#trees.get(tree.root.id) === tree) this.#trees.delete(tree.root.id);
  }

  /** Resolves once a subagent that nothing has announced is with its session, as are its events so far. */
  async findOwner(threadId: string): Promise<void> {
    if (this.#unclaimed.has(threadId) || !this.#ownerOf(threadId)) await this.#search(threadId);
  }

  #ownerOf(threadId: string): ThreadTree | undefined {
    return this.#trees.get(threadId) ?? [...this.#trees.values()].find((tree) => tree.get(threadId));
  }

  #route(event: CodexEvent): void {
    const threadId = threadIdOf(event);
    if (threadId === undefined) {
      for (const tree of this.#trees.values()) tree.receive(event);
      return;
    }
    const isSought = this.#unclaimed.get(threadId)?.search !== undefined;
    const owner = isSought ? undefined : this.#ownerOf(threadId);
    if (owner) {
      this.#claim(threadId, owner);
      owner.receive(event);
      return;
    }
    // Only a thread that works is worth asking Codex about.
    if (this.#opening.size + this.#trees.size > 0 && /^(turn|item)\//.test(event.method)) void this.#search(threadId);
    if (this.#opening.size > 0 || this.#unclaimed.has(threadId)) this.#entryOf(threadId).events.push(event);
  }

  #entryOf(threadId: string): Unclaimed {
    const entry = this.#unclaimed.get(threadId) ?? { events: [] };
    this.#unclaimed.set(threadId, entry);
    return entry;
  }

  #search(threadId: string): Promise<void> {
    const lookUp = async () => {
      const isOwned = (id: string) => this.#ownerOf(id) !== undefined;
      const ancestry = await findAncestor(this.codex.request.bind(this.codex), threadId, isOwned).catch(
        () => undefined,
      );
      if (!ancestry) await Promise.allSettled(this.#opening);
      const owner = this.#ownerOf(ancestry?.ancestorId ?? threadId);
      if (ancestry) owner?.queue.run(() => owner.adopt(ancestry));
      this.#claim(threadId, owner);
    };
    const entry = this.#entryOf(threadId);
    entry.search ??= lookUp();
    return entry.search;
  }

  #claim(threadId: string, owner: ThreadTree | undefined): void {
    const events = this.#unclaimed.get(threadId)?.events;
    if (!events) return;
    this.#unclaimed.delete(threadId);
    for (const event of events) owner?.receive(event);
  }
}
