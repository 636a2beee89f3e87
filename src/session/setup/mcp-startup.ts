import { randomUUID } from "node:crypto";
import { cleanDiagnostic } from "../../base/redaction.js";
import { abortable, MAX_TIMER_MS, settlesWithin } from "../../base/waiting.js";
import type { CodexEvent } from "../../codex/events.js";
import { RpcError } from "../../rpc/errors.js";
import type { CodexClient } from "../codex-client.js";
import { codeSpan } from "../projection/messages.js";
import { configuredIn, notice } from "../projection/notices.js";
import type { Notice } from "../updates.js";
import type { LoadedServer } from "./thread-loader.js";

/** No server can have this name. Codex answers for it once it has said which servers a load is starting. */
const NO_SERVER = "no server";
/** A turn waits this long, unless a server's `startup_timeout_sec` asks for longer. Codex adds up to a second. */
const DEFAULT_WAIT_SECONDS = 3.5;
/** Most servers start within this time, and need no word. */
const SILENT_WAIT_MS = 500;

interface StartupParts {
  codex: CodexClient;
  threadId: string;
  servers(): LoadedServer[];
  notify(notice: Notice): void;
  redact(text: string): string;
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
  readonly #statuses = new Map<string, string>();
  readonly #errors = new Map<string, string | null>();

  constructor(private readonly parts: StartupParts) {}

  /** The status of each enabled server, the user's own included, as far as Codex has told. */
  get known(): Map<string, string> {
    return new Map([...this.parts.servers().map(({ name }) => [name, "not started"] as const), ...this.#statuses]);
  }

  /** Why a server has failed to start, and where it is configured. */
  failureOf(name: string): string | undefined {
    if (this.#statuses.get(name) !== "failed") return undefined;
    const { origin } = this.parts.servers().find((server) => server.name === name) ?? {};
    const cause = this.parts.redact(cleanDiagnostic(this.#errors.get(name) ?? "no reason given"));
    return codeSpan(cause) + configuredIn(origin);
  }

  observe({ method, params }: CodexEvent): void {
    if (method === "mcpServer/startupStatus/updated") {
      if (params.status !== "cancelled") this.#statuses.set(params.name, params.status);
      if (params.status === "failed") this.#errors.set(params.name, params.error);
      if (params.status === "starting") this.#starting.add(params.name);
      else if (params.status !== "cancelled") this.#starting.delete(params.name);
    } else if (method === "thread/closed" || method === "thread/reverted" || method === "sdk/connectionLost") {
      this.#starting.add(NO_SERVER);
      this.#statuses.clear();
    }
  }

  /** Resolves once each server is ready, has failed, or has had its time. A server gets that time only once. */
  async untilStarted(signal: AbortSignal): Promise<void> {
    const servers = this.parts.servers().filter(({ isSessions }) => isSessions);
    if (servers.length === 0) return;
    await abortable(this.parts.caughtUp(), signal);
    if (this.#starting.has(NO_SERVER)) {
      if (!(await this.#ask(NO_SERVER, signal))) return;
      this.#starting.delete(NO_SERVER);
      await abortable(this.parts.caughtUp(), signal);
    }
    await Promise.all(
      servers.filter(({ name }) => this.#starting.has(name)).map((server) => this.#waitFor(server, signal)),
    );
    await abortable(this.parts.caughtUp(), signal);
  }

  async #waitFor({ name, origin, startupSeconds = 0 }: LoadedServer, signal: AbortSignal): Promise<void> {
    const series = randomUUID();
    const tell = (severity: Notice["severity"], title: string) =>
      this.parts.notify({ ...notice(severity, title), series });
    const answered = this.#ask(name, signal);
    if (!(await settlesWithin(answered, SILENT_WAIT_MS))) {
      tell("info", `Waiting for the MCP server ${name} to start`);
      const seconds = Math.max(DEFAULT_WAIT_SECONDS, startupSeconds);
      if (!(await settlesWithin(answered, Math.min(seconds * 1000 - SILENT_WAIT_MS, MAX_TIMER_MS)))) {
        this.#starting.delete(name);
        return tell("warning", `Going on without the MCP server ${name}${configuredIn(origin)}`);
      }
      tell("info", `Waited for the MCP server ${name}`);
    }
    if (await answered) this.#starting.delete(name);
  }

  /** Asking is safer than waiting for the event, which a server that is replaced while it starts never sends. */
  async #ask(serverName: string, signal: AbortSignal): Promise<boolean> {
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
