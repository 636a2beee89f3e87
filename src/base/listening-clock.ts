/** A suspension of any length, such as a closed lid, counts as at most one tick. */
const TICK_MS = 250;

/** Measures time limits on a peer's answers. It counts only the time in which this process could have read one. */
export class ListeningClock {
  constructor(private readonly isPaused: () => boolean = () => false) {}

  /** Calls `expire` once the time has been counted. Returns the way to cancel that. */
  start(milliseconds: number, expire: () => void): () => void {
    let timer: NodeJS.Timeout | undefined;
    let lastLook: NodeJS.Immediate | undefined;
    const count = (remaining: number) => {
      const step = Math.min(remaining, TICK_MS);
      timer = setTimeout(() => {
        if (this.isPaused()) count(remaining);
        else if (step < remaining) count(remaining - step);
        // If this process was busy, the answer is still waiting to be read.
        else lastLook = setImmediate(expire);
      }, step);
    };
    if (Number.isFinite(milliseconds)) count(milliseconds);
    return () => {
      clearTimeout(timer);
      clearImmediate(lastLook);
    };
  }

  /** Whether `work` settles, either way, within the time. */
  settlesWithin(work: Promise<unknown>, milliseconds: number): Promise<boolean> {
    return new Promise((resolve) => {
      const cancel = this.start(milliseconds, () => resolve(false));
      const settled = () => {
        cancel();
        resolve(true);
      };
      work.then(settled, settled);
    });
  }
}
