import { messageOf } from "../../base/errors.js";
import { inspect } from "../inspector.js";
import { DELEGATED_MARK } from "../installation.js";
import { shortened } from "../jobs/describe.js";
import { type CallContext, chooseDelegate, startJob, waitInForeground } from "../jobs/start.js";
import type { Baseline } from "../review/baseline.js";
import { reviewPrompt } from "../review/prompt.js";
import { describeReview, parseReview } from "../review/verdict.js";
import { readSettings } from "../settings.js";

/** Below the hook's own limit, after which Codex would end the turn without a word. */
const REVIEW_TIMEOUT_MS = 14 * 60_000;

export type HookOutput = { decision?: "block"; reason?: string; systemMessage?: string };

/** Reviews a turn before it ends. Codex starts one server per thread, so one of these sees that thread's turns. */
export class ReviewGate {
  #turn: { id: string; baseline: Baseline } | undefined;

  /** Only a user's prompt leads here, so a turn that Codex starts by itself is never reviewed. */
  async promptSubmitted(call: CallContext, turnId: string): Promise<HookOutput> {
    // A prompt that steers a running turn must not hide what the turn has changed so far.
    if (this.#turn?.id === turnId) return {};
    this.#turn = undefined;
    try {
      if (!(await isOn(call))) return {};
      this.#turn = { id: turnId, baseline: await inspect(call, "takeBaseline", call.caller.repository.root) };
      return {};
    } catch (error) {
      return skipped(messageOf(error));
    }
  }

  /** Each baseline is used once, and a turn that a hook has already continued is let go: Codex itself has no cap. */
  async stopping(call: CallContext, turnId: string, alreadyContinued: boolean): Promise<HookOutput> {
    const turn = this.#turn;
    this.#turn = undefined;
    if (turn?.id !== turnId || alreadyContinued) return {};
    return review(call, turn.baseline).catch((error) => skipped(messageOf(error)));
  }
}

async function review(call: CallContext, baseline: Baseline): Promise<HookOutput> {
  if (!(await isOn(call))) return {};
  const { root } = call.caller.repository;
  const changes = await inspect(call, "changesSince", root, baseline);
  if (changes.fileCount === 0) return {};
  const { agent, model } = await chooseDelegate(call, {});
  const prompt = reviewPrompt("gate", root, changes);
  const started = await startJob(call, {
    kind: "gate",
    title: changes.label,
    agent,
    opening: { model },
    prompt,
    root,
  });
  const job = await waitInForeground(call, started, REVIEW_TIMEOUT_MS);

  if (job.status === "running") {
    call.store.requestCancel(job);
    return block(`${agent.title} did not finish its review in time. Tell the user that this change is unreviewed.`);
  }
  if (job.status !== "succeeded") return skipped(`${job.error ?? "Its review was cancelled."} (job ${job.id})`);
  const answer = await call.store.answerOf(job);
  if (parseReview(answer)?.verdict === "approve") {
    return { systemMessage: `Review gate: ${agent.title} approved this turn's changes (job ${job.id}).` };
  }
  return block(
    `${agent.title} did not approve this turn's changes (job ${job.id}). Check each point, fix what is right, ` +
      `and tell the user what you left.\n\n${shortened(describeReview(answer), job)}`,
  );
}

async function isOn({ codexHome, caller: { repository } }: CallContext): Promise<boolean> {
  return repository.isGit && !process.env[DELEGATED_MARK] && (await readSettings(codexHome, repository)).reviewGate;
}

function skipped(reason: string): HookOutput {
  return { systemMessage: `The review gate did not review this turn. ${reason}` };
}

function block(reason: string): HookOutput {
  return { decision: "block", reason: `Review gate: ${reason}` };
}
