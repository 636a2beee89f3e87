import type { Model } from "../../codex/generated/protocol.js";
import { invalidChoice, SessionError } from "../errors.js";
import type { Option } from "../updates.js";
import type { Catalog } from "./catalog.js";
import { MODE_ALIASES, type Modes } from "./modes.js";
import { changeFor, listOptions, modelChange, modelOf } from "./option-list.js";
import type { PlanEffort } from "./plan-effort.js";
import type { SetupChange, Wanted } from "./wanted.js";

/** A session's options, which are a way to show and to change its setup. */
export class Options {
  constructor(
    private readonly catalog: Catalog,
    private readonly modes: Modes,
    private readonly planEffort: PlanEffort,
  ) {}

  get models(): Model[] {
    return this.catalog.models;
  }

  list(wanted: Wanted): Option[] {
    return listOptions(wanted, this.catalog, this.modes);
  }

  /** Whether the mode asks before edits, and could be changed to the one that does not. */
  canAllowEdits(wanted: Wanted): boolean {
    const isOffered = this.modes.choices(wanted).some(({ value }) => value === "workspace-write");
    return isOffered && this.modes.current(wanted) === "read-only" && wanted.settings.approvalPolicy !== "untrusted";
  }

  change(id: string, given: unknown, wanted: Wanted): SetupChange {
    const options = this.list(wanted);
    const option = options.find((candidate) => candidate.id === id);
    if (!option)
      throw invalidChoice(
        "option",
        id,
        options.map((known) => known.id),
      );
    const value = checked(option, given);
    if (value === option.value) return {};
    if (id === "mode") return this.modes.changeTo(String(value));
    if (id === "collaboration_mode")
      return {
        settings: this.planEffort.changeTo(value === "plan" ? "plan" : "default", wanted.settings, this.models),
      };
    return { settings: changeFor(id, value, wanted.settings, this.models) };
  }

  changeIfValid(id: string, given: unknown, wanted: Wanted): SetupChange {
    try {
      return this.change(id, given, wanted);
    } catch (error) {
      if (error instanceof SessionError) return {};
      throw error;
    }
  }

  /** Takes `gpt-5.5`, `gpt-5.5[medium]` and `gpt-5.5/medium`. */
  changeModel(modelId: string, { settings }: Wanted): SetupChange {
    const [, bracketed, bracketEffort, slashed, slashEffort] = /^(?:(.+)\[(.+)\]|(.+)\/(.+))$/.exec(modelId) ?? [];
    // Other providers' model names hold slashes of their own.
    const splits = slashed !== undefined && modelOf(slashed, this.models) !== undefined;
    const [model, effort] = splits ? [slashed, slashEffort] : [bracketed ?? modelId, bracketEffort];
    return { settings: modelChange(model, effort, settings, this.models) };
  }
}

function checked(option: Option, value: unknown): string | boolean {
  if (option.type === "boolean") {
    if (typeof value === "boolean") return value;
    if (value === "on" || value === "off") return value === "on";
    throw invalidChoice(option.id, value, ["on", "off"]);
  }
  const valid = option.choices.map((choice) => choice.value);
  if (typeof value === "string") {
    const wanted = (option.id === "mode" && MODE_ALIASES.get(value)) || value;
    if (option.id === "model" || valid.includes(wanted)) return wanted;
  }
  throw invalidChoice(option.id, value, valid);
}
