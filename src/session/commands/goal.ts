import { linkText } from "../projection/attachments.js";
import type { SlashCommand } from "./command.js";

export const goalCommand: SlashCommand = {
  description: "Work on an objective until it is met",
  hint: "objective, pause, resume or clear",
  mention: ({ name, uri }) => linkText(name, uri),
  runsTurns: true,
  async run({ codex, thread: { id: threadId }, goal, whenReady }, argument, signal, withdrawn) {
    const verb = argument.toLowerCase();
    const objective = verb === "resume" ? undefined : argument;
    if (verb === "clear") await codex.request("thread/goal/clear", { threadId }, { signal });
    else if (verb === "pause") await goal.pause();
    else if (verb) {
      await whenReady(() => goal.pursue(objective, signal), AbortSignal.any([signal, withdrawn])).catch((error) => {
        if (error !== withdrawn.reason) throw error;
        return goal.setPaused(objective, signal);
      });
    }
    const stored = (await codex.request("thread/goal/get", { threadId }, { signal })).goal;
    return stored ? `Goal (${stored.status}): ${stored.objective}` : "This session has no goal.";
  },
};
