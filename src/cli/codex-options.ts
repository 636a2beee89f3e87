import { type Command, InvalidArgumentError } from "commander";
import type { SettingsOptions } from "../codex/connection/launch.js";

/** The flags that say which Codex to run. */
export interface CodexFlags {
  codexPath?: string;
  appServerPath?: string;
  codexArg?: string[];
  config?: string[];
  profile?: string;
}

export const CODEX_FLAGS: string[] = ["codexPath", "appServerPath", "codexArg", "config", "profile"];

export function addCodexOptions(command: Command): Command {
  return command
    .option("--codex-path <file>", "run this Codex CLI instead of the bundled one (env: CODEX_PATH)")
    .option("--app-server-path <file>", "run this standalone app-server instead (env: CODEX_APP_SERVER_PATH)")
    .option("--codex-arg <argument>", "pass an argument to Codex; repeatable", append)
    .option("-p, --profile <name>", "layer NAME.config.toml from Codex's home over config.toml")
    .option("-c, --config <key=value>", "override a setting of config.toml; repeatable", appendOverride);
}

/** A flag outranks both environment variables, and a blank variable counts as unset. */
export function connectOptions(flags: CodexFlags, env = process.env): SettingsOptions {
  const named = flags.codexPath ?? flags.appServerPath;
  const codexPath = named ? flags.codexPath : env.CODEX_PATH?.trim() || undefined;
  const appServerPath = named ? flags.appServerPath : env.CODEX_APP_SERVER_PATH?.trim() || undefined;
  if (codexPath && appServerPath) {
    const both = named ? "--codex-path and --app-server-path" : "CODEX_PATH and CODEX_APP_SERVER_PATH";
    throw new Error(`${both} cannot be used together.`);
  }
  const args = [...(flags.codexArg ?? []), ...(flags.config ?? []).flatMap((override) => ["-c", override])];
  // These are meant for the agent alone and may hold secrets. Codex would hand them to every command.
  const { DEFAULT_AUTH_REQUEST, CODEX_CONFIG, CODEX_CONNECT_TOKEN, ...codexEnv } = env;
  return { codexPath, appServerPath, args, profile: flags.profile, env: codexEnv };
}

/** The same flags again, for starting this program anew. */
export function codexArguments({
  codexPath,
  appServerPath,
  profile,
  codexArg = [],
  config = [],
}: CodexFlags): string[] {
  return [
    ...(profile === undefined ? [] : [`--profile=${profile}`]),
    ...(codexPath ? [`--codex-path=${codexPath}`] : []),
    ...(appServerPath ? [`--app-server-path=${appServerPath}`] : []),
    ...codexArg.map((argument) => `--codex-arg=${argument}`),
    ...config.map((override) => `--config=${override}`),
  ];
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
