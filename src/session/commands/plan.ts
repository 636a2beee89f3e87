import { randomUUID } from "node:crypto";
import type { Outcome } from "../outcome.js";
import type { Approval } from "../questions/approvals.js";
import type { Update } from "../updates.js";
import { Prompt } from "../work/prompt.js";
import type { Work } from "../work/work.js";
import type { CommandTarget, SlashCommand } from "./command.js";

const OFFER = "Carry out this plan?";
const GO_AHEAD = "Carry out the plan.";

/** With words after it, `/plan` is a turn and no command. */
export const planCommand: SlashCommand = {
  description: "Plan a task before anything is changed. Alone, it switches plan mode on or off",
  hint: "task",
  async run(session) {
    const wasOn = isPlanning(session);
    await session.setOption("collaboration_mode", wasOn ? "default" : "plan");
    return `Plan mode is ${wasOn ? "off" : "on"}.`;
  },
};

interface OfferParts {
  work: Pick<Work, "submit" | "holdPromptsUntil" | "isBusy" | "isOwn">;
  session(): CommandTarget;
  confirm(approval: Approval<boolean>, signal: AbortSignal): Promise<boolean>;
}

/** Follows a turn that has proposed a plan with the offer to carry it out. */
export class PlanOffer {
  #hasPlan = false;
  #open: { ended: Promise<Outcome>; withdrawal: AbortController } | undefined;

  constructor(private readonly parts: OfferParts) {}

  /** Set from the end of that turn until the offer is turned down, or the work that it has started ends. */
  get ended(): Promise<Outcome> | undefined {
    return this.#open?.ended;
  }

  /** A prompt that is sent in place of an answer means "not yet". */
  withdraw(): void {
    this.#open?.withdrawal.abort();
  }

  /** Takes what the root thread shows. */
  observe(update: Update): void {
    if (update.type === "plan") this.#hasPlan = update.isFinal;
    if (update.type !== "state" || !update.state.stopReason) return;
    const { work, session } = this.parts;
    const isDue = this.#hasPlan && update.state.stopReason === "end_turn" && work.isOwn && !work.isBusy;
    this.#hasPlan = false;
    if (isDue && isPlanning(session())) this.#submit();
  }

  #submit(): void {
    const withdrawal = new AbortController();
    const run = (signal: AbortSignal) => this.#offer(signal, withdrawal.signal);
    const prompt = new Prompt(randomUUID(), { type: "command", content: [], run });
    const open = { ended: prompt.ended, withdrawal };
    this.#open = open;
    void prompt.ended.then(() => {
      if (this.#open === open) this.#open = undefined;
    });
    // The turn's end is still being reported.
    void this.parts.work.holdPromptsUntil(new Promise((resolve) => setImmediate(resolve)));
    this.parts.work.submit(prompt);
  }

  async #offer(signal: AbortSignal, withdrawn: AbortSignal): Promise<undefined> {
    const isAgreed = await this.parts.confirm(
      {
        title: OFFER,
        details: ["Codex leaves plan mode and starts on it, with the rights that this session has."],
        toolCall: { type: "tool", id: randomUUID(), title: OFFER, kind: "think" },
        grants: [
          { optionId: "implement_plan", kind: "allow_once", name: "Carry it out", effect: "once", answer: true },
        ],
        declineId: "revise_plan",
        refusalName: "Keep planning",
        decline: false,
        stop: false,
      },
      AbortSignal.any([signal, withdrawn]),
    );
    if (!isAgreed) return;
    const { thread, setOption, whenReady } = this.parts.session();
    await setOption("collaboration_mode", "default");
    await whenReady(() => thread.run(GO_AHEAD, { signal }), signal, GO_AHEAD);
  }
}

function isPlanning({ wanted }: CommandTarget): boolean {
  return wanted().settings.collaborationMode?.mode === "plan";
}
