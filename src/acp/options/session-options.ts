import { Serial } from "../../base/waiting.js";
import type { Model } from "../../codex/generated/protocol.js";
import type { Settings, SettingsChange } from "../../codex/settings.js";
import type { Thread } from "../../codex/thread/thread.js";
import { invalidChoice, invalidParams, quote } from "../errors.js";
import type { Option } from "../update.js";
import { MODE_ALIASES, type Modes } from "./modes.js";
import { changeFor, listOptions, modelChange, modelOf } from "./option-list.js";
import { narrows } from "./rights.js";

export interface InitialOption {
  configId: string;
  type?: string;
  value: unknown;
}

/** A session's config options. Codex's settings are the only state: the list is derived from them. */
export class SessionOptions {
  /** Told of every change, whoever made it. */
  onChange: (options: Option[]) => void = () => {};
  /** Called when a change takes rights away. The change is answered only afterwards. */
  onNarrowed: () => Promise<void> = async () => {};
  #reported: string;
  readonly #changes = new Serial();

  constructor(
    private readonly thread: Thread,
    readonly models: Model[],
    private readonly modes: Modes,
    private readonly store: (settings: Settings) => Promise<void>,
  ) {
    this.#reported = JSON.stringify(this.list());
  }

  get model(): Model | undefined {
    return modelOf(this.thread.settings.model, this.models);
  }

  list(): Option[] {
    return listOptions(this.thread.settings, this.models, this.modes);
  }

  /** Resolves once the value is in effect. A refused one alters nothing. */
  set(id: string, given: unknown): Promise<Option[]> {
    return this.#change(async () => {
      const options = this.list();
      const option = options.find((candidate) => candidate.id === id);
      if (!option)
        throw invalidChoice(
          "option",
          id,
          options.map((known) => known.id),
        );
      const value = checked(option, given);
      if (value === option.value) return;
      if (id === "mode") await this.modes.choose(String(value), (change) => this.thread.updateSettings(change));
      else await this.thread.updateSettings(changeFor(id, value, this.thread.settings, this.models));
    });
  }

  /** Takes `gpt-5.5`, `gpt-5.5[medium]` and `gpt-5.5/medium`. */
  setModel(modelId: string): Promise<Option[]> {
    return this.#change(async () => {
      const [, bracketed, bracketEffort, slashed, slashEffort] = /^(?:(.+)\[(.+)\]|(.+)\/(.+))$/.exec(modelId) ?? [];
      // Other providers' model names hold slashes of their own.
      const splits = slashed !== undefined && modelOf(slashed, this.models) !== undefined;
      const [model, effort] = splits ? [slashed, slashEffort] : [bracketed ?? modelId, bracketEffort];
      await this.thread.updateSettings(modelChange(model, effort, this.thread.settings, this.models));
    });
  }

  update(change: SettingsChange): Promise<Option[]> {
    return this.#change(() => this.thread.updateSettings(change));
  }

  /** Applies the entries of a setup request in order, and skips those that do not apply. */
  async applyInitial(entries: InitialOption[]): Promise<void> {
    for (const { configId, type = "id", value } of entries) {
      if (type !== "id" && type !== "boolean") continue;
      await this.set(configId, value).catch((error: { code?: unknown }) => {
        if (error.code !== -32602) throw error;
      });
    }
  }

  /** Reports a change that Codex has announced. */
  sync(): Promise<Option[]> {
    return this.#change(async () => {});
  }

  #change(change: () => Promise<unknown>): Promise<Option[]> {
    return this.#changes.run(async () => {
      const before = this.thread.settings;
      await change();
      try {
        if (narrows(before, this.thread.settings)) await this.onNarrowed();
      } finally {
        this.#report();
        // The list does not show all of a sandbox's details.
        await this.store(this.thread.settings);
      }
      return this.list();
    });
  }

  #report(): void {
    const options = this.list();
    const json = JSON.stringify(options);
    if (json !== this.#reported) this.onChange(options);
    this.#reported = json;
  }
}

export function checkInitialOptions(entries: InitialOption[]): void {
  const seen = new Set<string>();
  for (const { configId } of entries) {
    if (seen.has(configId)) throw invalidParams(`configOptions names ${quote(configId)} twice.`);
    seen.add(configId);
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
