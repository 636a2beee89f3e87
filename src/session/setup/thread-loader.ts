import { expandDottedKeys, mergeConfig } from "../../codex/config.js";
import type { Config, JsonValue } from "../../codex/generated/protocol.js";
import { switchedOff, usersServers } from "../../codex/mcp-servers.js";
import type { LoadOptions } from "../../codex/thread/load-requests.js";
import type { Thread } from "../../codex/thread/thread.js";
import { type CodexClient, tellModel } from "../codex-client.js";
import type { SessionRecord } from "../records.js";
import type { EditorFiles } from "./editor-files.js";
import type { Load } from "./wanted.js";

interface LoaderParts {
  codex: CodexClient;
  /** Configuration for every session, above the user's. */
  config: Record<string, JsonValue> | undefined;
  editorFiles: EditorFiles | undefined;
  /** Whether the provider can be asked for summaries of the model's reasoning. */
  givesSummaries: boolean | undefined;
  readConfig(cwd: string): Promise<Config>;
}

export interface LoadedServer {
  /** What Codex calls it. */
  name: string;
  /** Otherwise it is one of the user's. */
  isSessions: boolean;
  /** It completes "configured in …". */
  origin: string;
  startupSeconds?: number | undefined;
}

const USERS_ORIGIN = "Codex's config.toml";

/** Turns a session's setup into what Codex loads its thread with, and keeps that load's MCP servers open. */
export class ThreadLoader {
  #current: { load: Load; servers: LoadedServer[]; close(): Promise<void> } | undefined;

  constructor(private readonly parts: LoaderParts) {}

  /** What Codex calls the session's own MCP servers. */
  get serverNames(): string[] {
    return this.servers.filter(({ isSessions }) => isSessions).map(({ name }) => name);
  }

  /** The MCP servers that are switched on. */
  get servers(): LoadedServer[] {
    return this.#current?.servers ?? [];
  }

  /** The one that the model has been given. */
  get systemPrompt(): SessionRecord["systemPrompt"] {
    return this.#current?.load.systemPrompt;
  }

  /** For a thread that was joined, and so has none of the session's own MCP servers. Returns their names. */
  forgetOwnServers(): string[] {
    const { serverNames } = this;
    if (this.#current) this.#current.servers = this.servers.filter(({ isSessions }) => !isSessions);
    return serverNames;
  }

  /** All that Codex needs for a load, apart from the session's MCP servers. */
  optionsFor(cwd: string, load: Load, userConfig: Config): LoadOptions {
    const { config, editorFiles } = this.parts;
    const { systemPrompt, additionalDirectories = [], overrides } = load;
    const configured = mergeConfig(
      userConfig,
      ...[config, overrides.config].map((layer) => expandDottedKeys(layer) as Config),
    );
    const roots =
      configured.sandbox_mode === "workspace-write" ? configured.sandbox_workspace_write?.writable_roots : [];
    const added = [editorFiles?.instructions, systemPrompt?.mode === "append" && systemPrompt.text].filter(Boolean);
    const options = {
      cwd,
      config: mergeConfig(editorFiles?.config, config),
      // Both replace what the user has configured, so that is repeated here.
      runtimeWorkspaceRoots: [...new Set([cwd, ...additionalDirectories, ...(roots ?? [])])],
      developerInstructions:
        added.length > 0 ? [configured.developer_instructions ?? [], added].flat().join("\n\n") : undefined,
      baseInstructions: systemPrompt?.mode === "override" ? systemPrompt.text : undefined,
    };
    return mergeConfig<LoadOptions>(options, overrides);
  }

  /** Opens the load's MCP servers and has `send` load the thread with them. Only then are the earlier ones closed. */
  async load<Result>(
    cwd: string,
    load: Load,
    userConfig: Config,
    send: (options: LoadOptions, serverNames: string[]) => Promise<Result>,
  ): Promise<Result> {
    const { entries = [], close = async () => {} } = (await load.servers?.open()) ?? {};
    const replaces = load.servers?.replaces;
    const isReplaced = (name: string) =>
      replaces === "all" || (replaces === "sameName" && entries.some((entry) => entry.name === name));
    const taken = new Set(Object.keys(usersServers(userConfig)));
    const own = entries.map(({ name, config }) => [freeName(name, taken), config] as const);
    const servers = { ...switchedOff(userConfig, isReplaced), ...Object.fromEntries(own) };
    const serverNames = own.map(([name]) => name);
    const options = this.optionsFor(cwd, load, userConfig);
    if (Object.keys(servers).length > 0) options.config = mergeConfig(options.config, { mcp_servers: servers });
    // Unasked, no model shows its reasoning. Codex leaves the request out for a model that cannot.
    if (this.parts.givesSummaries && !userConfig.model_reasoning_summary)
      options.config = { model_reasoning_summary: "auto", ...options.config };
    const result = await send(options, serverNames).catch(async (error) => {
      await close();
      throw error;
    });
    await this.close();
    const origin = load.servers?.origin ?? "the session";
    const users = Object.entries(usersServers(userConfig)).filter(
      ([name, { enabled }]) => enabled !== false && !isReplaced(name),
    );
    const loaded = [
      ...users.map(([name]) => ({ name, isSessions: false, origin: USERS_ORIGIN })),
      ...own.map(([name, config]) => ({
        name,
        isSessions: true,
        origin,
        startupSeconds: config.startup_timeout_sec as number | undefined,
      })),
    ];
    this.#current = { load, servers: loaded, close };
    return result;
  }

  /** Once the thread is loaded the change stands, so a later failure goes to `warn`. */
  async reload(thread: Thread, load: Load, warn: (error: unknown) => void): Promise<void> {
    const { cwd } = thread.settings;
    const before = this.#current?.load;
    // Only on the first load: a server that fails later must not keep the session from loading.
    const mustStart = load.servers?.mustStart && load.servers !== before?.servers;
    await this.load(cwd, load, await this.parts.readConfig(cwd), (options, names) => {
      const required = Object.fromEntries(names.map((name) => [name, { required: true }]));
      return thread.reloadOnTrial(options, mustStart ? { mcp_servers: required } : undefined);
    });
    await this.announceSystemPrompt(thread.id, before?.systemPrompt).catch(warn);
  }

  /** Codex reads developer instructions only when it builds a context anew, so a changed prompt is also added to it. */
  async announceSystemPrompt(threadId: string, before: SessionRecord["systemPrompt"]): Promise<void> {
    const { mode, text } = this.#current?.load.systemPrompt ?? {};
    if (mode !== "append" || !text || text === before?.text) return;
    await tellModel(this.parts.codex, threadId, text);
  }

  async close(): Promise<void> {
    await this.#current?.close();
  }
}

/** Codex takes few characters in a name, and would merge two servers of one name into a broken third. */
function freeName(wanted: string, taken: Set<string>): string {
  const base = wanted
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/[^\w-]+/g, "_");
  let name = base;
  for (let suffix = 2; taken.has(name); suffix++) name = `${base}_${suffix}`;
  taken.add(name);
  return name;
}
