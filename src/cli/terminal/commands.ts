import type { Command } from "commander";
import { CODEX_FLAGS, codexArguments, connectOptions } from "../codex-flags.js";
import { addCodexOptions, append, inheritedFlags } from "../codex-options.js";
import { parseDuration, type RunOptions } from "./run/options.js";

/** The subcommands for people at a terminal. */
export function addTerminalCommands(program: Command): void {
  addCodexOptions(program.command("run"))
    .description("run one prompt with your Codex login, and print the answer")
    .argument("[prompt...]", "piped input is attached to it; with - or no prompt, piped input is the prompt")
    .option("--resume <id>", "go on with an earlier session; `last` is this folder's latest")
    .option(
      "--shared",
      "run in Codex's daemon; with --resume and no prompt, follow the session and answer its approvals",
    )
    .option("-m, --model <id>", "the model to use")
    .option("--effort <level>", "the reasoning effort, such as low or high")
    .option("--mode <id>", "read-only, workspace-write, agent or agent-full-access (default: your Codex configuration)")
    .option("-C, --cd <folder>", "work in this folder")
    .option("-i, --image <file>", "attach an image; repeatable", append)
    .option("--output-schema <file>", "answer in JSON that matches this JSON Schema")
    .option("--json", "print one event a line: the session's id first, and the result last")
    .option("--allow <command>", "approve this command, with further arguments if it ends in *; repeatable", append)
    .option("--allow-path <path>", "approve edits of this file or in this folder; repeatable", append)
    .option("--no-undo", "take no snapshots, so that the run cannot be undone")
    .option("--fail-on-refusal", "exit with 3 if an approval was refused")
    .option("--timeout <time>", "stop after this long, such as 90s or 10m, and exit with 124", parseDuration)
    .action(async (words: string[], options: Omit<RunOptions, "agentArgs"> & { undo: boolean }, command: Command) => {
      const passedOn = [...(options.shared ? ["--shared"] : []), ...(options.undo ? [] : ["--no-undo"])];
      const agentArgs = [...agentFlags(command), ...passedOn, ...agentArguments(command)];
      const shared = agentArgs.includes("--shared");
      process.exitCode = await (await import("./run/run.js")).run(words, { ...options, shared, agentArgs });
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
    return typeof value === "boolean"
      ? `${option.long}`
      : `${option.long}=${typeof value === "string" ? value : JSON.stringify(value)}`;
  });
}
