import { spawnSync } from "node:child_process";
import type { Command } from "commander";
import { bundledCodexPath } from "../../codex/binary.js";
import { connectOptions } from "../codex-flags.js";
import { inheritedFlags } from "../codex-options.js";

/** The subcommands that hand their arguments to the Codex CLI. */
export function addCodexCommands(program: Command): void {
  addCodexCommand(program, "login", "sign in to Codex; takes the arguments of `codex login`", ["login"]);
  addCodexCommand(program, "cli", "run the Codex CLI with these arguments", []);
}

function addCodexCommand(program: Command, name: string, description: string, leading: string[]): void {
  program
    .command(name)
    .description(description)
    .argument("[arguments...]")
    .helpOption(false)
    .allowUnknownOption()
    .passThroughOptions()
    .action((rest: string[], _, command: Command) => {
      // A standalone app-server has no such commands, so the bundled CLI serves then.
      const { codexPath = bundledCodexPath(), args = [], env, profile } = connectOptions(inheritedFlags(command));
      // `codex login` takes no profile, and an editor runs it with all of the agent's flags.
      if (profile !== undefined && name !== "login") args.unshift(`--profile=${profile}`);
      // Ctrl-C is Codex's to handle.
      process.on("SIGINT", () => {});
      const { status, error } = spawnSync(codexPath, [...args, ...leading, ...rest], { env, stdio: "inherit" });
      if (error) throw new Error(`Could not start Codex at ${codexPath}: ${error.message}.`);
      process.exitCode = status ?? 1;
    });
}
