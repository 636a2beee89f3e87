import { invalidParams } from "../errors.js";
import type { SlashCommand } from "./command.js";

export const diffCommand: SlashCommand = {
  description: "Show what the latest turn changed, or the whole session",
  hint: "nothing, or session",
  async run({ undo }, argument) {
    const isWholeSession = argument.toLowerCase() === "session";
    if (argument && !isWholeSession) throw invalidParams("Usage: /diff, or /diff session");
    return undo.diff(isWholeSession);
  },
};

// A cancel must wait for a restore that has begun, as it does for a turn.
export const undoCommand: SlashCommand = {
  description: "Take back the file changes of the latest turn",
  runsTurns: true,
  run: ({ undo }, _, signal) => undo.restore("undo", signal),
};

export const redoCommand: SlashCommand = {
  description: "Reverse the latest undo",
  runsTurns: true,
  run: ({ undo }, _, signal) => undo.restore("redo", signal),
};
