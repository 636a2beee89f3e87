import { invalidParams } from "../errors.js";
import { codeSpan } from "../projection/messages.js";
import { bullets, type CommandTarget, type SlashCommand } from "./command.js";

export const modelCommand: SlashCommand = {
  description: "List the models, or choose one and its effort",
  hint: "model, then effort",
  async run(session, argument) {
    const [model, effort, extra] = argument.split(/\s+/);
    if (extra) throw invalidParams("Usage: /model [model] [effort]");
    if (model) await session.setModel(effort ? `${model}[${effort.toLowerCase()}]` : model);
    const [models, efforts] = [optionOf(session, "model"), optionOf(session, "reasoning_effort")];
    if (models?.type !== "select" || efforts?.type !== "select") return undefined;
    const current = `The model is ${codeSpan(models.value)}, with ${efforts.value} effort.`;
    if (model) return current;
    const choices = models.choices.map(({ value, description }) => `${codeSpan(value)}: ${description}`);
    return `${current} Its efforts are ${efforts.choices.map(({ value }) => value).join(", ")}.\n\n${bullets(choices)}`;
  },
};

export const fastCommand: SlashCommand = {
  description: "Switch the faster service tier on or off",
  async run(session) {
    const fast = optionOf(session, "fast-mode");
    if (!fast) return "This model has no fast tier.";
    await session.setOption(fast.id, fast.value ? "off" : "on");
    return fast.value ? "Fast is off." : "Fast is on. It uses more of your quota.";
  },
};

function optionOf({ options }: CommandTarget, id: string) {
  return options().find((option) => option.id === id);
}
