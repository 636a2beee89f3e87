export interface Deferred<T> {
  promise: Promise<T>;
  resolve(value: T | PromiseLike<T>): void;
  reject(reason: unknown): void;
}

/** Node 20 has no `Promise.withResolvers`. A rejection that nobody awaits is not an error here. */
export function deferred<T = void>(): Deferred<T> {
  let settle!: Omit<Deferred<T>, "promise">;
  const promise = new Promise<T>((resolve, reject) => {
    settle = { resolve, reject };
  });
  promise.catch(() => {});
  return { promise, ...settle };
}

/** Stops waiting for `work` when `signal` aborts. The work itself goes on. */
export function abortable<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    const stopListening = onAbort(signal, () => reject(signal.reason));
    work.then(resolve, reject).finally(stopListening);
  });
}

/** Node warns of a leak from a signal's eleventh listener, so each signal gets only one. */
const abortListeners = new WeakMap<AbortSignal, Set<() => void>>();

/** Calls `listener` when `signal` aborts, or now if it has. Returns the way to stop listening. */
export function onAbort(signal: AbortSignal | undefined, listener: () => void): () => void {
  if (signal?.aborted) listener();
  if (!signal || signal.aborted) return () => {};
  const listeners = abortListeners.get(signal) ?? new Set();
  abortListeners.set(signal, listeners);
  const entry = () => listener();
  listeners.add(entry);
  signal.addEventListener("abort", callAbortListeners);
  return () => {
    if (listeners.delete(entry) && listeners.size === 0) signal.removeEventListener("abort", callAbortListeners);
  };
}

function callAbortListeners(this: AbortSignal): void {
  for (const listener of abortListeners.get(this) ?? []) listener();
  abortListeners.delete(this);
}

/** A timer set for longer than this would fire at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

/** Whether `work` settles, either way, within the time. */
export function settlesWithin(work: Promise<unknown>, milliseconds: number): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, milliseconds, false);
    const settled = () => {
      clearTimeout(timer);
      resolve(true);
    };
    work.then(settled, settled);
  });
}

/** Runs tasks one at a time, in the order given. A failed task does not stop later ones. */
export class Serial {
  #tail: Promise<unknown> = Promise.resolve();

  run<T>(task: () => T | Promise<T>): Promise<T> {
    const result = this.#tail.then(task);
    this.#tail = result.catch(() => {});
    return result;
  }
}
