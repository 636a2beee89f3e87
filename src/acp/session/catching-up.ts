import { messageOf } from "../../base/errors.js";
import type { Turn } from "../../codex/generated/protocol.js";
import { collect } from "../../codex/paging.js";
import type { Conversation } from "./conversation.js";
import type { Session } from "./session.js";
import type { Subagent } from "./subagents.js";

/** Shows what a remote Codex has done in the session's own thread while the connection was down. */
export function catchUpOnTurns({ conversation, foreground }: Session, turns: Turn[]): void {
  if (foreground.isWorking) conversation.begin();
  for (const turn of turns) {
    conversation.timeline.catchUp(turn, { onlyOpenItems: !foreground.isWorking || turn !== turns.at(-1) });
  }
}

/** Does the same for its subagents and background commands. Later events wait until that is known. */
export function catchUpOnBackground(session: Session): void {
  const { context, inbox, subagents } = session;
  const catchUp = async (conversation: Conversation, subagent?: Subagent) => {
    const { threadId, timeline } = conversation;
    if (subagent?.turn) await catchUpOnSubagent(session, subagent);
    if (timeline.backgroundCommands.length > 0) {
      const running = await collect(context.codex.list("thread/backgroundTerminals/list", { threadId }));
      timeline.keepBackgroundCommands(running.map(({ itemId }) => itemId));
    }
    conversation.report();
  };
  const all = [catchUp(session.conversation), ...subagents.all().map((one) => catchUp(one.conversation, one))];
  inbox.holdUntil(Promise.all(all.map((one) => one.catch((error) => complain(session, error)))));
}

/** Shows a subagent's latest turn as Codex has stored it. */
export async function catchUpOnSubagent(session: Session, subagent: Subagent): Promise<void> {
  const params = { threadId: subagent.info.id, limit: 1, itemsView: "full" } as const;
  try {
    const { data } = await session.context.codex.request("thread/turns/list", params);
    for (const turn of data) session.subagents.catchUp(subagent, turn);
  } catch (error) {
    complain(session, error);
  }
}

function complain({ context }: Session, error: unknown): void {
  context.log.write("warn", `Catching up failed: ${messageOf(error)}`);
}
