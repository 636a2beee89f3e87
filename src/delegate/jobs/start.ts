import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { onAbort } from "../../base/waiting.js";
import { loadAgents, locateAgent, selectAgent } from "../agents/catalog.js";
import { type Caller, STALE_PERMISSIONS } from "../caller.js";
import { commandFor, DELEGATED_MARK, type Installation, requireInstalled } from "../installation.js";
import { readOnly, writesAnywhere } from "../sandbox.js";
import { readSettings, resolveModel } from "../settings.js";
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
}

export interface Task extends Pick<WorkerInput, "opening" | "prompt" | "agent"> {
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
  if (caller.excessReach > 0) throw new Error(STALE_PERMISSIONS);
  const [agents, settings] = await Promise.all([loadAgents(codexHome), readSettings(codexHome, caller.repository)]);
  const agent = locateAgent(selectAgent(agents, wanted.agent ?? settings.agent), self);
  return { agent, model: resolveModel(settings, agent.name, wanted.model) };
}

/** Returns once a detached worker has stored the job. */
export async function startJob({ caller, codexHome, self, interrupted }: CallContext, task: Task): Promise<Job> {
  if (process.env[DELEGATED_MARK]) throw new Error("This agent is itself a delegate, and cannot delegate further.");
  interrupted.throwIfAborted();
  requireInstalled(self);
  const { kind, agent, opening, prompt, root = caller.repository.root, cwd = task.root ?? caller.cwd } = task;
  const permissions = task.mayWrite ? caller.permissions : readOnly(caller.permissions);
  const now = new Date().toISOString();
  const job: Job = {
    id: newJobId(),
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
  };
  const input: WorkerInput = { job, agent, permissions, codexHome, root, cwd, opening, prompt };

  const [program, ...args] = commandFor("worker", self);
  const worker = spawn(program, args, {
    cwd: codexHome,
    detached: true,
    stdio: ["pipe", "pipe", "ignore"],
  });
  worker.on("error", () => {}).unref();
  worker.stdin.on("error", () => {}).end(JSON.stringify(input));
  // Until the job is stored there is nowhere to put a request to cancel, and Codex may end this process any moment.
  const stopListening = onAbort(interrupted, () => worker.kill());
  const { value: line } = await createInterface(worker.stdout)[Symbol.asyncIterator]().next();
  stopListening();
  worker.stdout.destroy();
  if (!line) throw new Error("The job's worker did not start. Restart Codex, and try again.");
  const { refusal } = JSON.parse(line) as WorkerReply;
  if (refusal !== undefined) throw new Error(refusal);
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
