import { type Command, InvalidArgumentError } from "commander";
import { inheritedFlags } from "../codex-options.js";

const DEFAULT_LIMIT = 50;

export function addSessionsCommand(program: Command): void {
  program
    .command("sessions")
    .description("list this folder's sessions, and whether each is running, waiting for you or idle")
    .option("--all", "list those of every folder")
    .option("--limit <count>", "how many of the latest to list", parseCount, DEFAULT_LIMIT)
    .option("--json", "print a JSON array")
    .action(async (flags, command: Command) =>
      (await import("./list.js")).listSessions(flags, inheritedFlags(command)),
    );
}

function parseCount(text: string): number {
  if (/^\s*[1-9]\d{0,5}\s*$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a whole number from 1 to 999999.");
}
