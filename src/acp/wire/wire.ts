import type { Readable, Writable } from "node:stream";
import type { AnyMessage, Stream } from "@agentclientprotocol/sdk/experimental/v2/unstable";
import { type Deferred, deferred } from "../../base/waiting.js";
import { readMessages } from "./input.js";
import { Output } from "./output.js";
import { explained } from "./schema-errors.js";

/** The connection to the client. The SDK has `stream`; session updates skip its queue and go straight to `output`. */
export class Wire {
  readonly output: Output;
  readonly stream: Stream;
  readonly #awaitedResponses = new Map<unknown, Deferred<void>>();

  constructor(input: Readable, output: Writable, maxFrameBytes: number) {
    this.output = new Output(output);
    this.stream = {
      readable: readMessages(input, {
        maxFrameBytes,
        reject: (id, error) => this.output.send({ jsonrpc: "2.0", id, error }),
      }),
      writable: new WritableStream({ write: (message) => this.#write(message) }),
    };
  }

  /** Resolves once the response to a request, which must still be unanswered, has its place in the output. */
  responded(requestId: unknown): Promise<void> {
    const response = this.#awaitedResponses.get(requestId) ?? deferred();
    this.#awaitedResponses.set(requestId, response);
    return response.promise;
  }

  #write(message: AnyMessage): void {
    this.output.send("error" in message ? { ...message, error: explained(message.error) } : message);
    if ("method" in message) return;
    this.#awaitedResponses.get(message.id)?.resolve();
    this.#awaitedResponses.delete(message.id);
  }
}
