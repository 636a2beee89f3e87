import { existsSync } from "node:fs";
import { join } from "node:path";
import { codexCommand } from "../workspace/codex-command.js";
import { agentsFile } from "./installation.js";

/** Codex's terminal UI runs on this daemon, which outlives it. */
export function hasDaemon(codexHome: string): boolean {
  return existsSync(join(codexHome, "app-server-control", "app-server-control.sock"));
}

export function daemonRestart(): string {
  return `${codexCommand()} app-server daemon restart`;
}

/** For a key or a PATH that the user's shell has, and the plugin does not. `key` is the cure in delegate.toml. */
export function environmentAdvice(codexHome: string, key: "env" | "command"): string {
  const [holder, renewal] = hasDaemon(codexHome)
    ? ["Codex's daemon", `run \`${daemonRestart()}\``]
    : ["Codex", "start Codex again"];
  return (
    `The plugin has the ${key === "env" ? "variables" : "PATH"} that ${holder} started with. After a change, ` +
    `${renewal}, or set the agent's \`${key}\` in ${agentsFile(codexHome)}, which takes effect at once.`
  );
}
