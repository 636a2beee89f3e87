import { expandDottedKeys, mergeConfig } from "../../codex/config.js";
import type { Config } from "../../codex/generated/protocol.js";
import { switchedOff } from "../../codex/mcp-servers.js";
import type { Settings } from "../../codex/settings.js";
import type { Thread } from "../../codex/thread.js";
import type { Context } from "../context.js";
import type { ThreadParams } from "./thread-params.js";

const NO_PROGRAMS = { hooks: false, plugins: false, apps: false, shell_snapshot: false };

/**
 * For a thread that only shows what Codex makes of the params. It is never stored and runs none of the user's programs.
 * It has no instructions, since Codex may send those to the provider as soon as a thread starts.
 */
export function blankParams(params: ThreadParams, configured: Config): ThreadParams & { ephemeral: true } {
  const { cwd, modelProvider, runtimeWorkspaceRoots } = params;
  const given = expandDottedKeys(params.config) as Config;
  const idle = { mcp_servers: switchedOff(mergeConfig(configured, given)), features: NO_PROGRAMS };
  const config = mergeConfig<NonNullable<ThreadParams["config"]>>(given, idle);
  return { cwd, modelProvider, runtimeWorkspaceRoots, config, ephemeral: true };
}

/** What a new session would get in place of `opened`. Only Codex can resolve the user's configuration exactly. */
export async function configuredSettings(
  { codex }: Context,
  opened: Thread,
  params: ThreadParams,
  configured: Config,
): Promise<Settings> {
  // The default provider may be one that this session must not reach.
  const { modelProvider } = opened.settings;
  const blank = await codex.startThread(blankParams({ ...params, modelProvider }, configured));
  blank.close().catch(() => {});
  return blank.settings;
}
