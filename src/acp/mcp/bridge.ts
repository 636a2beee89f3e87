import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import * as z from "zod";
import { encodeJson } from "../../base/json.js";
import type { Log } from "../../base/log.js";
import type { JsonValue } from "../../codex/generated/protocol.js";
import type { McpRelay } from "./relay.js";

const MAX_BODY_BYTES = 16 * 1024 * 1024;
const MAX_ACTIVE_REQUESTS = 64;
const MAX_CONNECTIONS = 256;

const zMessage = z.object({
  id: z.union([z.string(), z.number()]).optional(),
  method: z.string().optional(),
  params: z.record(z.string(), z.unknown()).nullish(),
});

/** Serves a session's MCP-over-ACP servers to Codex as streamable HTTP, on loopback and to the token's holder alone. */
export class McpBridge {
  readonly #authorization = `Bearer ${randomBytes(32).toString("base64url")}`;
  readonly #serverIds = new Map<string, string>();
  /** By MCP session and request id, for `notifications/cancelled`. */
  readonly #active = new Map<string, AbortController>();
  readonly #server = createServer((request, response) => {
    this.#serve(request, response).catch(() => (response.headersSent ? response.end() : response.writeHead(400).end()));
  });

  private constructor(
    private readonly relay: McpRelay,
    log: Log,
  ) {
    this.#server.maxConnections = MAX_CONNECTIONS;
    log.hide([this.#authorization]);
  }

  static async start(relay: McpRelay, log: Log): Promise<McpBridge> {
    const bridge = new McpBridge(relay, log);
    await once(bridge.#server.listen(0, "127.0.0.1"), "listening");
    return bridge;
  }

  /** The Codex configuration for one of the client's servers. */
  expose(serverId: string): Record<string, JsonValue> {
    const path = `/mcp/${this.#serverIds.size}`;
    this.#serverIds.set(path, serverId);
    return { url: `http://${this.#host}${path}`, http_headers: { Authorization: this.#authorization } };
  }

  async close(): Promise<void> {
    const closed = new Promise((resolve) => this.#server.close(resolve));
    this.#server.closeAllConnections();
    await closed;
  }

  get #host(): string {
    return `127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  #refusal({ headers, method, url }: IncomingMessage): number | undefined {
    // A web page can reach loopback too, but cannot leave out its Origin or forge the Host.
    if (headers.origin !== undefined || headers.host !== this.#host) return 403;
    const [given, expected] = [Buffer.from(headers.authorization ?? ""), Buffer.from(this.#authorization)];
    if (given.length !== expected.length || !timingSafeEqual(given, expected)) return 401;
    if (!this.#serverIds.has(url ?? "")) return 404;
    if (method !== "POST") return 405;
    if (headers["content-length"] === undefined) return 411;
    return Number(headers["content-length"]) > MAX_BODY_BYTES ? 413 : undefined;
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const refusal = this.#refusal(request);
    if (refusal) return void response.writeHead(refusal, { connection: "close" }).end();
    const { id, method, params } = zMessage.parse(await json(request));
    // Subagents connect on their own, and each numbers its requests from the start.
    const mcpSession = request.headers["mcp-session-id"] ?? randomBytes(16).toString("hex");
    const keyOf = (requestId: unknown) => JSON.stringify([mcpSession, requestId]);
    if (method === "notifications/cancelled") this.#active.get(keyOf(params?.requestId))?.abort();
    if (id === undefined || method === undefined) return void response.writeHead(202).end();
    if (this.#active.size >= MAX_ACTIVE_REQUESTS) return void response.writeHead(429).end();

    const cancellation = new AbortController();
    this.#active.set(keyOf(id), cancellation);
    response.on("close", () => cancellation.abort());
    response.writeHead(200, { "content-type": "text/event-stream", "mcp-session-id": mcpSession }).flushHeaders();
    const send = (message: object) => response.write(`data: ${encodeJson({ jsonrpc: "2.0", ...message })}\n\n`);
    const serverId = this.#serverIds.get(request.url ?? "") as string;
    try {
      const operation = { serverId, method, params: params ?? {}, signal: cancellation.signal, notify: send };
      send({ id, ...(await this.relay.answer(operation)) });
    } finally {
      this.#active.delete(keyOf(id));
      response.end();
    }
  }
}
