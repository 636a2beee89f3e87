import * as z from "zod";
import { describeResult, heading } from "../jobs/describe.js";
import type { Job } from "../jobs/record.js";
import { type CallContext, waitInForeground } from "../jobs/start.js";

/** Below the 1,048,576 characters that Codex takes as one input. */
export const MAX_TASK_CHARACTERS = 500_000;
const MAX_NAME_CHARACTERS = 1_000;

export interface ToolCall extends CallContext {
  /** Asks the user, not the model. Anything but a clear yes is a no. */
  confirm(question: string): Promise<boolean>;
  /** Has the job's end mentioned at the user's next prompt. */
  announceLater(job: Job): void;
}

export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  description: string;
  input: Input;
  /** A hook's tool is hidden from the model. */
  calledBy?: "hook";
  run(input: z.infer<Input>, call: ToolCall): Promise<string>;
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

/** A started job's result, or its id if it runs in the background. */
export async function deliver(call: ToolCall, job: Job, background = false): Promise<string> {
  if (!background) return outcomeOf(call, await waitInForeground(call, job));
  call.announceLater(job);
  return `${heading(job)} in the background.\nFollow it with $delegate:status, $delegate:result or $delegate:cancel.`;
}

/** A failed job is a failed tool call, so that its error cannot pass for an answer. */
export async function outcomeOf({ store }: CallContext, job: Job): Promise<string> {
  const description = await describeResult(job, store);
  if (job.status === "failed") throw new Error(description);
  return description;
}
