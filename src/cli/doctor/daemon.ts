import { messageOf } from "../../base/errors.js";
import { connect } from "../../codex/client.js";
import { daemonUrl, isDaemonRunning } from "../../codex/connection/daemon.js";
import { PINNED_CODEX_VERSION } from "../../codex/generated/methods.js";
import { collect } from "../../codex/paging.js";
import { type Outcome, ok, skipped, warning } from "./finding.js";

const TIMEOUT_MS = 10_000;

export async function checkDaemon(): Promise<Outcome> {
  if (!(await isDaemonRunning({}))) return skipped("Codex's daemon is not running. --shared starts it.");
  try {
    await using codex = await connect({ url: daemonUrl({}), requestTimeoutMs: TIMEOUT_MS });
    const { version } = codex.server;
    const { length } = await collect(codex.list("thread/loaded/list", {}));
    const difference = version === PINNED_CODEX_VERSION ? "" : ` (the bundled one is ${PINNED_CODEX_VERSION})`;
    return ok(
      `Codex ${version}${difference} is shared at ${daemonUrl({})}, with ${length} ${length === 1 ? "thread" : "threads"} loaded.`,
    );
  } catch (error) {
    const fix =
      "Run `codex-bridge cli app-server daemon update`, or `restart` in place of `update`. Both interrupt its work.";
    return warning(`Codex's daemon cannot be used: ${messageOf(error)}`, fix);
  }
}
