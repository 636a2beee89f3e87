import type { Command } from "commander";
import { messageOf } from "../base/errors.js";
import { printable } from "../base/printable.js";

export const USAGE_HINT = "Run codex-bridge --help for usage.";

/** Runs what the process's arguments ask for. A failure ends the process with one message. */
export function runCommand(root: Command): void {
  root.parseAsync().catch((error) => {
    console.error(`codex-bridge: ${printable(messageOf(error))}`);
    process.exit(1);
  });
}
