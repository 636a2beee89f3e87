import type { CodexClient } from "../codex-client.js";
import { failureRow } from "../projection/notices.js";
import { Timeline } from "../projection/timeline.js";
import type { Update } from "../updates.js";
import type { SessionThread } from "./session-thread.js";
import type { Failures, StoredHistory } from "./stored-history.js";

const LATEST_ITEMS = 32;

/** The updates that show each page of stored items. */
export async function* storedUpdates(
  thread: SessionThread,
  { pages, failures }: StoredHistory,
): AsyncGenerator<Update[]> {
  const updates: Update[] = [];
  const timeline = new Timeline(thread.projection, (update) => updates.push(update));
  let lastTurnId = "";
  const endTurn = (messages: Failures) => {
    const message = messages.get(lastTurnId);
    if (message !== undefined) updates.push(failureRow(lastTurnId, thread.log.redact(message)));
  };
  for await (const page of pages) {
    const messages = await failures;
    for (const { item, turnId } of page) {
      if (turnId !== lastTurnId) endTurn(messages);
      lastTurnId = turnId;
      timeline.complete(item, turnId);
      // Live events about it may be waiting in the session's queue.
      thread.timeline.markShown(item.id);
    }
    yield updates.splice(0);
  }
  endTurn(await failures);
  yield updates;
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
