import * as z from "zod";
import type { Format } from "../../storage/versioned-file.js";

const Job = z.object({
  id: z.string(),
  kind: z.enum(["review", "adversarial-review", "rescue", "transfer", "gate"]),
  /** The Codex session that started it. */
  owner: z.string(),
  repository: z.string(),
  cwd: z.string(),
  title: z.string(),
  agent: z.string(),
  writes: z.boolean(),
  status: z.enum(["running", "succeeded", "failed", "cancelled"]),
  phase: z.enum(["starting", "working", "stopping", "done"]),
  createdAt: z.iso.datetime(),
  activeAt: z.iso.datetime(),
  progress: z.array(z.string()),
  process: z.object({ pid: z.int().min(2), birth: z.string() }).optional(),
  /** The agent's session, once it holds something to resume. */
  session: z.string().optional(),
  model: z.string().optional(),
  effort: z.string().optional(),
  error: z.string().optional(),
  /** Completes "Waiting for", while the agent is held up. */
  waiting: z.string().optional(),
  /** The ids of the jobs that review one change together, this one included. */
  panel: z.array(z.string()).optional(),
  /** Sentences on how the job ran, which the agent's answer may not mention. */
  notes: z.array(z.string()).optional(),
  /** What happened to the work tree while a writing job ran. */
  changes: z
    .object({
      files: z.array(z.object({ path: z.string(), status: z.enum(["added", "modified", "deleted"]) })),
      count: z.int(),
      caveats: z.array(z.string()),
      problem: z.string().optional(),
    })
    .optional(),
});
export type Job = z.infer<typeof Job>;

/** Version 1 has none of the fields from `waiting` on, and needs no migration. */
export const JOB_FORMAT: Format<Job> = { name: "job", version: 2, parse: (stored) => Job.parse(stored) };

const Answer = z.object({ text: z.string() });

export const ANSWER_FORMAT: Format<z.infer<typeof Answer>> = {
  name: "job result",
  version: 1,
  parse: (stored) => Answer.parse(stored),
};
