/** Each time this many more are waiting, the owner is told. */
const BACKLOG_EVENTS = 10_000;

/**
 * A session's events, handled one by one in order. They normally pass straight through, and wait only while
 * something must be said or learnt first, such as a replay. Other sessions are not held up by that.
 */
export class EventQueue {
  #waiting: Array<() => void> = [];
  #next = 0;
  #holds = 0;

  constructor(private readonly owner: { onError(error: unknown): void; onBacklog(): void }) {}

  run(task: () => void): void {
    if (this.#holds === 0 && this.#waiting.length === 0) this.#attempt(task);
    else if (this.#waiting.push(task) % BACKLOG_EVENTS === 0) this.owner.onBacklog();
  }

  /** Resolves once all that has arrived so far is handled. */
  caughtUp(): Promise<void> {
    return new Promise((resolve) => this.run(resolve));
  }

  /** Keeps everything waiting until `work` settles. `first` then goes before all that has waited. */
  holdUntil(work: Promise<unknown>, first?: () => void): void {
    this.#holds++;
    const release = () => {
      if (first) this.#waiting.splice(this.#next, 0, first);
      this.#holds--;
      this.#drain();
    };
    work.then(release, release);
  }

  #drain(): void {
    while (this.#holds === 0 && this.#next < this.#waiting.length) this.#attempt(this.#waiting[this.#next++]);
    if (this.#next < this.#waiting.length) return;
    this.#waiting = [];
    this.#next = 0;
  }

  #attempt(task: (() => void) | undefined): void {
    try {
      task?.();
    } catch (error) {
      this.owner.onError(error);
    }
  }
}
