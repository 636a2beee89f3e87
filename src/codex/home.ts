import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** The profile that a Codex with this environment uses. */
export function codexHome(env: NodeJS.ProcessEnv = process.env): string {
  return resolve(env.CODEX_HOME?.trim() ? env.CODEX_HOME : join(homedir(), ".codex"));
}
