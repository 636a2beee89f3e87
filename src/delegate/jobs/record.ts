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
});
export type Job = z.infer<typeof Job>;

export const JOB_FORMAT: Format<Job> = { name: "job", version: 1, parse: (stored) => Job.parse(stored) };

const Answer = z.object({ text: z.string() });

export const ANSWER_FORMAT: Format<z.infer<typeof Answer>> = {
  name: "job result",
  version: 1,
  parse: (stored) => Answer.parse(stored),
};
