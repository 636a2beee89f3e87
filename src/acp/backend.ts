import { abortable } from "../base/waiting.js";
import { connect } from "../codex/client.js";
import { daemonUrl, isDaemonRunning, startDaemon } from "../codex/connection/daemon.js";
import { type ConnectOptions, isLocalSocket } from "../codex/connection/options.js";
import type { Handlers } from "../codex/connection/server-requests.js";
import type { Listener } from "../codex/events.js";
import type { CodexClient } from "../session/codex-client.js";

export interface BackendOptions extends ConnectOptions {
  /** Sessions go on when the client has left. Without a `url`, they run in Codex's daemon, which is started if need be. */
  shared?: boolean | undefined;
}

/** The agent's Codex. It starts before the rest of the agent has loaded, so this module imports little. */
export class Backend {
  /** Both are filled in by the agent. */
  readonly handlers: Handlers = {};
  listener: Listener = () => {};
  readonly options: ConnectOptions;
  readonly isShared: boolean;
  readonly #connections = new Map<"main" | "daemon", Promise<CodexClient>>();
  readonly #closing = new AbortController();
  #isDaemonDown = false;

  constructor({ shared = false, ...options }: BackendOptions) {
    this.options = options;
    this.isShared = shared;
    this.codex().catch(() => {});
  }

  /** Whether Codex is this process's child, which no other client uses. */
  get isPrivate(): boolean {
    return this.options.url === undefined && !this.isShared;
  }

  /** Whether Codex may run on another machine. */
  get isRemote(): boolean {
    return this.options.url !== undefined && !isLocalSocket(this.options.url);
  }

  /** After a failed start, such as with a broken config.toml, the next call tries again. */
  codex(): Promise<CodexClient> {
    return this.#connection("main", async () => {
      const { handlers, options } = this;
      const usesDaemon = this.isShared && options.url === undefined;
      const onEvent: Listener = (event) => {
        if (event.method === "sdk/connectionLost") this.#isDaemonDown = usesDaemon;
        else if (event.method === "sdk/reconnectSucceeded") this.#isDaemonDown = false;
        options.onEvent?.(event);
        this.listener(event);
      };
      if (usesDaemon) await startDaemon(options);
      const commandEnvironment = this.isShared && !this.isRemote ? options.env : undefined;
      return {
        ...(usesDaemon ? this.#daemonOptions : { apiKey: null, ...options, commandEnvironment }),
        handlers,
        onEvent,
      };
    });
  }

  /** Codex's daemon beside a private Codex, if it is running. */
  async daemon(): Promise<CodexClient | undefined> {
    if (!this.isPrivate || !(await isDaemonRunning(this.options))) return undefined;
    return this.#connection("daemon", async () => this.#daemonOptions);
  }

  /** A daemon that has been stopped is started again only when the client asks for something. */
  wake(): void {
    if (this.#isDaemonDown) startDaemon(this.options).catch(() => {});
  }

  /** Stops reading from Codex until `ready` settles. */
  pauseUntil(ready: Promise<unknown>): void {
    for (const connecting of this.#connections.values())
      connecting.then((codex) => codex.pauseUntil(ready)).catch(() => {});
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.allSettled([...this.#connections.values()].map(async (connecting) => (await connecting).close()));
  }

  get #daemonOptions(): ConnectOptions {
    const { capabilities, requestTimeoutMs, maxFrameBytes, env } = this.options;
    return { url: daemonUrl(this.options), commandEnvironment: env, capabilities, requestTimeoutMs, maxFrameBytes };
  }

  #connection(name: "main" | "daemon", prepare: () => Promise<ConnectOptions>): Promise<CodexClient> {
    const { signal } = this.#closing;
    const connecting =
      this.#connections.get(name) ??
      abortable(prepare(), signal)
        .then((options) => connect({ ...options, experimental: true, recover: true, signal }))
        .catch((error) => {
          this.#connections.delete(name);
          throw error;
        });
    this.#connections.set(name, connecting);
    return connecting;
  }
}
