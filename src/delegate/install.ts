import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { promisify } from "node:util";
import { cleanDiagnostic } from "../base/redaction.js";
import { codexCommand } from "../workspace/codex-command.js";
import { loadAgents, neededEnvVars } from "./agents/catalog.js";
import {
  type CommandLine,
  commandFor,
  DELEGATED_MARK,
  dataFolder,
  MARKETPLACE_NAME,
  PLUGIN_ID,
  PLUGIN_NAME,
  programsFolder,
} from "./installation.js";

export interface InstallOptions {
  codexHome: string;
  codexPath: string;
  /** The folder of the built plugin. */
  source: string;
  /** How Codex starts the plugin's program, from the plugin's folder. */
  launch: CommandLine;
  env?: Record<string, string>;
}

export interface PluginState {
  state: "current" | "outdated" | "disabled" | "absent";
  /** The installed version. */
  version?: string;
}

/** Returns the folder into which Codex copied the plugin. */
export async function installPlugin(options: InstallOptions): Promise<string> {
  // Stopping a job relies on process groups, and on telling a process from a later one with the same id.
  if (process.platform === "win32") throw new Error("Delegation needs Linux or macOS. On Windows, use WSL.");
  const files = await pluginFiles(options);
  await mkdir(options.codexHome, { recursive: true, mode: 0o700 });
  if (/^plugins\s.*\bfalse$/m.test(await runCodex(options, ["features", "list"]))) {
    throw new Error(
      `Plugins are turned off in Codex. Run \`${codexCommand()} features enable plugins\`, then install again.`,
    );
  }
  // Codex keeps reading a marketplace, so this one must outlast the package, which may sit in npx's cache.
  const marketplace = marketplaceFolder(options.codexHome);
  const source = { source: "local", path: `./${PLUGIN_NAME}` };
  const catalogue = { name: MARKETPLACE_NAME, plugins: [{ name: PLUGIN_NAME, source }] };
  await rm(marketplace, { recursive: true, force: true });
  await put(join(marketplace, ".agents", "plugins", "marketplace.json"), JSON.stringify(catalogue));
  for (const [name, content] of files) await put(join(marketplace, PLUGIN_NAME, name), content);

  await runCodex(options, ["plugin", "marketplace", "add", marketplace]);
  return JSON.parse(await runCodex(options, ["plugin", "add", PLUGIN_ID, "--json"])).installedPath;
}

/** Returns whether there was anything to remove. Jobs and settings stay. */
export async function uninstallPlugin(options: InstallOptions): Promise<boolean> {
  const marketplace = marketplaceFolder(options.codexHome);
  if (!existsSync(marketplace) && !existsSync(cacheFolder(options.codexHome))) return false;
  await runCodex(options, ["plugin", "remove", PLUGIN_ID]);
  await runCodex(options, ["plugin", "marketplace", "remove", MARKETPLACE_NAME]).catch((error: Error) => {
    if (!error.message.includes("is not configured")) throw error;
  });
  for (const folder of [marketplace, programsFolder(options.codexHome)])
    await rm(folder, { recursive: true, force: true });
  return true;
}

/** `outdated` means that installing again would change a file. Without the plugin's folder, Codex is not even run. */
export async function inspectPlugin(options: InstallOptions): Promise<PluginState> {
  const cache = cacheFolder(options.codexHome);
  if (!existsSync(cache)) return { state: "absent" };
  // Signed in, Codex would ask its online catalogue too.
  const signedOut = ["-c", 'cli_auth_credentials_store="ephemeral"'];
  const listing = await runCodex(options, [
    ...signedOut,
    "plugin",
    "list",
    "--json",
    "--marketplace",
    MARKETPLACE_NAME,
  ]);
  const { installed } = JSON.parse(listing) as {
    installed: Array<{ pluginId: string; version: string; enabled: boolean }>;
  };
  const plugin = installed.find(({ pluginId }) => pluginId === PLUGIN_ID);
  if (!plugin?.enabled) return { state: "disabled", version: plugin?.version };
  const { version } = plugin;
  for (const [name, content] of await pluginFiles(options)) {
    const copy = await readFile(join(cache, version, name), "utf8").catch(() => undefined);
    if (copy !== content) return { state: "outdated", version };
  }
  return { state: "current", version };
}

/** The built plugin, with what depends on this machine filled in. */
async function pluginFiles({ source, codexHome, launch, env = {} }: InstallOptions): Promise<Map<string, string>> {
  const files = new Map<string, string>();
  for (const entry of await readdir(source, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    if (entry.isFile()) files.set(relative(source, path), await readFile(path, "utf8"));
  }
  const [command, ...args] = commandFor("server", launch);
  const env_vars = [...neededEnvVars(await loadAgents(codexHome)), DELEGATED_MARK];
  const { mcpServers } = JSON.parse(files.get(".mcp.json") ?? "");
  Object.assign(mcpServers[PLUGIN_NAME], { command, args, env, env_vars });
  return files.set(".mcp.json", `${JSON.stringify({ mcpServers }, null, 2)}\n`);
}

async function put(path: string, content: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await writeFile(path, content, { mode: 0o600 });
}

function marketplaceFolder(codexHome: string): string {
  return join(dataFolder(codexHome), "marketplace");
}

function cacheFolder(codexHome: string): string {
  return join(codexHome, "plugins", "cache", MARKETPLACE_NAME, PLUGIN_NAME);
}

async function runCodex({ codexPath, codexHome }: InstallOptions, args: string[]): Promise<string> {
  try {
    const env = { ...process.env, CODEX_HOME: codexHome };
    return (await promisify(execFile)(codexPath, args, { env, windowsHide: true })).stdout;
  } catch (cause) {
    const { stderr, message } = cause as { stderr?: string; message: string };
    const reason = cleanDiagnostic(stderr || message);
    throw new Error(`\`codex ${args.join(" ")}\` failed: ${reason}`, { cause });
  }
}
