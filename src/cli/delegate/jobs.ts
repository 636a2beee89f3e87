import { createReadStream, existsSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { printable } from "../../base/printable.js";
import { codexHome } from "../../codex/home.js";
import { cancelJob } from "../../delegate/jobs/cancel.js";
import { describeResult, heading, summaryLine } from "../../delegate/jobs/describe.js";
import type { Job } from "../../delegate/jobs/record.js";
import { JobStore } from "../../delegate/jobs/store.js";
import { LineSplitter } from "../../rpc/lines.js";
import { locateRepository } from "../../workspace/repository.js";
import { jobJson, resultJson } from "./job-json.js";

const LISTED_JOBS = 20;
const FOLLOW_STEP_MS = 200;

// A terminal belongs to the user, not to a Codex session, so these commands see every session's jobs.

interface Flags {
  all?: boolean;
  json?: boolean;
}

export async function list({ all, json }: Flags): Promise<void> {
  const store = new JobStore(codexHome());
  const jobs = await (all ? store.overview({}, Number.POSITIVE_INFINITY) : store.overview(await here(), LISTED_JOBS));
  if (json) return printJson(jobs.map((job) => jobJson(job, store)));
  for (const job of jobs) print(summaryLine(job) + (all ? `  (${job.cwd})` : ""));
  if (jobs.length === 0) print(all ? "No jobs." : "No jobs in this repository. --all lists the others.");
}

export async function follow(id: string | undefined, { json }: Flags): Promise<void> {
  const store = new JobStore(codexHome());
  const chosen = id === undefined ? (await store.overview(await here(), 1))[0] : await named(store, id);
  if (!chosen) throw new Error("There are no jobs in this repository.");
  if (json) {
    const job = await store.wait(chosen);
    printJson(await resultJson(job, store));
    if (job.status !== "succeeded") process.exitCode = 1;
    return;
  }
  const panel = await store.panelOf(chosen);
  for (const job of panel) print(heading(job));
  const ended = await Promise.all(panel.map((job) => printLog(store, job, job.panel ? `${job.agent}: ` : "")));
  print(`\n${await describeResult(ended[0] as Job, store, Number.POSITIVE_INFINITY)}`);
  if (ended.some(({ status }) => status !== "succeeded")) process.exitCode = 1;
}

export async function cancel(id: string, { json }: Flags): Promise<void> {
  const store = new JobStore(codexHome());
  const outcome = await cancelJob(store, await named(store, id));
  if (json) printJson(jobJson(await named(store, id), store));
  else print(outcome);
}

/** Returns the job once it has ended. */
async function printLog(store: JobStore, followed: Job, prefix: string): Promise<Job> {
  const log = store.path(followed, "log.txt");
  const lines = new LineSplitter({ line: (line) => print(prefix + line), tooLong() {} });
  for (let start = 0, job = followed; ; job = await store.wait(job, { timeoutMs: FOLLOW_STEP_MS })) {
    const added = existsSync(log) ? await buffer(createReadStream(log, { start })) : Buffer.alloc(0);
    start += added.length;
    lines.push(added);
    if (job.status !== "running") return job;
  }
}

async function here(): Promise<{ repository: string }> {
  return { repository: (await locateRepository(process.cwd())).key };
}

async function named(store: JobStore, id: string): Promise<Job> {
  const job = await store.first({ id: id.trim() });
  if (!job) throw new Error(`There is no job "${id}". \`codex-bridge jobs --all\` lists them.`);
  return job;
}

function print(text: string): void {
  console.log(printable(text));
}

function printJson(value: unknown): void {
  console.log(JSON.stringify(value, null, 2));
}
