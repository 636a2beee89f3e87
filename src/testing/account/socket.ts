import type { IncomingHttpHeaders } from "node:http";
import type { WebSocket } from "ws";
import type { Channel } from "../channel.js";
import { limitEvent, limitHeaders } from "../limits.js";
import { describeRequest, type RequestBody } from "../request.js";
import { EXPIRED_TOKEN, playResponse } from "../response.js";
import type { Script } from "../script.js";
import { tokens } from "../steps.js";

const LAST_EVENTS = new Set<unknown>(["response.completed", "response.incomplete", "response.failed", "error"]);

type Input = RequestBody["input"];

/** Answers each `response.create` on one of Codex's WebSockets. */
export function serveResponses(socket: WebSocket, headers: IncomingHttpHeaders, script: Script): void {
  /** The last request's input and its response's output, which the next request may continue. */
  let conversation: Input = [];
  const { backend } = script;
  const send = (event: object) => new Promise<void>((resolve) => socket.send(JSON.stringify(event), () => resolve()));
  /** The response under way. One that has been interrupted sends nothing more. */
  let current: Channel | undefined;
  const openChannel = (): Channel => ({
    get isOpen() {
      return current === this && socket.readyState === socket.OPEN;
    },
    begin() {
      if (backend.limits.primary || backend.limits.secondary) void this.send(limitEvent(backend.limits));
    },
    send(event) {
      if (current !== this) return undefined;
      if (event.type === "response.output_item.done") conversation.push(event.item as Input[number]);
      if (LAST_EVENTS.has(event.type)) current = undefined;
      return send(event);
    },
    end() {},
    refuse(status, error) {
      void this.send({ type: "error", status, error, headers: limitHeaders(backend.limits) });
    },
  });

  socket.on("error", () => socket.terminate());
  socket.on("message", (data) => {
    const { type, ...body } = JSON.parse(String(data)) as RequestBody;
    // With the newer models, this is how a steering prompt cuts a response short.
    if (type === "response.interrupt") {
      const response = { id: body.response_id, incomplete_details: { reason: "interrupted" } };
      void current?.send({ type: "response.incomplete", response });
    }
    if (type !== "response.create") return;
    const channel = openChannel();
    current = channel;
    if (!backend.accepts(bearerOf(headers))) return channel.refuse(401, EXPIRED_TOKEN);
    const input = body.previous_response_id ? [...conversation, ...body.input] : body.input;
    conversation = [...input];
    const request = describeRequest(headers, { ...body, input });
    // Codex warms a new connection up with a request that asks for no output.
    if (body.generate === false) void playResponse([tokens({ input: 0, output: 0 })], request, channel);
    else void script.answer(request, channel);
  });
}

export function bearerOf({ authorization }: IncomingHttpHeaders): string | undefined {
  return authorization?.replace(/^Bearer /, "");
}
