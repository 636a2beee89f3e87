import { messageOf } from "../../base/errors.js";
import { isDaemonRunning } from "../../codex/connection/daemon.js";
import { daemonRestart } from "../../delegate/advice.js";
import { pluginState } from "../delegate/install.js";
import { type Outcome, ok, skipped, warning } from "./finding.js";

const INSTALL = "codex-bridge plugin install";

export async function checkPlugin(codexPath?: string): Promise<Outcome> {
  try {
    const { state, version } = await pluginState({ codexPath });
    switch (state) {
      case "current":
        return ok(`The delegate plugin ${version} is installed.${(await isDaemonRunning({})) ? daemonCaveat() : ""}`);
      case "absent":
        return skipped(`The optional delegate plugin is not installed. To add it: ${INSTALL}`);
      case "disabled":
        return warning("The delegate plugin is turned off in Codex.", `Run \`${INSTALL}\`, or uninstall it.`);
      case "outdated":
        return warning(`The delegate plugin ${version} differs from this installation's.`, `Run \`${INSTALL}\`.`);
    }
  } catch (cause) {
    return warning(messageOf(cause), `Correct that, and run \`${INSTALL}\`.`);
  }
}

function daemonCaveat(): string {
  return ` It has the keys and PATH that Codex's daemon started with, not this shell's. To renew them: ${daemonRestart()}`;
}
