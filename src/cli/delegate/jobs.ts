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

const LISTED_JOBS = 20;
const FOLLOW_STEP_MS = 200;

// A terminal belongs to the user, not to a Codex session, so these commands see every session's jobs.

export async function list({ all }: { all?: boolean }): Promise<void> {
  const store = new JobStore(codexHome());
  const jobs = await (all ? store.overview({}, Number.POSITIVE_INFINITY) : store.overview(await here(), LISTED_JOBS));
  for (const job of jobs) print(summaryLine(job) + (all ? `  (${job.cwd})` : ""));
  if (jobs.length === 0) print(all ? "No jobs." : "No jobs in this repository. --all lists the others.");
}

export async function follow(id: string | undefined): Promise<void> {
  const store = new JobStore(codexHome());
  let job = id === undefined ? (await store.overview(await here(), 1))[0] : await named(store, id);
  if (!job) throw new Error("There are no jobs in this repository.");
  print(heading(job));
  const log = store.path(job, "log.txt");
  const lines = new LineSplitter({ line: print, tooLong() {} });
  for (let start = 0; ; job = await store.wait(job, { timeoutMs: FOLLOW_STEP_MS })) {
    const added = existsSync(log) ? await buffer(createReadStream(log, { start })) : Buffer.alloc(0);
    start += added.length;
    lines.push(added);
    if (job.status !== "running") break;
  }
  print(`\n${await describeResult(job, store, Number.POSITIVE_INFINITY)}`);
  if (job.status !== "succeeded") process.exitCode = 1;
}

export async function cancel(id: string): Promise<void> {
  const store = new JobStore(codexHome());
  print(await cancelJob(store, await named(store, id)));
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
