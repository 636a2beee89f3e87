// With no prompt, `run --shared --resume ID` follows a turn that another client has started.

import type { Turn } from "../../../codex/generated/protocol.js";
import { answerOf } from "../../../codex/items/answer.js";
import { describeTurnError } from "../../../codex/thread/turn-result.js";
import type { Ending } from "./ending.js";
import { EMPTY_PROMPT } from "./input.js";
import type { RunOptions } from "./options.js";

/** Throws unless these options, given without a prompt, ask to follow a session and to change nothing in it. */
export function checkFollowing({ shared, resume, model, effort, mode, image, outputSchema }: RunOptions): void {
  if (resume === undefined) throw new Error(EMPTY_PROMPT);
  if (!shared) throw new Error(`${EMPTY_PROMPT} To follow a shared session instead, add --shared.`);
  const forPrompt = { model, effort, mode, image, "output-schema": outputSchema };
  const [flag] = Object.entries(forPrompt).find(([, value]) => value !== undefined) ?? [];
  if (flag) throw new Error(`--${flag} needs a prompt. Without one, run only follows the session.`);
}

/** A follower that comes too late still gets the result. */
export function endingOfStored(turn: Turn | undefined): Ending {
  if (turn?.status === "failed") return { status: "failed", error: describeTurnError(turn.error) };
  if (turn && turn.status !== "completed") return { status: "cancelled" };
  return { status: "completed", text: answerOf(turn?.items ?? [], true) };
}
