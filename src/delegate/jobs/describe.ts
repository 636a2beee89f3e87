import { describeOpinions, type Opinion } from "../review/comparison.js";
import { describeReview, parseReview } from "../review/verdict.js";
import type { Job } from "./record.js";
import type { JobStore } from "./store.js";

/** Codex cuts a longer tool result in the middle, without saying where the rest is. */
const MAX_SHOWN_CHARACTERS = 100_000;

export function summaryLine(job: Job): string {
  return `${job.id}  ${publicFacts(job)}  ${job.title}${job.waiting ? `  (waiting for ${job.waiting})` : ""}`;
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
    ...(job.status === "running" ? [`Phase: ${job.waiting ? `waiting for ${job.waiting}` : job.phase}`] : []),
    ...(job.error ? [`Error: ${job.error}`] : []),
    ...factLines(job),
    `Last activity: ${ago(job.activeAt)} (${job.activeAt})`,
    ...(job.progress.length > 0 ? ["Progress:", ...job.progress.map((line) => `- ${line}`)] : []),
    `Log: ${store.path(job, "log.txt")}`,
  ].join("\n");
}

/** What is known comes before what the agent says, so that a long answer cannot push it out. */
export async function describeResult(job: Job, store: JobStore, maxCharacters?: number): Promise<string> {
  if (job.panel) return describePanel(await store.panelOf(job), store, maxCharacters);
  return describeAlone(job, store, maxCharacters);
}

async function describeAlone(job: Job, store: JobStore, maxCharacters?: number): Promise<string> {
  if (job.status !== "succeeded" || job.kind === "transfer") {
    const said = job.status === "failed" && (await store.answerOf(job).catch(() => ""));
    return describeStatus(job, store) + (said ? `\n\nIt said:\n${shortened(said, job, maxCharacters)}` : "");
  }
  const answer = await store.answerOf(job);
  const body = job.kind === "rescue" ? answer : describeReview(answer);
  return [heading(job), ...factLines(job), "", shortened(body, job, maxCharacters)].join("\n");
}

async function describePanel(jobs: Job[], store: JobStore, maxCharacters?: number): Promise<string> {
  const done = jobs.filter(({ status }) => status === "succeeded");
  const opinions: Opinion[] = [];
  for (const job of done) {
    const review = parseReview(await store.answerOf(job));
    if (review) opinions.push({ agent: job.agent, review });
  }
  const heads = jobs.flatMap((job) => [heading(job), ...(job.error ? [`Error: ${job.error}`] : []), ...factLines(job)]);
  const absent = jobs.filter((job) => !done.includes(job)).map(({ agent }) => agent);
  const [first] = done;
  if (!first) return heads.join("\n");
  if (absent.length > 0) heads.push(`This verdict lacks the opinion of ${absent.join(", ")}.`);
  return [...heads, "", shortened(describeOpinions(opinions), first, maxCharacters)].join("\n");
}

function factLines(job: Job): string[] {
  return [...(job.notes ?? []), ...changeLines(job)];
}

/** What the snapshots show of a writing job that has ended, whatever the agent claims. */
export function changesLine({ writes, status, changes }: Job): string | undefined {
  if (!writes || status === "running") return undefined;
  if (!changes || changes.problem) return `Changed files: unknown. ${changes?.problem ?? "They were not recorded."}`;
  return `Changed files: ${changes.count || (changes.caveats.length > 0 ? "none that undo covers" : "none")}.`;
}

export function changeLines(job: Job): string[] {
  const line = changesLine(job);
  if (!line) return [];
  const { files = [], count = 0, caveats = [] } = job.changes ?? {};
  // A name may hold a line break, and must not pass for a line of ours.
  const named = (path: string) => (/\p{Cc}/u.test(path) ? JSON.stringify(path) : path);
  return [
    count > 0 ? `${line} $delegate:undo ${job.id} takes them back.` : line,
    ...files.map(({ path, status }) => `- ${status} ${named(path)}`),
    ...(count > files.length ? [`- and ${count - files.length} more`] : []),
    ...caveats.map(named),
  ];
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
