import { collect } from "../../codex/paging.js";
import { Refusal } from "../../workspace/refusal.js";
import type { Conversation, ModelChoice } from "../api.js";
import type { Core } from "../core.js";

export async function listModels({ runtime }: Core): ReturnType<Conversation["models"]> {
  const models = await collect((await runtime.codex()).list("model/list", {}));
  return models
    .sort((a, b) => Number(b.isDefault) - Number(a.isDefault))
    .map(({ model, displayName, description, supportedReasoningEfforts, defaultReasoningEffort }) => ({
      model,
      name: displayName,
      description,
      efforts: supportedReasoningEfforts.map(({ reasoningEffort }) => reasoningEffort),
      defaultEffort: defaultReasoningEffort,
    }));
}

/** What a new thread would use. Asking starts none. */
export async function configuredModel(core: Core): Promise<ModelChoice | undefined> {
  const { config } = await (await core.runtime.codex()).request("config/read", { cwd: core.workspace.root });
  const model = config.model ?? (await listModels(core))[0]?.model;
  return model ? { model, effort: config.model_reasoning_effort ?? undefined } : undefined;
}

/** Codex itself accepts any name. The effort is always given, as the last model's would otherwise stay. */
export async function checkChoice(core: Core, { model, effort }: ModelChoice): Promise<ModelChoice> {
  const models = await listModels(core);
  const found = models.find((candidate) => candidate.model === model);
  if (!found)
    throw new Refusal(
      "invalid",
      `There is no model "${model}". Choose from: ${models.map((one) => one.model).join(", ")}.`,
    );
  if (effort === undefined || found.efforts.includes(effort)) return { model, effort: effort ?? found.defaultEffort };
  throw new Refusal("invalid", `${model} has no effort "${effort}". Choose from: ${found.efforts.join(", ")}.`);
}
