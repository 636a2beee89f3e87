import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";

export const PLUGIN_NAME = "delegate";
export const MARKETPLACE_NAME = "codex-bridge";
export const PLUGIN_ID = `${PLUGIN_NAME}@${MARKETPLACE_NAME}`;

/** Set in a delegate's environment. Should it load this plugin itself, that copy starts no job. */
export const DELEGATED_MARK = "CODEX_BRIDGE_DELEGATED";

/** Where the running plugin lives. */
export interface Installation {
  codexHome: string;
  /** The command that starts this program again. */
  self: CommandLine;
}

export type CommandLine = [program: string, ...args: string[]];

/** The hidden `plugin run` command starts each of these processes. */
export type Role = "server" | "worker" | "inspector" | "snapshots";

export function commandFor(role: Role, self: CommandLine): CommandLine {
  return [...self, "plugin", "run", role];
}

/** Codex keeps a session's server running whatever becomes of its files. */
export function requireInstalled(self: CommandLine): void {
  if (!self.every(existsSync)) throw new Error("The plugin was removed, or Node has moved. Start a new Codex session.");
}

/** Codex keeps this folder when the plugin is upgraded or removed. */
export function dataFolder(codexHome: string): string {
  return join(codexHome, "plugins", "data", `${PLUGIN_NAME}-${MARKETPLACE_NAME}`);
}

export function jobsFolder(codexHome: string): string {
  return join(dataFolder(codexHome), "jobs");
}

export function programsFolder(codexHome: string): string {
  return join(dataFolder(codexHome), "programs");
}

export function agentsFile(codexHome: string): string {
  return join(codexHome, "delegate.toml");
}

/** Any text as a short file name. */
export function digest(text: string | Buffer): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 16);
}
