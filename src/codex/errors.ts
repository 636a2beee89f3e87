import { RpcError, type RpcErrorReason } from "../rpc/errors.js";
import type { TurnError } from "./generated/protocol.js";

const SIGN_IN_EXPIRED = /(token|authentication session) could not be refreshed|routing discovery unauthorized/;
const LEFT_WORKSPACE = /workspace missing from routing discovery/;

/** Failures of a turn that Codex has no name for. The first match counts. */
const UNNAMED_FAILURES = {
  outputLimit: /^Incomplete response returned, reason: max_output_tokens/,
  contentFilter: /^Incomplete response returned, reason: content_filter|flagged as potentially violating/,
  unauthorized: SIGN_IN_EXPIRED,
  leftWorkspace: LEFT_WORKSPACE,
  accountCheckFailed: /^workspace routing discovery/,
  summaryRefused: /reasoning\.summary|reasoning summaries/,
};

/** Codex uses one error code for nearly everything, so only its words tell these apart. The first match counts. */
const REFUSALS = {
  threadLocked: /active writer/,
  threadArchived: /is archived/,
  threadClosing: /is closing/,
  unknownThread: /no (archived )?rollout found|thread not (loaded|found)|invalid (session|thread) id/,
  threadUnused: /not materialized yet/,
  noActiveTurn: /no active turn|expected active turn id/,
  notSteerable: /activeTurnNotSteerable/,
  unknownProvider: /modelProviderNotConfigured|model provider .* not found/i,
  signInExpired: SIGN_IN_EXPIRED,
  leftWorkspace: LEFT_WORKSPACE,
  badConfiguration: /configuration|config\.toml/i,
  /** For `thread/items/list`, this is how Codex says that a thread has not been used yet. */
  unavailable: /"code":-32601\b/,
};

export type Refusal = keyof typeof REFUSALS | "other";

/** Why Codex has refused a request. It is `undefined` for a failure that is no refusal, such as a timeout. */
export function refusalOf(error: unknown): Refusal | undefined {
  if (!(error instanceof RpcError)) return undefined;
  const body = JSON.stringify(error.rpc);
  return (Object.entries(REFUSALS).find(([, pattern]) => pattern.test(body))?.[0] ?? "other") as Refusal;
}

/** The refusals that a program may want to tell its own callers about. */
export function reasonOf(error: RpcError): RpcErrorReason {
  const refusal = refusalOf(error);
  if (refusal === "unknownThread")
    return /invalid (session|thread) id/.test(error.message) ? "invalidThreadId" : refusal;
  return refusal === "threadLocked" || refusal === "threadArchived" ? refusal : "other";
}

/** For `catch`: swallows these refusals, and throws any other failure. */
export function ignoring(...expected: Refusal[]): (error: unknown) => undefined {
  return (error) => {
    if (!expected.includes(refusalOf(error) as Refusal)) throw error;
  };
}

/** Why a turn has failed, as one of Codex's own names, such as `usageLimitExceeded`, or one of ours. */
export function turnFailureOf(error: TurnError | null): string {
  const info = error?.codexErrorInfo ?? "other";
  const message = error?.message ?? "";
  if (info === "other") return Object.entries(UNNAMED_FAILURES).find(([, words]) => words.test(message))?.[0] ?? info;
  // Codex has one name for a plan's limit, which resets, and for an empty balance, which does not.
  if (info === "usageLimitExceeded" && /^Quota exceeded|out of credits/.test(message)) return "noCredit";
  if (info === "usageLimitExceeded" && /spend (cap|limit)/.test(message)) return "spendCap";
  if (info === "usageLimitExceeded" && /^To use Codex with/.test(message)) return "notInPlan";
  if (typeof info === "string") return info;
  const [kind = "other", detail] = Object.entries(info)[0] ?? [];
  // Codex reports a refused key as a failed connection.
  return (detail as { httpStatusCode?: number } | null)?.httpStatusCode === 401 ? "unauthorized" : kind;
}
