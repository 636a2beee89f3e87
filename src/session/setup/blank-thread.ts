import { expandDottedKeys, mergeConfig } from "../../codex/config.js";
import type { Config, Thread as ThreadInfo } from "../../codex/generated/protocol.js";
import { switchedOff } from "../../codex/mcp-servers.js";
import type { Settings } from "../../codex/settings.js";
import type { LoadOptions } from "../../codex/thread/load-requests.js";
import type { KnownConfig } from "../../codex/thread/project-trust.js";
import type { CodexClient } from "../codex-client.js";

const NO_PROGRAMS = { hooks: false, plugins: false, apps: false, shell_snapshot: false };

/**
 * For a thread that only shows what Codex makes of the params. It is never stored and runs none of the user's programs.
 * It has no instructions, since Codex may send those to the provider as soon as a thread starts.
 */
export function blankOptions(params: LoadOptions, configured: Config): LoadOptions & { ephemeral: true } {
  const { cwd, modelProvider, runtimeWorkspaceRoots } = params;
  const given = expandDottedKeys(params.config) as Config;
  const idle = { mcp_servers: switchedOff(mergeConfig(configured, given)), features: NO_PROGRAMS };
  const config = mergeConfig<NonNullable<LoadOptions["config"]>>(given, idle);
  return { cwd, modelProvider, runtimeWorkspaceRoots, config, ephemeral: true };
}

/**
 * What a new session would get. Only Codex can resolve the user's configuration exactly. Name the session's own
 * provider, since the default one may be one that it must not reach.
 */
export async function configuredSettings(
  codex: CodexClient,
  params: LoadOptions,
  configured: Config,
  known?: KnownConfig,
): Promise<Settings> {
  const blank = await codex.startThreadFrom(known, blankOptions(params, configured));
  blank.close().catch(() => {});
  return blank.settings;
}

/** Whether a stored session stays with its provider, whichever of its sources Codex follows. */
export function keepsProvider(info: ThreadInfo, params: LoadOptions, configured: Config): boolean {
  const { model_provider } = mergeConfig(configured, expandDottedKeys(params.config) as Config);
  return info.modelProvider === (params.modelProvider ?? model_provider ?? "openai");
}
