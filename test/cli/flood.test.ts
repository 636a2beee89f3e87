import { setImmediate } from "node:timers/promises";
import { afterEach, expect, test, vi } from "vitest";
import { batchFloods } from "../../src/cli/agent/flood.js";

afterEach(() => vi.restoreAllMocks());

/** How long each event waits for the process to wake, when events come for 200 ms at each of these rates a second. */
async function delaysAt(...rates) {
  let now = 0;
  vi.spyOn(performance, "now").mockImplementation(() => now);
  vi.spyOn(Atomics, "wait").mockImplementation((_array, _index, _value, ms) => {
    now += Math.max(0, ms);
  });
  const onEvent = batchFloods();
  const phases = [];
  for (const [phase, rate] of rates.entries()) {
    const delays = [];
    for (let sentAt = 200 * phase; sentAt < 200 * (phase + 1); sentAt += 1000 / rate) {
      // Events that are waiting are read together, before anything that was scheduled.
      if (sentAt > now) await setImmediate();
      now = Math.max(now, sentAt);
      delays.push(now - sentAt);
      onEvent();
    }
    phases.push(delays);
  }
  // A sleep that is still due would move the next test's clock.
  await setImmediate();
  return phases;
}

test.each([
  [2000, 0, 0],
  [4000, 8, 16],
  [20_000, 2, 4],
])("at %i events a second, the longest delay settles at %i to %i ms", async (rate, least, most) => {
  const [atFirst, delays] = await delaysAt(rate, rate);
  expect(Math.max(...atFirst)).toBeLessThanOrEqual(16);
  expect(Math.max(...delays)).toBeGreaterThanOrEqual(least);
  expect(Math.max(...delays)).toBeLessThanOrEqual(most);
});

test("after a flood, one model's events are not delayed", async () => {
  const [, , later] = await delaysAt(4000, 500, 500);
  expect(Math.max(...later)).toBe(0);
});
