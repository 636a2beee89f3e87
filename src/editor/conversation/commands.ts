import type { Command } from "../../session/updates.js";
import { Refusal } from "../../workspace/refusal.js";

const OWN_DESCRIPTIONS = {
  diff: "Show the latest turn's changes",
  undo: "Take back the latest turn's changes",
  redo: "Bring back changes that were undone",
};

/** The editor answers these itself, since a session knows nothing of edits in unsaved buffers. */
export type OwnCommand = keyof typeof OWN_DESCRIPTIONS;

/** The name of the slash command that a prompt begins with, whether or not there is such a command. */
function commandIn(prompt: string): string | undefined {
  return /^\s*\/(\S+)/.exec(prompt)?.[1]?.toLowerCase();
}

/** Whether the session answers the prompt itself. `/init`, and `/plan` with a task, go to the model like any other. */
export function isSessionCommand(prompt: string, commands: Command[]): boolean {
  const typed = commandIn(prompt);
  if (typed === "init" || (typed === "plan" && /\s/.test(prompt.trim()))) return false;
  return commands.some(({ type, name }) => type === "command" && name === typed);
}

export function ownCommandIn(prompt: string): OwnCommand | undefined {
  const name = commandIn(prompt) ?? "";
  if (!Object.hasOwn(OWN_DESCRIPTIONS, name)) return undefined;
  if (/\s/.test(prompt.trim())) throw new Refusal("invalid", `In the editor, /${name} takes no argument.`);
  return name as OwnCommand;
}

export function checkAvailable(prompt: string, shell: boolean): void {
  const reason = whyUnavailable(commandIn(prompt) ?? "", shell);
  if (reason) throw new Refusal("invalid", reason);
}

/** Those of a session's commands and skills that work in the editor. */
export function offeredCommands(commands: Command[], shell: boolean): Command[] {
  return commands.flatMap((command) => {
    const { type, name } = command;
    if (type === "skill") return command;
    if (Object.hasOwn(OWN_DESCRIPTIONS, name)) return { type, name, description: OWN_DESCRIPTIONS[name as OwnCommand] };
    return whyUnavailable(name, shell) ? [] : command;
  });
}

function whyUnavailable(name: string, shell: boolean): string | undefined {
  if (name === "goal") return "Goals are switched off in the editor.";
  if (!shell && ["review", "review-branch", "review-commit"].includes(name)) {
    return `Codex's reviewer runs Git, so /${name} needs the shell. Turn that on, or ask for a review with the diff attached.`;
  }
  return undefined;
}
