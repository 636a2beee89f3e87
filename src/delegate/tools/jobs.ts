import * as z from "zod";
import { cancelJob } from "../jobs/cancel.js";
import { describeStatus, redactedLine, summaryLine } from "../jobs/describe.js";
import type { Job } from "../jobs/record.js";
import type { CallContext } from "../jobs/start.js";
import type { Filter } from "../jobs/store.js";
import { defineTool, flag, optionalText, outcomeOf } from "./tool.js";

const DEFAULT_WAIT_MS = 240_000;
const LISTED_JOBS = 20;

export const status = defineTool({
  name: "status",
  description: "Lists this session's delegated jobs, or shows one job's progress.",
  input: z.strictObject({
    job: optionalText("A job id."),
    wait: flag("Wait until the job ends."),
    timeout_ms: z.int().nonnegative().optional().describe(`How long to wait. The default is ${DEFAULT_WAIT_MS}.`),
    all: flag("Also list other sessions' jobs in this repository, without their details."),
  }),
  async run({ job: id, wait, timeout_ms: timeoutMs = DEFAULT_WAIT_MS, all }, call) {
    const { store, caller, interrupted } = call;
    if (id === undefined && !wait) {
      const jobs = await store.overview(all ? { repository: caller.repository.key } : ownJobs(call), LISTED_JOBS);
      const lines = jobs.map((job) => (job.owner === caller.owner ? summaryLine(job) : redactedLine(job)));
      return lines.join("\n") || "No jobs yet.";
    }
    const job =
      id === undefined ? ((await onlyRunningJob(call)) ?? (await store.first(ownJobs(call)))) : await ownJob(call, id);
    if (!job) return "No jobs yet.";
    const jobs = id === undefined ? await store.panelOf(job) : [job];
    const describeAll = (all: Job[]) => all.map((each) => describeStatus(each, store)).join("\n\n");
    if (!wait) return describeAll(jobs);
    const now = await Promise.all(jobs.map((each) => store.wait(each, { timeoutMs, signal: interrupted })));
    const isRunning = now.some(({ status }) => status === "running");
    return describeAll(now) + (isRunning ? `\nStill running after ${timeoutMs} ms.` : "");
  },
});

export const result = defineTool({
  name: "result",
  description: "Shows the outcome of a delegated job.",
  input: z.strictObject({ job: optionalText("A job id. Omit it for the latest finished job.") }),
  async run({ job: id }, call) {
    // The gate's own reviews would hide the job that the user is asking about.
    const isFinished = (job: Job) => job.status !== "running" && job.kind !== "gate";
    const job = id === undefined ? await call.store.first(ownJobs(call), isFinished) : await ownJob(call, id);
    return job ? outcomeOf(call, job) : "No job of this session has finished yet.";
  },
});

export const cancel = defineTool({
  name: "cancel",
  description: "Stops a delegated job.",
  input: z.strictObject({ job: optionalText("A job id. Omit it when only one job is running.") }),
  async run({ job: id }, call) {
    const job = id === undefined ? await onlyRunningJob(call) : await ownJob(call, id);
    if (!job) return "No job of this session is running.";
    const jobs = id === undefined ? await call.store.panelOf(job) : [job];
    return (await Promise.all(jobs.map((each) => cancelJob(call.store, each)))).join("\n");
  },
});

/** Another session's job gets the same answer as one that does not exist. */
export async function ownJob({ store, caller }: CallContext, id: string): Promise<Job> {
  const job = await store.first({ id, owner: caller.owner });
  if (!job) throw new Error(`This Codex session has no job "${id}". $delegate:status lists its jobs.`);
  return job;
}

/** In any repository: a session can move to another folder while its jobs run. */
function ownJobs({ caller }: CallContext): Filter {
  return { owner: caller.owner };
}

/** Jobs that review one change together count as one. */
async function onlyRunningJob(call: CallContext): Promise<Job | undefined> {
  const jobs = await call.store.running(ownJobs(call));
  if (new Set(jobs.map(({ id, panel }) => panel?.[0] ?? id)).size > 1)
    throw new Error(`Several jobs are running. Name one:\n${jobs.map(summaryLine).join("\n")}`);
  return jobs[0];
}
