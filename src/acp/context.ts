import type { SignIn } from "./auth/sign-in.js";
import type { CodexClient } from "./backend.js";
import type { Client } from "./client.js";
import type { Log } from "./log.js";
import type { SessionRecords } from "./session/records.js";
import type { AgentFlags, Environment } from "./settings.js";

/** What all of a connection's sessions share. */
export interface Context {
  codex: CodexClient;
  isRemote: boolean;
  client: Client;
  flags: AgentFlags;
  environment: Environment;
  records: SessionRecords;
  log: Log;
  signIn: SignIn;
  /** The `mcp/message` requests that the client has yet to answer, by their `requestId`. */
  mcpOperations: Map<string, { serverId: string; notify(notification: { method: string; params?: unknown }): void }>;
  /** The session and tool call that the client knows a thread's item by. What is unknown is left out. */
  attribute(threadId: string, itemId: unknown): Promise<{ sessionId: string; toolCallId?: string } | undefined>;
  /** The session that started each MCP event stream, by subscription id. */
  eventStreams: Map<string, string>;
}
