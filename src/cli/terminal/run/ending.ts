/** After `left`, the turn goes on: it is another client's. */
export const EXIT_CODES = { completed: 0, failed: 1, refused: 3, timedOut: 124, cancelled: 130, left: 130 };
/** Replaces 130 after SIGTERM. */
export const EXIT_TERMINATED = 143;

export interface Ending {
  status: keyof typeof EXIT_CODES;
  text?: string;
  output?: unknown;
  error?: string;
}
