import { messageOf } from "../../base/errors.js";
import { CodexError } from "../../rpc/errors.js";
import type { Request } from "../protocol.js";

/** Codex writes its environment to disk in snapshots of the user's shell, and a crash leaves them there. */
export const NO_SHELL_SNAPSHOT = ["-c", "features.shell_snapshot=false"];

/** With these, Codex neither reads the stored sign-in nor stores a new one. */
export const IN_MEMORY_CREDENTIALS = ["-c", 'cli_auth_credentials_store="ephemeral"'];

/** What a Codex must be started with, if it is to be given this key. */
export function argumentsForKey(apiKey: string | null | undefined): string[] {
  return apiKey ? [...NO_SHELL_SNAPSHOT, ...IN_MEMORY_CREDENTIALS] : [];
}

/** A blank variable counts as unset, and so does one that holds its own name, as CodeCompanion leaves it. */
export function keyIn(env: NodeJS.ProcessEnv, name: "CODEX_API_KEY" | "OPENAI_API_KEY"): string | undefined {
  const key = env[name]?.trim();
  return key && key !== name ? key : undefined;
}

/** Signs in a Codex that was started with `IN_MEMORY_CREDENTIALS`. Unlike `codex exec`, it reads no key by itself. */
export async function signInWithKey(request: Request, apiKey: string): Promise<void> {
  try {
    // An administrator's requirements outrank the command line.
    const { config } = await request("config/read", {});
    if (config.cli_auth_credentials_store !== "ephemeral") throw new Error("This Codex is required to store it.");
    await request("account/login/start", { type: "apiKey", apiKey });
  } catch (error) {
    if (error instanceof CodexError && error.code !== "requestFailed") throw error;
    const reason = messageOf(error).replaceAll(apiKey, "[redacted]");
    throw new CodexError(
      "launchFailed",
      `The API key cannot be used. ${reason} To go without it, unset CODEX_API_KEY.`,
    );
  }
}
