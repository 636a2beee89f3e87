import * as z from "zod";
import { inspect } from "../inspector.js";
import type { Job } from "../jobs/record.js";
import { type CallContext, chooseDelegate, startJob } from "../jobs/start.js";
import { newJobId } from "../jobs/store.js";
import { reviewPrompt } from "../review/prompt.js";
import { AGENT_ARGUMENTS, BACKGROUND, defineTool, deliver, optionalText } from "./tool.js";

const MAX_FOCUS_CHARACTERS = 50_000;
const MAX_REVIEWERS = 5;

const Input = z.strictObject({
  scope: z
    .enum(["auto", "working-tree", "branch"])
    .default("auto")
    .describe("auto takes uncommitted changes if there are any, and otherwise the branch's commits."),
  base: optionalText("Review the commits made since this branch, tag or commit."),
  background: BACKGROUND,
  ...AGENT_ARGUMENTS,
  agent: optionalText(`${AGENT_ARGUMENTS.agent.description} Several, joined by commas, review side by side.`),
});

export const review = defineTool({
  name: "review",
  description: "Has another agent review the Git changes, read-only. Use it only when the user asks for that.",
  input: Input,
  run: (input, call) => runReview("review", input, call),
});

export const adversarialReview = defineTool({
  name: "adversarial_review",
  description: "Has another agent challenge the assumptions of the Git changes, read-only. Only when the user asks.",
  input: Input.extend({ focus: optionalText("What the user wants challenged.", MAX_FOCUS_CHARACTERS) }),
  run: (input, call) => runReview("adversarial-review", input, call),
});

async function runReview(
  kind: "review" | "adversarial-review",
  { scope, base, background, effort, focus, ...wanted }: z.infer<typeof Input> & { focus?: string },
  call: CallContext,
): Promise<string> {
  const { root, isGit } = call.caller.repository;
  if (!isGit) throw new Error(`A review needs Git, and ${root} is not in a Git repository.`);
  const names = reviewerNames(wanted.agent);
  if (names.length > MAX_REVIEWERS) throw new Error(`At most ${MAX_REVIEWERS} agents can review together.`);
  if (names.length > 1 && wanted.model) {
    throw new Error("--model is for one agent. Several each use their default, which $delegate:setup sets.");
  }
  const delegates = await Promise.all(names.map((agent) => chooseDelegate(call, { ...wanted, agent })));
  const changes = await inspect(call, "selectedChanges", root, { scope, base });
  if (changes.fileCount === 0) return `Nothing to review: no file differs in the ${changes.label}.`;
  const title = `${changes.label}, ${changes.fileCount} ${changes.fileCount === 1 ? "file" : "files"}`;
  const prompt = reviewPrompt(kind, root, changes, focus);
  const panel = delegates.length > 1 ? delegates.map(newJobId) : undefined;
  const jobs: Job[] = [];
  try {
    for (const [index, { agent, model }] of delegates.entries()) {
      const task = { kind, title, agent, opening: { model, effort }, prompt, root, background };
      jobs.push(await startJob(call, { ...task, panel, id: panel?.[index] }));
    }
  } catch (error) {
    for (const job of jobs) call.store.requestCancel(job);
    throw error;
  }
  return deliver(call, jobs, background);
}

/** `undefined` stands for the default agent. */
export function reviewerNames(list: string | undefined): Array<string | undefined> {
  const names = new Set(list?.toLowerCase().match(/[^\s,]+/g));
  return names.size > 0 ? [...names] : [undefined];
}
