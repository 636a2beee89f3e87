import { basename, resolve } from "node:path";
import type { Command } from "commander";

/** The flags that were typed for a command, as arguments that mean the same in any folder. */
export function givenFlags(command: Command): string[] {
  return command.options.flatMap((option) => {
    const name = option.attributeName();
    if (command.getOptionValueSource(name) !== "cli") return [];
    return [command.getOptionValue(name)].flat().map((value) => {
      if (typeof value === "boolean") return `--${option.name()}`;
      const text = typeof value === "object" ? JSON.stringify(value) : String(value);
      // A program's bare name is looked up on PATH.
      const isPath = name === "tokenFile" || (name.endsWith("Path") && basename(text) !== text);
      return `--${option.name()}=${isPath ? resolve(text) : text}`;
    });
  });
}
