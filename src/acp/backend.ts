import { connect } from "../codex/client.js";
import type { ConnectOptions } from "../codex/connection/options.js";
import type { Handlers } from "../codex/connection/server-requests.js";
import type { Listener } from "../codex/events.js";
import type { CodexClient } from "../session/codex-client.js";

/** The agent's one Codex. It starts before the rest of the agent has loaded, so this module imports little. */
export class Backend {
  /** Both are filled in by the agent. */
  readonly handlers: Handlers = {};
  listener: Listener = () => {};
  #connecting: Promise<CodexClient> | undefined;
  readonly #closing = new AbortController();

  constructor(readonly options: ConnectOptions) {
    this.codex().catch(() => {});
  }

  get isRemote(): boolean {
    return this.options.url !== undefined;
  }

  /** After a failed start, such as with a broken config.toml, the next call tries again. */
  codex(): Promise<CodexClient> {
    this.#connecting ??= this.#connect().catch((error) => {
      this.#connecting = undefined;
      throw error;
    });
    return this.#connecting;
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#connecting?.then((codex) => codex.close()).catch(() => {});
  }

  #connect(): Promise<CodexClient> {
    const { handlers } = this;
    const { signal } = this.#closing;
    const onEvent: Listener = (event) => this.listener(event);
    return connect({ apiKey: null, ...this.options, experimental: true, recover: true, handlers, signal, onEvent });
  }
}
