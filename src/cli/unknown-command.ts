import { Command } from "commander";

/** Exits with commander's own message, which suggests the nearest name, if the word is no subcommand. */
export function refuseUnknownCommand(parent: Command, word: string | undefined): void {
  const names = parent.commands.map((command) => command.name());
  if (word === undefined || word.startsWith("-") || [...names, "help"].includes(word)) return;
  const withoutAction = new Command().copyInheritedSettings(parent);
  for (const name of names) withoutAction.command(name);
  withoutAction.parse(["--", word], { from: "user" });
}
