import { messageOf, RpcError } from "../../rpc/errors.js";
import { settlesWithin } from "../../rpc/waiting.js";
import { rightsChange } from "../options/rights.js";
import { notice } from "../projection/notices.js";
import type { Session } from "./session.js";

const REMOTE_STOP_GRACE_MS = 4_500;

/** Waits for the foreground to stop. A remote Codex may be out of reach for good, and then the work ends without it. */
export async function untilStopped(session: Session, stopped: Promise<void>): Promise<void> {
  if (!session.context.isRemote || (await settlesWithin(stopped, REMOTE_STOP_GRACE_MS))) return stopped;
  tellNotStopped(session, "It is out of reach, and will be told to stop as soon as it is back.");
  session.foreground.giveUp();
}

export function tellNotStopped({ conversation }: Session, cause: unknown): void {
  conversation.notify(notice("error", "Codex did not confirm that the work has stopped", messageOf(cause)));
}

/** A turn keeps the rights that it began with, and a subagent those that it was spawned with. */
export async function withdrawRights(session: Session): Promise<void> {
  const { context, conversation, foreground, subagents, thread } = session;
  if (foreground.isWorking || subagents.all().some(({ turn }) => turn)) {
    const advice = "It had begun with more rights than the session now has. Send a prompt to go on.";
    conversation.notify(notice("warning", "The work in progress was stopped", advice));
  }
  await untilStopped(session, foreground.stopWork());
  const narrowed = subagents.all().map(async (subagent) => {
    const params = { threadId: subagent.info.id, ...rightsChange(thread.settings) };
    await context.codex.request("thread/settings/update", params).catch((error) => {
      // One that is not loaded gets its parent's rights when it is.
      if (!(error instanceof RpcError)) throw error;
    });
    await subagents.stop(subagent);
  });
  await Promise.all(narrowed);
}
