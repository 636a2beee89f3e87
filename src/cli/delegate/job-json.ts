// What `jobs --json` prints. Scripts rely on it, so it names its fields instead of passing on the stored job.
import type { Job } from "../../delegate/jobs/record.js";
import type { JobStore } from "../../delegate/jobs/store.js";
import { parseReview } from "../../delegate/review/verdict.js";

export function jobJson(job: Job, store: JobStore): object {
  const { id, kind, agent, model, effort, status, phase, waiting, title, cwd, writes, createdAt, activeAt } = job;
  const { session, panel, error, notes, changes } = job;
  const state = { id, kind, agent, model, effort, status, phase, waiting, title, cwd, writes, createdAt, activeAt };
  return { ...state, session, panel, error, notes, changes, log: store.path(job, "log.txt") };
}

export async function resultJson(job: Job, store: JobStore): Promise<object> {
  const stored = store.answerOf(job);
  const answer = await (job.status === "succeeded" ? stored : stored.catch(() => undefined));
  const isReview = job.status === "succeeded" && job.kind !== "rescue" && job.kind !== "transfer";
  return { ...jobJson(job, store), answer, review: isReview ? parseReview(answer ?? "") : undefined };
}
