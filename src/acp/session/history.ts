import type { ThreadItemEntry } from "../../codex/generated/protocol.js";
import { RpcError } from "../../rpc/errors.js";
import type { CodexClient } from "../backend.js";

/** The most that Codex gives at once. */
export const ITEMS_PER_PAGE = 100;

/** A thread's stored items, oldest first. */
export async function* historyOf(codex: CodexClient, threadId: string): AsyncGenerator<ThreadItemEntry> {
  try {
    yield* codex.list("thread/items/list", { threadId, limit: ITEMS_PER_PAGE });
  } catch (error) {
    // This is how Codex says that a thread has not been used yet.
    if (!(error instanceof RpcError && error.rpc.code === -32601)) throw error;
  }
}

/** The end of a thread's history, oldest first. It is empty if Codex cannot tell in time, since a cancel is waiting. */
export async function latestItemsOf(
  codex: CodexClient,
  threadId: string,
  withinMs: number,
): Promise<ThreadItemEntry[]> {
  const params = { threadId, limit: 32, sortDirection: "desc" } as const;
  const page = await codex
    .request("thread/items/list", params, { signal: AbortSignal.timeout(withinMs) })
    .catch(() => {});
  return page?.data.reverse() ?? [];
}
