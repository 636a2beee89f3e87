import { RequestError } from "@agentclientprotocol/sdk/experimental/v2/unstable";
import type { z } from "zod";
import { invalidParams, type SessionErrorKind, toSessionError } from "../session/errors.js";

const CODES: Record<SessionErrorKind, number> = {
  invalidRequest: -32600,
  invalidParams: -32602,
  failed: -32603,
  quotaExceeded: -32003,
  overloaded: -32004,
  signInNeeded: -32000,
  notFound: -32002,
  cancelled: -32800,
};

/** A client from before `quota/status` knows a spent quota and an overloaded provider only as plain failures. */
export function toRequestError(error: unknown, knowsQuota = false): RequestError {
  if (error instanceof RequestError) return error;
  const { kind, message, data } = toSessionError(error);
  const isUnknown = !knowsQuota && (kind === "quotaExceeded" || kind === "overloaded");
  return new RequestError(CODES[isUnknown ? "failed" : kind], message, data);
}

/** Validates part of a request. The error names the field, and never quotes its value. */
export function parseParams<Output>(schema: z.ZodType<Output>, value: unknown, subject: string): Output {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const problems = result.error.issues.map(({ path, message }) => `${[subject, ...path].join(".")}: ${message}`);
  throw invalidParams(problems.join("; "));
}
