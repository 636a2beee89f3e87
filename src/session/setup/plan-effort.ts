import type { Config, Model } from "../../codex/generated/protocol.js";
import type { Settings, SettingsChange } from "../../codex/settings.js";
import { effortsOf, inMode, modelOf } from "./option-list.js";

/** Applies `plan_mode_reasoning_effort`, which Codex leaves to its client. */
export class PlanEffort {
  readonly #forPlanning: unknown;

  /** `otherwise` is the effort to go back to, for a session that opens in plan mode. */
  constructor(
    config: Config,
    private otherwise: string | null,
  ) {
    this.#forPlanning = config.plan_mode_reasoning_effort;
  }

  changeTo(mode: "plan" | "default", { model, effort }: Settings, models: Model[]): SettingsChange {
    const offered = (wanted: unknown) => effortsOf(modelOf(model, models)).find(({ value }) => value === wanted)?.value;
    if (mode === "plan") {
      this.otherwise = effort;
      return inMode(mode, model, offered(this.#forPlanning) ?? effort);
    }
    // An effort that the user has chosen while planning stays.
    const isForPlanning = effort !== null && effort === this.#forPlanning;
    return inMode(mode, model, isForPlanning ? (offered(this.otherwise) ?? null) : effort);
  }
}
