import { messageOf } from "../../base/errors.js";
import { settlesWithin } from "../../base/waiting.js";
import { unloadDescendants } from "../../codex/thread/tree.js";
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
export function withdrawRights(session: Session): Promise<void> {
  const { conversation, foreground, subagents } = session;
  if (foreground.isWorking || subagents.all().some(({ turn }) => turn)) {
    const advice = "It had begun with more rights than the session now has. Send a prompt to go on.";
    conversation.notify(notice("warning", "The work in progress was stopped", advice));
  }
  return foreground.after(untilStopped(session, foreground.stopWork()).then(() => resetSubagents(session)));
}

/**
 * The default model's subagents refuse a change of settings, and their root remembers the rights of unloaded ones.
 * Once both have been unloaded, a subagent that is used again gets the root's current rights.
 */
async function resetSubagents({ context: { codex }, subagents, thread }: Session): Promise<void> {
  const all = subagents.all();
  if (all.length === 0) return;
  await Promise.all(all.map((subagent) => subagents.stop(subagent)));
  const threadIds = all.map(({ info }) => info.id);
  await unloadDescendants(codex.request.bind(codex), thread.id, threadIds);
  // An ephemeral thread's subagents are gone for good.
  if (!thread.info.ephemeral) await thread.reload();
}
