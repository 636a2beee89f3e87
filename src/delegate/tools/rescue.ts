import * as z from "zod";
import { locateRepository } from "../../workspace/repository.js";
import { inspect } from "../inspector.js";
import { summaryLine } from "../jobs/describe.js";
import type { Job } from "../jobs/record.js";
import { type CallContext, chooseDelegate, startJob } from "../jobs/start.js";
import { accessTo, writesAnywhere } from "../sandbox.js";
import { ownJob } from "./jobs.js";
import { AGENT_ARGUMENTS, BACKGROUND, defineTool, deliver, flag, MAX_TASK_CHARACTERS, optionalText } from "./tool.js";

const MAX_LISTED_SESSIONS = 10;
const EARLIER_PERMISSIONS =
  "Codex still sends the plugin this session's earlier, narrower permissions, so the job has those. " +
  "A new session has the present ones.";

export const rescue = defineTool({
  name: "rescue",
  description:
    "Hands a task to another coding agent, which investigates or edits within this turn's permissions. " +
    "Use it when the user asks, or when you are stuck after real attempts. The agent does not see this conversation.",
  input: z.strictObject({
    task: z.string().trim().min(1).max(MAX_TASK_CHARACTERS).describe("The goal, what was tried, and how to verify it."),
    read_only: flag("Investigate without editing."),
    resume: flag("Continue this session's earlier rescue or transfer, in the same session of the agent."),
    job: optionalText("With resume: the id of the job to continue. Needed when there are several."),
    fresh: flag("Start a new session of the agent, which is the default."),
    worktree: optionalText("Work in this linked worktree of the repository: its folder or its branch."),
    background: BACKGROUND,
    ...AGENT_ARGUMENTS,
  }),
  async run(input, call) {
    const { repository, cwd, permissions } = call.caller;
    const resumes = input.resume || input.job !== undefined;
    if (resumes && input.fresh) throw new Error("Choose either --resume or --fresh.");
    const worktree = input.worktree && (await inspect(call, "selectWorktree", repository, cwd, input.worktree));
    const earlier = resumes ? await boundJob(call, { ...input, worktree }) : undefined;
    const root = earlier ? (await locateRepository(earlier.cwd)).root : worktree;

    const mayWrite = !input.read_only && writesAnywhere(permissions);
    if (mayWrite && root && root !== repository.root && accessTo(permissions, root) !== "write") {
      throw new Error(
        `Codex may not write in ${root}, so neither may a delegate. Start Codex there, or with --add-dir.`,
      );
    }
    const { agent, model } = await chooseDelegate(call, { agent: earlier?.agent ?? input.agent, model: input.model });
    // A resumed session keeps its model and effort, whatever the default has become.
    const kept = earlier && input.model === undefined ? earlier : { model, effort: undefined };
    const opening = { resume: earlier?.session, model: kept.model, effort: input.effort ?? kept.effort };
    const limit = mayWrite ? "Do not commit unless the task says so." : "You cannot change files: investigate only.";
    // The task never comes first, where an agent would take a leading slash for one of its commands.
    const prompt = `Codex hands you this task. Nobody can answer questions. ${limit} End by reporting what you found, changed and verified.\n\n${input.task}`;
    const task = {
      kind: "rescue",
      title: input.task,
      agent,
      opening,
      prompt,
      mayWrite,
      root,
      cwd: earlier?.cwd,
      background: input.background,
      notes: call.caller.lagsBehindMode && !input.read_only ? [EARLIER_PERMISSIONS] : undefined,
    } as const;
    return deliver(call, [await startJob(call, task)], input.background);
  },
});

export async function resumedAgent(call: CallContext, wanted: { job?: string; agent?: string }): Promise<string> {
  return (await boundJob(call, wanted)).agent;
}

/** The latest job of the one agent session that fits. Several are never ranked. */
async function boundJob(call: CallContext, wanted: { job?: string; agent?: string; worktree?: string }): Promise<Job> {
  const named = wanted.job === undefined ? undefined : await ownJob(call, wanted.job);
  if (named && !named.session) throw new Error(`Job ${named.id} left no session to resume. Use --fresh.`);
  const sessions = new Map<string, Job>();
  for await (const job of call.store.find({ owner: call.caller.owner, repository: call.caller.repository.key })) {
    const fits = named ? job.session === named.session && job.agent === named.agent : /rescue|transfer/.test(job.kind);
    if (!fits || job.agent !== (wanted.agent?.toLowerCase() ?? job.agent)) continue;
    // A job that is still starting is about to have a session.
    const session = job.session ?? (job.status === "running" ? job.id : undefined);
    const key = `${job.agent} ${session}`;
    if (session && !sessions.has(key) && (await worksIn(job, wanted.worktree))) sessions.set(key, job);
  }
  const [job, ...others] = sessions.values();
  if (!job) throw new Error("This Codex session has no matching rescue to resume here. Use --fresh.");
  if (others.length > 0) {
    const choices = [job, ...others].slice(0, MAX_LISTED_SESSIONS).map(summaryLine).join("\n");
    throw new Error(
      `--resume is ambiguous: ${sessions.size} sessions fit. Ask the user which job to continue:\n${choices}`,
    );
  }
  if (job.status === "running") throw new Error(`Job ${job.id} is still running. Wait for it, or cancel it.`);
  return job;
}

async function worksIn({ cwd }: Job, worktree: string | undefined): Promise<boolean> {
  return !worktree || (await locateRepository(cwd).catch(() => undefined))?.root === worktree;
}
