import type { Thread } from "../../codex/thread/thread.js";
import type { Context } from "../context.js";
import { blankParams, configuredSettings } from "../session/blank-thread.js";
import { applyInitialMode, carryOver, sessionOptions } from "../session/opening.js";
import { readConfig, type Source, type ThreadParams } from "../session/thread-params.js";
import type { Option } from "../update.js";
import { loadCatalog } from "./catalog.js";

/** The options that a session would have. Only Codex can resolve the user's configuration exactly. */
export async function previewOptions(
  context: Context,
  params: ThreadParams & { cwd: string },
  source: Source | undefined,
): Promise<Option[]> {
  const { codex } = context;
  const [catalog, configured] = await Promise.all([loadCatalog(codex, params.cwd), readConfig(context, params.cwd)]);
  const modelProvider = params.modelProvider ?? source?.info.modelProvider;
  const blank = blankParams({ ...params, modelProvider }, configured);
  await using thread: Thread = await (source ? codex.forkThread(source.info.id, blank) : codex.startThread(blank));
  if (source) await carryOver(thread, source);
  const options = await sessionOptions(context, thread, catalog, {
    record: { ...source?.record },
    store: async () => {},
    configured: source
      ? await configuredSettings(context, params, configured, thread.settings.modelProvider)
      : thread.settings,
  });
  if (!source) await applyInitialMode(context, options);
  return options.list();
}
