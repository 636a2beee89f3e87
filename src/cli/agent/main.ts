import { Command } from "commander";
import { runCommand, USAGE_HINT } from "../run-command.js";
import { addAgentCommand } from "./command.js";
import { type Handover, takeOver } from "./handover.js";

/** The agent without the other commands, which are over half of the program. ../run-bundle.ts starts it. */
export function main(handover: Handover): void {
  takeOver(handover);
  const agent = new Command().showHelpAfterError(USAGE_HINT);
  addAgentCommand(agent);
  runCommand(agent);
}
