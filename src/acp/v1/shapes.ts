import type * as v1 from "@agentclientprotocol/sdk/unstable";
import type { Model } from "../../codex/generated/protocol.js";
import type { Command, Option } from "../../session/updates.js";

export function toConfigOption(option: Option, takesBooleans: boolean): v1.SessionConfigOption {
  const { id, name, category, description } = option;
  if (option.type === "select") {
    return { type: "select", id, name, description, category, currentValue: option.value, options: option.choices };
  }
  if (takesBooleans) return { type: "boolean", id, name, description, category, currentValue: option.value };
  const options = [
    { value: "off", ...option.off },
    { value: "on", ...option.on },
  ];
  return { type: "select", id, name, description, category, currentValue: option.value ? "on" : "off", options };
}

export function toModes(options: Option[]): v1.SessionModeState | undefined {
  const mode = options.find(({ id }) => id === "mode");
  if (mode?.type !== "select") return undefined;
  const availableModes = mode.choices.map(({ value, name, description }) => ({ id: value, name, description }));
  return { currentModeId: mode.value, availableModes };
}

export function toCommand(command: Command): v1.AvailableCommand {
  const { name, description } = command;
  if (command.type === "skill") return { name: `$${name}`, description, input: { hint: "task" } };
  return { name, description, input: command.hint ? { hint: command.hint } : undefined };
}

/** The model list of ACP's earlier drafts, in which each effort is a model of its own. */
export function toModels(options: Option[], models: Model[]) {
  const [model, effort] = ["model", "reasoning_effort"].map((wanted) => options.find(({ id }) => id === wanted)?.value);
  const currentModelId = `${model}[${effort}]`;
  const listed = models
    .filter(({ hidden }) => !hidden)
    .flatMap(({ model: id, displayName, supportedReasoningEfforts }) =>
      supportedReasoningEfforts.map(({ reasoningEffort, description }) => ({
        modelId: `${id}[${reasoningEffort}]`,
        name: `${displayName} (${reasoningEffort})`,
        description,
      })),
    );
  const isListed = listed.some(({ modelId }) => modelId === currentModelId);
  return {
    currentModelId,
    availableModels: isListed ? listed : [{ modelId: currentModelId, name: String(model) }, ...listed],
  };
}
