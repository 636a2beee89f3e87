import { daemonUrl, isDaemonRunning } from "../codex/connection/daemon.js";
import { connect } from "../codex/index.js";

const TIMEOUT_MS = 10_000;

/**
 * Codex's daemon remembers a plugin's settings, and would start even a new session with the old ones. Reloading its
 * skills makes it read them again, and disturbs no open session. Returns whether new sessions get what is on disk.
 */
export async function reloadDaemonPlugins(codexHome: string): Promise<boolean> {
  const options = { env: { CODEX_HOME: codexHome } };
  if (!(await isDaemonRunning(options))) return true;
  try {
    await using codex = await connect({ url: daemonUrl(options), requestTimeoutMs: TIMEOUT_MS });
    await codex.request("skills/list", { forceReload: true });
    return true;
  } catch {
    return false;
  }
}
