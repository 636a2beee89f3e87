// The installed plugin's program. It carries our own agent, so that Codex can be a delegate without the package.
import { Command } from "commander";
import { addAgentCommand } from "../agent/command.js";
import { addDelegateCommands } from "./commands.js";

const program = new Command("codex-bridge").enablePositionalOptions();
addAgentCommand(program);
addDelegateCommands(program);

program.parseAsync().catch((error: Error) => {
  console.error(`delegate: ${error.message}`);
  process.exit(1);
});
