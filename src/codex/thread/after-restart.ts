import { setTimeout as sleep } from "node:timers/promises";
import { CodexError } from "../../rpc/errors.js";
import type { Turn } from "../generated/protocol.js";
import type { Request } from "../protocol.js";
import type { OpenedThread } from "../settings.js";
import { stopDescendants } from "./tree.js";

const LOOK_EVERY_MS = 100;
const MAX_RELOAD_TRIES = 10;
/** A client that had only joined leaves the thread this long to the one that had loaded it. */
const JOINER_WAITS_MS = 3_000;

/**
 * A daemon that has restarted loads its threads again without their configuration, and starts a turn to go on with the
 * one that it has interrupted. This stops that turn, and has `resume` load the thread anew.
 */
export async function reloadAfterRestart(
  request: Request,
  threadId: string,
  wasJoined: boolean,
  resume: () => Promise<OpenedThread>,
): Promise<OpenedThread> {
  await stopRecoveryTurn(request, threadId);
  // Codex reloads a thread only while nobody is subscribed to it.
  for (let waitedMs = 0; wasJoined && waitedMs < JOINER_WAITS_MS; waitedMs += LOOK_EVERY_MS) {
    await sleep(LOOK_EVERY_MS);
    await stopRecoveryTurn(request, threadId);
  }
  // The daemon may be loading it at this moment, so the first resume proves nothing.
  let opened = await resume();
  for (let tries = 1; ; tries++) {
    await stopRecoveryTurn(request, threadId);
    if (tries > 1 && (wasJoined || !opened.isJoined)) return opened;
    await request("thread/unsubscribe", { threadId });
    if (tries > MAX_RELOAD_TRIES) break;
    if (tries > 1) await sleep(LOOK_EVERY_MS);
    opened = await resume();
  }
  throw new CodexError(
    "requestFailed",
    "Codex's server was restarted, and has the thread loaded without its configuration. Close it in the other clients, or wait a minute, and try again.",
  );
}

/** For a restart that this client has not seen: stops the recovery turn, if one is running, and tells whether it was. */
export async function stopUnseenRecovery(request: Request, threadId: string): Promise<boolean> {
  const [latest, before] = (await request("thread/turns/list", { threadId, limit: 2, itemsView: "notLoaded" })).data;
  // Other turns can go on with an earlier one too, but only a restart leaves that one without an end.
  const wasCutOff = before?.status === "interrupted" && before.completedAt === null;
  if (!wasCutOff || !isContinuing(latest)) return false;
  await stopDescendants(request, threadId, { including: [threadId] });
  return true;
}

async function stopRecoveryTurn(request: Request, threadId: string): Promise<void> {
  const [latest] = (await request("thread/turns/list", { threadId, limit: 1, itemsView: "notLoaded" })).data;
  if (isContinuing(latest)) await stopDescendants(request, threadId, { including: [threadId] });
}

/** A recovery turn belongs to the turn that it goes on with. */
function isContinuing(turn: Turn | undefined): boolean {
  return turn?.status === "inProgress" && (turn.rootTurnId ?? turn.id) !== turn.id;
}
