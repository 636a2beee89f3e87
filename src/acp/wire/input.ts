import type { Readable } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { AnyMessage } from "@agentclientprotocol/sdk/experimental/v2/unstable";
import { isRecord, nestsDeeperThan } from "../../base/json.js";
import type { RpcErrorBody } from "../../rpc/errors.js";
import { LineSplitter } from "../../rpc/lines.js";

/** Deeper than any real message, and shallow enough for Codex to parse once we have wrapped it. */
const MAX_FRAME_DEPTH = 100;

interface InputOptions {
  maxFrameBytes: number;
  /** Answers a frame that never becomes a message. */
  reject(id: unknown, error: RpcErrorBody): void;
}

/** The client's messages. Unlike the SDK's reader, it survives a frame that is too long or too deep. */
export function readMessages(input: Readable, { maxFrameBytes, reject }: InputOptions): ReadableStream<AnyMessage> {
  const lines: string[] = [];
  const tooLong = () =>
    reject(null, invalid(`A frame is longer than ${maxFrameBytes} bytes. Raise --max-frame-bytes to send it.`));
  const splitter = new LineSplitter({ line: (text) => lines.push(text), tooLong }, maxFrameBytes);

  function* parsed(): Generator<AnyMessage> {
    for (const line of lines.splice(0)) {
      const outcome = parse(line);
      if ("error" in outcome) reject(outcome.id, outcome.error);
      else yield outcome.message;
    }
  }
  async function* messages(): AsyncGenerator<AnyMessage> {
    for await (const chunk of input) {
      splitter.push(chunk);
      for (const message of parsed()) {
        yield message;
        // The SDK takes longer to dispatch a request than a notification, so a cancel could overtake its prompt.
        await nextTurn();
      }
    }
    splitter.end();
    yield* parsed();
  }
  const source = messages();
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await source.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
  });
}

function parse(line: string): { message: AnyMessage } | { id: unknown; error: RpcErrorBody } {
  if (nestsDeeperThan(line, MAX_FRAME_DEPTH)) {
    return { id: null, error: invalid(`A frame nests deeper than ${MAX_FRAME_DEPTH} levels.`) };
  }
  let message: unknown;
  try {
    message = JSON.parse(line);
  } catch {
    return { id: null, error: { code: -32700, message: "A frame is not valid JSON." } };
  }
  if (!isRecord(message)) return { id: null, error: invalid("A frame must be one JSON object. ACP has no batches.") };
  const isResponse = !("method" in message) && "id" in message && ("result" in message || "error" in message);
  if (!isResponse && (message.jsonrpc !== "2.0" || typeof message.method !== "string")) {
    const id = typeof message.id === "string" || Number.isInteger(message.id) ? message.id : null;
    return { id, error: invalid('A request needs "jsonrpc": "2.0" and a method name.') };
  }
  if (message.method === "initialize" && isRecord(message.params)) correctVersion(message.params);
  if (isRecord(message.params) && Array.isArray(message.params.mcpServers))
    message.params.mcpServers.forEach(correctServer);
  return { message: message as AnyMessage };
}

/** Some hosts ask for version 2 in a version 1 body, and go on speaking version 1. */
function correctVersion(params: Record<string, unknown>): void {
  const hasV1Body = !("info" in params) && ("clientCapabilities" in params || "clientInfo" in params);
  if (params.protocolVersion === 2 && hasV1Body) params.protocolVersion = 1;
}

/** Editors pass a server on as its user has written it: lists may be missing, and pairs may be a map. */
function correctServer(server: unknown): void {
  if (!isRecord(server)) return;
  const field = "command" in server ? "env" : "headers";
  const pairs = server[field] ?? [];
  const asText = (value: unknown) => (typeof value === "number" || typeof value === "boolean" ? String(value) : value);
  server[field] = isRecord(pairs)
    ? Object.entries(pairs).map(([name, value]) => ({ name, value: asText(value) }))
    : pairs;
  if (field === "env") server.args ??= [];
}

function invalid(message: string): RpcErrorBody {
  return { code: -32600, message };
}
