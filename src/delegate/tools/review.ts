import * as z from "zod";
import { inspect } from "../inspector.js";
import { chooseDelegate, startJob } from "../jobs/start.js";
import { reviewPrompt } from "../review/prompt.js";
import { AGENT_ARGUMENTS, BACKGROUND, defineTool, deliver, optionalText, type ToolCall } from "./tool.js";

const MAX_FOCUS_CHARACTERS = 50_000;

const Input = z.strictObject({
  scope: z
    .enum(["auto", "working-tree", "branch"])
    .default("auto")
    .describe("auto takes uncommitted changes if there are any, and otherwise the branch's commits."),
  base: optionalText("Review the commits made since this branch, tag or commit."),
  background: BACKGROUND,
  ...AGENT_ARGUMENTS,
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
  call: ToolCall,
): Promise<string> {
  const { root, isGit } = call.caller.repository;
  if (!isGit) throw new Error(`A review needs Git, and ${root} is not in a Git repository.`);
  const { agent, model } = await chooseDelegate(call, wanted);
  const changes = await inspect(call, "selectedChanges", root, { scope, base });
  if (changes.fileCount === 0) return `Nothing to review: no file differs in the ${changes.label}.`;
  const title = `${changes.label}, ${changes.fileCount} ${changes.fileCount === 1 ? "file" : "files"}`;
  const prompt = reviewPrompt(kind, root, changes, focus);
  return deliver(
    call,
    await startJob(call, { kind, title, agent, opening: { model, effort }, prompt, root }),
    background,
  );
}
