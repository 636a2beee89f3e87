import { RequestError } from "@agentclientprotocol/sdk/experimental/v2/unstable";
import type { z } from "zod";
import { messageOf } from "../base/errors.js";
import { cleanDiagnostic } from "../base/redaction.js";
import { CodexError, RpcError } from "../rpc/errors.js";
import { GATEWAY_ADVICE, GATEWAY_ID } from "./auth/advice.js";

export const invalidRequest = (message: string, data?: unknown) => new RequestError(-32600, message, data);
export const invalidParams = (message: string, data?: unknown) => new RequestError(-32602, message, data);
export const internalError = (message: string, data?: unknown) => new RequestError(-32603, message, data);
export const signInNeeded = (message: string, data?: unknown) => new RequestError(-32000, message, data);
export const requestCancelled = (message: string) => new RequestError(-32800, message);

export function sessionNotFound(sessionId: string, why = "does not exist"): RequestError {
  return new RequestError(-32002, `Session ${quote(sessionId)} ${why}.`, { sessionId });
}

export function invalidChoice(id: string, value: unknown, valid: string[]): RequestError {
  return invalidParams(`${quote(value)} is not a valid ${id}. Choose from: ${valid.join(", ")}.`, { valid });
}

const MAX_QUOTED_CHARS = 300;

/** A value from outside, fit for a one-line message. */
export function quote(value: unknown): string {
  const json = JSON.stringify(value) ?? "nothing";
  return json.length > MAX_QUOTED_CHARS ? `${json.slice(0, MAX_QUOTED_CHARS)}…` : json;
}

/** Whether Codex says that it has no such thread. It uses one error code for nearly everything. */
export function isUnknownThread(error: unknown): boolean {
  const unknown = /no (archived )?rollout found|thread not (loaded|found)|invalid (session|thread) id/;
  return error instanceof RpcError && unknown.test(error.message);
}

export function toRequestError(error: unknown): RequestError {
  if (error instanceof RequestError) return error;
  const message = cleanDiagnostic(messageOf(error));
  if (error instanceof RpcError) {
    if (message.includes("already has an active writer")) {
      const advice = "This session is open in another process. Close it there, or fork it.";
      return invalidRequest(advice, { reason: "thread_active_writer" });
    }
    if (message.includes(GATEWAY_ID)) return signInNeeded(GATEWAY_ADVICE);
    return error.rpc.code === -32602 ? invalidParams(message, error.rpc.data) : internalError(message, error.rpc.data);
  }
  return internalError(message, error instanceof CodexError ? { reason: error.code } : undefined);
}

/** Validates part of a request. The error names the field, and never quotes its value. */
export function parseParams<Output>(schema: z.ZodType<Output>, value: unknown, subject: string): Output {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const problems = result.error.issues.map(({ path, message }) => `${[subject, ...path].join(".")}: ${message}`);
  throw invalidParams(problems.join("; "));
}
