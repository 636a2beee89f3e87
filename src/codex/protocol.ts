import type { EXPERIMENTAL_METHODS } from "./generated/methods.js";
import type { ClientRequests, ServerRequests } from "./generated/protocol.js";

export type Method = keyof ClientRequests;
export type ExperimentalMethod = (typeof EXPERIMENTAL_METHODS)[number];
export type StableMethod = Exclude<Method, ExperimentalMethod>;
export type Params<M extends Method> = ClientRequests[M]["params"];
export type Result<M extends Method> = ClientRequests[M]["result"];

export type ServerMethod = keyof ServerRequests;
export type ServerParams<M extends ServerMethod> = ServerRequests[M]["params"];
export type ServerResult<M extends ServerMethod> = ServerRequests[M]["result"];

export interface RequestOptions {
  signal?: AbortSignal | undefined;
  /** Overrides the client's `requestTimeoutMs`. `Infinity` waits for good. */
  timeoutMs?: number | undefined;
}

export type Request = <M extends Method>(method: M, params: Params<M>, options?: RequestOptions) => Promise<Result<M>>;
