import { abortable, settlesWithin } from "../../base/waiting.js";
import type { CodexEvent } from "../events.js";
import { STOP_DEADLINE_MS } from "../stop-deadline.js";
import { type SubscribeOptions, subscribe } from "../subscription.js";
import type { OpenThread } from "./open-thread.js";
import type { RunningTurn } from "./running-turn.js";
import type { TurnResult } from "./turn-result.js";

/**
 * Starts a turn and waits for its result. Aborting stops the turn, and then throws the signal's reason.
 * With Codex out of reach, the stop happens on reconnecting.
 */
export async function runTurn(
  { control, logs }: OpenThread,
  start: () => Promise<RunningTurn>,
  signal: AbortSignal | undefined,
): Promise<TurnResult> {
  control.assertIdle();
  const stopKeeping = logs.keep();
  let isOver = false;
  const over = () => {
    isOver = true;
  };
  try {
    const starting = start();
    starting.then(({ ended }) => ended).then(over, over);
    const result = starting.then(
      (turn) => turn.result(),
      (error) => {
        over();
        throw error;
      },
    );
    return await abortable(result, signal);
  } finally {
    if (!isOver) await settlesWithin(control.interrupt(), STOP_DEADLINE_MS);
    stopKeeping();
  }
}

/** Starts a turn and yields the thread's events until it ends. Leaving early stops the turn. */
export async function* streamTurn(
  { loaded, control }: OpenThread,
  start: () => Promise<RunningTurn>,
  options: SubscribeOptions,
): AsyncGenerator<CodexEvent, void> {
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
      await (event.params.turn.status === "failed" ? turn.result() : control.recorded());
      return;
    }
  } finally {
    events.close();
    await stopped;
  }
}
