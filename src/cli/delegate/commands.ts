import { Argument, type Command } from "commander";
import type { Role } from "../../delegate/installation.js";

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
    .addArgument(new Argument("<role>").choices(["server", "worker", "inspector"] satisfies Role[]))
    .action(async (role) => (await import("./roles.js")).runRole(role));

  const jobs = program.command("jobs").description("list, follow and cancel delegated jobs");
  const terminal = () => import("./jobs.js");
  jobs
    .command("list", { isDefault: true })
    .description("list this repository's jobs")
    .option("--all", "list every stored job of every repository")
    .action(async (flags) => (await terminal()).list(flags));
  jobs
    .command("follow")
    .description("print a job's progress as it comes, then its result")
    .argument("[job]", "a job id; by default this repository's newest job")
    .action(async (id) => (await terminal()).follow(id));
  jobs
    .command("cancel")
    .description("stop a job")
    .argument("<job>", "a job id")
    .action(async (id) => (await terminal()).cancel(id));
}
