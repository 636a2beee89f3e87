import { existsSync } from "node:fs";
import { json } from "node:stream/consumers";
import { messageOf } from "../../base/errors.js";
import type { Lease } from "../../storage/lease.js";
import { identify } from "../../storage/process-identity.js";
import type { LaunchPlan } from "../agents/launch.js";
import { AgentSession, type SessionHost, type SessionRequest } from "../agents/session.js";
import { recordChanges } from "../changes/recorder.js";
import type { Driver } from "../drivers/driver.js";
import type { CommandLine } from "../installation.js";
import { parseReview, VERDICT_REMINDER } from "../review/verdict.js";
import { questionsToServer } from "./questions.js";
import type { Job } from "./record.js";
import { JobStore } from "./store.js";
import { JobWriter } from "./writer.js";

const MAX_RUNNING_JOBS = 16;
const CANCEL_POLL_MS = 100;

/** What the server hands a worker on stdin. The prompt is stored nowhere, so no later process could send it again. */
export interface WorkerInput extends LaunchPlan {
  job: Job;
  /** The working tree, in which only one job at a time may write. */
  root: string;
  opening: SessionRequest;
  /** Absent when the opening itself is the work. */
  prompt?: string;
}

/** The worker's one line on stdout. */
export type WorkerReply = { refusal?: string };

/** Runs one job, in a process that outlives Codex. */
export async function runWorker(self: CommandLine): Promise<void> {
  const input = (await json(process.stdin)) as WorkerInput;
  const store = new JobStore(input.codexHome);
  const writer = new JobWriter(store, input.job);
  const cancellation = new AbortController();
  for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => cancellation.abort());
  const report = (reply: WorkerReply) =>
    new Promise((resolve) => process.stdout.on("error", resolve).write(`${JSON.stringify(reply)}\n`, resolve));

  const locks: Lease[] = [];
  const unlock = () => Promise.all(locks.map((lock) => lock.release()));
  let claim: Lease | undefined;
  try {
    claim = await store.claim(input.job);
    await admit(input, store, locks);
    await writer.save();
  } catch (error) {
    await Promise.all([unlock(), claim?.release()]);
    await report({ refusal: messageOf(error) });
    return;
  }
  await report({});

  // A job whose files were deleted could never be cancelled or read.
  const isUnwanted = () => store.isMarked(input.job, "cancel") || !existsSync(store.path(input.job, "job.json"));
  setInterval(() => isUnwanted() && cancellation.abort(), CANCEL_POLL_MS);
  const { job, codexHome, root, permissions } = input;
  const endRecording =
    job.writes && (await recordChanges({ codexHome, self, root, permissions, jobId: job.id }, cancellation.signal));
  const outcome = await work(input, writer, cancellation.signal);
  if (endRecording) job.changes = await endRecording();
  // Whoever sees the job end must find the workspace free.
  await unlock();
  await writer.finish(outcome);
  await claim?.release();
}

async function admit({ job, root, opening }: WorkerInput, store: JobStore, locks: Lease[]): Promise<void> {
  const take = (lock: Lease | undefined, refusal: string) => {
    if (!lock)
      throw new Error(`${refusal} Wait for it or cancel it; \`codex-bridge jobs\` lists every session's jobs.`);
    locks.push(lock);
  };
  if (job.writes) take(await store.lockWorkTree(root), `Another job is already writing in ${root}.`);
  if (opening.resume)
    take(await store.lock(`session ${job.agent} ${opening.resume}`), "Another job is already using that session.");
  // After the locks: a dead predecessor's agent must be gone before this one starts.
  if ((await store.tidy()) > MAX_RUNNING_JOBS) throw new Error(`${MAX_RUNNING_JOBS} jobs are already running.`);
}

async function work(
  input: WorkerInput,
  writer: JobWriter,
  signal: AbortSignal,
): Promise<Pick<Job, "status" | "error">> {
  const { agent, job, opening, prompt } = input;
  const host: SessionHost = {
    askUser: questionsToServer(),
    waiting: (reason) => writer.waiting(reason),
    activity: () => writer.activity(),
    progress: (line) => writer.progress(line),
    started: ({ pid }) => writer.save({ process: identify(pid ?? 0) }),
  };
  const session = new AgentSession(input, host, signal);
  try {
    writer.progress(`Starting ${agent.title}`);
    const driver = await session.open(opening);
    if (job.kind === "transfer" && !driver.canResume) {
      throw new Error(`${agent.title} cannot resume sessions, so a transferred one would be lost.`);
    }
    signal.throwIfAborted();
    writer.progress(prompt === undefined ? "Imported the conversation" : "Sending the task");
    await writer.save({
      phase: "working",
      session: driver.canResume ? driver.sessionId : undefined,
      model: driver.choice("model").current,
      effort: opening.effort && driver.choice("effort").current,
    });
    const answer = prompt === undefined ? "" : await session.prompt(driver, prompt);
    const isReview = job.kind !== "rescue" && job.kind !== "transfer";
    if (prompt !== undefined && !answer.trim()) {
      throw new Error(`${agent.title} ended its turn without an answer. Check its sign-in and its quota.`);
    }
    await writer.saveAnswer(answer);
    if (isReview && !parseReview(answer)) await askForVerdict(session, driver, writer, answer, agent.title);
    return { status: "succeeded" };
  } catch (error) {
    return signal.aborted ? { status: "cancelled" } : { status: "failed", error: messageOf(error) };
  } finally {
    const { refusedCount } = session.approvals;
    if (refusedCount > 0) job.notes = [...(job.notes ?? []), refusalNote(refusedCount, agent.approvals)];
    await writer.save({ phase: "stopping", waiting: undefined }).catch(() => {});
    await session.close();
  }
}

/** A review that ends on "I will read the diff first" has reviewed nothing. */
async function askForVerdict(session: AgentSession, driver: Driver, writer: JobWriter, said: string, title: string) {
  writer.progress("Asking for the verdict");
  const reply = await session.prompt(driver, VERDICT_REMINDER);
  const hasVerdict = parseReview(reply) !== undefined;
  // A verdict that broke off in the first answer would hide the one that follows it.
  await writer.saveAnswer(hasVerdict ? reply : `${said}\n\n${reply}`);
  if (!hasVerdict) throw new Error(`${title} gave no verdict, even when asked for one again.`);
}

function refusalNote(count: number, approvals: string | undefined): string {
  const reason =
    approvals === "ask"
      ? "The user said no, or could not be asked, as in the background or under the approval policy `never`."
      : 'delegate.toml has `approvals = "refuse"`.';
  return `Permission requests refused: ${count}. ${reason}`;
}
