import * as z from "zod";
import { heading } from "../jobs/describe.js";
import type { Job } from "../jobs/record.js";
import type { JobStore } from "../jobs/store.js";
import { ReviewGate } from "./gate-review.js";
import { defineTool, type Tool } from "./tool.js";

/** The tools behind hooks/hooks.json. `unannounced` holds the thread's background jobs. */
export function hookTools(unannounced: Set<Job>): Tool[] {
  const gate = new ReviewGate();
  return [
    defineTool({
      name: "prompt_submitted",
      description: "Notes the state of the files, and announces finished jobs.",
      calledBy: "hook",
      input: z.strictObject({ turn: z.string() }),
      async run({ turn }, call) {
        const output = await gate.promptSubmitted(call, turn);
        const finished = await takeFinished(unannounced, call.store);
        if (finished.length === 0) return JSON.stringify(output);
        const additionalContext = `Delegated jobs have ended; $delegate:result shows each.\n${finished.map(heading).join("\n")}`;
        return JSON.stringify({
          ...output,
          hookSpecificOutput: { hookEventName: "UserPromptSubmit", additionalContext },
        });
      },
    }),
    defineTool({
      name: "stopping",
      description: "Runs the review gate.",
      calledBy: "hook",
      input: z.strictObject({ turn: z.string(), continued: z.boolean() }),
      run: async ({ turn, continued }, call) => JSON.stringify(await gate.stopping(call, turn, continued)),
    }),
  ];
}

async function takeFinished(jobs: Set<Job>, store: JobStore): Promise<Job[]> {
  const finished: Job[] = [];
  for (const job of jobs) {
    const now = await store.first({ id: job.id }).catch(() => undefined);
    if (now?.status === "running") continue;
    jobs.delete(job);
    if (now && now.status !== "cancelled") finished.push(now);
  }
  return finished;
}
