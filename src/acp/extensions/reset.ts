import * as z from "zod";
import { invalidParams, invalidRequest, parseParams } from "../errors.js";
import type { Session } from "../session/session.js";
import { ROLLBACK } from "./methods.js";

const revisions = new WeakMap<Session, number>();

/** Drops turns from a session's history, and has the client rebuild its transcript from what is left. */
export async function resetHistory(
  session: Session,
  method: string,
  params: Record<string, unknown>,
): Promise<unknown> {
  const { client, codex } = session.context;
  if (!client.features.codex?.sessionReset) throw invalidRequest(`${method} needs sessionReset: true in _meta.codex.`);
  if (session.foreground.isBusy) throw invalidRequest(`${method} can be called only between turns.`);
  const reset = async () => {
    const beforeTurnId =
      method === ROLLBACK ? await firstDroppedTurn(session, params) : (params.beforeTurnId as string);
    const result = await codex.request("thread/revert", { threadId: session.id, beforeTurnId });
    const revision = (revisions.get(session) ?? 0) + 1;
    const announce = (phase: string) =>
      client.notify("_codex/sessionReset", { version: 1, sessionId: session.id, revision, phase, reason: method });
    revisions.set(session, revision);
    session.keys.forget();
    announce("start");
    await session.recap(true);
    announce("complete");
    return result;
  };
  return session.foreground.after(reset());
}

async function firstDroppedTurn({ context, id }: Session, params: unknown): Promise<string> {
  const { numTurns } = parseParams(z.object({ numTurns: z.int().positive() }), params, "params.params");
  let turnId: string | undefined;
  let count = 0;
  for await (const turn of context.codex.list("thread/turns/list", { threadId: id, itemsView: "notLoaded" })) {
    turnId = turn.id;
    if (++count === numTurns) break;
  }
  if (!turnId) throw invalidParams("This session has no turn to roll back.");
  return turnId;
}
