/** This many events in the shortest batch are a flood. Dozens of models keep that up, and one may reach it briefly. */
const FLOOD_EVENTS = 12;
const SHORTEST_BATCH_MS = 4;
/** One refresh of a screen. */
const LONGEST_BATCH_MS = 16;
/** With a few times as many, the pipe from Codex can fill up, and Codex would have to wait. */
const EVENTS_PER_BATCH = 64;

/**
 * Returns a function to call for each of Codex's events. In a flood of them, it lets the process sleep for a moment, so
 * that they are read and merged in batches. A paused stream would still wake it for each, which is much of the cost.
 */
export function batchFloods(): () => void {
  const neverSet = new Int32Array(new SharedArrayBuffer(4));
  let startedAt = 0;
  let lengthMs = 0;
  let events = 0;
  const sleep = () => Atomics.wait(neverSet, 0, 0, startedAt + lengthMs - performance.now());
  return () => {
    const now = performance.now();
    if (now >= startedAt + lengthMs) {
      lengthMs = nextLength(lengthMs, events, now - startedAt);
      startedAt = now;
      events = 0;
    }
    if (++events === FLOOD_EVENTS) setImmediate(sleep);
  };
}

/** While a flood goes on, batches grow until each holds enough events. */
function nextLength(lengthMs: number, events: number, elapsedMs: number): number {
  if (events < FLOOD_EVENTS || elapsedMs >= 2 * lengthMs) return SHORTEST_BATCH_MS;
  const fillsInMs = (elapsedMs * EVENTS_PER_BATCH) / events;
  return Math.max(SHORTEST_BATCH_MS, Math.min(fillsInMs, 2 * lengthMs, LONGEST_BATCH_MS));
}
