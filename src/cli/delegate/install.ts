import { bundledCodexPath } from "../../codex/binary.js";
import { codexHome } from "../../codex/home.js";
import { daemonRestart, environmentAdvice, hasDaemon } from "../../delegate/advice.js";
import { reloadDaemonPlugins } from "../../delegate/daemon-reload.js";
import {
  type InstallOptions,
  inspectPlugin,
  installPlugin,
  type PluginState,
  uninstallPlugin,
} from "../../delegate/install.js";
import { dataFolder } from "../../delegate/installation.js";
import { JobStore } from "../../delegate/jobs/store.js";
import { ownInvocation, packageFile } from "../invocation.js";
import { launchCommand } from "./launch-command.js";

interface Flags {
  codexPath?: string;
}

export async function install(flags: Flags): Promise<void> {
  console.log(`Installed the delegate plugin in ${await installPlugin(optionsFrom(flags))}.`);
  if (!(await reloadDaemonPlugins(codexHome()))) {
    console.log(`Codex's daemon did not reload the plugin. Run \`${daemonRestart()}\`.`);
  }
  console.log(
    "Start a new Codex session (/new) and run $delegate:setup. Open sessions keep the plugin that they have.",
  );
  console.log(
    "After an upgrade, Codex runs the plugin's hooks, and so the review gate, only once you trust them again.",
  );
  if (hasDaemon(codexHome())) console.log(environmentAdvice(codexHome(), "env"));
}

export async function uninstall(flags: Flags): Promise<void> {
  if (!(await uninstallPlugin(optionsFrom(flags)))) return console.log("The delegate plugin is not installed.");
  console.log(`Removed the delegate plugin. Its jobs and settings remain in ${dataFolder(codexHome())}.`);
  for (const { id } of await new JobStore(codexHome()).running()) {
    console.log(`Job ${id} is still running. To stop it: codex-bridge jobs cancel ${id}`);
  }
}

export function pluginState(flags: Flags = {}): Promise<PluginState> {
  return inspectPlugin(optionsFrom(flags));
}

function optionsFrom({ codexPath = process.env.CODEX_PATH?.trim() }: Flags): InstallOptions {
  return {
    codexHome: codexHome(),
    codexPath: codexPath || bundledCodexPath(),
    source: packageFile("dist/plugin"),
    launch: launchCommand(),
    env: ownInvocation().env,
  };
}
