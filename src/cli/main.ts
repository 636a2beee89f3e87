#!/usr/bin/env node
import { Command } from "commander";
import { addAgentCommand } from "./agent-command.js";
import { addDelegateCommands } from "./delegate-commands.js";
import { addEditorCommands } from "./editor-commands.js";

const program = new Command("codex-bridge").enablePositionalOptions();
addAgentCommand(program);
addEditorCommands(program);
addDelegateCommands(program);

program.parseAsync().catch((error: Error) => {
  console.error(`codex-bridge: ${error.message}`);
  process.exitCode = 1;
});
