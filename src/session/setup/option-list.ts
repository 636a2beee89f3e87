import type { Model } from "../../codex/generated/protocol.js";
import type { Settings, SettingsChange } from "../../codex/settings.js";
import { invalidChoice } from "../errors.js";
import type { Choice, Option } from "../updates.js";
import { type Catalog, isAllowed } from "./catalog.js";
import type { Modes } from "./modes.js";
import type { Wanted } from "./wanted.js";

/** Offered for a model that Codex does not list. `default` sends no effort at all. */
const DEFAULT_EFFORT = "default";
const UNLISTED_MODEL_EFFORTS = [DEFAULT_EFFORT, "low", "medium", "high", "xhigh"];
const EFFORT_NAMES: Record<string, string> = { medium: "Mid effort", xhigh: "XHigh effort", persistent: "Persistent" };
const MODEL_ID = /^[^\s\p{Cc}]{1,200}$/u;

const DESCRIPTIONS: Record<string, string> = {
  mode: "What Codex may do without asking",
  model: "The model that Codex works with",
  reasoning_effort: "How long the model thinks",
  collaboration_mode: "Whether Codex proposes a plan before it changes anything",
  approval_policy: "When Codex asks you",
};

// An editor shows a picker by its value's name alone, and all the pickers must fit one narrow row.
const APPROVAL_POLICIES: Choice[] = [
  { value: "untrusted", name: "Always ask", description: "Asks before every command and edit" },
  { value: "on-request", name: "May ask", description: "Asks before it goes beyond the sandbox" },
  { value: "never", name: "Never ask", description: "What the sandbox forbids simply fails" },
];

const COLLABORATION_MODES: Choice[] = [
  { value: "default", name: "No plan", description: "Starts on the work at once" },
  { value: "plan", name: "Plan first", description: "Explores and proposes a plan before changing anything" },
];

export function listOptions(wanted: Wanted, { models, requirements }: Catalog, modes: Modes): Option[] {
  const { settings } = wanted;
  const model = modelOf(settings.model, models);
  const { approvalPolicy, serviceTier, collaborationMode } = settings;
  const modelChoices = models
    .filter((candidate) => !candidate.hidden || candidate === model)
    .map(({ model: value, displayName: name, description }) => ({ value, name, description }));
  const effort = settings.effort ?? model?.defaultReasoningEffort ?? DEFAULT_EFFORT;
  const fastTier = fastTierOf(model);
  const fast = {
    type: "boolean",
    id: "fast-mode",
    name: "Fast",
    description: "Whether to use the faster service tier",
    category: "speed",
    on: { name: "Fast on", description: "Answers sooner, and uses more of your quota" },
    off: { name: "Fast off", description: "The standard speed and cost" },
    value: serviceTier === fastTier,
  } as const;
  return [
    select("mode", "Mode", "mode", modes.current(wanted), modes.choices(wanted)),
    select("model", "Model", "model", settings.model, modelChoices),
    select("reasoning_effort", "Reasoning effort", "thought_level", effort, effortsOf(model)),
    ...(fastTier ? [fast] : []),
    select(
      "collaboration_mode",
      "Planning",
      "collaboration_mode",
      collaborationMode?.mode ?? "default",
      COLLABORATION_MODES,
    ),
    select(
      "approval_policy",
      "Approvals",
      "_approval",
      typeof approvalPolicy === "string" ? approvalPolicy : "granular",
      APPROVAL_POLICIES.filter(({ value }) => isAllowed(value, requirements?.allowedApprovalPolicies)),
    ),
  ];
}

/** The change for any option but the two modes. The value is among the option's choices, unless the option is `model`. */
export function changeFor(id: string, value: string | boolean, settings: Settings, models: Model[]): SettingsChange {
  if (typeof value === "boolean") return { serviceTier: value ? fastTierOf(modelOf(settings.model, models)) : null };
  if (id === "model") return modelChange(value, undefined, settings, models);
  if (id === "reasoning_effort") return modelChange(settings.model, value, settings, models);
  return { approvalPolicy: value as "untrusted" | "on-request" | "never" };
}

/** Codex checks none of this itself. An effort or a tier that the new model lacks falls back to its default. */
export function modelChange(
  id: string,
  effort: string | undefined,
  settings: Settings,
  models: Model[],
): SettingsChange {
  const model = modelOf(id, models);
  // Only OpenAI's own catalog is known to be complete.
  const mayBeUnlisted = settings.modelProvider !== "openai" && MODEL_ID.test(id);
  if (!model && id !== settings.model && !mayBeUnlisted) {
    const listed = models.filter(({ hidden }) => !hidden).map((known) => known.model);
    throw invalidChoice("model", id, listed);
  }
  const efforts = effortsOf(model).map(({ value }) => value);
  const supports = (wanted: string | null) => wanted !== null && efforts.includes(wanted);
  if (effort !== undefined && !supports(effort)) throw invalidChoice("reasoning_effort", effort, efforts);
  const chosen = effort ?? (supports(settings.effort) ? settings.effort : null);
  const keepsTier = id === settings.model || model?.serviceTiers.some((tier) => tier.id === settings.serviceTier);
  const mode = settings.collaborationMode?.mode ?? "default";
  return { ...inMode(mode, id, chosen === DEFAULT_EFFORT ? null : chosen), ...(!keepsTier && { serviceTier: null }) };
}

export function modelOf(id: string, models: Model[]): Model | undefined {
  return models.find(({ model }) => model === id);
}

/** Model and effort travel with the collaboration mode: that is the only way to clear an effort. */
export function inMode(mode: "plan" | "default", model: string, effort: string | null): SettingsChange {
  return { collaborationMode: { mode, settings: { model, reasoning_effort: effort, developer_instructions: null } } };
}

export function effortsOf(model: Model | undefined): Choice[] {
  const efforts = model?.supportedReasoningEfforts.map(({ reasoningEffort: value, description }) => ({
    value,
    description,
  }));
  return (efforts ?? UNLISTED_MODEL_EFFORTS.map(unlistedEffort)).map((effort) => ({
    ...effort,
    name: EFFORT_NAMES[effort.value] ?? `${effort.value.charAt(0).toUpperCase()}${effort.value.slice(1)} effort`,
  }));
}

function unlistedEffort(value: string): { value: string; description: string } {
  return { value, description: value === DEFAULT_EFFORT ? "Leaves it to the provider" : `Asks for ${value} effort` };
}

function fastTierOf(model: Model | undefined): string | undefined {
  return model?.serviceTiers.find(({ id }) => id === "priority" || id === "fast")?.id;
}

/** The current value is always a choice, even when it comes from the user's configuration alone. */
function select(id: string, name: string, category: string, value: string, offered: Choice[]): Option {
  const own = { value, name: value, description: "From your Codex configuration" };
  const choices = offered.some((choice) => choice.value === value) ? offered : [own, ...offered];
  return { type: "select", id, name, description: DESCRIPTIONS[id] ?? name, category, value, choices };
}
