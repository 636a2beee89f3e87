import type { Connection } from "../connection/connection.js";
import type { Answerers, Handlers } from "../connection/server-requests.js";
import type { ThreadRegistry } from "./registry.js";
import { findAncestor } from "./tree.js";

/** Finds who answers for a thread: its own handlers or its nearest open ancestor's, and then the client's. */
export class HandlerLookup {
  /** Threads that the program opened with bare requests. A subagent among them still inherits its ancestor's handlers. */
  readonly bareThreads = new Map<string, { isSubagent: boolean }>();
  /** Whether a subagent has anything to inherit: a thread's own handlers, or the folder that a handler is told of. */
  threadsNeedFinding = false;

  constructor(
    private readonly connection: Connection,
    private readonly threads: ThreadRegistry,
    private readonly clientHandlers: Handlers | undefined,
  ) {}

  /** Resolves to `undefined` for a thread that is another client's business. */
  find(threadId: string | undefined): Answerers | Promise<Answerers | undefined> {
    if (threadId === undefined) return { handlers: [this.clientHandlers] };
    const needsSearch = this.threadsNeedFinding || !this.connection.ownsServer;
    return this.#known(threadId) ?? (needsSearch ? this.#search(threadId) : { handlers: [this.clientHandlers] });
  }

  #known(threadId: string): Answerers | undefined {
    const open = this.threads.byId.get(threadId);
    if (open) return { handlers: [...open.handlers, this.clientHandlers], cwd: open.loaded.settings.cwd };
    return this.bareThreads.get(threadId)?.isSubagent === false ? { handlers: [this.clientHandlers] } : undefined;
  }

  async #search(threadId: string): Promise<Answerers | undefined> {
    // Codex repeats a pending request as soon as its thread is resumed.
    await Promise.all(this.threads.opening.values());
    const found = await findAncestor(this.connection.read, threadId, (id) => this.#known(id) !== undefined);
    if (found) return this.#known(found.ancestorId);
    // A shared server sends every subagent's requests to every client, and takes the first answer.
    return this.connection.ownsServer || this.bareThreads.has(threadId)
      ? { handlers: [this.clientHandlers] }
      : undefined;
  }
}
