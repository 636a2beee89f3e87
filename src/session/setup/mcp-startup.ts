import { abortable } from "../../base/waiting.js";
import type { CodexEvent } from "../../codex/events.js";
import { RpcError } from "../../rpc/errors.js";
import type { CodexClient } from "../codex-client.js";

/** No server can have this name. Codex answers for it once it has said which servers a load is starting. */
const NO_SERVER = "no server";

interface StartupParts {
  codex: CodexClient;
  threadId: string;
  names(): string[];
  /** Resolves once the events that have arrived so far are observed. */
  caughtUp(): Promise<void>;
}

/**
 * Lets a turn wait for the session's own MCP servers. Codex goes on without a server after a second, and its setting for
 * that would make the turn wait for the user's own servers too.
 */
export class McpStartup {
  /** A server whose tools Codex has cached is never here: it starts on first use, and its tools are offered anyway. */
  readonly #starting = new Set([NO_SERVER]);

  constructor(private readonly parts: StartupParts) {}

  observe({ method, params }: CodexEvent): void {
    if (method === "mcpServer/startupStatus/updated") {
      if (params.status === "starting") this.#starting.add(params.name);
      else if (params.status !== "cancelled") this.#starting.delete(params.name);
    } else if (method === "thread/closed" || method === "thread/reverted" || method === "sdk/connectionLost") {
      this.#starting.add(NO_SERVER);
    }
  }

  /** Resolves once each server is ready or has failed. Without servers that is at once. */
  async untilStarted(signal: AbortSignal): Promise<void> {
    const { names, caughtUp } = this.parts;
    while (names().length > 0) {
      await abortable(caughtUp(), signal);
      const name = [NO_SERVER, ...names()].find((candidate) => this.#starting.has(candidate));
      if (!name || !(await this.#waitFor(name, signal))) break;
      this.#starting.delete(name);
    }
  }

  /** Asking is safer than waiting for the event, which a server that is replaced while it starts never sends. */
  async #waitFor(serverName: string, signal: AbortSignal): Promise<boolean> {
    const { codex, threadId } = this.parts;
    // A server has a time limit of its own, which may be longer than a request's.
    const options = serverName === NO_SERVER ? { signal } : { signal, timeoutMs: Number.POSITIVE_INFINITY };
    try {
      await codex.request("mcpServerStatus/list", { threadId, serverName, detail: "toolsAndAuthOnly" }, options);
      return true;
    } catch (error) {
      // If the thread is not loaded, starting the turn loads it or says why not.
      if (error instanceof RpcError) return false;
      throw error;
    }
  }
}
