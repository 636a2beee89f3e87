import { isAbsolute, resolve } from "node:path";
import { codexHome } from "../../codex/home.js";
import type { Role } from "../../delegate/installation.js";
import { selfCommand } from "./launch-command.js";

/** Each role ends the process, which a job that is being waited for would otherwise keep alive. */
export async function runRole(role: Role): Promise<never> {
  if (role === "worker") await (await import("../../delegate/jobs/worker.js")).runWorker(selfCommand());
  else if (role === "snapshots") await (await import("../../delegate/changes/snapshots.js")).runSnapshots();
  else if (role === "inspector") await (await import("../../delegate/inspector.js")).runInspector();
  else {
    // Codex passes a relative CODEX_HOME on as it is, but starts us in plugins/cache/MARKETPLACE/PLUGIN/VERSION.
    const { CODEX_HOME } = process.env;
    if (CODEX_HOME && !isAbsolute(CODEX_HOME)) process.env.CODEX_HOME = resolve("../../../../..");
    // An upgrade deletes that folder.
    process.chdir(codexHome());
    const { keepProgram } = await import("../../delegate/kept-program.js");
    // Without the copy, as on a full disk, all works until the next upgrade.
    const self = await keepProgram(selfCommand(), codexHome()).catch(selfCommand);
    await (await import("../../delegate/server.js")).runServer({ codexHome: codexHome(), self });
  }
  process.exit();
}
