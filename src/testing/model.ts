import { createServer } from "node:http";
import { GENERATED_IMAGE, type Listener, listenOnLoopback, sendJson } from "./loopback.js";
import type { ModelRequest } from "./request.js";
import { Script } from "./script.js";
import type { Step } from "./steps.js";

export interface ScriptedModelOptions {
  /**
   * Makes the model no kinder than OpenAI's: `think` sends its text only when the request asks for a summary, and a
   * strict output schema that OpenAI refuses is refused, which uses no step.
   */
  strict?: boolean;
}

/** Lets the scripted account play a model's script, without making that a part of the class's API. */
export let scriptOf: (model: ScriptedModel) => Script;

/** A Responses API server on loopback that does what its script says. */
export class ScriptedModel {
  /** Everything that Codex has sent, oldest first. Empty the array to free it. */
  readonly requests: ModelRequest[];
  readonly #script: Script;
  readonly #listener: Listener;

  static {
    scriptOf = (model) => model.#script;
  }

  private constructor(script: Script, listener: Listener) {
    this.requests = script.requests;
    this.#script = script;
    this.#listener = listener;
  }

  static async start({ strict = false }: ScriptedModelOptions = {}): Promise<ScriptedModel> {
    const script = new Script(strict);
    const server = createServer({ noDelay: true }, (request, response) => {
      if (request.url === "/v1/images/generations") sendJson(response, 200, GENERATED_IMAGE);
      else if (request.method !== "POST" || request.url !== "/v1/responses") response.writeHead(404).end();
      else
        script
          .answerOverHttp(request, response)
          .catch(({ message }) => sendJson(response, 400, { error: { message } }));
    });
    return new ScriptedModel(script, await listenOnLoopback(server));
  }

  /** The `base_url` for a model provider. */
  get url(): string {
    return `http://${this.#listener.host}/v1`;
  }

  /** Answers when no script has steps left. By default the turn fails and says so. */
  get fallback(): Step {
    return this.#script.fallback;
  }

  set fallback(step: Step) {
    this.#script.fallback = step;
  }

  /** Appends steps. A request takes them up to the next answer, tool call, hang or failure. */
  script(...steps: Step[]): void {
    this.#script.steps.push(...steps);
  }

  /** Steps for the requests that match, such as one thread's. They go before those of `script`. */
  scriptFor(matches: (request: ModelRequest) => boolean, ...steps: Step[]): void {
    this.#script.conditional.push({ matches, steps });
  }

  /** Throws, naming them, if any steps of `script` or `scriptFor` have not been taken. */
  assertAllStepsUsed(): void {
    const { conditional, steps } = this.#script;
    const unused = [...conditional.flatMap((script) => script.steps), ...steps];
    if (unused.length > 0) throw new Error(`These steps were not used: ${unused.map(nameStep).join(", ")}.`);
  }

  /** Forgets the remaining steps and the recorded requests, and undoes what steps did to the account. */
  reset(): void {
    this.#script.steps = [];
    this.#script.conditional = [];
    this.#script.backend.reset();
    this.requests.length = 0;
  }

  close(): Promise<void> {
    return this.#listener.close();
  }
}

function nameStep(step: Step): string {
  if (typeof step === "function") return "a function";
  if (step.type === "call") return `call ${step.name} ${JSON.stringify(step.args)}`;
  return step.type === "say" && Array.isArray(step.pieces) ? `say ${JSON.stringify(step.pieces.join(""))}` : step.type;
}
