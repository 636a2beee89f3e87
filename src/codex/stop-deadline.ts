/** Work that is told to stop is reported as ended within this time, whatever Codex does. */
export const STOP_DEADLINE_MS = 5_000;

/** A Codex that stays silent this long during a stop is given up as lost, which ends its work in time. */
export const FROZEN_AFTER_MS = 0.7 * STOP_DEADLINE_MS;

/** How long a stop waits for Codex to confirm it. The rest of the time is for finding out what was done, and saying so. */
export const CONFIRM_STOP_MS = 0.8 * STOP_DEADLINE_MS;
