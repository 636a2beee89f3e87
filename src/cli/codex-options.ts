import { type Command, InvalidArgumentError } from "commander";
import type { CodexFlags } from "./codex-flags.js";

export function addCodexOptions(command: Command): Command {
  return command
    .option("--codex-path <file>", "run this Codex CLI instead of the bundled one (env: CODEX_PATH)")
    .option("--app-server-path <file>", "run this standalone app-server instead (env: CODEX_APP_SERVER_PATH)")
    .option("--codex-arg <argument>", "pass an argument to Codex; repeatable", append)
    .option("-p, --profile <name>", "layer NAME.config.toml from Codex's home over config.toml")
    .option("-c, --config <key=value>", "override a setting of config.toml; repeatable", appendOverride);
}

/** A subcommand's flags, with those given before its name. */
export function inheritedFlags(command: Command): CodexFlags {
  const [outer, own]: CodexFlags[] = [command.parent?.opts() ?? {}, command.opts()];
  const both = (key: "codexArg" | "config") => [...(outer?.[key] ?? []), ...(own?.[key] ?? [])];
  return { ...outer, ...own, codexArg: both("codexArg"), config: both("config") };
}

export function append(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

function appendOverride(value: string, earlier?: string[]): string[] {
  if (!/^[^=]+=/.test(value)) throw new InvalidArgumentError("Write it as key=value.");
  return append(value, earlier);
}
