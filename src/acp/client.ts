import type * as acp from "@agentclientprotocol/sdk/experimental/v2/unstable";
import type { ToolCall, Update } from "../session/updates.js";
import type { ClientProfile } from "./client-profiles.js";
import type { CodexExtension } from "./codex-extension.js";

/** One session's way to the client. */
export interface Outlet {
  send(update: Update): void;
  /** Sends what is being held back, because the client is about to be asked about it. */
  flush(): void;
  close(): void;
}

export interface PermissionRequest {
  sessionId: string;
  title: string;
  /** Why the model wants it, and what a grant covers. */
  description: string | undefined;
  toolCall: ToolCall;
  options: acp.PermissionOption[];
  _meta?: Record<string, unknown>;
}

export interface ClientFeatures {
  subagents: boolean;
  forms: boolean;
  urls: boolean;
  /** Whether the client follows work that no prompt of its own has started. */
  unpromptedWork: boolean;
  /** Whether an update can replace what the client shows, so that repeating one does no harm. */
  upserts: boolean;
  files: boolean;
  gatewayLogin: boolean;
  terminalLogin: boolean;
  /** Set once it has asked for `quota/status`, and so knows the error codes that came with that method. */
  quota?: boolean;
  codex: CodexExtension | undefined;
}

/** What a handler knows of the request that it serves. */
export interface IncomingRequest {
  requestId: unknown;
  signal: AbortSignal;
  /** Resolves once the response is on its way. Ask before responding. */
  responded(): Promise<void>;
}

/** The connected client, whichever version of ACP it speaks. */
export interface Client {
  readonly features: ClientFeatures;
  readonly profile: ClientProfile;
  outlet(sessionId: string, cwd: string): Outlet;
  /** Aborting the signal withdraws the request. */
  requestPermission(request: PermissionRequest, signal: AbortSignal): Promise<unknown>;
  request(method: string, params: object, signal?: AbortSignal): Promise<unknown>;
  notify(method: string, params: object): void;
  /** Resolves when the output has caught up. */
  written(): Promise<void>;
}

/** Whether it may have been written for the official adapter, which sends `_auth/status_update` and `threadStatus` unasked. */
export function takesStatusPushes({ profile, features }: Client): boolean {
  return !profile.ignoresStatusPushes && !features.codex;
}
