import type { Command } from "commander";
import { printable } from "../../base/printable.js";
import { addCodexOptions, inheritedFlags } from "../codex-options.js";

export function addDoctorCommand(program: Command): void {
  addCodexOptions(program.command("doctor"))
    .description("check the installation, offline, and say how to fix each problem")
    .option("--json", "print the findings as JSON")
    .option("--strict", "exit with 1 on warnings as well as on errors")
    .action(async ({ json, strict }, command: Command) => {
      const { diagnose, formatFindings } = await import("./diagnose.js");
      const findings = await diagnose(inheritedFlags(command));
      const ok = !findings.some(({ status }) => status === "error" || (strict && status === "warning"));
      console.log(json ? JSON.stringify({ ok, findings }, null, 2) : printable(formatFindings(findings)));
      process.exitCode = ok ? 0 : 1;
    });
}
