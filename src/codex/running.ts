import { CodexError } from "../rpc/errors.js";
import { onAbort } from "../rpc/waiting.js";
import type { CodexEvent, Listener } from "./events.js";
import type { ThreadItem } from "./generated/protocol.js";
import { type Schema, validate } from "./schema.js";
import type { SubscribeOptions, Subscription } from "./subscription.js";
import { Transcript, TurnFailedError, type TurnResult } from "./transcript.js";
import type { TurnHandle } from "./turns.js";

/** What following a turn needs from its thread. */
export interface TurnSource {
  on(listener: Listener): () => void;
  events(options?: SubscribeOptions): Subscription;
  interrupt(): Promise<void>;
  storedItems(turnId: string): Promise<ThreadItem[]>;
}

/** Starts a turn and waits for its result. Aborting stops the turn, and then throws the signal's reason. */
export async function runTurn(
  thread: TurnSource,
  start: () => Promise<TurnHandle>,
  signal: AbortSignal | undefined,
): Promise<TurnResult> {
  signal?.throwIfAborted();
  const transcript = new Transcript();
  let missedEvents = false;
  let stopping: Promise<void> | undefined;
  const unsubscribe = thread.on((event) => {
    transcript.observe(event);
    missedEvents ||= event.method === "sdk/connectionLost" && event.params.willRecover;
  });
  const starting = start();
  const stopListening = onAbort(signal, () => {
    stopping = thread.interrupt().catch(() => {});
  });
  try {
    const turn = await (await starting).ended;
    await stopping;
    signal?.throwIfAborted();
    if (missedEvents && turn.status !== "failed") transcript.replace(turn.id, await thread.storedItems(turn.id));
    return transcript.result(turn);
  } finally {
    unsubscribe();
    stopListening();
  }
}

/** Starts a turn and yields the thread's events until it ends. Leaving early stops the turn. */
export async function* streamTurn(
  thread: TurnSource,
  start: () => Promise<TurnHandle>,
  options: SubscribeOptions,
): AsyncGenerator<CodexEvent, void> {
  options.signal?.throwIfAborted();
  using events = thread.events(options);
  const turn = await start();
  let isRunning = true;
  void turn.ended.then(() => {
    isRunning = false;
  });
  // The reader may be busy elsewhere when the signal aborts or the buffer overflows.
  const stopped = events.closed.then(() => (isRunning ? thread.interrupt() : undefined)).catch(() => {});
  try {
    for await (const event of events) {
      yield event;
      if (event.method !== "turn/completed" && event.method !== "sdk/turnSettled") continue;
      if (event.params.turn.id !== turn.id) continue;
      if (event.params.turn.status === "failed") throw new TurnFailedError(event.params.turn);
      return;
    }
  } finally {
    events.close();
    await stopped;
  }
}

export function parseOutput<Output>(schema: Schema<Output>, { status, text }: TurnResult): Promise<Output> {
  if (status === "interrupted") throw new CodexError("invalidOutput", "The turn was interrupted before it answered.");
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (cause) {
    throw new CodexError("invalidOutput", "The model's answer is not JSON.", { cause });
  }
  return validate(schema, value, "The model's answer");
}
