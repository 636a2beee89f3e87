import { expandDottedKeys, mergeConfig } from "../../codex/config.js";
import type { Config } from "../../codex/generated/protocol.js";
import { switchedOff } from "../../codex/mcp-servers.js";
import type { Settings } from "../../codex/settings.js";
import type { Context } from "../context.js";
import type { Source, ThreadParams } from "./thread-params.js";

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

/** What a new session would get. Only Codex can resolve the user's configuration exactly. */
export async function configuredSettings(
  { codex }: Context,
  params: ThreadParams,
  configured: Config,
  /** The session's own. The default provider may be one that it must not reach. */
  modelProvider: string,
): Promise<Settings> {
  const blank = await codex.startThread(blankParams({ ...params, modelProvider }, configured));
  blank.close().catch(() => {});
  return blank.settings;
}

/** Whether a stored session stays with its provider, whichever of its sources Codex follows. */
export function keepsProvider({ info }: Source, params: ThreadParams, configured: Config): boolean {
  const { model_provider } = mergeConfig(configured, expandDottedKeys(params.config) as Config);
  return info.modelProvider === (params.modelProvider ?? model_provider ?? "openai");
}
