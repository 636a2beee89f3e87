export type CodexErrorCode =
  | "launchFailed"
  | "connectFailed"
  | "unsupportedVersion"
  | "connectionLost"
  | "closed"
  | "timeout"
  | "limitExceeded"
  | "invalidOption"
  | "requestFailed"
  | "turnFailed"
  | "turnActive"
  | "invalidOutput"
  | "undoFailed"
  | "eventsLost";

/** Every failure of the client. `code` is stable; `message` names the cause. */
export class CodexError extends Error {
  override name = "CodexError";

  constructor(
    readonly code: CodexErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export interface RpcErrorBody {
  code: number;
  message: string;
  data?: unknown;
}

/** Why Codex refused a request about a thread. */
export type RpcErrorReason = "invalidThreadId" | "unknownThread" | "threadLocked" | "threadArchived" | "other";

/** A JSON-RPC error response. `rpc` is its body. */
export class RpcError extends CodexError {
  override name = "RpcError";

  constructor(
    readonly rpc: RpcErrorBody,
    readonly reason: RpcErrorReason = "other",
  ) {
    super("requestFailed", rpc.message);
  }
}

const DISCONNECTIONS: CodexErrorCode[] = ["connectionLost", "connectFailed", "launchFailed", "closed"];

export function isDisconnection(error: unknown): boolean {
  return error instanceof CodexError && DISCONNECTIONS.includes(error.code);
}

export function isTimeout(error: unknown): boolean {
  return error instanceof CodexError && error.code === "timeout";
}
