import { setTimeout as sleep } from "node:timers/promises";
import { CodexError } from "../../rpc/errors.js";
import { ignoring } from "../errors.js";
import type { Thread as ThreadInfo } from "../generated/protocol.js";
import { collect, paginate } from "../paging.js";
import type { Request } from "../protocol.js";
import { CONFIRM_STOP_MS } from "../stop-deadline.js";
import { UNLOAD_TIMEOUT_MS } from "./load-requests.js";
import { interruptTurn, terminateCommands } from "./stopping.js";

/** Codex's own limit on nesting is far lower. This one only ends a walk up a corrupt chain. */
const MAX_DEPTH = 32;
const POLL_MS = 50;

/** A subagent may unload by itself at any moment, and has then stopped. */
const ignoreUnloaded = ignoring("unknownThread", "threadClosing");

export interface Ancestry {
  ancestorId: string;
  /** The threads from just below that ancestor down to the one asked about. */
  path: ThreadInfo[];
}

/** Finds the nearest known thread among this one and its ancestors. */
export async function findAncestor(
  request: Request,
  threadId: string,
  isKnown: (threadId: string) => boolean,
): Promise<Ancestry | undefined> {
  const path: ThreadInfo[] = [];
  for (let id: string | null = threadId; id && path.length < MAX_DEPTH; id = path[0]?.parentThreadId ?? null) {
    if (isKnown(id)) return { ancestorId: id, path };
    const read = await request("thread/read", { threadId: id }).catch(ignoring("unknownThread"));
    if (!read) break;
    path.unshift(read.thread);
  }
  return undefined;
}

export async function loadedDescendants(request: Request, ancestorThreadId: string): Promise<string[]> {
  const descendants = await collect(paginate(request, "thread/list", { ancestorThreadId, limit: 100 }));
  return descendants.filter(({ status }) => status.type !== "notLoaded").map(({ id }) => id);
}

export interface StopOptions {
  /** Threads to stop first, and in any case. Codex does not list the subagents of an ephemeral thread. */
  including?: string[];
  /** Leaves alone the subagents that work for another turn of the root thread. */
  rootTurnId?: string | null | undefined;
  /** Whether a command goes on. */
  spares?(itemId: string): boolean;
}

/**
 * Stops a thread's subagents and their commands, which outlive both its interrupt and its unloading. It tries them all,
 * and then fails if one has not stopped. Returns the threads that it has looked at.
 */
export async function stopDescendants(request: Request, ancestorId: string, options: StopOptions = {}) {
  const { including = [], rootTurnId, spares } = options;
  const worksForTurn = async (threadId: string) => {
    if (!rootTurnId) return true;
    // One that has only just been spawned has no history yet.
    const history = await request("thread/turns/list", { threadId, limit: 1 }).catch(() => undefined);
    return (history?.data[0]?.rootTurnId ?? rootTurnId) === rootTurnId;
  };
  const stop = (threadId: string) => stopSubagent(request, threadId, spares);
  const seen = new Set(including);
  const outcomes = await Promise.allSettled(including.map(stop));
  // A subagent can start another until it has stopped.
  for (;;) {
    const found = (await loadedDescendants(request, ancestorId)).filter((id) => !seen.has(id));
    if (found.length === 0) break;
    for (const id of found) seen.add(id);
    outcomes.push(
      ...(await Promise.allSettled(found.map(async (id) => void ((await worksForTurn(id)) && (await stop(id)))))),
    );
  }
  for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
  return [...seen];
}

/** Stops a thread's subagents, and lets Codex unload them. Returns their ids. */
export async function releaseDescendants(
  request: Request,
  ancestorId: string,
  including?: string[],
): Promise<string[]> {
  const threadIds = await stopDescendants(request, ancestorId, { including });
  await Promise.all(threadIds.map((threadId) => request("thread/unsubscribe", { threadId }).catch(ignoreUnloaded)));
  return threadIds;
}

/** Like `releaseDescendants`, but fails unless Codex then unloads them all. */
export async function unloadDescendants(request: Request, ancestorId: string, including: string[]): Promise<void> {
  const threadIds = await releaseDescendants(request, ancestorId, including);
  await poll(UNLOAD_TIMEOUT_MS, "Codex did not unload a subagent. Another client may be using it.", async () => {
    const loaded = await collect(paginate(request, "thread/loaded/list", {}));
    return !threadIds.some((id) => loaded.includes(id));
  });
}

/** Stops one subagent and its commands. */
export function stopSubagent(request: Request, threadId: string, spares?: StopOptions["spares"]): Promise<void> {
  return stopThread(request, threadId, spares).catch(ignoreUnloaded);
}

async function stopThread(request: Request, threadId: string, spares: StopOptions["spares"]): Promise<void> {
  const endCommands = () => terminateCommands(request, threadId, (itemId) => !spares?.(itemId));
  await interruptTurn(request, threadId).finally(endCommands);
  await poll(CONFIRM_STOP_MS, "A subagent is still working.", async () => {
    return (await request("thread/read", { threadId })).thread.status.type !== "active";
  });
  // A command may have been starting during the first look.
  await endCommands();
}

/** Counts looks rather than time, so that a stall of this process is not held against Codex. */
async function poll(limitMs: number, failure: string, isDone: () => Promise<boolean>): Promise<void> {
  for (let waitedMs = 0; !(await isDone()); waitedMs += POLL_MS) {
    if (waitedMs >= limitMs) throw new CodexError("timeout", failure);
    await sleep(POLL_MS);
  }
}
