import { mergeConfig } from "../../codex/config.js";
import { switchedOff } from "../../codex/mcp-servers.js";
import type { Thread } from "../../codex/thread.js";
import type { Context } from "../context.js";
import { applyInitialMode, carryOver, sessionOptions } from "../session/opening.js";
import { readConfig, type Source, type ThreadParams } from "../session/thread-params.js";
import type { Option } from "../update.js";
import { loadCatalog } from "./catalog.js";

/**
 * The options that a session would have. Only Codex can resolve the user's configuration exactly, so this asks a
 * thread that is never stored and starts no MCP server.
 */
export async function previewOptions(
  context: Context,
  params: ThreadParams & { cwd: string },
  source: Source | undefined,
  additionalDirectories: string[],
): Promise<Option[]> {
  const { codex } = context;
  const [catalog, configured] = await Promise.all([loadCatalog(codex, params.cwd), readConfig(context, params.cwd)]);
  const config = mergeConfig(params.config, { mcp_servers: switchedOff(configured) });
  const probe = { ...params, config, ephemeral: true };
  await using thread: Thread = await (source ? codex.forkThread(source.info.id, probe) : codex.startThread(probe));
  if (source) await carryOver(thread, source);
  const record = { ...source?.record, additionalDirectories };
  const options = await sessionOptions(context, thread, catalog, { record, store: async () => {} });
  if (!source) await applyInitialMode(context, options);
  return options.list();
}
