import { cleanDiagnostic } from "../../base/redaction.js";
import { CodexError } from "../../rpc/errors.js";
import type { CodexEvent } from "../events.js";
import type { CodexErrorInfo, ThreadItem, TokenUsageBreakdown, Turn, TurnError } from "../generated/protocol.js";
import type { TurnChanges } from "./undo.js";

export interface TurnResult {
  turnId: string;
  status: "completed" | "interrupted";
  /** The model's last message. */
  text: string;
  items: ThreadItem[];
  /** The sum over the turn's model requests, or `null` if Codex reported none. */
  usage: TokenUsageBreakdown | null;
  /** What the turn did to the work tree. Only a thread opened with `undo: true` has it. */
  changes?: TurnChanges;
}

export class TurnFailedError extends CodexError {
  override name = "TurnFailedError";
  /** Codex's classification, such as `usageLimitExceeded`. It is `connectionLost` when Codex itself died. */
  readonly info: CodexErrorInfo | null;
  readonly turn: Turn;

  constructor(turn: Turn) {
    // Logging an error prints its fields too, and a provider may quote the key that it refused.
    const error = turn.error && {
      ...turn.error,
      message: cleanDiagnostic(turn.error.message),
      additionalDetails: turn.error.additionalDetails && cleanDiagnostic(turn.error.additionalDetails),
    };
    super("turnFailed", describeTurnError(error), { cause: error });
    this.turn = { ...turn, error };
    this.info = turn.error?.codexErrorInfo ?? null;
  }
}

export function describeTurnError(error: TurnError | null): string {
  if (!error) return "The turn failed, and Codex gave no reason.";
  return cleanDiagnostic(error.additionalDetails ? `${error.message} (${error.additionalDetails})` : error.message);
}

export function addUsage(sum: TokenUsageBreakdown | null, next: TokenUsageBreakdown, sign = 1): TokenUsageBreakdown {
  const added = Object.entries(next).map(([key, count]) => [key, sign * count + (sum?.[key as keyof typeof sum] ?? 0)]);
  return Object.fromEntries(added);
}

/** Gathers what a thread's events say about its turns, until one turn's result is wanted. */
export class Transcript {
  readonly #items = new Map<string, { turnId: string; item: ThreadItem }>();
  readonly #usage = new Map<string, TokenUsageBreakdown>();

  /** `total` is the thread's usage so far, if known. */
  constructor(private total?: TokenUsageBreakdown) {}

  observe({ method, params }: CodexEvent): void {
    if (method === "item/completed") this.#items.set(params.item.id, params);
    else if (method === "thread/tokenUsage/updated") {
      // Totals stay right when Codex repeats a report, or one is missed.
      const { total, last } = params.tokenUsage;
      const spent = this.total && total.totalTokens >= this.total.totalTokens ? addUsage(total, this.total, -1) : last;
      this.total = total;
      this.#usage.set(params.turnId, addUsage(this.#usage.get(params.turnId) ?? null, spent));
    }
  }

  /** Replaces a turn's items with those in history, after events were missed. */
  replace(turnId: string, items: ThreadItem[]): void {
    this.#items.clear();
    for (const item of items) this.#items.set(item.id, { turnId, item });
  }

  result(turn: Turn): TurnResult {
    if (turn.status === "failed") throw new TurnFailedError(turn);
    const items = [...this.#items.values()].filter(({ turnId }) => turnId === turn.id).map(({ item }) => item);
    return {
      turnId: turn.id,
      status: turn.status === "completed" ? "completed" : "interrupted",
      text: items.findLast((item) => item.type === "agentMessage")?.text ?? "",
      items,
      usage: this.#usage.get(turn.id) ?? null,
    };
  }
}
