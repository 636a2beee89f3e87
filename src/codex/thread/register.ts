import { deferred } from "../../base/waiting.js";
import type { Connection } from "../connection/connection.js";
import type { ServerRequests } from "../connection/server-requests.js";
import { type CodexEvent, threadIdOf } from "../events.js";
import type { OpenedThread } from "../settings.js";
import { announceInstructions } from "./instructions.js";
import { discard, type LoadOptions, loadOptionsOf } from "./load-requests.js";
import { LoadedThread } from "./loaded-thread.js";
import { OpenThread, threadClosed } from "./open-thread.js";
import { checkJoining, checkResumed } from "./option-effects.js";
import type { ForkOptions, ThreadOptions } from "./options.js";
import type { StartPlan } from "./project-trust.js";
import type { ThreadRegistry } from "./registry.js";
import { Thread } from "./thread.js";
import type { OpenUndo } from "./undo.js";

export interface OpeningClient {
  connection: Connection;
  threads: ThreadRegistry;
  serverRequests: ServerRequests;
  fork(threadId: string, options: ForkOptions): Promise<Thread>;
  emit(event: CodexEvent): void;
  isLibrary: boolean;
  /** Given for a thread that is opened with `undo: true`. */
  openUndo: OpenUndo | undefined;
}

export interface Opening extends Pick<StartPlan, "grant"> {
  options: ThreadOptions & LoadOptions;
  isStored: boolean;
  isResume?: boolean;
  toolNames?: string[];
  /** Sends the request that starts, resumes or forks the thread. */
  send(): Promise<OpenedThread>;
}

/**
 * Turns Codex's reply into a `Thread` that has missed nothing since. Codex goes on opening a thread after an abort, so
 * this settles only once it has been let go again.
 */
export async function openThread(client: OpeningClient, opening: Opening): Promise<Thread> {
  const { signal } = opening.options;
  signal?.throwIfAborted();
  const { connection, threads } = client;
  const early: CodexEvent[] = [];
  const registered = deferred();
  threads.opening.set(early, registered.promise);
  const { thread, open } = await opening
    .send()
    .then((opened) => {
      const known = threads.byId.get(opened.thread.id);
      if (signal?.aborted && !known) discard(connection.request, opened.thread.id);
      signal?.throwIfAborted();
      if (known) return { thread: joinThread(client, known, opening.options) };
      const open = register(client, opening, opened, early);
      return { thread: new Thread(open, opening.options, client.fork), open };
    })
    .finally(() => {
      threads.opening.delete(early);
      registered.resolve();
    });
  if (!open) return thread;
  const { loaded } = open;
  try {
    if (client.isLibrary && opening.isResume && !connection.ownsServer) checkResumed(loaded, opening.options);
    if (client.isLibrary && opening.isStored) await announceInstructions(connection.request, loaded);
    if (opening.grant) await loaded.updateSettings(opening.grant(loaded.opened));
    // Recovery can resume only what Codex has stored. A child rarely dies in the moment that this takes.
    if (connection.recovers && connection.ownsServer) loaded.persist().catch(() => {});
    else if (connection.recovers) await loaded.persist();
    const hasUnseenTurn = thread.info.status.type === "active" && !thread.activeTurn;
    if (hasUnseenTurn) await threads.catchUp(loaded, connection.request);
    if (client.isLibrary && open.activeTurn) {
      open.logs.of(open.activeTurn.id).hasGap = true;
      await open.activeTurn.catchUp();
    }
    signal?.throwIfAborted();
  } catch (error) {
    await thread.detach().catch(() => {});
    throw error;
  }
  return thread;
}

/** Gives a further caller its own hold on a thread that is open. */
export function joinThread(client: OpeningClient, open: OpenThread, options: ThreadOptions): Thread {
  if (open.closing) throw threadClosed();
  checkJoining(open, options);
  return new Thread(open, options, client.fork);
}

function register(client: OpeningClient, opening: Opening, opened: OpenedThread, early: CodexEvent[]): OpenThread {
  const { connection, threads, serverRequests, emit, isLibrary } = client;
  const { options, isStored, toolNames } = opening;
  const { id } = opened.thread;
  const loaded = new LoadedThread(connection, opened, loadOptionsOf(options), isStored);
  for (const event of early) if (threadIdOf(event) === id) loaded.observe(event);
  const forget = () => {
    const reason = threadClosed();
    threads.abandonTurn(loaded, reason);
    threads.byId.delete(id);
    serverRequests.withdraw(({ threadId }) => threadId === id);
    loaded.end(reason);
  };
  const undo = client.openUndo?.(connection, loaded);
  const open = new OpenThread({ connection, loaded, options, isStored, toolNames, undo, isLibrary, emit, forget });
  threads.byId.set(id, open);
  return open;
}
