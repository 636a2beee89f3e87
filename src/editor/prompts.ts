import { Refusal } from "../workspace/refusal.js";

const MAX_PROMPT_BYTES = 256 * 1024;
export const MAX_RECALLED_PROMPTS = 200;

export function checkPrompt(prompt: string): string {
  if (!prompt.trim()) throw new Refusal("invalid", "The prompt is empty.");
  if (Buffer.byteLength(prompt) <= MAX_PROMPT_BYTES) return prompt;
  throw new Refusal(
    "tooLarge",
    `The prompt exceeds ${MAX_PROMPT_BYTES / 1024} KiB. Put long text in a file, and name it.`,
  );
}
