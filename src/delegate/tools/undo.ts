import * as z from "zod";
import { locateRepository } from "../../workspace/repository.js";
import { restoreChanges } from "../changes/recorder.js";
import { requireInstalled } from "../installation.js";
import type { Job } from "../jobs/record.js";
import { writesAnywhere } from "../sandbox.js";
import { ownJob } from "./jobs.js";
import { defineTool, flag, optionalText } from "./tool.js";

export const undo = defineTool({
  name: "undo",
  description: "Takes back the file changes of a delegated job. Only when the user asks.",
  input: z.strictObject({
    job: optionalText("A job id. Omit it for the latest job that changed files and is not undone."),
    redo: flag("Bring back the changes of the named job, which was undone."),
  }),
  async run({ job: id, redo }, call) {
    const { store, caller, codexHome, self } = call;
    if (redo && id === undefined) throw new Error("Name the job whose changes are to come back.");
    const canBeUndone = (job: Job) => Boolean(job.changes?.count) && !store.isMarked(job, "undone");
    const job = id === undefined ? await store.first({ owner: caller.owner }, canBeUndone) : await ownJob(call, id);
    if (!job) return "No job of this session has changes to undo.";
    if (job.status === "running") throw new Error(`Job ${job.id} is still running. Wait for it, or cancel it.`);
    if (job.changes?.problem) throw new Error(`Job ${job.id} cannot be undone. ${job.changes.problem}`);
    if (!job.writes || job.changes?.count === 0) return `Job ${job.id} changed no file that can be restored.`;
    const { permissions } = caller;
    if (!writesAnywhere(permissions)) throw new Error("This turn is read-only, so it cannot restore files.");

    requireInstalled(self);
    const { root } = await locateRepository(job.cwd);
    await using lock = await store.lockWorkTree(root);
    if (!lock) throw new Error(`Another job is writing in ${root}. Wait for it, or cancel it.`);
    const direction = redo ? "redo" : "undo";
    const { isComplete, notes } = await restoreChanges(
      { codexHome, self, root, permissions, jobId: job.id },
      direction,
    );
    const report = [`${redo ? "Redo" : "Undo"} of job ${job.id} by ${job.agent}:`, ...notes].join("\n");
    if (!isComplete) throw new Error(report);
    if (redo) store.unmark(job, "undone");
    else store.mark(job, "undone");
    return report;
  },
});
