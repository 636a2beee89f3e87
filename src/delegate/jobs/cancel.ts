import { changeLines } from "./describe.js";
import type { Job } from "./record.js";
import type { JobStore } from "./store.js";

/** Well above the time that a worker gives an agent to stop before it kills it. */
const CONFIRM_TIMEOUT_MS = 60_000;

/** Asks the worker to stop the job, and says how the job really ended. */
export async function cancelJob(store: JobStore, job: Job): Promise<string> {
  if (job.status === "running") store.requestCancel(job);
  const ended = await store.wait(job, { timeoutMs: CONFIRM_TIMEOUT_MS });
  const { id, status } = ended;
  if (status === "running") throw new Error(`Job ${id} has not confirmed that it stopped, and is still running.`);
  if (status !== "cancelled") return `Job ${id} had already ${status}.`;
  return [`Job ${id} is cancelled.`, ...changeLines(ended)].join("\n");
}
