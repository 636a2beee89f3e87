import type { Command } from "commander";

export function addDelegateCommands(_program: Command): void {}
