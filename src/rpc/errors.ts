export type CodexErrorCode =
  | "launchFailed"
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

/** A JSON-RPC error response. `rpc` is the error exactly as it travels. */
export class RpcError extends CodexError {
  override name = "RpcError";

  constructor(readonly rpc: RpcErrorBody) {
    super("requestFailed", rpc.message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
