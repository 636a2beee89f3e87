import { setTimeout as sleep } from "node:timers/promises";
import { isTimeout, RpcError } from "../../rpc/errors.js";
import { mergeConfig } from "../config.js";
import type { Connection } from "../connection/connection.js";
import { ignoring, refusalOf } from "../errors.js";
import type { ThreadResumeParams } from "../generated/protocol.js";
import type { Request } from "../protocol.js";
import type { OpenedThread } from "../settings.js";

/** Stopping a stdio MCP server takes Codex about 2.3 s. */
export const UNLOAD_TIMEOUT_MS = 15_000;
const CLOSING_RETRY_MS = 100;
const MAX_CLOSING_RETRIES = 100;
/** Another process may set a goal and leave, so an older read is repeated. */
const MAX_GOAL_AGE_MS = 1_000;

/** Whether a thread's goal was active, and the `Date.now()` at which that was read. */
export interface KnownGoal {
  isActive: boolean;
  readAt: number;
}

/** What Codex forgets when it unloads a thread, and must be told again. */
export type LoadOptions = Pick<
  ThreadResumeParams,
  "cwd" | "config" | "modelProvider" | "runtimeWorkspaceRoots" | "baseInstructions" | "developerInstructions"
>;

export function loadOptionsOf(params: LoadOptions): LoadOptions {
  const { cwd, config, modelProvider, runtimeWorkspaceRoots, baseInstructions, developerInstructions } = params;
  return { cwd, config, modelProvider, runtimeWorkspaceRoots, baseInstructions, developerInstructions };
}

/** By default a thread stays loaded, and locked against other processes, for a minute after it is closed. */
export function withImmediateUnload<Params extends LoadOptions>(params: Params, ownsServer: boolean): Params {
  // A starting turn still counts as idle. Without any delay, a socket that drops at that moment would end it.
  const delay = { thread_unload_delay_secs: ownsServer ? 0 : 1 };
  return {
    ...params,
    config: mergeConfig<NonNullable<LoadOptions["config"]>>(delay, params.config),
  };
}

/** Loads a stored thread, or joins it if another client of the server has it open. */
export async function resume(
  request: Request,
  params: ThreadResumeParams,
  connection: Connection,
  known?: KnownGoal,
): Promise<OpenedThread> {
  const { threadId } = params;
  if (connection.ownsServer) return load(request, params, true, known);
  // Codex loads an idle thread anew if nobody is subscribed to it. Only this notification tells that it has.
  let hasUnloaded = false;
  const stopListening = connection.notifications.add((event) => {
    const isOurs = event.method === "thread/status/changed" && event.params.threadId === threadId;
    hasUnloaded ||= isOurs && event.params.status.type === "notLoaded";
  });
  try {
    // An unknown thread is for the resume to report.
    const before = await request("thread/read", { threadId }).catch(ignoring("unknownThread"));
    const opened = await load(request, params, false);
    return { ...opened, isJoined: before !== undefined && before.thread.status.type !== "notLoaded" && !hasUnloaded };
  } finally {
    stopListening();
  }
}

async function load(
  request: Request,
  params: ThreadResumeParams,
  ownsServer: boolean,
  known?: KnownGoal,
): Promise<OpenedThread> {
  await pauseStoredGoal(request, params.threadId, known);
  for (let retries = 0; ; retries++) {
    try {
      return await request("thread/resume", { ...withImmediateUnload(params, ownsServer), excludeTurns: true });
    } catch (error) {
      // Codex takes one thread's requests in order, so this follows the resume and precedes any second try.
      if (isTimeout(error)) discard(request, params.threadId);
      if (refusalOf(error) !== "threadClosing" || retries >= MAX_CLOSING_RETRIES) throw error;
      await sleep(CLOSING_RETRY_MS);
    }
  }
}

/** Lets go of a thread that nobody waits for any more. It would stay locked against other processes. */
export function discard(request: Request, threadId: string): void {
  request("thread/unsubscribe", { threadId }).catch(() => {});
}

export async function readGoal(request: Request, threadId: string): Promise<KnownGoal> {
  const goal = await request("thread/goal/get", { threadId }).then(
    ({ goal }) => goal,
    // Goals may be switched off, and an unknown thread is for the resume to report.
    (error) => (error instanceof RpcError ? null : Promise.reject(error)),
  );
  return { isActive: goal?.status === "active", readAt: Date.now() };
}

/** Loading a thread with an active goal starts a turn that nobody has asked for, before its settings can be changed. */
async function pauseStoredGoal(request: Request, threadId: string, known: KnownGoal | undefined): Promise<void> {
  const isFresh = known && Math.abs(Date.now() - known.readAt) < MAX_GOAL_AGE_MS;
  if (!(isFresh ? known : await readGoal(request, threadId)).isActive) return;
  const { thread } = await request("thread/read", { threadId });
  // A goal that is being worked on goes on. An idle thread may be loaded anew by the resume.
  if (thread.status.type === "active") return;
  // Codex refuses to resume an archived thread, or one that another process holds. Their goals are not ours to pause.
  const isArchived = /archived_sessions[\\/][^\\/]+$/.test(thread.path ?? "");
  if (isArchived || (thread.status.type === "notLoaded" && (await isHeldElsewhere(request, threadId)))) return;
  await request("thread/goal/set", { threadId, status: "paused" });
}

/** No request reports the writer lock. Unarchiving checks it, and does nothing to a thread that is not archived. */
export function isHeldElsewhere(request: Request, threadId: string): Promise<boolean> {
  return request("thread/unarchive", { threadId }).then(
    () => false,
    (error) => (error instanceof RpcError ? refusalOf(error) === "threadLocked" : Promise.reject(error)),
  );
}

/** Codex stores a thread only once it is used or moved. A new one is in no section, so this move changes nothing else. */
export async function persist(request: Request, threadId: string): Promise<void> {
  await request("thread/section/move", { threadId, sectionId: null });
}
