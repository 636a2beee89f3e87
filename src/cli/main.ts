import { type Handover, takeOver } from "./agent/handover.js";
import { createProgram } from "./program.js";
import { runCommand } from "./run-command.js";

/** The whole program, which run-bundle.ts starts. */
export function main(handover: Handover): void {
  takeOver(handover);
  runCommand(createProgram());
}
