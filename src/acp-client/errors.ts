import { isRecord } from "../base/json.js";

export const SIGN_IN_NEEDED = -32000;
export const UNSUPPORTED_VERSION = -32022;
export const REQUEST_CANCELLED = -32800;

/** A failure that the agent itself reported, with its JSON-RPC code. */
export class AgentError extends Error {
  readonly code: number | undefined;

  constructor({ code, message, data }: { code?: number | undefined; message: string; data?: unknown }) {
    super(isRecord(data) && typeof data.details === "string" ? `${message}: ${data.details}` : message);
    this.code = code;
  }
}
