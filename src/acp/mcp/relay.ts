import { randomUUID } from "node:crypto";
import { parseMcpOutcome, withMcpRequestMeta } from "@agentclientprotocol/sdk/experimental/v2/unstable";
import { messageOf } from "../../base/errors.js";
import { isRecord } from "../../base/json.js";
import { BRIDGE_VERSION } from "../../codex/version.js";
import type { Context } from "../context.js";

const SERVER_INFO_KEY = "io.modelcontextprotocol/serverInfo";

interface Operation {
  serverId: string;
  method: string;
  params: Record<string, unknown>;
  signal: AbortSignal;
  notify(notification: { method: string; params?: unknown }): void;
}

type McpReply = { result: unknown } | { error: { code: number; message: string } };

/**
 * Answers one of Codex's MCP requests through the client. Codex opens with the older handshake, while a server over
 * ACP is stateless. Codex's own switch for that protocol would apply to all of the user's servers, and warns.
 */
export async function relay(context: Context, operation: Operation): Promise<McpReply> {
  const { method, params } = operation;
  if (method === "ping" || method === "logging/setLevel") return { result: {} };
  if (method !== "initialize") return forward(context, operation);

  const discovery = await forward(context, { ...operation, method: "server/discover", params: {} });
  if ("error" in discovery && discovery.error.code !== -32601) return discovery;
  const server = "result" in discovery && isRecord(discovery.result) ? discovery.result : {};
  const serverInfo = server.serverInfo ?? (isRecord(server._meta) ? server._meta[SERVER_INFO_KEY] : undefined);
  return {
    result: {
      protocolVersion: params.protocolVersion,
      capabilities: server.capabilities ?? { tools: {} },
      serverInfo: serverInfo ?? { name: operation.serverId, version: "0" },
      instructions: server.instructions,
    },
  };
}

async function forward(context: Context, operation: Operation): Promise<McpReply> {
  const { serverId, method, signal } = operation;
  const requestId = randomUUID();
  const params = withMcpRequestMeta(operation.params, {
    clientInfo: { name: "codex-bridge", version: BRIDGE_VERSION },
  });
  const { threadId, callId } = params._meta as Record<string, unknown>;
  context.mcpOperations.set(requestId, operation);
  try {
    const attribution = typeof threadId === "string" ? await context.attribute(threadId, callId) : undefined;
    const request = { serverId, requestId, method, params, ...attribution };
    const outcome = parseMcpOutcome(await context.client.request("mcp/message", request, signal));
    if (!outcome) throw new Error("its answer holds neither a result nor an error");
    return "error" in outcome ? { error: outcome.error } : { result: outcome.result };
  } catch (error) {
    return { error: { code: -32603, message: `The editor could not serve ${method}: ${messageOf(error)}` } };
  } finally {
    context.mcpOperations.delete(requestId);
  }
}
