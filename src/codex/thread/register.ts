import { deferred } from "../../base/waiting.js";
import type { Connection } from "../connection/connection.js";
import type { ServerRequests } from "../connection/server-requests.js";
import { type CodexEvent, threadIdOf } from "../events.js";
import type { OpenedThread } from "../settings.js";
import { discard, type LoadOptions, loadOptionsOf } from "./load-requests.js";
import { LoadedThread } from "./loaded-thread.js";
import type { StartPlan } from "./project-trust.js";
import type { OpenThread, ThreadRegistry } from "./registry.js";
import { type ForkOptions, Thread, type ThreadOptions, threadClosed } from "./thread.js";
import { toolHandler } from "./tools.js";
import type { OpenUndo } from "./undo.js";

export interface OpeningClient {
  connection: Connection;
  threads: ThreadRegistry;
  serverRequests: ServerRequests;
  fork(threadId: string, options: ForkOptions): Promise<Thread>;
  emit(event: CodexEvent): void;
  /** Given for a thread that is opened with `undo: true`. */
  openUndo: OpenUndo | undefined;
}

export interface Opening extends Pick<StartPlan, "grant"> {
  options: ThreadOptions & LoadOptions;
  isStored: boolean;
  /** Sends the request that starts, resumes or forks the thread. */
  send(): Promise<OpenedThread>;
}

/**
 * TurnTracker Codex's reply into a `Thread` that has missed nothing since. Codex goes on opening a thread after an abort, so
 * this settles only once it has been let go again.
 */
export async function openThread(client: OpeningClient, opening: Opening): Promise<Thread> {
  const { signal } = opening.options;
  signal?.throwIfAborted();
  const { connection, threads } = client;
  const early: CodexEvent[] = [];
  const registered = deferred();
  threads.opening.set(early, registered.promise);
  let isNew = false;
  const { thread, loaded } = await opening
    .send()
    .then((opened) => {
      const known = threads.byId.get(opened.thread.id);
      if (known) return known;
      if (signal?.aborted) discard(connection.request, opened.thread.id);
      signal?.throwIfAborted();
      isNew = true;
      return register(client, opening, opened, early);
    })
    .finally(() => {
      threads.opening.delete(early);
      registered.resolve();
    });
  if (!isNew) return thread;
  try {
    if (opening.grant) await loaded.updateSettings(opening.grant(loaded.opened));
    // Recovery can resume only what Codex has stored. A child rarely dies in the moment that this takes.
    if (connection.recovers && connection.ownsServer) loaded.persist().catch(() => {});
    else if (connection.recovers) await loaded.persist();
    const hasUnseenTurn = thread.info.status.type === "active" && !thread.activeTurn;
    if (hasUnseenTurn) await threads.catchUp(loaded, connection.request);
    signal?.throwIfAborted();
  } catch (error) {
    await thread.detach().catch(() => {});
    throw error;
  }
  return thread;
}

function register(client: OpeningClient, opening: Opening, opened: OpenedThread, early: CodexEvent[]): OpenThread {
  const { connection, threads, serverRequests, fork, emit } = client;
  const { options, isStored } = opening;
  const { id } = opened.thread;
  const loaded = new LoadedThread(connection, opened, loadOptionsOf(options), isStored);
  const forget = () => {
    const reason = threadClosed();
    threads.abandonTurn(loaded, reason);
    threads.byId.delete(id);
    serverRequests.withdraw(({ threadId }) => threadId === id);
    loaded.end(reason);
  };
  const thread = new Thread({
    connection,
    loaded,
    options,
    undo: client.openUndo?.(connection, loaded),
    fork,
    emit,
    forget,
  });
  const handlers = [options.tools && { "item/tool/call": toolHandler(options.tools) }, options.handlers];
  const entry = { thread, loaded, handlers };
  threads.byId.set(id, entry);
  for (const event of early) if (threadIdOf(event) === id) loaded.observe(event);
  return entry;
}
