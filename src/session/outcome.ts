import type * as acp from "@agentclientprotocol/sdk/experimental/v2/unstable";
import { turnFailureOf } from "../codex/errors.js";
import type { TokenUsageBreakdown, Turn } from "../codex/generated/protocol.js";
import { describeTurnError, TurnFailedError } from "../codex/thread/turn-result.js";
import { internalError, type SessionError, SIGN_IN_ADVICE, signInNeeded, toSessionError } from "./errors.js";

/** How a run of work has ended. */
export type Outcome = ({ stopReason: "end_turn" | "cancelled" } | { stopReason: "error"; error: SessionError }) & {
  usage?: acp.Usage;
};

export const CANCELLED: Outcome = { stopReason: "cancelled" };

const REMEDIES: Record<string, string> = {
  contextWindowExceeded: "Run /compact, or start a new session.",
  usageLimitExceeded: "Wait for the limit to reset, or use another account.",
  rateLimitExceeded: "Wait a moment, then send the prompt again.",
  responseTooManyFailedAttempts: "Wait a moment, then send the prompt again.",
  serverOverloaded: "Try again shortly, or choose another model.",
  internalServerError: "Send the prompt again.",
  modelNotFound: "Choose another model.",
  httpConnectionFailed: "Check the provider's address and the network.",
  connectionLost: "The session goes on in a new Codex. Send the prompt again if it is still wanted.",
};
const GENERAL_REMEDY = "Check the prompt, the model and the provider's settings.";

export function outcomeOfTurn(turn: Turn): Outcome {
  if (turn.status !== "failed") return { stopReason: turn.status === "completed" ? "end_turn" : "cancelled" };
  const cause = describeTurnError(turn.error).replace(/[^.!?]$/, "$&.");
  const data = { codexErrorInfo: turn.error?.codexErrorInfo ?? "other" };
  const kind = turnFailureOf(turn.error);
  const error =
    kind === "unauthorized"
      ? signInNeeded(`${cause} ${SIGN_IN_ADVICE}`, data)
      : internalError(`${cause} ${REMEDIES[kind] ?? GENERAL_REMEDY}`, data);
  return { stopReason: "error", error };
}

export function outcomeOfError(error: unknown): Outcome {
  return error instanceof TurnFailedError
    ? outcomeOfTurn(error.turn)
    : { stopReason: "error", error: toSessionError(error) };
}

export function toUsage(tokens: TokenUsageBreakdown): acp.Usage {
  return {
    totalTokens: tokens.totalTokens,
    // Codex counts cached tokens as input too. ACP counts each token once.
    inputTokens: Math.max(0, tokens.inputTokens - tokens.cachedInputTokens),
    cachedReadTokens: tokens.cachedInputTokens,
    cachedWriteTokens: tokens.cacheWriteInputTokens,
    outputTokens: tokens.outputTokens,
    thoughtTokens: tokens.reasoningOutputTokens,
  };
}
