import { messageOf } from "../base/errors.js";
import { checkSignIn, describeSignedOut } from "../codex/account.js";
import { type Codex, connect } from "../codex/client.js";
import { switchedOff } from "../codex/mcp-servers.js";
import type { Method } from "../codex/protocol.js";
import type { Thread } from "../codex/thread/thread.js";
import type { Tool } from "../codex/thread/tools.js";
import { CodexError } from "../rpc/errors.js";
import type { EditorOptions } from "./api.js";
import { TOOL_OUTPUT_CONFIG } from "./tool-limits.js";

const MAX_RESTARTS = 3;

/** Codex lists its own tools even when it has no environment to run them in. */
const NO_NATIVE_TOOLS = {
  web_search: "disabled",
  notify: [],
  "agents.enabled": false,
  "features.multi_agent": false,
  "features.goals": false,
  "features.shell_tool": false,
  "features.view_image": false,
  "features.image_generation": false,
  "features.sleep_tool": false,
  "features.browser_use": false,
  "features.computer_use": false,
  "tools.experimental_request_user_input.enabled": false,
};

export const FEATURE_KEYS = {
  apps: "features.apps",
  // Codex's older name for apps.
  connectors: "features.apps",
  plugins: "features.plugins",
  remote_plugin: "features.remote_plugin",
  skill_mcp_dependency_install: "features.skill_mcp_dependency_install",
  orchestrator_mcp: "orchestrator.mcp.enabled",
};

/** For every turn: a resumed thread would otherwise get its shell back. */
export const NO_ENVIRONMENT = { environments: [] };

interface ThreadPlan {
  instructions: string;
  tools: Tool[];
  /** An inline job's: it is never stored, and gets nothing from the allow-lists. */
  ephemeral: boolean;
}

/** One Codex process, started on first use, whose threads can act only through our tools. */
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

  codex(): Promise<Codex<Method>> {
    // It has no handlers, so the client refuses every command, patch and permission that Codex asks about.
    this.#connecting ??= connect({
      ...this.options.codex,
      experimental: true,
      recover: { backfillTurns: 0, maxAttempts: MAX_RESTARTS },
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

  async start(plan: ThreadPlan): Promise<Thread> {
    const codex = await this.#signedIn();
    return codex.startThread({ ...(await this.#confined(codex, plan)), ...NO_ENVIRONMENT, ephemeral: plan.ephemeral });
  }

  async resume(threadId: string, plan: ThreadPlan): Promise<Thread> {
    // A mistake in config.toml must not pass for Codex refusing this thread.
    const preparing = this.#signedIn().then(async (codex) => ({ codex, options: await this.#confined(codex, plan) }));
    const { codex, options } = await preparing.catch((cause) => {
      throw new Error(messageOf(cause), { cause });
    });
    return codex.resumeThread(threadId, options);
  }

  async close(): Promise<void> {
    const connecting = this.#connecting;
    this.#lifetime.abort(new CodexError("closed", "The editor has closed."));
    await (await connecting?.catch(() => undefined))?.close();
  }

  async #signedIn(): Promise<Codex<Method>> {
    const codex = await this.codex();
    if (this.#isSignedIn) return codex;
    const signIn = await checkSignIn(codex);
    if (signIn.state === "signedOut") {
      // Codex reads its credentials when it starts, so a retry needs a new one.
      this.#connecting = undefined;
      await codex.close();
      throw new Error(`${describeSignedOut(signIn)} Run \`codex-bridge login\`, then try again.`);
    }
    this.#isSignedIn = true;
    return codex;
  }

  async #confined(codex: Codex<Method>, { instructions, tools, ephemeral }: ThreadPlan) {
    const [{ config }, { requirements }] = await Promise.all([
      codex.request("config/read", { cwd: this.root }),
      codex.request("configRequirements/read"),
    ]);
    const { mcpServers = [], features = [] } = ephemeral ? {} : this.options;
    const featuresOn = features.map((name) => FEATURE_KEYS[name]);
    const featuresOff = Object.values(FEATURE_KEYS).filter((key) => !featuresOn.includes(key));
    if (!requirements?.hooks && !requirements?.featureRequirements?.hooks) featuresOff.push("features.hooks");
    return {
      cwd: this.root,
      sandbox: "read-only",
      approvalPolicy: "never",
      developerInstructions: [config.developer_instructions, instructions].filter(Boolean).join("\n\n"),
      tools,
      config: {
        ...NO_NATIVE_TOOLS,
        ...TOOL_OUTPUT_CONFIG,
        ...Object.fromEntries(featuresOff.map((key) => [key, false])),
        mcp_servers: switchedOff(config, (name) => !mcpServers.includes(name)),
        // By default a turn waits only a second for a server that is still starting.
        mcp_optional_startup_grace_ms: 0,
      },
    } as const;
  }
}
