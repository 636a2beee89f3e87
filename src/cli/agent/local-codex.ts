import { keyIn, NO_SHELL_SNAPSHOT } from "../../codex/connection/api-key.js";
import type { SettingsOptions } from "../../codex/connection/launch.js";
import { type CodexFlags, connectOptions } from "../codex-flags.js";

/** How the agent starts a Codex on this machine. */
export function localOptions(flags: CodexFlags): SettingsOptions {
  const { args = [], ...options } = connectOptions(flags);
  const { env } = process;
  const apiKey = keyIn(env, "CODEX_API_KEY");
  return {
    ...options,
    args: (apiKey ?? keyIn(env, "OPENAI_API_KEY")) ? [...NO_SHELL_SNAPSHOT, ...args] : args,
    // Whoever names a way to sign in has chosen it over the key.
    apiKey: (!env.DEFAULT_AUTH_REQUEST?.trim() && apiKey) || null,
  };
}
