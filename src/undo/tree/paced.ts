import { setImmediate } from "node:timers/promises";

const SLICE_MS = 10;

/** For many synchronous file calls, which cost far less than asynchronous ones. Other work runs in between. */
export async function forEachPaced<T>(items: Iterable<T>, act: (item: T) => void): Promise<void> {
  let sliceEnd = performance.now() + SLICE_MS;
  for (const item of items) {
    act(item);
    if (performance.now() < sliceEnd) continue;
    await setImmediate();
    sliceEnd = performance.now() + SLICE_MS;
  }
}
