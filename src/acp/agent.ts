import { messageOf } from "../base/errors.js";
import type { HandlerContext } from "../codex/connection/server-requests.js";
import type { CodexEvent } from "../codex/events.js";
import type { ServerMethod } from "../codex/protocol.js";
import { type AuthMethod, authMethods } from "./auth/methods.js";
import { Providers } from "./auth/providers.js";
import { SignIn } from "./auth/sign-in.js";
import type { Backend } from "./backend.js";
import type { Client } from "./client.js";
import type { Context } from "./context.js";
import { invalidParams, invalidRequest, toRequestError } from "./errors.js";
import { callBack, passedOn } from "./extensions/callbacks.js";
import { describeExtension } from "./extensions/requests.js";
import type { ServerRequest } from "./interactions/interactions.js";
import type { Log } from "./log.js";
import { Lifecycle } from "./session/lifecycle.js";
import { SessionRecords } from "./session/records.js";
import { Router } from "./session/router.js";
import type { AgentFlags, Environment } from "./settings.js";

const SERVER_METHODS: ServerMethod[] = [
  "item/commandExecution/requestApproval",
  "item/fileChange/requestApproval",
  "item/permissions/requestApproval",
  "item/tool/requestUserInput",
  "item/tool/call",
  "mcpServer/elicitation/request",
  "account/chatgptAuthTokens/refresh",
  "attestation/generate",
];

/** The agent behind both versions of ACP: one client, one Codex, and the sessions between them. */
export class Agent {
  readonly sessions: Router;
  readonly lifecycle: Lifecycle;
  readonly signIn: SignIn;
  #client: Client | undefined;
  #context: Context | undefined;
  #hasServed = false;

  constructor(
    readonly backend: Backend,
    readonly flags: AgentFlags,
    readonly environment: Environment,
    readonly log: Log,
  ) {
    const connected = () => this.connected();
    this.sessions = new Router(flags.maxSessions);
    const isIdle = () =>
      this.sessions.all.every(
        ({ foreground, conversation }) => !foreground.isBusy && conversation.background.length === 0,
      );
    this.signIn = new SignIn(connected, backend, new Providers(environment.modelProvider, log), isIdle);
    this.lifecycle = new Lifecycle(connected, this.sessions, this.signIn);
    backend.listen((event) => this.#observe(event));
    for (const method of SERVER_METHODS) {
      const handler = (params: unknown, call: HandlerContext) =>
        this.#answer({ method, params } as ServerRequest, call);
      Object.assign(backend.handlers, { [method]: handler });
    }
  }

  /** Takes on the client, without waiting for Codex: some editors hide an error in `initialize`. */
  initialize(client: Client): { authMethods: AuthMethod[]; capabilitiesMeta: Record<string, unknown> } {
    if (this.#hasServed) throw invalidRequest("initialize can be repeated only before any other request.");
    if (this.backend.options.capabilities?.requestAttestation && !client.features.codex?.serverRequests) {
      throw invalidParams(
        "--backend-capabilities asks for attestation, which needs serverRequests: true in _meta.codex.",
      );
    }
    this.#client = client;
    return {
      authMethods: authMethods(client.features, this.environment, this.backend.isRemote),
      capabilitiesMeta: { codex: describeExtension(this.flags) },
    };
  }

  /** Runs a request's handler, and turns whatever it throws into an ACP error without secrets. */
  async serve<Result>(method: string, handle: () => Result | Promise<Result>): Promise<Result> {
    this.#hasServed = true;
    this.log.write("debug", `Request ${method}`);
    try {
      return await handle();
    } catch (thrown) {
      const error = toRequestError(thrown);
      error.message = this.log.redact(error.message);
      this.log.write(error.code === -32603 ? "error" : "info", `${method} failed: ${error.message}`);
      throw error;
    }
  }

  async connected(): Promise<Context> {
    const codex = await this.backend.codex();
    if (!this.#client) throw invalidRequest("The first request must be initialize.");
    this.#context ??= {
      codex,
      isRemote: this.backend.isRemote,
      client: this.#client,
      flags: this.flags,
      environment: this.environment,
      records: new SessionRecords(this.environment.stateDirectory),
      log: this.log,
      signIn: this.signIn,
      mcpOperations: new Map(),
      eventStreams: new Map(),
      attribute: (threadId, itemId) => this.#attribute(threadId, itemId),
    };
    return this.#context;
  }

  cancel(sessionId: string): void {
    void this.sessions.ownerOf(sessionId)?.cancel(sessionId);
  }

  /** A notification from one of the client's MCP servers, about a request that is still open. */
  notifyMcp({
    serverId,
    requestId,
    method,
    params,
  }: {
    serverId: string;
    requestId: string;
    method: string;
    params?: unknown;
  }) {
    const operation = this.#context?.mcpOperations.get(requestId);
    if (operation?.serverId === serverId) operation.notify({ method, params: params ?? undefined });
  }

  #observe(event: CodexEvent): void {
    if (event.method === "sdk/connectionLost" || event.method === "sdk/reconnectFailed") {
      this.log.write("warn", event.params.message);
      const restored = this.signIn.restore();
      restored.catch((error) => this.log.write("error", `Codex was not signed in again: ${messageOf(error)}`));
      for (const { foreground } of this.sessions.all) void foreground.after(restored).catch(() => {});
    } else if (event.method === "account/updated" && this.#context) {
      void this.signIn.publishStatus();
    }
    this.sessions.route(event, this.#context);
  }

  async #answer(request: ServerRequest, call: HandlerContext): Promise<unknown> {
    const context = await this.connected();
    if (!("threadId" in request.params)) {
      // These hand out the account's tokens, or vouch for the machine.
      if (!this.flags.allowHostMethods || !context.client.features.codex?.serverRequests) return undefined;
      const signal = AbortSignal.timeout(this.flags.interactionTimeoutSeconds * 1000);
      return callBack(context, null, call.requestId, request, signal).catch((error) => Promise.reject(passedOn(error)));
    }
    const { threadId } = request.params;
    const session = await this.sessions.findOwner(threadId, context);
    // The client must have seen the tool call that it is asked about.
    await session?.inbox.caughtUp();
    const conversation = session?.conversationOf(threadId);
    if (!session || !conversation || call.signal.aborted) return undefined;
    return session.interactions.answer(conversation, request, call);
  }

  async #attribute(threadId: string, itemId: unknown) {
    const context = await this.connected();
    const session = await this.sessions.findOwner(threadId, context);
    // The call comes over HTTP, and can overtake the event that announces it. A reply from Codex cannot.
    await context.codex.request("thread/loaded/list", { limit: 1 });
    await session?.inbox.caughtUp();
    const conversation = session?.conversationOf(threadId);
    if (!conversation) return undefined;
    const [call] = conversation.timeline.openToolCalls(({ id }) => id === itemId);
    const { sessionId, present } = conversation.placement;
    return { sessionId, toolCallId: call && (present?.(call) ?? call).id };
  }
}
