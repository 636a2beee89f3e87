import { type ChildProcessByStdio, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import type { Readable, Writable } from "node:stream";
import { onAbort } from "../../base/waiting.js";
import { loadAgents, locateAgent, selectAgent } from "../agents/catalog.js";
import type { Caller } from "../caller.js";
import { commandFor, DELEGATED_MARK, type Installation, requireInstalled } from "../installation.js";
import { readOnly, writesAnywhere } from "../sandbox.js";
import { readSettings, resolveModel } from "../settings.js";
import { relayQuestions } from "./questions.js";
import type { Job } from "./record.js";
import { type JobStore, newJobId } from "./store.js";
import type { WorkerInput, WorkerReply } from "./worker.js";
import { oneLine } from "./writer.js";

const MAX_TITLE_CHARACTERS = 80;

/** What one tool call has to work with. */
export interface CallContext extends Installation {
  caller: Caller;
  store: JobStore;
  /** Aborts when Codex interrupts the call, and not when Codex merely exits. */
  interrupted: AbortSignal;
  /** Asks the user, not the model. Anything but a clear yes is a no. */
  confirm(question: string, withdrawn?: AbortSignal): Promise<boolean>;
}

export interface Task extends Pick<WorkerInput, "opening" | "prompt" | "agent">, Pick<Job, "panel" | "notes"> {
  id?: string;
  /** Nobody waits for it, so it cannot ask the user, and its end is announced. */
  background?: boolean;
  kind: Job["kind"];
  title: string;
  mayWrite?: boolean;
  /** Where the agent works, if not in the turn's own directory. */
  root?: string;
  cwd?: string;
}

/** The agent and model that a call names, or else the workspace's defaults. Every use of an agent starts here. */
export async function chooseDelegate(
  { codexHome, self, caller }: CallContext,
  wanted: { agent?: string; model?: string },
) {
  const [agents, settings] = await Promise.all([loadAgents(codexHome), readSettings(codexHome, caller.repository)]);
  const agent = locateAgent(selectAgent(agents, wanted.agent ?? settings.agent), { codexHome, self });
  return { agent, model: resolveModel(settings, agent.name, wanted.model) };
}

/** Returns once a detached worker has stored the job. */
export async function startJob(call: CallContext, task: Task): Promise<Job> {
  const { caller, codexHome, self, interrupted, store } = call;
  if (process.env[DELEGATED_MARK]) throw new Error("This agent is itself a delegate, and cannot delegate further.");
  interrupted.throwIfAborted();
  requireInstalled(self);
  const { kind, agent, opening, prompt, root = caller.repository.root, cwd = task.root ?? caller.cwd } = task;
  const permissions = task.mayWrite ? caller.permissions : readOnly(caller.permissions);
  const now = new Date().toISOString();
  const job: Job = {
    id: task.id ?? newJobId(),
    kind,
    owner: caller.owner,
    repository: caller.repository.key,
    cwd,
    title: oneLine(task.title, MAX_TITLE_CHARACTERS),
    agent: agent.name,
    writes: writesAnywhere(permissions),
    status: "running",
    phase: "starting",
    createdAt: now,
    activeAt: now,
    progress: [],
    panel: task.panel,
    notes: task.notes,
  };
  const input: WorkerInput = { job, agent, permissions, codexHome, root, cwd, opening, prompt };

  const [program, ...args] = commandFor("worker", self);
  const asksUser = agent.approvals === "ask" && !task.background;
  const worker = spawn(program, args, {
    cwd: codexHome,
    detached: true,
    stdio: ["pipe", "pipe", "ignore", ...(asksUser ? ["ipc" as const] : [])],
  }) as ChildProcessByStdio<Writable, Readable, null>;
  if (asksUser) relayQuestions(worker, call.confirm);
  worker.on("error", () => {}).unref();
  worker.stdin.on("error", () => {}).end(JSON.stringify(input));
  // Until the job is stored there is nowhere to put a request to cancel, and Codex may end this process any moment.
  const stopListening = onAbort(interrupted, () => worker.kill());
  const { value: line } = await createInterface(worker.stdout)[Symbol.asyncIterator]().next();
  stopListening();
  worker.stdout.destroy();
  if (!line) throw new Error("The job's worker did not start. Try again in a new Codex session.");
  const { refusal } = JSON.parse(line) as WorkerReply;
  if (refusal !== undefined) throw new Error(refusal);
  if (task.background) for (const mark of ["tell-user", "tell-model"] as const) store.mark(job, mark);
  return job;
}

/** Waits for a job in the foreground, where an interrupt cancels it. */
export async function waitInForeground(
  { store, interrupted }: CallContext,
  job: Job,
  timeoutMs?: number,
): Promise<Job> {
  const stopListening = onAbort(interrupted, () => store.requestCancel(job));
  return store.wait(job, { timeoutMs, signal: interrupted }).finally(stopListening);
}
