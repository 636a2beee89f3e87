import { Argument, type Command } from "commander";
import type { Role } from "../../delegate/installation.js";
import { refuseUnknownCommand } from "../unknown-command.js";

export function addDelegateCommands(program: Command): void {
  const plugin = program.command("plugin").description("manage the Codex plugin that delegates to other agents");
  const installer = () => import("./install.js");
  const codexPath = ["--codex-path <file>", "run this Codex CLI instead of the bundled one (env: CODEX_PATH)"] as const;
  plugin
    .command("install")
    .description("install or upgrade the delegate plugin")
    .option(...codexPath)
    .action(async (_, command) => (await installer()).install(command.optsWithGlobals()));
  plugin
    .command("uninstall")
    .description("remove the delegate plugin, keeping its jobs and settings")
    .option(...codexPath)
    .action(async (_, command) => (await installer()).uninstall(command.optsWithGlobals()));
  plugin
    .command("run", { hidden: true })
    .addArgument(new Argument("<role>").choices(["server", "worker", "inspector", "snapshots"] satisfies Role[]))
    .action(async (role) => (await import("./roles.js")).runRole(role));

  const jobs = program.command("jobs").description("list, follow and cancel delegated jobs");
  // Commander would hand a mistyped word to `list`, and report one argument too many.
  jobs.hook("preSubcommand", () => refuseUnknownCommand(jobs, jobs.args[0]));
  const json = ["--json", "print JSON instead of text"] as const;
  const terminal = () => import("./jobs.js");
  jobs
    .command("list", { isDefault: true })
    .description("list this repository's jobs")
    .option("--all", "list every stored job of every repository")
    .option(...json)
    .action(async (flags) => (await terminal()).list(flags));
  jobs
    .command("follow")
    .description("print a job's progress as it comes, then its result")
    .argument("[job]", "a job id; by default this repository's newest job")
    .option(...json)
    .action(async (id, flags) => (await terminal()).follow(id, flags));
  jobs
    .command("cancel")
    .description("stop a job")
    .argument("<job>", "a job id")
    .option(...json)
    .action(async (id, flags) => (await terminal()).cancel(id, flags));
}
