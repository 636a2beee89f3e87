import { Command, type ParseOptionsResult } from "commander";
import { BRIDGE_VERSION } from "../codex/version.js";
import { addAgentCommand } from "./agent/command.js";
import { addCodexCommands } from "./codex/commands.js";
import { addDelegateCommands } from "./delegate/commands.js";
import { addDoctorCommand } from "./doctor/commands.js";
import { addEditorCommands } from "./editor/commands.js";
import { USAGE_HINT } from "./run-command.js";
import { addServeCommand } from "./serve/commands.js";
import { addSessionsCommand } from "./sessions/commands.js";
import { addSetupCommands } from "./setup/commands.js";
import { addTerminalCommands } from "./terminal/commands.js";
import { addUndoCommands } from "./undo/commands.js";

const ENVIRONMENT = `
Environment:
  CODEX_HOME                     Codex's profile (default: ~/.codex)
  CODEX_API_KEY, OPENAI_API_KEY  the key for the api-key sign-in
  DEFAULT_AUTH_REQUEST           authenticate params, as JSON, for when a sign-in is needed
  BROWSER                        the program that opens the browser sign-in
  NO_BROWSER                     do not offer the browser sign-in
  CODEX_CONFIG                   a JSON object merged into each session's configuration
  MODEL_PROVIDER                 the model provider's id
  INITIAL_AGENT_MODE             the mode of new sessions
  DISABLE_MCP_CONFIG_FILTERING   true lets a client's MCP server replace one of the same name
  APP_SERVER_LOGS                a folder for the log
  CODEX_ACP_CACHE_DIR            where the single executable keeps its runtime

To begin: codex-bridge demo, then codex-bridge config <editor>. If something fails: codex-bridge doctor.`;

/** To a command with an action of its own, commander reports a mistyped subcommand as one argument too many. */
class Program extends Command {
  override parseOptions(argv: string[]): ParseOptionsResult {
    const parsed = super.parseOptions(argv);
    const [word] = parsed.operands;
    const names = this.commands.map((command) => command.name());
    if (word !== undefined && ![...names, "help"].includes(word)) {
      const withoutAction = new Command().copyInheritedSettings(this);
      for (const name of names) withoutAction.command(name);
      withoutAction.parse(["--", word], { from: "user" });
    }
    return parsed;
  }
}

export function createProgram(): Command {
  const program = new Program("codex-bridge")
    .description("Use Codex from editors, programs and other agents. With no command, it serves ACP on stdio.")
    .version(BRIDGE_VERSION)
    .showHelpAfterError(USAGE_HINT)
    .addHelpText("after", ENVIRONMENT)
    .helpCommand(true)
    .enablePositionalOptions();
  addAgentCommand(program);
  addTerminalCommands(program);
  addServeCommand(program);
  addSessionsCommand(program);
  addCodexCommands(program);
  addUndoCommands(program);
  addSetupCommands(program);
  addDoctorCommand(program);
  addEditorCommands(program);
  addDelegateCommands(program);
  return program;
}
