import { RequestError } from "@agentclientprotocol/sdk/experimental/v2/unstable";
import { RpcError } from "../../rpc/errors.js";
import type { Context } from "../context.js";
import { selects } from "./negotiation.js";

export function prefersRaw({ client }: Context, method: string): boolean {
  return selects(client.features.codex?.rawServerRequests ?? [], method);
}

/** Hands one of Codex's requests to the client as it is. */
export function callBack(
  { client }: Context,
  sessionId: string | null,
  requestId: string | number,
  { method, params }: { method: string; params: unknown },
  signal: AbortSignal,
): Promise<unknown> {
  return client.request("_codex/serverRequest", { version: 1, sessionId, requestId, method, params }, signal);
}

/** The client's error response, in the form that reaches Codex unchanged. */
export function passedOn(error: unknown): unknown {
  return error instanceof RequestError ? new RpcError(error.toErrorResponse()) : error;
}
