import { checkSignIn, describeSignedOut } from "../codex/account.js";
import { type Codex, connect } from "../codex/client.js";
import type { Config, JsonValue } from "../codex/generated/protocol.js";
import { switchedOff } from "../codex/mcp-servers.js";
import type { Method } from "../codex/protocol.js";
import type { Thread } from "../codex/thread/thread.js";
import type { Tool } from "../codex/thread/tools.js";
import { CodexError } from "../rpc/errors.js";
import type { EditorOptions } from "./api.js";
import { TOOL_OUTPUT_CONFIG } from "./tool-limits.js";

const MAX_RESTARTS = 3;

/** Codex lists its own tools even when it has no environment to run them in. */
const ALWAYS_OFF = {
  web_search: "disabled",
  notify: [],
  "agents.enabled": false,
  "features.multi_agent": false,
  "features.goals": false,
  "features.image_generation": false,
  "features.browser_use": false,
  "features.computer_use": false,
};
const NO_SHELL = { "features.shell_tool": false, "features.view_image": false, "features.sleep_tool": false };

export const FEATURE_KEYS = {
  apps: "features.apps",
  // Codex's older name for apps.
  connectors: "features.apps",
  plugins: "features.plugins",
  remote_plugin: "features.remote_plugin",
  skill_mcp_dependency_install: "features.skill_mcp_dependency_install",
  orchestrator_mcp: "orchestrator.mcp.enabled",
};

/** Without an environment, no command or patch can run. Codex forgets this when it loads a thread again. */
export const NO_ENVIRONMENT = { environments: [] };

/** What a thread is for. An inline job gets nothing from the allow-lists, and asks no questions. */
export type Purpose = "inline" | "conversation" | "conversationWithShell";

/** One Codex process, started on first use. */
export class Runtime {
  #connecting: Promise<Codex<Method>> | undefined;
  #isSignedIn = false;
  readonly #lifetime = new AbortController();

  constructor(
    private readonly root: string,
    private readonly options: EditorOptions,
  ) {}

  get isClosed(): boolean {
    return this.#lifetime.signal.aborted;
  }

  get signInAdvice(): string {
    return this.options.signInAdvice ?? "Run `codex-bridge login`, then try again.";
  }

  codex(): Promise<Codex<Method>> {
    // It has no handlers, so the client refuses every command, patch and permission of a thread that brings none.
    this.#connecting ??= connect({
      ...this.options.codex,
      experimental: true,
      recover: { maxAttempts: MAX_RESTARTS },
      signal: this.#lifetime.signal,
      onEvent: ({ method, params }) => {
        if (method === "sdk/connectionLost" && !params.willRecover) this.#connecting = undefined;
      },
    }).catch((error) => {
      this.#connecting = undefined;
      throw error;
    });
    return this.#connecting;
  }

  async signedIn(): Promise<Codex<Method>> {
    if (!this.#isSignedIn && (await checkSignIn(await this.codex())).state === "signedOut") {
      // Codex reads its credentials when it starts, and the user may have signed in since.
      await this.restart();
      const signIn = await checkSignIn(await this.codex());
      if (signIn.state === "signedOut") throw new Error(`${describeSignedOut(signIn)} ${this.signInAdvice}`);
    }
    this.#isSignedIn = true;
    return this.codex();
  }

  /** The next use starts a new Codex, and checks its account. */
  async restart(): Promise<void> {
    const connecting = this.#connecting;
    [this.#connecting, this.#isSignedIn] = [undefined, false];
    await (await connecting?.catch(() => undefined))?.close();
  }

  /** An inline job's thread, which is never stored and can act only through these tools. */
  async startJob(instructions: string, tools: Tool[]): Promise<Thread> {
    const codex = await this.signedIn();
    const { userConfig, config } = await this.configFor("inline");
    return codex.startThread({
      cwd: this.root,
      sandbox: "read-only",
      approvalPolicy: "never",
      developerInstructions: [userConfig.developer_instructions, instructions].filter(Boolean).join("\n\n"),
      tools,
      config,
      ephemeral: true,
      ...NO_ENVIRONMENT,
    });
  }

  /** The user's configuration, and what a thread lays over it. */
  async configFor(purpose: Purpose): Promise<{ userConfig: Config; config: Record<string, JsonValue> }> {
    const codex = await this.codex();
    const [{ config: userConfig }, { requirements }] = await Promise.all([
      codex.request("config/read", { cwd: this.root }),
      codex.request("configRequirements/read"),
    ]);
    const [converses, hasShell] = [purpose !== "inline", purpose === "conversationWithShell"];
    const { mcpServers = [], features = [] } = converses ? this.options : {};
    const featuresOn = features.map((name) => FEATURE_KEYS[name]);
    const featuresOff = Object.values(FEATURE_KEYS).filter((key) => !featuresOn.includes(key));
    // The user's hooks may be what guards their commands.
    if (!hasShell && !requirements?.hooks && !requirements?.featureRequirements?.hooks)
      featuresOff.push("features.hooks");
    const config = {
      ...ALWAYS_OFF,
      ...(!hasShell && NO_SHELL),
      ...TOOL_OUTPUT_CONFIG,
      ...Object.fromEntries(featuresOff.map((key) => [key, false])),
      "tools.experimental_request_user_input.enabled": converses,
      "tools.update_plan.enabled": converses,
      mcp_servers: switchedOff(userConfig, (name) => !mcpServers.includes(name)),
      // By default a turn waits only a second for a server that is still starting.
      mcp_optional_startup_grace_ms: 0,
    };
    return { userConfig, config };
  }

  close(): Promise<void> {
    this.#lifetime.abort(new CodexError("closed", "The editor has closed."));
    return this.restart();
  }
}
