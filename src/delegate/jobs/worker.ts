import { existsSync } from "node:fs";
import { json } from "node:stream/consumers";
import { messageOf } from "../../base/errors.js";
import type { Lease } from "../../storage/lease.js";
import { identify } from "../../storage/process-identity.js";
import type { LaunchPlan } from "../agents/launch.js";
import { AgentSession, type SessionRequest } from "../agents/session.js";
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
export async function runWorker(): Promise<void> {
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
  const isUnwanted = () =>
    existsSync(store.path(input.job, "cancel")) || !existsSync(store.path(input.job, "job.json"));
  setInterval(() => isUnwanted() && cancellation.abort(), CANCEL_POLL_MS);
  const outcome = await work(input, writer, cancellation.signal);
  // Whoever sees the job end must find the workspace free.
  await unlock();
  await writer.finish(outcome);
  await claim?.release();
}

async function admit({ job, root, opening }: WorkerInput, store: JobStore, locks: Lease[]): Promise<void> {
  const take = async (subject: string, refusal: string) => {
    const lock = await store.lock(subject);
    if (!lock)
      throw new Error(`${refusal} Wait for it or cancel it; \`codex-bridge jobs\` lists every session's jobs.`);
    locks.push(lock);
  };
  if (job.writes) await take(`write ${root}`, `Another job is already writing in ${root}.`);
  if (opening.resume)
    await take(`session ${job.agent} ${opening.resume}`, "Another job is already using that session.");
  // After the locks: a dead predecessor's agent must be gone before this one starts.
  if ((await store.tidy()) > MAX_RUNNING_JOBS) throw new Error(`${MAX_RUNNING_JOBS} jobs are already running.`);
}

async function work(
  input: WorkerInput,
  writer: JobWriter,
  signal: AbortSignal,
): Promise<Pick<Job, "status" | "error">> {
  const { agent, job, opening, prompt } = input;
  const observer: ConstructorParameters<typeof AgentSession>[1] = {
    activity: () => writer.activity(),
    progress: (line) => writer.progress(line),
    started: ({ pid }) => writer.save({ process: identify(pid ?? 0) }),
  };
  const session = new AgentSession(input, observer, signal);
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
    if (prompt !== undefined && !answer.trim()) {
      throw new Error(`${agent.title} ended its turn without an answer. Check its sign-in and its quota.`);
    }
    await writer.saveAnswer(answer);
    return { status: "succeeded" };
  } catch (error) {
    return signal.aborted ? { status: "cancelled" } : { status: "failed", error: messageOf(error) };
  } finally {
    await writer.save({ phase: "stopping" }).catch(() => {});
    await session.close();
  }
}
