import type { IncomingMessage, ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import { messageOf } from "../base/errors.js";
import { Backend } from "./backend.js";
import { type Channel, eventStream } from "./channel.js";
import { describeRequest, type ModelRequest, type RequestBody } from "./request.js";
import { endsResponse, playResponse } from "./response.js";
import { type Action, fail, type Step } from "./steps.js";
import { schemaRefusal } from "./strict-schema.js";

interface ConditionalSteps {
  matches(request: ModelRequest): boolean;
  steps: Step[];
}

/** The steps that are left and the requests that were made, whichever server these arrive at. */
export class Script {
  readonly requests: ModelRequest[] = [];
  readonly backend = new Backend();
  fallback: Step = fail(400, "The scripted model has no step left for this request.");
  steps: Step[] = [];
  conditional: ConditionalSteps[] = [];

  constructor(private readonly isStrict: boolean) {}

  async answerOverHttp(http: IncomingMessage, response: ServerResponse): Promise<void> {
    const request = describeRequest(http.headers, (await json(http)) as RequestBody);
    await this.answer(
      request,
      eventStream(response, () => this.backend.limits),
    );
  }

  async answer(request: ModelRequest, channel: Channel): Promise<void> {
    this.requests.push(request);
    const refusal = this.isStrict && schemaRefusal(request.body);
    if (refusal) return channel.refuse(400, refusal);
    try {
      const actions = this.#take(request);
      for (const action of actions) this.backend.apply(action);
      await playResponse(this.isStrict ? withoutUnaskedSummaries(actions, request) : actions, request, channel);
    } catch (error) {
      channel.refuse(400, { message: `The script threw: ${messageOf(error)}` });
    }
  }

  #take(request: ModelRequest): Action[] {
    this.conditional = this.conditional.filter(({ steps }) => steps.length > 0);
    const steps = this.conditional.find(({ matches }) => matches(request))?.steps ?? this.steps;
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

/** A real model still reasons when no summary is asked for, and sends an item without text. */
function withoutUnaskedSummaries(actions: Action[], { body }: ModelRequest): Action[] {
  if ((body.reasoning?.summary ?? "none") !== "none") return actions;
  return actions.map((action) => (action.type === "think" ? { ...action, text: "" } : action));
}
