import type { IncomingHttpHeaders } from "node:http";
import type { WebSocket } from "ws";
import type { Channel } from "../channel.js";
import { limitEvent, limitHeaders } from "../limits.js";
import { describeRequest, type RequestBody } from "../request.js";
import { EXPIRED_TOKEN, playResponse } from "../response.js";
import type { Script } from "../script.js";
import { tokens } from "../steps.js";

type Input = RequestBody["input"];

/** Answers each `response.create` on one of Codex's WebSockets. */
export function serveResponses(socket: WebSocket, headers: IncomingHttpHeaders, script: Script): void {
  /** The last request's input and its response's output, which the next request may continue. */
  let conversation: Input = [];
  const { backend } = script;
  const send = (event: object) => new Promise<void>((resolve) => socket.send(JSON.stringify(event), () => resolve()));
  const channel: Channel = {
    get isOpen() {
      return socket.readyState === socket.OPEN;
    },
    begin() {
      if (backend.limits.primary || backend.limits.secondary) void send(limitEvent(backend.limits));
    },
    send(event) {
      if (event.type === "response.output_item.done") conversation.push(event.item as Input[number]);
      return send(event);
    },
    end() {},
    refuse: (status, error) => void send({ type: "error", status, error, headers: limitHeaders(backend.limits) }),
  };

  socket.on("error", () => socket.terminate());
  socket.on("message", (data) => {
    const { type, ...body } = JSON.parse(String(data)) as RequestBody;
    if (type !== "response.create") return;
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
