import type { Command } from "commander";
import { addCodexOptions, CODEX_FLAGS, codexArguments, connectOptions, inheritedFlags } from "../codex-options.js";

/** The subcommands for people at a terminal. */
export function addTerminalCommands(program: Command): void {
  addCodexOptions(program.command("run"))
    .description("run one prompt in this folder, with your Codex login")
    .argument("<prompt...>")
    .option("--resume <id>", "go on with an earlier session")
    .option("--model <id>", "the model to use")
    .option("--mode <id>", "read-only, workspace-write, agent or agent-full-access (default: your Codex configuration)")
    .action(async (words: string[], { resume, model, mode }, command: Command) => {
      const prompt = words.join(" ");
      if (!prompt.trim()) throw new Error("The prompt is empty.");
      const { run } = await import("./run.js");
      process.exitCode = await run(prompt, {
        agentArgs: [...agentFlags(command), ...agentArguments(command)],
        resume,
        model,
        mode,
      });
    });

  addCodexOptions(program.command("demo"))
    .description("watch the real Codex fix a test, with a scripted model and no account")
    .action(async (_, command: Command) => (await import("./demo.js")).demo(agentArguments(command)));
}

/** A mistake in the flags is reported here, not by the agent as it exits. */
function agentArguments(command: Command): string[] {
  const flags = inheritedFlags(command);
  connectOptions(flags);
  return codexArguments(flags);
}

/** The agent's own flags, such as --connect, that were given before the subcommand's name. */
function agentFlags({ parent }: Command): string[] {
  return (parent?.options ?? []).flatMap((option) => {
    const name = option.attributeName();
    if (parent?.getOptionValueSource(name) !== "cli" || CODEX_FLAGS.includes(name)) return [];
    const value = parent.getOptionValue(name);
    return value === true
      ? `${option.long}`
      : `${option.long}=${typeof value === "string" ? value : JSON.stringify(value)}`;
  });
}
