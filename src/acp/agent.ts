import { dirname } from "node:path";
import type { Log } from "../base/log.js";
import type { CodexEvent } from "../codex/events.js";
import { SessionRecords } from "../session/records.js";
import type { PromptRequest } from "../session/session.js";
import type { Prompt } from "../session/work/prompt.js";
import { UndoStore } from "../undo/store.js";
import { Providers } from "./auth/providers.js";
import { Quota } from "./auth/quota.js";
import { SignIn } from "./auth/sign-in.js";
import type { Backend } from "./backend.js";
import type { Client } from "./client.js";
import { turnMetadata } from "./extensions/metadata.js";
import { PassThrough } from "./extensions/pass-through.js";
import { Lifecycle } from "./lifecycle.js";
import { McpRelay } from "./mcp/relay.js";
import { ClientServers } from "./mcp/servers.js";
import { OpenSessions } from "./open-sessions.js";
import type { AgentFlags, Environment } from "./settings.js";

export interface AgentOptions {
  backend: Backend;
  flags: AgentFlags;
  environment: Environment;
  log: Log;
}

/** The agent behind both versions of ACP, once its client has initialized: one client, one Codex, and their sessions. */
export class Agent {
  readonly sessions: OpenSessions;
  readonly lifecycle: Lifecycle;
  readonly signIn: SignIn;
  readonly quota: Quota;
  readonly servers: ClientServers;
  readonly mcpRelay: McpRelay;
  readonly passThrough: PassThrough;
  #lastOutage = "";

  constructor(
    private readonly options: AgentOptions,
    readonly client: Client,
  ) {
    const { backend, flags, environment, log } = options;
    const records = new SessionRecords(environment.stateDirectory);
    const undoStore = new UndoStore(dirname(environment.stateDirectory));
    const sessions = new OpenSessions(flags.maxSessions);
    const isIdle = () =>
      sessions.all
        .map(({ session }) => session.snapshot())
        .every(({ isBusy, threads }) => !isBusy && threads[0].state.background.length === 0);
    this.sessions = sessions;
    this.signIn = new SignIn({ ...options, client, isIdle }, new Providers(environment.modelProvider, log));
    this.quota = new Quota(backend, client);
    this.mcpRelay = new McpRelay(client, (threadId, itemId) => this.#attribute(threadId, itemId));
    this.servers = new ClientServers({
      relay: this.mcpRelay,
      log,
      environment,
      isRemote: backend.isRemote,
      origin: client.profile.serverSettings,
    });
    this.passThrough = new PassThrough({ backend, client, flags, sessions, records, undoStore });
    this.lifecycle = new Lifecycle({
      ...options,
      client,
      sessions,
      records,
      undoStore,
      servers: this.servers,
      signIn: this.signIn,
      onAnnounced: (session) => this.passThrough.follow(session),
    });
    backend.listener = (event) => this.#observe(event);
  }

  prompt(sessionId: string, request: Omit<PromptRequest, "turn">, meta?: Record<string, unknown> | null): Prompt {
    const { session } = this.sessions.require(sessionId);
    this.signIn.providers.require(session.settings.modelProvider);
    return session.prompt({ ...request, turn: turnMetadata(this.client, meta) });
  }

  #observe(event: CodexEvent): void {
    const { log, backend } = this.options;
    if (event.method === "sdk/connectionLost" || event.method === "sdk/reconnectFailed") {
      // A socket on this machine is tried ten times a second.
      if (event.params.message !== this.#lastOutage || backend.isPrivate || backend.isRemote)
        log.write("warn", event.params.message);
      this.#lastOutage = event.params.message;
    }
    this.signIn.observe(event);
    this.quota.observe(event);
    this.passThrough.observe(event);
  }

  /** The session and tool call that the client knows a thread's item by. What is unknown is left out. */
  async #attribute(threadId: string, itemId: unknown) {
    // The call comes over HTTP, and can overtake the event that announces it. A reply from Codex cannot.
    await (this.sessions.ownerOf(threadId)?.codex ?? (await this.options.backend.codex())).request(
      "thread/loaded/list",
      { limit: 1 },
    );
    if (!this.sessions.ownerOf(threadId))
      await Promise.allSettled(this.sessions.all.map(({ session }) => session.hasThread(threadId)));
    const view = this.sessions.ownerOf(threadId);
    await view?.session.caughtUp();
    const placement = view?.placementOf(threadId);
    const running =
      view?.session
        .snapshot()
        .threads.find(({ id }) => id === threadId)
        ?.runningItems() ?? [];
    const call = running.filter((update) => update.type === "tool").find(({ id }) => id === itemId);
    return placement && { sessionId: placement.sessionId, toolCallId: call && (placement.present?.(call) ?? call).id };
  }
}
