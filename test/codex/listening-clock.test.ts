import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { ListeningClock } from "../../src/base/listening-clock.js";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

test("a time limit counts only the time in which answers are read", async () => {
  let isPaused = false;
  const expire = vi.fn();
  new ListeningClock(() => isPaused).start(1_000, expire);
  await vi.advanceTimersByTimeAsync(500);
  isPaused = true;
  await vi.advanceTimersByTimeAsync(60_000);
  isPaused = false;
  await vi.advanceTimersByTimeAsync(499);
  expect(expire).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(2);
  expect(expire).toHaveBeenCalledOnce();
});
