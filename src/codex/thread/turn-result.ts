import { cleanDiagnostic } from "../../base/redaction.js";
import { CodexError } from "../../rpc/errors.js";
import type { CodexErrorInfo, ThreadItem, TokenUsageBreakdown, Turn, TurnError } from "../generated/protocol.js";
import type { FilePatch } from "../items/patches.js";
import type { TurnChanges } from "./undo.js";

export interface TurnResult {
  turnId: string;
  status: "completed" | "interrupted";
  /** The answer, without the model's remarks on the way. */
  text: string;
  items: ThreadItem[];
  /** The edits that took effect, in order. What a command wrote is not among them. */
  patches: FilePatch[];
  /** The sum over the turn's model requests, or `null` if Codex reported none. */
  usage: TokenUsageBreakdown | null;
  /** What the turn did to the work tree. Only a thread opened with `undo: true` has it. */
  changes?: TurnChanges;
}

/** What a turn has done, though it may still run or have failed. */
export interface PartialResult extends Omit<TurnResult, "status"> {
  status: Turn["status"];
}

export class TurnFailedError extends CodexError {
  override name = "TurnFailedError";
  /** Codex's classification, such as `usageLimitExceeded`. It is `connectionLost` when Codex itself died. */
  readonly info: CodexErrorInfo | null;
  readonly turn: Turn;
  /** What the turn did before it failed. It is left out when the error is logged. */
  declare readonly partial: PartialResult;

  constructor(turn: Turn, partial?: PartialResult) {
    // Logging an error prints its fields too, and a provider may quote the key that it refused.
    const error = turn.error && {
      ...turn.error,
      message: cleanDiagnostic(turn.error.message),
      additionalDetails: turn.error.additionalDetails && cleanDiagnostic(turn.error.additionalDetails),
    };
    super("turnFailed", describeTurnError(error), { cause: error });
    this.turn = { ...turn, error };
    this.info = turn.error?.codexErrorInfo ?? null;
    const nothing: PartialResult = { turnId: turn.id, status: "failed", text: "", items: [], patches: [], usage: null };
    Object.defineProperty(this, "partial", { value: partial ?? nothing });
  }
}

export function describeTurnError(error: TurnError | null): string {
  if (!error) return "The turn failed, and Codex gave no reason.";
  const message = withoutEnvelope(error.message);
  return cleanDiagnostic(error.additionalDetails ? `${message} (${error.additionalDetails})` : message);
}

/** Codex passes on the body of a provider's 400 as it is. */
function withoutEnvelope(message: string): string {
  try {
    const body = JSON.parse(message);
    return [body.error?.message, body.detail, body.message].find((text) => typeof text === "string") ?? message;
  } catch {
    return message;
  }
}

export function addUsage(sum: TokenUsageBreakdown | null, next: TokenUsageBreakdown, sign = 1): TokenUsageBreakdown {
  const added = Object.entries(next).map(([key, count]) => [key, sign * count + (sum?.[key as keyof typeof sum] ?? 0)]);
  return Object.fromEntries(added);
}
