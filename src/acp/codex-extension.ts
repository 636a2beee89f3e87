import { isDeepStrictEqual } from "node:util";
import { RequestError } from "@agentclientprotocol/sdk/experimental/v2/unstable";
import * as z from "zod";
import { RpcError } from "../rpc/errors.js";
import { invalidParams } from "../session/errors.js";
import { parseParams } from "./errors.js";

const zNames = z.union([z.literal("*").transform(() => ["*"]), z.array(z.string())]).default([]);

const zExtension = z.strictObject({
  version: z.literal(1),
  events: zNames,
  serverRequests: z.boolean().default(false),
  rawServerRequests: zNames,
  sessionReset: z.boolean().default(false),
});

/** What a client has asked for in `capabilities._meta.codex`. */
export type CodexExtension = z.infer<typeof zExtension>;

type Meta = Record<string, unknown> | null | undefined;

/** The declaration may also stand in the request's own `_meta`, where earlier clients put it. */
export function negotiate(capabilitiesMeta: Meta, requestMeta: Meta): CodexExtension | undefined {
  const [declared, legacy] = [capabilitiesMeta?.codex, requestMeta?.codex].map((value) =>
    value === undefined || value === null ? undefined : parseParams(zExtension, value, "_meta.codex"),
  );
  if (declared && legacy && !isDeepStrictEqual(declared, legacy)) {
    throw invalidParams("capabilities._meta.codex and _meta.codex disagree. Send only the first.");
  }
  const extension = declared ?? legacy;
  if (extension?.rawServerRequests.length && !extension.serverRequests) {
    throw invalidParams("_meta.codex.rawServerRequests needs serverRequests: true.");
  }
  return extension;
}

export function selects(selection: string[], method: string): boolean {
  return selection.includes("*") || selection.includes(method);
}

/** Hands one of Codex's requests to the client as it is. */
export function callBack(
  client: { request(method: string, params: object, signal: AbortSignal): Promise<unknown> },
  sessionId: string | null,
  { requestId, method, params }: { requestId: string | number; method: string; params: unknown },
  signal: AbortSignal,
): Promise<unknown> {
  return client.request("_codex/serverRequest", { version: 1, sessionId, requestId, method, params }, signal);
}

/** The client's error response, in the form that reaches Codex unchanged. */
export function passedOn(error: unknown): unknown {
  return error instanceof RequestError ? new RpcError(error.toErrorResponse()) : error;
}
