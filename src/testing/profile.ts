import { mkdir, mkdtemp, realpath, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { stringify } from "smol-toml";
import { mergeConfig } from "../codex/config.js";
import { ScriptedModel } from "./model.js";

/** Anything that could lead Codex or this package to the user's own account, files or settings. */
const USER_VARIABLES =
  /^(CODEX_|OPENAI_|XDG_|APP_SERVER_LOGS$|DEFAULT_AUTH_REQUEST$|INITIAL_AGENT_MODE$|MODEL_PROVIDER$)/;

export interface TestProfileOptions {
  /** Defaults to `gpt-5.5`. `null` leaves the choice to Codex, whose default model works in code mode. */
  model?: string | null;
  /** Merged into the profile's config.toml. */
  config?: Record<string, unknown>;
}

/** A throwaway Codex profile whose only model provider is a scripted model. */
export interface TestProfile extends AsyncDisposable {
  readonly model: ScriptedModel;
  /** The folder that holds all the others. */
  readonly root: string;
  readonly codexHome: string;
  /** An empty folder to work in. */
  readonly workspace: string;
  /** The whole environment for Codex, or for a program that starts it. */
  readonly env: NodeJS.ProcessEnv;
  /** Writes config.toml anew, with `config` merged into the offline defaults. */
  configure(config: Record<string, unknown>): Promise<void>;
  /** Stops the model and deletes the folders. Close Codex first. */
  close(): Promise<void>;
}

export async function createTestProfile(options: TestProfileOptions = {}): Promise<TestProfile> {
  // Not the system's temporary folder: Codex's sandbox lets commands write there.
  const parent = join(homedir(), ".cache", "codex-bridge-profiles");
  await mkdir(parent, { recursive: true });
  const root = await realpath(await mkdtemp(join(parent, "p-")));
  const [home, codexHome, workspace] = [join(root, "home"), join(root, "codex"), join(root, "workspace")];
  await Promise.all([home, codexHome, workspace].map((folder) => mkdir(folder)));

  const model = await ScriptedModel.start();
  const defaults = offlineConfig(model.url, options.model === undefined ? "gpt-5.5" : options.model);
  const configure = (config: Record<string, unknown>) =>
    writeFile(join(codexHome, "config.toml"), stringify(mergeConfig(defaults, config)));

  const inherited = Object.entries(process.env).filter(([name]) => !USER_VARIABLES.test(name));
  const env = {
    ...Object.fromEntries(inherited),
    HOME: home,
    USERPROFILE: home,
    CODEX_HOME: codexHome,
    NO_PROXY: "127.0.0.1,localhost",
  };
  const close = async () => {
    await model.close();
    await rm(root, { recursive: true, force: true, maxRetries: 5 });
  };
  await configure(options.config ?? {}).catch(async (error) => {
    await close();
    throw error;
  });
  return { model, root, codexHome, workspace, env, configure, close, [Symbol.asyncDispose]: close };
}

function offlineConfig(url: string, model: string | null): Record<string, unknown> {
  return {
    ...(model !== null && { model }),
    model_provider: "mock",
    check_for_update_on_startup: false,
    model_providers: {
      mock: { name: "mock", base_url: url, wire_api: "responses", request_max_retries: 0, stream_max_retries: 0 },
    },
    analytics: { enabled: false },
    features: { plugins: false, remote_plugin: false, apps: false, unbounded_connection_retries: false },
  };
}
