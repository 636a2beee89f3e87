import { ignoring } from "../../codex/errors.js";
import type { ThreadItemEntry } from "../../codex/generated/protocol.js";
import { RpcError } from "../../rpc/errors.js";
import type { CodexClient } from "../codex-client.js";
import { outcomeOfTurn } from "../outcome.js";
import { failureRow } from "../projection/notices.js";
import { Timeline } from "../projection/timeline.js";
import type { Update } from "../updates.js";
import type { SessionThread } from "./session-thread.js";

/** The most that Codex gives at once. */
export const ITEMS_PER_PAGE = 100;
const LATEST_ITEMS = 32;

/** A thread's stored items, oldest first. */
export async function* storedItems(codex: CodexClient, threadId: string): AsyncGenerator<ThreadItemEntry> {
  try {
    yield* codex.list("thread/items/list", { threadId, limit: ITEMS_PER_PAGE });
  } catch (error) {
    ignoring("unavailable")(error);
  }
}

/** The updates that show each stored item. */
export async function* storedUpdates(codex: CodexClient, thread: SessionThread): AsyncGenerator<Update[]> {
  const updates: Update[] = [];
  const timeline = new Timeline(thread.projection, (update) => updates.push(update));
  const failures = failuresOf(codex, thread);
  failures.catch(() => {});
  let lastTurnId = "";
  const endTurn = async () => void updates.push(...((await failures).get(lastTurnId) ?? []));
  for await (const { item, turnId } of storedItems(codex, thread.id)) {
    if (turnId !== lastTurnId) await endTurn();
    lastTurnId = turnId;
    timeline.complete(item, turnId);
    // Live events about it may be waiting in the session's queue.
    thread.timeline.markShown(item.id);
    yield updates.splice(0);
  }
  await endTurn();
  yield updates;
}

/** The row that ends each failed turn, by the turn's id. */
async function failuresOf(codex: CodexClient, { id: threadId, log }: SessionThread): Promise<Map<string, Update[]>> {
  const rows = new Map<string, Update[]>();
  try {
    for await (const turn of codex.list("thread/turns/list", {
      threadId,
      limit: ITEMS_PER_PAGE,
      itemsView: "notLoaded",
    })) {
      const outcome = outcomeOfTurn(turn);
      if (outcome.stopReason === "error") rows.set(turn.id, [failureRow(turn.id, log.redact(outcome.error.message))]);
    }
  } catch (error) {
    // A thread without a turn has no list of them.
    if (!(error instanceof RpcError)) throw error;
  }
  return rows;
}

/**
 * An interrupt can swallow the news that a prompt was stored, or that an edit was made. This shows those that history
 * knows of before the signal aborts, and returns the ids of such prompts.
 */
export async function showUnreportedItems(
  codex: CodexClient,
  { id: threadId, timeline }: SessionThread,
  messageIds: string[],
  signal: AbortSignal,
): Promise<string[]> {
  const editIds = timeline.openToolCalls(({ type }) => type === "fileChange").map(({ id }) => id);
  if (messageIds.length + editIds.length === 0) return [];
  const params = { threadId, limit: LATEST_ITEMS, sortDirection: "desc" } as const;
  const page = await codex.request("thread/items/list", params, { signal }).catch(() => undefined);
  return (page?.data ?? []).reverse().flatMap(({ item, turnId }) => {
    const messageId = item.type === "userMessage" && messageIds.find((id) => id === item.clientId);
    const isEdit = item.type === "fileChange" && item.status === "completed" && editIds.includes(item.id);
    if (messageId || isEdit) timeline.complete(item, turnId);
    return messageId || [];
  });
}
