import { deferred } from "../rpc/waiting.js";
import { Attachment } from "./attachment.js";
import { type CodexEvent, threadIdOf } from "./events.js";
import type { Link } from "./link.js";
import { discard, type LoadOptions, loadOptionsOf } from "./loading.js";
import type { OpenThread, OpenThreads } from "./open-threads.js";
import type { ServerRequests } from "./server-requests.js";
import type { OpenedThread } from "./settings.js";
import { type ForkOptions, Thread, type ThreadOptions, threadClosed } from "./thread.js";
import { toolHandler } from "./tools.js";
import type { StartPlan } from "./trust.js";

export interface OpeningClient {
  link: Link;
  threads: OpenThreads;
  serverRequests: ServerRequests;
  fork(threadId: string, options: ForkOptions): Promise<Thread>;
  emit(event: CodexEvent): void;
}

export interface Opening extends Pick<StartPlan, "grant"> {
  options: ThreadOptions & LoadOptions;
  isStored: boolean;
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
  const { link, threads } = client;
  const early: CodexEvent[] = [];
  const registered = deferred();
  threads.opening.set(early, registered.promise);
  let isNew = false;
  const { thread, attachment } = await opening
    .send()
    .then((opened) => {
      const known = threads.byId.get(opened.thread.id);
      if (known) return known;
      if (signal?.aborted) discard(link.request, opened.thread.id);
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
    if (opening.grant) await attachment.updateSettings(opening.grant(attachment.opened));
    // Recovery can resume only what Codex has stored. A child rarely dies in the moment that this takes.
    if (link.recovers && link.ownsServer) attachment.persist().catch(() => {});
    else if (link.recovers) await attachment.persist();
    const hasUnseenTurn = thread.info.status.type === "active" && !thread.activeTurn;
    if (hasUnseenTurn) await threads.catchUp(attachment, link.request);
    signal?.throwIfAborted();
  } catch (error) {
    await thread.detach().catch(() => {});
    throw error;
  }
  return thread;
}

function register(client: OpeningClient, opening: Opening, opened: OpenedThread, early: CodexEvent[]): OpenThread {
  const { link, threads, serverRequests, fork, emit } = client;
  const { options, isStored } = opening;
  const { id } = opened.thread;
  const attachment = new Attachment(link, opened, loadOptionsOf(options), isStored);
  const forget = () => {
    const reason = threadClosed();
    threads.abandonTurn(attachment, reason);
    threads.byId.delete(id);
    serverRequests.withdraw(({ threadId }) => threadId === id);
    attachment.end(reason);
  };
  const thread = new Thread({ link, attachment, options, fork, emit, forget });
  const handlers = [options.tools && { "item/tool/call": toolHandler(options.tools) }, options.handlers];
  const entry = { thread, attachment, handlers };
  threads.byId.set(id, entry);
  for (const event of early) if (threadIdOf(event) === id) attachment.observe(event);
  return entry;
}
