import { setTimeout as sleep } from "node:timers/promises";

/** This only bounds a hang. On a busy machine, one reading of the screen can take ten seconds. */
const TIMEOUT_MS = 120_000;

/** Resolves with the first truthy value of `condition`. `describe` names what is awaited, for the error. */
export async function until(condition, describe, intervalMs = 50) {
  const deadline = Date.now() + TIMEOUT_MS;
  for (;;) {
    const isLastTry = Date.now() > deadline;
    const value = await condition();
    if (value) return value;
    if (isLastTry) throw new Error(`Gave up waiting for ${await describe()}`);
    await sleep(intervalMs);
  }
}
