import { messageOf } from "../base/errors.js";
import { cleanDiagnostic } from "../base/redaction.js";
import { refusalOf } from "../codex/errors.js";
import { CodexError, RpcError } from "../rpc/errors.js";

export type SessionErrorKind =
  | "invalidRequest"
  | "invalidParams"
  | "notFound"
  | "signInNeeded"
  | "quotaExceeded"
  | "overloaded"
  | "cancelled"
  | "failed";

/** A failure in words for the user. The message names the cause, and the remedy if there is one. */
export class SessionError extends Error {
  override name = "SessionError";

  constructor(
    readonly kind: SessionErrorKind,
    message: string,
    readonly data?: unknown,
  ) {
    super(message);
  }
}

export const SIGN_IN_ADVICE = "Sign in from your editor, or run `codex-bridge login` in a terminal.";

export const invalidRequest = (message: string, data?: unknown) => new SessionError("invalidRequest", message, data);
export const invalidParams = (message: string, data?: unknown) => new SessionError("invalidParams", message, data);
export const internalError = (message: string, data?: unknown) => new SessionError("failed", message, data);
export const signInNeeded = (message: string, data?: unknown) => new SessionError("signInNeeded", message, data);
export const requestCancelled = (message: string) => new SessionError("cancelled", message);

export function sessionNotFound(sessionId: string, why = "does not exist"): SessionError {
  return new SessionError("notFound", `Session ${quote(sessionId)} ${why}.`, { sessionId });
}

export function subagentRefusal(sessionId: string): SessionError {
  return invalidParams(`Session ${sessionId} is a subagent, and can only be cancelled.`);
}

export function invalidChoice(id: string, value: unknown, valid: string[]): SessionError {
  return invalidParams(`${quote(value)} is not a valid ${id}. Choose from: ${valid.join(", ")}.`, { valid });
}

const MAX_QUOTED_CHARS = 300;

/** A value from outside, fit for a one-line message. */
export function quote(value: unknown): string {
  const json = JSON.stringify(value) ?? "nothing";
  return json.length > MAX_QUOTED_CHARS ? `${json.slice(0, MAX_QUOTED_CHARS)}…` : json;
}

export function toSessionError(error: unknown): SessionError {
  if (error instanceof SessionError) return error;
  if (refusalOf(error) === "threadLocked") {
    const advice = "This session is open in another process. Close it there first.";
    return invalidRequest(advice, { reason: "thread_active_writer" });
  }
  const message = cleanDiagnostic(messageOf(error));
  if (error instanceof RpcError)
    return (error.rpc.code === -32602 ? invalidParams : internalError)(message, error.rpc.data);
  return internalError(message, error instanceof CodexError ? { reason: error.code } : undefined);
}
