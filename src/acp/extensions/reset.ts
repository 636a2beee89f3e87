import * as z from "zod";
import type { CodexClient } from "../../session/codex-client.js";
import { invalidParams, invalidRequest } from "../../session/errors.js";
import type { Client } from "../client.js";
import { parseParams } from "../errors.js";
import type { SessionView } from "../view/session-view.js";
import { ROLLBACK } from "./methods.js";

const revisions = new WeakMap<SessionView, number>();

/** Drops turns from a session's history, and has the client rebuild its transcript from what is left. */
export async function resetHistory(
  view: SessionView,
  client: Client,
  codex: CodexClient,
  method: string,
  params: Record<string, unknown>,
): Promise<unknown> {
  const { session } = view;
  if (!client.features.codex?.sessionReset) throw invalidRequest(`${method} needs sessionReset: true in _meta.codex.`);
  if (session.snapshot().isBusy) throw invalidRequest(`${method} can be called only between turns.`);
  const reset = async () => {
    const beforeTurnId =
      method === ROLLBACK ? await firstDroppedTurn(codex, session.id, params) : (params.beforeTurnId as string);
    const result = await session.rewind(beforeTurnId);
    const revision = (revisions.get(view) ?? 0) + 1;
    const announce = (phase: string) =>
      client.notify("_codex/sessionReset", { version: 1, sessionId: session.id, revision, phase, reason: method });
    revisions.set(view, revision);
    announce("start");
    await view.recap(true);
    announce("complete");
    return result;
  };
  return session.holdPromptsUntil(reset());
}

async function firstDroppedTurn(codex: CodexClient, threadId: string, params: unknown): Promise<string> {
  const { numTurns } = parseParams(z.object({ numTurns: z.int().positive() }), params, "params.params");
  let turnId: string | undefined;
  let count = 0;
  for await (const turn of codex.list("thread/turns/list", { threadId, itemsView: "notLoaded" })) {
    turnId = turn.id;
    if (++count === numTurns) break;
  }
  if (!turnId) throw invalidParams("This session has no turn to roll back.");
  return turnId;
}
