import * as z from "zod";
import { describeResult, heading } from "../jobs/describe.js";
import type { Job } from "../jobs/record.js";
import { type CallContext, waitInForeground } from "../jobs/start.js";

/** Below the 1,048,576 characters that Codex takes as one input. */
export const MAX_TASK_CHARACTERS = 500_000;
const MAX_NAME_CHARACTERS = 1_000;

export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  description: string;
  input: Input;
  /** A hook's tool is hidden from the model. */
  calledBy?: "hook";
  run(input: z.infer<Input>, call: CallContext): Promise<string>;
}

export function defineTool<Input extends z.ZodObject>(tool: Tool<Input>): Tool {
  return tool;
}

/** Models often fill an unused argument with an empty string. */
export function optionalText(description: string, maxCharacters = MAX_NAME_CHARACTERS) {
  const text = z.string().trim().max(maxCharacters);
  return text
    .transform((value) => value || undefined)
    .optional()
    .describe(description);
}

export function flag(description: string) {
  return z.boolean().optional().describe(description);
}

export const AGENT_ARGUMENTS = {
  agent: optionalText("opencode, claude, gemini, zcode, codex, or a name from delegate.toml. Omit for the default."),
  model: optionalText("A model of that agent, or an alias. Only if the user names one."),
  effort: optionalText("A reasoning effort of that model, such as low or high. Only if the user names one."),
};

export const BACKGROUND = flag("Return a job id at once instead of waiting for the result.");

/** The result of a job, or of several that review together. In the background it is their ids. */
export async function deliver(call: CallContext, jobs: Job[], background = false): Promise<string> {
  if (background) {
    const started = jobs.map((job) => [`${heading(job)} in the background.`, ...(job.notes ?? [])].join("\n"));
    return `${started.join("\n")}\nFollow it with $delegate:status, $delegate:result or $delegate:cancel.`;
  }
  const [ended] = await Promise.all(jobs.map((job) => waitInForeground(call, job)));
  return outcomeOf(call, ended as Job);
}

/** A failed job is a failed tool call, so that its error cannot pass for an answer. Of several, all must have failed. */
export async function outcomeOf({ store }: CallContext, job: Job): Promise<string> {
  const description = await describeResult(job, store);
  if ((await store.panelOf(job)).every(({ status }) => status === "failed")) throw new Error(description);
  return description;
}
