import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { closeIfFrozen } from "../../src/codex/connection/watchdog.js";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

function watched({ answersProbes = false, isPaused = false }) {
  const peer = {
    isOpen: true,
    framesReceived: 0,
    request: async () => answersProbes && peer.framesReceived++,
    close: () => Object.assign(peer, { isOpen: false }),
  };
  void closeIfFrozen(peer, new Promise(() => {}), () => isPaused);
  return peer;
}

test.each([
  ["a silent Codex", {}, 3_500],
  ["one that answers but does not finish", { answersProbes: true }, 30_000],
])("%s is given up at its limit, and not before", async (_, behaviour, limitMs) => {
  const peer = watched(behaviour);
  await vi.advanceTimersByTimeAsync(limitMs - 1);
  expect(peer.isOpen).toBe(true);
  await vi.advanceTimersByTimeAsync(1);
  expect(peer.isOpen).toBe(false);
});

test("silence does not count while we are not reading", async () => {
  const peer = watched({ isPaused: true });
  await vi.advanceTimersByTimeAsync(60_000);
  expect(peer.isOpen).toBe(true);
});
