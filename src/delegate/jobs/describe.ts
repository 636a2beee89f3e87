import { describeReview } from "../review/verdict.js";
import type { Job } from "./record.js";
import type { JobStore } from "./store.js";

/** Codex cuts a longer tool result in the middle, without saying where the rest is. */
const MAX_SHOWN_CHARACTERS = 100_000;

export function summaryLine(job: Job): string {
  return `${job.id}  ${publicFacts(job)}  ${job.title}`;
}

/** All that another session may learn of a job. */
export function redactedLine(job: Job): string {
  return `(another session)  ${publicFacts(job)}`;
}

export function describeStatus(job: Job, store: JobStore): string {
  return [
    heading(job),
    `Task: ${job.title}`,
    `Folder: ${job.cwd}`,
    ...(job.session ? [`Session: ${job.session}`] : []),
    ...(job.status === "running" ? [`Phase: ${job.phase}`] : []),
    ...(job.error ? [`Error: ${job.error}`] : []),
    `Last activity: ${ago(job.activeAt)} (${job.activeAt})`,
    ...(job.progress.length > 0 ? ["Progress:", ...job.progress.map((line) => `- ${line}`)] : []),
    `Log: ${store.path(job, "log.txt")}`,
  ].join("\n");
}

export async function describeResult(job: Job, store: JobStore, maxCharacters?: number): Promise<string> {
  if (job.status !== "succeeded" || job.kind === "transfer") return describeStatus(job, store);
  const answer = await store.answerOf(job);
  const body = job.kind === "rescue" ? answer : describeReview(answer);
  return `${heading(job)}\n\n${shortened(body, job, maxCharacters)}`;
}

export function shortened(text: string, { id }: Job, maxCharacters = MAX_SHOWN_CHARACTERS): string {
  if (text.length <= maxCharacters) return text;
  const rest = `[Cut after ${maxCharacters} characters. \`codex-bridge jobs follow ${id}\` prints all of it.]`;
  return `${text.slice(0, maxCharacters).toWellFormed()}\n\n${rest}`;
}

export function heading({ id, kind, agent, model, effort, writes, status }: Job): string {
  const details = [model, effort && `effort ${effort}`, writes ? "may write" : "read-only"].filter(Boolean).join(", ");
  return `Job ${id}: ${kind} by ${agent} (${details}), ${status}`;
}

function publicFacts({ status, kind, agent, createdAt }: Job): string {
  return `${status.padEnd(9)}  ${kind} by ${agent}, ${ago(createdAt)}`;
}

function ago(time: string): string {
  const seconds = Math.max(0, (Date.now() - Date.parse(time)) / 1000);
  const units = [
    ["d", 86_400],
    ["h", 3_600],
    ["min", 60],
  ] as const;
  const [unit, size] = units.find(([, length]) => seconds >= length) ?? ["s", 1];
  return `${Math.floor(seconds / size)} ${unit} ago`;
}
