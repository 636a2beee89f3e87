import { setTimeout as sleep } from "node:timers/promises";
import { CodexError } from "../../rpc/errors.js";
import { collect, paginate } from "../paging.js";
import type { Request, RequestOptions } from "../protocol.js";

/** Stopping a stdio MCP server takes Codex about 2.3 s. */
export const UNLOAD_TIMEOUT_MS = 15_000;
const UNLOAD_POLL_MS = 50;

/**
 * Interrupts whatever the thread is starting or running. The empty id is the only one that works straight after
 * `turn/start`, and for a review.
 */
export async function interruptTurn(request: Request, threadId: string, options?: RequestOptions): Promise<void> {
  await request("turn/interrupt", { threadId, turnId: "" }, options);
}

/** Ends a thread's running commands. An interrupt only moves them to the background. */
export async function terminateCommands(
  request: Request,
  threadId: string,
  chosen: (itemId: string) => boolean = () => true,
): Promise<void> {
  const running = await collect(paginate(request, "thread/backgroundTerminals/list", { threadId }));
  await Promise.all(
    running
      .filter(({ itemId }) => chosen(itemId))
      .map(({ processId }) => request("thread/backgroundTerminals/terminate", { threadId, processId })),
  );
}

export async function loadedDescendants(request: Request, ancestorThreadId: string): Promise<string[]> {
  const descendants = await collect(paginate(request, "thread/list", { ancestorThreadId, limit: 100 }));
  return descendants.filter(({ status }) => status.type !== "notLoaded").map(({ id }) => id);
}

/** Stops the subagents that are working for one turn of their root thread. They would outlive its interrupt. */
export async function stopSubagents(request: Request, ancestorThreadId: string, rootTurnId: string): Promise<void> {
  const stop = async (threadId: string) => {
    // One that has only just been spawned has no history yet.
    const history = await request("thread/turns/list", { threadId, limit: 1 }).catch(() => undefined);
    if ((history?.data[0]?.rootTurnId ?? rootTurnId) !== rootTurnId) return;
    await interruptTurn(request, threadId);
    await terminateCommands(request, threadId);
  };
  await Promise.allSettled((await loadedDescendants(request, ancestorThreadId)).map(stop));
}

/** Stops and releases a thread's subagents, which outlive both its interrupt and its unloading. */
export async function releaseDescendants(request: Request, ancestorThreadId: string): Promise<void> {
  await releaseThreads(request, await loadedDescendants(request, ancestorThreadId));
}

/** Stops and releases subagents, and fails unless Codex then unloads them all. */
export async function unloadThreads(request: Request, threadIds: string[]): Promise<void> {
  const deadline = Date.now() + UNLOAD_TIMEOUT_MS;
  const stillLoaded = async () => {
    const loaded = new Set(await collect(paginate(request, "thread/loaded/list", {})));
    return threadIds.filter((id) => loaded.has(id));
  };
  await releaseThreads(request, await stillLoaded());
  while ((await stillLoaded()).length > 0) {
    if (Date.now() > deadline) {
      throw new CodexError("timeout", "Codex did not unload a subagent. Another client may be using it.");
    }
    await sleep(UNLOAD_POLL_MS);
  }
}

async function releaseThreads(request: Request, threadIds: string[]): Promise<void> {
  const release = async (threadId: string) => {
    await interruptTurn(request, threadId);
    await terminateCommands(request, threadId);
    await request("thread/unsubscribe", { threadId });
  };
  // One may unload by itself meanwhile.
  await Promise.allSettled(threadIds.map(release));
}
