import { messageOf } from "../../base/errors.js";
import { abortable, settlesWithin } from "../../base/waiting.js";
import { CodexError } from "../../rpc/errors.js";
import type { CodexEvent } from "../events.js";
import { type Schema, validate } from "../schema.js";
import { STOP_DEADLINE_MS } from "../stop-deadline.js";
import { type SubscribeOptions, subscribe } from "../subscription.js";
import type { LoadedThread } from "./loaded-thread.js";
import type { TurnControl } from "./turn-control.js";
import { Transcript, TurnFailedError, type TurnResult } from "./turn-result.js";
import type { TurnHandle } from "./turn-tracker.js";

/**
 * Starts a turn and waits for its result. Aborting stops the turn, and then throws the signal's reason.
 * With Codex out of reach, the stop happens on reconnecting.
 */
export async function runTurn(
  loaded: LoadedThread,
  control: TurnControl,
  start: () => Promise<TurnHandle>,
  signal: AbortSignal | undefined,
): Promise<TurnResult> {
  signal?.throwIfAborted();
  control.assertIdle();
  const transcript = new Transcript(loaded.totalUsage);
  let missedEvents = false;
  let isOver = false;
  const unsubscribe = loaded.listeners.add((event) => {
    transcript.observe(event);
    missedEvents ||= event.method === "sdk/connectionLost" && event.params.willRecover;
  });
  const follow = async () => {
    const turn = await start()
      .then(({ ended }) => ended)
      .finally(() => {
        isOver = true;
      });
    if (turn.status === "interrupted") await control.stopped();
    const changes = await control.recorded();
    const canRead = !loaded.lifetime.aborted && loaded.isLoaded;
    if (missedEvents && turn.status !== "failed" && canRead) {
      transcript.replace(turn.id, await control.storedItems(turn.id));
    }
    return { ...transcript.result(turn), ...(changes && { changes }) };
  };
  try {
    return await abortable(follow(), signal);
  } finally {
    unsubscribe();
    if (!isOver) await settlesWithin(control.interrupt(), STOP_DEADLINE_MS);
  }
}

/** Starts a turn and yields the thread's events until it ends. Leaving early stops the turn. */
export async function* streamTurn(
  loaded: LoadedThread,
  control: TurnControl,
  start: () => Promise<TurnHandle>,
  options: SubscribeOptions,
): AsyncGenerator<CodexEvent, void> {
  options.signal?.throwIfAborted();
  control.assertIdle();
  const events = subscribe(loaded, options);
  const starting = start();
  let isOver = false;
  const over = () => {
    isOver = true;
  };
  starting.then(({ ended }) => ended).then(over, over);
  // The reader may be busy elsewhere when the signal aborts or the buffer overflows.
  const stopped = events.closed.then(() => isOver || settlesWithin(control.interrupt(), STOP_DEADLINE_MS));
  try {
    const turn = await abortable(starting, options.signal).catch((error) => {
      // There is nothing to stop after a start that failed.
      if (!options.signal?.aborted) over();
      throw error;
    });
    for await (const event of events) {
      yield event;
      if (event.method !== "turn/completed" && event.method !== "sdk/turnSettled") continue;
      if (event.params.turn.id !== turn.id) continue;
      await control.recorded();
      if (event.params.turn.status === "failed") throw new TurnFailedError(event.params.turn);
      return;
    }
  } finally {
    events.close();
    await stopped;
  }
}

/** The error's `cause` is the result, so that an answer that was paid for is not lost. */
export async function parseOutput<Output>(schema: Schema<Output>, result: TurnResult): Promise<Output> {
  const invalid = (message: string) => new CodexError("invalidOutput", message, { cause: result });
  if (result.status === "interrupted") throw invalid("The turn was interrupted before it answered.");
  let value: unknown;
  try {
    value = JSON.parse(result.text);
  } catch {
    throw invalid("The model's answer is not JSON.");
  }
  return validate(schema, value, "The model's answer").catch((error) => {
    throw invalid(messageOf(error));
  });
}
