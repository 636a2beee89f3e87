import { randomUUID } from "node:crypto";
import { parseMcpOutcome, withMcpRequestMeta } from "@agentclientprotocol/sdk/experimental/v2/unstable";
import { messageOf } from "../../base/errors.js";
import { isRecord } from "../../base/json.js";
import { BRIDGE_VERSION } from "../../codex/version.js";
import type { Client } from "../client.js";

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
 * Answers Codex's MCP requests through the client. Codex opens with the older handshake, while a server over
 * ACP is stateless. Codex's own switch for that protocol would apply to all of the user's servers, and warns.
 */
export class McpRelay {
  /** The `mcp/message` requests that the client has yet to answer, by their `requestId`. */
  readonly #operations = new Map<string, Operation>();

  constructor(
    private readonly client: Pick<Client, "request">,
    /** Gives the session and tool call that the client knows a thread's item by. */
    private readonly attribute: (threadId: string, itemId: unknown) => Promise<object | undefined>,
  ) {}

  /** Takes a notification from one of the client's servers, about a request that is still open. */
  notify({
    serverId,
    requestId,
    method,
    params,
  }: {
    serverId: string;
    requestId: string;
    method: string;
    params?: unknown;
  }): void {
    const operation = this.#operations.get(requestId);
    if (operation?.serverId === serverId) operation.notify({ method, params: params ?? undefined });
  }

  async answer(operation: Operation): Promise<McpReply> {
    const { method, params } = operation;
    if (method === "ping" || method === "logging/setLevel") return { result: {} };
    if (method !== "initialize") return this.#forward(operation);

    const discovery = await this.#forward({ ...operation, method: "server/discover", params: {} });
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

  async #forward(operation: Operation): Promise<McpReply> {
    const { serverId, method, signal } = operation;
    const requestId = randomUUID();
    const params = withMcpRequestMeta(operation.params, {
      clientInfo: { name: "codex-bridge", version: BRIDGE_VERSION },
    });
    const { threadId, callId } = params._meta as Record<string, unknown>;
    this.#operations.set(requestId, operation);
    try {
      const attribution = typeof threadId === "string" ? await this.attribute(threadId, callId) : undefined;
      const request = { serverId, requestId, method, params, ...attribution };
      const outcome = parseMcpOutcome(await this.client.request("mcp/message", request, signal));
      if (!outcome) throw new Error("its answer holds neither a result nor an error");
      return "error" in outcome ? { error: outcome.error } : { result: outcome.result };
    } catch (error) {
      return { error: { code: -32603, message: `The editor could not serve ${method}: ${messageOf(error)}` } };
    } finally {
      this.#operations.delete(requestId);
    }
  }
}
