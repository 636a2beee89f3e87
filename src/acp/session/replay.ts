import type { Context } from "../context.js";
import { subagentsOf } from "../projection/items.js";
import { Timeline } from "../projection/timeline.js";
import type { Conversation } from "./conversation.js";
import { historyOf, ITEMS_PER_PAGE } from "./history.js";
import type { Subagents } from "./subagents.js";

/** Sends a session's stored history, with that of its subagents. None of it goes back to the model. */
export async function replay(context: Context, root: Conversation, subagents: Subagents): Promise<void> {
  const announced = new Set([root.threadId]);

  const announce = async (threadId: string): Promise<void> => {
    if (announced.has(threadId)) return;
    const wasKnown = subagents.get(threadId) !== undefined;
    const subagent = (await subagents.verify(threadId)) && subagents.get(threadId);
    announced.add(threadId);
    if (!subagent) return;
    await announce(subagent.parent.threadId);
    if (wasKnown) subagents.announce(subagent);
    await replayThread(subagent.conversation);
  };

  const replayThread = async (conversation: Conversation): Promise<void> => {
    let isComplete = false;
    conversation.send({ type: "replayStarted" });
    try {
      await sendHistory(conversation);
      isComplete = true;
    } finally {
      conversation.send({ type: "replayEnded", isComplete });
    }
  };

  const sendHistory = async (conversation: Conversation): Promise<void> => {
    const timeline = new Timeline(conversation.projection, (update) => conversation.send(update));
    let count = 0;
    for await (const { item, turnId } of historyOf(context.codex, conversation.threadId)) {
      for (const threadId of subagentsOf(item)) await announce(threadId);
      timeline.complete(item, turnId);
      // Live events about it may be waiting behind the replay.
      conversation.timeline.markShown(item.id);
      if (++count % ITEMS_PER_PAGE === 0) await context.client.written();
    }
    // A running subagent may not be in history yet.
    if (conversation === root) for (const { info } of subagents.all()) await announce(info.id);
  };

  await replayThread(root);
}
