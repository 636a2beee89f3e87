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
