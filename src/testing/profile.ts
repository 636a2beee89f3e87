import { mkdir, mkdtemp, realpath, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { stringify } from "smol-toml";
import { mergeConfig } from "../codex/config.js";
import type { ScriptedAccount } from "./account/account.js";
import type { StartedAccount } from "./account/start.js";
import { ScriptedModel, type ScriptedModelOptions, scriptOf } from "./model.js";

/** Anything that could lead Codex or this package to the user's own account, files or settings. */
const USER_VARIABLES =
  /^(CODEX_|OPENAI_|XDG_|APP_SERVER_LOGS$|DEFAULT_AUTH_REQUEST$|INITIAL_AGENT_MODE$|MODEL_PROVIDER$)/;

export interface TestProfileOptions extends ScriptedModelOptions {
  /** Defaults to `gpt-5.5`. `null` leaves the choice to Codex, whose default model works in code mode. */
  model?: string | null;
  /** Merged into the profile's config.toml. */
  config?: Record<string, unknown>;
  /** Runs Codex on its built-in provider, signed in to a scripted account. Otherwise it has a custom provider. */
  account?: "chatgpt" | "api-key";
  /** With `account`: `false` starts Codex signed out. */
  signedIn?: boolean;
  /** With `account`: how Codex reaches the model. Defaults to `websocket`, as with OpenAI. */
  transport?: "websocket" | "https";
}

/** A throwaway Codex profile whose only model provider is a scripted model. */
export interface TestProfile extends AsyncDisposable {
  readonly model: ScriptedModel;
  /** Set if the option `account` was. */
  readonly account?: ScriptedAccount;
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

export function createTestProfile(
  options: TestProfileOptions & { account: "chatgpt" | "api-key" },
): Promise<TestProfile & { readonly account: ScriptedAccount }>;
export function createTestProfile(options?: TestProfileOptions): Promise<TestProfile>;
export async function createTestProfile(options: TestProfileOptions = {}): Promise<TestProfile> {
  checkChoice("account", options.account, ["chatgpt", "api-key"]);
  checkChoice("transport", options.transport, ["websocket", "https"]);
  // Bun's HTTPS server cannot answer Codex's request for a WebSocket, so a turn would hang.
  if (options.account && process.versions.bun) throw new Error("A scripted account needs Node, not Bun.");
  // Not the system's temporary folder: Codex's sandbox lets commands write there.
  const parent = join(homedir(), ".cache", "codex-bridge-profiles");
  await mkdir(parent, { recursive: true });
  const root = await realpath(await mkdtemp(join(parent, "p-")));
  const [home, codexHome, workspace] = [join(root, "home"), join(root, "codex"), join(root, "workspace")];
  await Promise.all([home, codexHome, workspace].map((folder) => mkdir(folder)));

  const model = await ScriptedModel.start(options);
  let started: StartedAccount | undefined;
  const configure = (config: Record<string, unknown>) => {
    const provider = started?.config ?? customProvider(model.url);
    const merged = mergeConfig(offlineConfig(options.model), provider, config);
    return writeFile(join(codexHome, "config.toml"), stringify(merged));
  };
  const close = async () => {
    await Promise.all([model.close(), started?.close()]);
    await rm(root, { recursive: true, force: true, maxRetries: 5 });
  };
  try {
    const { account: kind, signedIn = true, transport = "websocket" } = options;
    if (kind) {
      const { startAccount } = await import("./account/start.js");
      started = await startAccount(scriptOf(model), { kind, signedIn, transport, codexHome });
    }
    await configure(options.config ?? {});
  } catch (error) {
    await close();
    throw error;
  }

  const inherited = Object.entries(process.env).filter(([name]) => !USER_VARIABLES.test(name));
  const env = {
    ...Object.fromEntries(inherited),
    HOME: home,
    USERPROFILE: home,
    CODEX_HOME: codexHome,
    NO_PROXY: "127.0.0.1,localhost",
    no_proxy: "127.0.0.1,localhost",
    ...started?.env,
  };
  const account = started?.account;
  return { model, account, root, codexHome, workspace, env, configure, close, [Symbol.asyncDispose]: close };
}

function checkChoice(option: string, value: string | undefined, choices: string[]): void {
  if (value === undefined || choices.includes(value)) return;
  throw new TypeError(`The option ${option} is "${choices.join('" or "')}", not ${JSON.stringify(value)}.`);
}

function offlineConfig(model: string | null = "gpt-5.5"): Record<string, unknown> {
  return {
    ...(model !== null && { model }),
    check_for_update_on_startup: false,
    analytics: { enabled: false },
    features: { plugins: false, remote_plugin: false, apps: false, unbounded_connection_retries: false },
  };
}

function customProvider(url: string): Record<string, unknown> {
  const mock = { name: "mock", base_url: url, wire_api: "responses", request_max_retries: 0, stream_max_retries: 0 };
  return { model_provider: "mock", model_providers: { mock } };
}
