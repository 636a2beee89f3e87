// Codex shows the user only a running tool's name, and folds its result away. It does show what a hook says.
import * as z from "zod";
import { changesLine, heading } from "../jobs/describe.js";
import type { Job } from "../jobs/record.js";
import { type CallContext, chooseDelegate } from "../jobs/start.js";
import { resumedAgent } from "./rescue.js";
import { reviewerNames } from "./review.js";

const ERRANDS: Record<string, (agents: string) => string> = {
  review: (agents) => `Asking ${agents} for a review`,
  adversarial_review: (agents) => `Asking ${agents} for an adversarial review`,
  rescue: (agent) => `Handing the task to ${agent}`,
  transfer: (agent) => `Copying the conversation to ${agent}`,
};

const Name = z.string().trim().min(1).optional().catch(undefined);
const Arguments = z.object({ agent: Name, job: Name, resume: z.boolean().optional().catch(undefined) });

/** Says which agent a call is about to start. A call that is going to be refused explains that itself. */
export async function startAnnouncement(call: CallContext, tool: string, given: unknown): Promise<string | undefined> {
  const errand = ERRANDS[tool.replace(/^.*__/, "")];
  try {
    const { agent, job, resume } = Arguments.parse(given);
    const names = resume || job ? [await resumedAgent(call, { agent, job })] : reviewerNames(agent);
    const delegates = await Promise.all(names.map((name) => chooseDelegate(call, { agent: name })));
    const titles = new Intl.ListFormat("en").format(delegates.map((delegate) => delegate.agent.title));
    return errand && `${errand(titles)}. To watch: codex-bridge jobs follow`;
  } catch {
    return undefined;
  }
}

/** The session's background jobs that have ended since the user, or the model, was last told. */
export async function endAnnouncement(
  { store, caller }: CallContext,
  to: "user" | "model",
): Promise<string | undefined> {
  const mark = `tell-${to}` as const;
  const ended: Job[] = [];
  for (const job of await store.marked({ owner: caller.owner }, mark)) {
    if (job.status !== "running" && store.unmark(job, mark) && job.status !== "cancelled") ended.unshift(job);
  }
  if (ended.length === 0) return undefined;
  const lines = ended.map((job) => [heading(job), changesLine(job)].filter(Boolean).join(". "));
  return `Delegated jobs have ended; $delegate:result shows each.\n${lines.join("\n")}`;
}
