import type * as acp from "@agentclientprotocol/sdk/experimental/v2/unstable";
import { cleanDiagnostic } from "../base/redaction.js";
import { turnFailureOf } from "../codex/errors.js";
import type { TokenUsageBreakdown, Turn } from "../codex/generated/protocol.js";
import { describeTurnError, TurnFailedError } from "../codex/thread/turn-result.js";
import { SessionError, SIGN_IN_ADVICE, signInNeeded, toSessionError } from "./errors.js";

/** How a run of work has ended. */
export type Outcome = (
  | { stopReason: "end_turn" | "max_tokens" | "cancelled" }
  | { stopReason: "error"; error: SessionError }
) & {
  usage?: acp.Usage;
};

export const CANCELLED: Outcome = { stopReason: "cancelled" };

const RAISE_THE_CAP = "Waiting will not help within this period: have it raised, or use another account.";
const BLOCKED = "The provider's policy has blocked this. Sending it again will not help";

const REMEDIES: Record<string, string> = {
  contextWindowExceeded: "Run /compact, or start a new session.",
  usageLimitExceeded: "Wait for the limit to reset, or use another account.",
  noCredit: "The account has no credit left. Add some, or use another account.",
  notInPlan: "Change the plan, or use another account.",
  spendCap: RAISE_THE_CAP,
  apiKeySpendLimitExceeded: RAISE_THE_CAP,
  projectSpendLimitExceeded: RAISE_THE_CAP,
  organizationSpendLimitExceeded: RAISE_THE_CAP,
  sessionBudgetExceeded: "Start a new session, or raise the budget in your Codex configuration.",
  // The blocked prompt stays in the model's context.
  contentFilter: `${BLOCKED}, so reword it in a new session.`,
  cyberPolicy: `${BLOCKED}, so reword it in a new session.`,
  bioPolicy: `${BLOCKED}, so reword it in a new session.`,
  misalignmentPolicyViolation: `${BLOCKED}. Check what Codex has done so far, then start a new session.`,
  inferenceHookDenied: "A check that your organisation has set up has blocked this. Ask its administrator.",
  tooManyDenials: "Automatic review has refused too much. Choose a mode in which you approve, or change the task.",
  rateLimitExceeded: "Wait a moment, then send the prompt again.",
  responseTooManyFailedAttempts: "Wait a moment, then send the prompt again.",
  serverOverloaded: "Try again shortly, or choose another model.",
  policyCapacityUnavailable: "Try again shortly, or choose another model.",
  flexUnavailable: "Try again later, or choose another service_tier.",
  accountCheckFailed: "OpenAI's check of your account is failing. Your sign-in is kept, so try again later.",
  summaryRefused: 'Set model_reasoning_summary = "none" in config.toml, then open the session again.',
  internalServerError: "Send the prompt again.",
  modelNotFound: "Choose another model.",
  httpConnectionFailed: "Check the provider's address and the network.",
  connectionLost: "The session goes on in a new Codex. Send the prompt again if it is still wanted.",
};
const QUOTA_FAILURES = /^(usageLimitExceeded|noCredit|spendCap|\w+SpendLimitExceeded)$/;
const OVERLOADS = ["serverOverloaded", "policyCapacityUnavailable", "flexUnavailable"];
const GENERAL_REMEDY = "Check the prompt, the model and the provider's settings.";

export function outcomeOfTurn(turn: Turn): Outcome {
  if (turn.status !== "failed") return { stopReason: turn.status === "completed" ? "end_turn" : "cancelled" };
  const kind = turnFailureOf(turn.error);
  if (kind === "outputLimit") return { stopReason: "max_tokens" };
  const explanation = cleanDiagnostic(turn.error?.misalignment?.detailedExplanation ?? "");
  const cause = [describeTurnError(turn.error), explanation].filter(Boolean).map(asSentence).join(" ");
  const data = { codexErrorInfo: turn.error?.codexErrorInfo ?? "other" };
  return { stopReason: "error", error: failure(kind, cause, data) };
}

function failure(kind: string, cause: string, data: unknown): SessionError {
  if (kind === "unauthorized") return signInNeeded(`${cause} ${SIGN_IN_ADVICE}`, data);
  if (kind === "leftWorkspace") return signInNeeded(`You are no longer in the workspace. ${SIGN_IN_ADVICE}`, data);
  const general = QUOTA_FAILURES.test(kind) ? "quotaExceeded" : OVERLOADS.includes(kind) ? "overloaded" : "failed";
  return new SessionError(general, `${cause} ${REMEDIES[kind] ?? GENERAL_REMEDY}`, data);
}

function asSentence(text: string): string {
  return text.replace(/[^.!?]$/, "$&.");
}

export function outcomeOfError(error: unknown): Outcome {
  return error instanceof TurnFailedError
    ? outcomeOfTurn(error.turn)
    : { stopReason: "error", error: toSessionError(error) };
}

export function toUsage(tokens: TokenUsageBreakdown): acp.Usage {
  return {
    totalTokens: tokens.totalTokens,
    // Codex counts what was read from the cache or written to it as input too. ACP counts each token once.
    inputTokens: Math.max(0, tokens.inputTokens - tokens.cachedInputTokens - (tokens.cacheWriteInputTokens ?? 0)),
    cachedReadTokens: tokens.cachedInputTokens,
    cachedWriteTokens: tokens.cacheWriteInputTokens,
    outputTokens: tokens.outputTokens,
    thoughtTokens: tokens.reasoningOutputTokens,
  };
}

/** For two runs that a client sees as one. */
export function withEarlierUsage(outcome: Outcome, { usage: earlier }: Outcome): Outcome {
  const { usage } = outcome;
  if (!usage || !earlier) return { ...outcome, usage: usage ?? earlier };
  const sums = Object.entries(usage).map(([key, count]) => [
    key,
    Number(count ?? 0) + Number(earlier[key as keyof acp.Usage] ?? 0),
  ]);
  return { ...outcome, usage: Object.fromEntries(sums) };
}
