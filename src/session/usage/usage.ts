import type { CodexEvent } from "../../codex/events.js";
import type { ThreadTokenUsage } from "../../codex/generated/protocol.js";
import { notice } from "../projection/notices.js";
import type { Notice } from "../updates.js";
import { allowanceOf, WARNING_PERCENT } from "./allowance.js";
import { contextPercent, meterName, meterReading } from "./wording.js";

const COMPACTION_ADVICE = "Codex will soon summarise the conversation. To choose the moment, send /compact.";

interface UsageParts {
  isWorking(): boolean;
  notify(notice: Notice): void;
}

/** A session's use of its context and of the account's limits. It warns once each time that one passes 90%. */
export class Usage {
  /** Unknown before the first answer. */
  tokens: ThreadTokenUsage | undefined;
  readonly #warned = new Set<string>();

  constructor(private readonly parts: UsageParts) {}

  observe({ method, params }: CodexEvent): void {
    if (method === "thread/tokenUsage/updated") {
      this.tokens = params.tokenUsage;
      const percent = contextPercent(params.tokenUsage) ?? 0;
      this.#check("context", percent, () => notice("warning", `The context is ${percent}% full`, COMPACTION_ADVICE));
    } else if (method === "account/rateLimits/updated") {
      const allowance = allowanceOf(params.rateLimits);
      for (const meter of allowance.meters) {
        const warning = () => notice("warning", `${meterName(allowance, meter)}: ${meterReading(meter)}`);
        this.#check(`${allowance.id} ${meter.meterId}`, meter.usedPercent ?? 0, warning);
      }
    }
  }

  /** Every session hears of the limits. One that is idle is warned in its own next turn. */
  #check(key: string, percent: number, warning: () => Notice): void {
    if (percent < WARNING_PERCENT) this.#warned.delete(key);
    else if (!this.#warned.has(key) && this.parts.isWorking()) {
      this.#warned.add(key);
      this.parts.notify(warning());
    }
  }
}
