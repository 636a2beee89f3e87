#!/usr/bin/env node
import { Command } from "commander";
import { BRIDGE_VERSION } from "../codex/version.js";
import { messageOf } from "../rpc/errors.js";
import { addAgentCommand } from "./agent-command.js";
import { addDelegateCommands } from "./delegate-commands.js";
import { addEditorCommands } from "./editor-commands.js";
import { printable } from "./printable.js";
import { addTerminalCommands } from "./terminal-commands.js";

const program = new Command("codex-bridge")
  .description("Use Codex from editors, programs and other agents. With no command, it serves ACP on stdio.")
  .version(BRIDGE_VERSION)
  .showHelpAfterError("Run codex-bridge --help for usage.")
  .enablePositionalOptions();

addAgentCommand(program);
addTerminalCommands(program);
addEditorCommands(program);
addDelegateCommands(program);

program.parseAsync().catch((error) => {
  console.error(`codex-bridge: ${printable(messageOf(error))}`);
  process.exit(1);
});
