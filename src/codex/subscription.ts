import { type Deferred, deferred, onAbort } from "../base/waiting.js";
import { CodexError } from "../rpc/errors.js";
import type { CodexEvent, Listener } from "./events.js";

/** Several times the deltas of the longest answer. */
const DEFAULT_MAX_BUFFERED_EVENTS = 131_072;

export interface SubscribeOptions {
  signal?: AbortSignal | undefined;
  /** How far the reader may fall behind before the subscription ends with an `EventsLostError`. */
  maxBufferedEvents?: number;
}

export class EventsLostError extends CodexError {
  override name = "EventsLostError";

  /** `lost` counts the events that had arrived unread. */
  constructor(readonly lost: number) {
    super("eventsLost", `The reader fell behind and lost ${lost} events. Read faster, or raise maxBufferedEvents.`);
  }
}

/** Events to read with `for await`. Publishing never waits for the reader. */
export interface Subscription extends AsyncIterable<CodexEvent>, Disposable {
  /** Resolves when no more events will be added, with the error if there is one. It needs no reading. */
  readonly closed: Promise<Error | undefined>;
  readonly error: Error | undefined;
  close(): void;
}

export interface EventSource {
  on(listener: Listener): () => void;
  /** Aborts when the source has no more events. The reason is a `CodexError`, with code `closed` if all went well. */
  readonly lifetime: AbortSignal;
}

export function subscribe(source: EventSource, options: SubscribeOptions = {}): Subscription {
  const { signal, maxBufferedEvents = DEFAULT_MAX_BUFFERED_EVENTS } = options;
  const closed = deferred<Error | undefined>();
  const disposers: Array<() => void> = [];
  let incoming: CodexEvent[] = [];
  let reversed: CodexEvent[] = [];
  let arrival: Deferred<void> | undefined;
  let outcome: { error: Error | undefined } | undefined;

  const end = (error?: Error) => {
    outcome ??= { error };
    for (const dispose of disposers.splice(0)) dispose();
    closed.resolve(outcome.error);
    arrival?.resolve();
  };
  const discard = (error?: Error) => {
    incoming = [];
    reversed = [];
    end(error);
  };
  const receive = (event: CodexEvent) => {
    if (outcome) return;
    const unread = incoming.push(event) + reversed.length;
    if (unread > maxBufferedEvents) discard(new EventsLostError(unread));
    arrival?.resolve();
  };
  const sourceEnded = () => {
    const reason = source.lifetime.reason as CodexError;
    end(reason.code === "closed" ? undefined : reason);
  };
  disposers.push(
    source.on(receive),
    onAbort(source.lifetime, sourceEnded),
    onAbort(signal, () => discard(signal?.reason)),
  );
  if (outcome) end();

  const close = () => discard();
  return {
    closed: closed.promise,
    get error() {
      return outcome?.error;
    },
    close,
    [Symbol.dispose]: close,
    async *[Symbol.asyncIterator]() {
      try {
        for (;;) {
          if (reversed.length === 0) reversed = incoming.splice(0).reverse();
          const event = reversed.pop();
          if (event) yield event;
          else if (outcome?.error) throw outcome.error;
          else if (outcome) return;
          else {
            arrival = deferred();
            await arrival.promise;
          }
        }
      } finally {
        close();
      }
    },
  };
}
