import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { endsResponse, playResponse } from "./response.js";
import { type Action, fail, type ModelRequest, type Step } from "./steps.js";

const ONE_PIXEL_PNG =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

interface Script {
  matches(request: ModelRequest): boolean;
  steps: Step[];
}

/** A Responses API server on loopback that does what its script says. */
export class ScriptedModel {
  /** Everything that Codex has sent, oldest first. Empty the array to free it. */
  readonly requests: ModelRequest[] = [];
  /** Answers when no script has steps left. By default the turn fails and says so. */
  fallback: Step = fail(400, "The scripted model has no step left for this request.");
  #steps: Step[] = [];
  #conditional: Script[] = [];
  readonly #server: Server;

  private constructor() {
    this.#server = createServer({ noDelay: true }, (request, response) => {
      this.#answer(request, response).catch((error: Error) => {
        if (!response.headersSent) response.writeHead(400);
        response.end(JSON.stringify({ error: { message: `The script threw: ${error.message}` } }));
      });
    });
  }

  static async start(): Promise<ScriptedModel> {
    const model = new ScriptedModel();
    await once(model.#server.listen(0, "127.0.0.1"), "listening");
    return model;
  }

  /** The `base_url` for a model provider. */
  get url(): string {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}/v1`;
  }

  /** Appends steps. A request takes them up to the next answer, tool call, hang or failure. */
  script(...steps: Step[]): void {
    this.#steps.push(...steps);
  }

  /** Steps for the requests that match, such as one thread's. They go before those of `script`. */
  scriptFor(matches: (request: ModelRequest) => boolean, ...steps: Step[]): void {
    this.#conditional.push({ matches, steps });
  }

  /** Forgets the remaining steps and the recorded requests. */
  reset(): void {
    this.#steps = [];
    this.#conditional = [];
    this.requests.length = 0;
  }

  async close(): Promise<void> {
    const closed = once(this.#server.close(), "close");
    this.#server.closeAllConnections();
    await closed;
  }

  async #answer(http: IncomingMessage, response: ServerResponse): Promise<void> {
    if (http.url === "/v1/images/generations") {
      response.writeHead(200, { "content-type": "application/json" });
      response.end(JSON.stringify({ created: 0, data: [{ b64_json: ONE_PIXEL_PNG }] }));
    } else if (http.method === "POST" && http.url === "/v1/responses") {
      const request = describe(http, (await json(http)) as ModelRequest["body"]);
      this.requests.push(request);
      await playResponse(this.#take(request), request, response);
    } else {
      response.writeHead(404).end();
    }
  }

  #take(request: ModelRequest): Action[] {
    this.#conditional = this.#conditional.filter(({ steps }) => steps.length > 0);
    const steps = this.#conditional.find(({ matches }) => matches(request))?.steps ?? this.#steps;
    const actions: Action[] = [];
    for (;;) {
      const scripted = steps.shift();
      const step = scripted ?? this.fallback;
      const action = typeof step === "function" ? step(request) : step;
      actions.push(action);
      if (!scripted || endsResponse(action)) return actions;
    }
  }
}

function describe({ headers }: IncomingMessage, body: ModelRequest["body"]): ModelRequest {
  return {
    body,
    headers,
    threadId: String(headers["thread-id"] ?? ""),
    parentThreadId: headers["x-codex-parent-thread-id"] as string | undefined,
    codeMode: body.input.some((item) => item.type === "additional_tools"),
    userTexts: body.input.filter((item) => item.role === "user").map((item) => textOf(item.content)),
    toolOutputs: body.input.filter((item) => /_output$/.test(String(item.type))).map((item) => textOf(item.output)),
  };
}

function textOf(content: unknown): string {
  if (!Array.isArray(content)) return String(content ?? "");
  return content.flatMap((part: { text?: string }) => part.text ?? []).join("\n");
}
