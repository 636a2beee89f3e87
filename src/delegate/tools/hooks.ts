import * as z from "zod";
import { endAnnouncement, startAnnouncement } from "./announcements.js";
import { type HookOutput, ReviewGate } from "./gate-review.js";
import { defineTool, type Tool } from "./tool.js";

/** The tools behind hooks/hooks.json. */
export function hookTools(): Tool[] {
  const gate = new ReviewGate();
  return [
    defineTool({
      name: "prompt_submitted",
      description: "Notes the state of the files, and announces finished jobs.",
      calledBy: "hook",
      input: z.strictObject({ turn: z.string() }),
      async run({ turn }, call) {
        const output = withMessage(await gate.promptSubmitted(call, turn), await endAnnouncement(call, "user"));
        const additionalContext = await endAnnouncement(call, "model");
        const hookSpecificOutput = additionalContext && { hookEventName: "UserPromptSubmit", additionalContext };
        return JSON.stringify({ ...output, hookSpecificOutput });
      },
    }),
    defineTool({
      name: "delegating",
      description: "Tells the user which agent is about to start.",
      calledBy: "hook",
      input: z.strictObject({ tool: z.string(), arguments: z.unknown() }),
      run: async (input, call) =>
        JSON.stringify({ systemMessage: await startAnnouncement(call, input.tool, input.arguments) }),
    }),
    defineTool({
      name: "stopping",
      description: "Runs the review gate, and announces finished jobs.",
      calledBy: "hook",
      input: z.strictObject({ turn: z.string(), continued: z.boolean() }),
      run: async ({ turn, continued }, call) =>
        JSON.stringify(withMessage(await gate.stopping(call, turn, continued), await endAnnouncement(call, "user"))),
    }),
  ];
}

function withMessage(output: HookOutput, message: string | undefined): HookOutput {
  return { ...output, systemMessage: [output.systemMessage, message].filter(Boolean).join("\n") || undefined };
}
