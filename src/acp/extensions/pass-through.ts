import { RequestError } from "@agentclientprotocol/sdk/experimental/v2/unstable";
import * as z from "zod";
import type { HandlerContext } from "../../codex/connection/server-requests.js";
import { type CodexEvent, threadIdOf } from "../../codex/events.js";
import type { Method } from "../../codex/protocol.js";
import type { SettingsChange } from "../../codex/settings.js";
import { RpcError } from "../../rpc/errors.js";
import { invalidParams, invalidRequest, quote } from "../../session/errors.js";
import type { SessionRecords } from "../../session/records.js";
import type { Session } from "../../session/session.js";
import type { UndoStore } from "../../undo/store.js";
import type { Backend } from "../backend.js";
import type { Client } from "../client.js";
import { callBack, passedOn, selects } from "../codex-extension.js";
import { parseParams } from "../errors.js";
import type { OpenSessions } from "../open-sessions.js";
import { type AgentFlags, UNATTENDED_TIMEOUT_SECONDS } from "../settings.js";
import type { SessionView } from "../view/session-view.js";
import { THREAD_FIELDS, TURN_FIELDS } from "./metadata.js";
import { classOf, METHOD_CLASSES, ROLLBACK } from "./methods.js";
import { resetHistory } from "./reset.js";

const MAX_EVENT_STREAMS = 1024;
/** The events without a thread that tell nothing of the account, the host's files or its processes. */
const GLOBAL_EVENTS = new Set(["warning", "configWarning", "deprecationNotice", "skills/changed", "app/list/updated"]);
/** These hand out the account's tokens, or vouch for the machine. */
const HOST_REQUESTS = ["account/chatgptAuthTokens/refresh", "attestation/generate"];

const zRequest = z.object({
  version: z.literal(1),
  sessionId: z.string().nullish(),
  method: z.string(),
  params: z.record(z.string(), z.unknown()).nullish(),
});

type Params = Record<string, unknown>;

interface PassThroughParts {
  backend: Backend;
  client: Client;
  flags: AgentFlags;
  sessions: OpenSessions;
  records: SessionRecords;
  undoStore: UndoStore;
}

/** What `initialize` publishes in `capabilities._meta.codex`. */
export function describeExtension({ allowHostMethods }: AgentFlags) {
  const { session, descendantRead, global, host } = METHOD_CLASSES;
  return {
    version: 1,
    sessionMethods: [...session, ROLLBACK, ...descendantRead],
    descendantReadMethods: descendantRead,
    globalMethods: global,
    hostMethods: host,
    hostMethodsAllowed: allowHostMethods,
    threadFields: THREAD_FIELDS,
    turnFields: TURN_FIELDS,
  };
}

/** Passes Codex's own requests and events between it and a client that has negotiated the Codex extension. */
export class PassThrough {
  /** The session that started each MCP event stream, by subscription id. */
  readonly #streams = new Map<string, SessionView>();

  constructor(private readonly parts: PassThroughParts) {
    for (const method of HOST_REQUESTS) {
      const handler = (params: unknown, { requestId }: HandlerContext) =>
        this.#askClient({ method, params, requestId });
      Object.assign(parts.backend.handlers, { [method]: handler });
    }
  }

  /** Serves `_codex/request`. Codex's result or error is the response, unchanged. */
  async request(request: unknown): Promise<unknown> {
    const { backend, client, sessions, records } = this.parts;
    if (!client.features.codex) {
      throw new RequestError(-32601, "_codex/request needs the Codex extension. Negotiate it in initialize.");
    }
    const { sessionId, method, params } = parseParams(zRequest, request, "params");
    const view = sessionId ? sessions.require(sessionId) : undefined;
    const codex = view?.codex ?? (await backend.codex());
    await this.#authorize(method, view, params ?? {});
    const send = () => codex.request(method as Method, (params ?? undefined) as never);
    try {
      if (method === "thread/delete") {
        await sessions.close(String(params?.threadId));
        const result = await send();
        await records.erase(String(params?.threadId));
        await this.parts.undoStore.forget(String(params?.threadId));
        return result;
      }
      if (view && (method === "thread/revert" || method === ROLLBACK))
        return await resetHistory(view, client, codex, method, params ?? {});
      return await (view ? this.#sendInSession(view, method, params ?? {}, send) : send());
    } catch (error) {
      throw error instanceof RpcError ? new RequestError(error.rpc.code, error.rpc.message, error.rpc.data) : error;
    }
  }

  /** Passes on the events of a session's threads, in order with its updates. */
  follow(session: Session): void {
    if (!this.parts.client.features.codex?.events.length) return;
    session.subscribe({ event: (event) => threadIdOf(event) && this.#forward(session.id, event) });
  }

  /** Passes on the events that are about no thread. */
  observe(event: CodexEvent): void {
    if (this.parts.client.features.codex && !threadIdOf(event)) this.#forward(null, event);
  }

  #forward(owner: string | null, event: CodexEvent): void {
    const { client, flags } = this.parts;
    const { method, params } = event;
    if (method.startsWith("sdk/") || !selects(client.features.codex?.events ?? [], method)) return;
    const isStream = event.method === "mcpServer/event/stream/notification";
    const sessionId = isStream ? this.#openStreams.get(event.params.subscriptionId)?.session.id : owner;
    if (sessionId === undefined) return;
    if (sessionId === null && !GLOBAL_EVENTS.has(method) && !flags.allowHostMethods) return;
    client.notify("_codex/event", { version: 1, sessionId, method, params });
  }

  get #openStreams(): Map<string, SessionView> {
    for (const [id, view] of this.#streams)
      if (this.parts.sessions.find(view.session.id) !== view) this.#streams.delete(id);
    return this.#streams;
  }

  async #askClient(request: Parameters<typeof callBack>[2]): Promise<unknown> {
    const { client, flags } = this.parts;
    if (!flags.allowHostMethods || !client.features.codex?.serverRequests) return undefined;
    const signal = AbortSignal.timeout((flags.interactionTimeoutSeconds ?? UNATTENDED_TIMEOUT_SECONDS) * 1000);
    return callBack(client, null, request, signal).catch((error) => Promise.reject(passedOn(error)));
  }

  async #authorize(method: string, view: SessionView | undefined, params: Params): Promise<void> {
    const threadId = params.threadId ?? undefined;
    // Without a thread, a resource is read from the user's own servers.
    const methodClass = method === "mcpServer/resource/read" && threadId === undefined ? "host" : classOf(method);
    if (!methodClass) throw new RequestError(-32601, `Codex has no method ${quote(method)} that this agent knows.`);
    if (methodClass === "lifecycle")
      throw invalidRequest(`${method} cannot be called directly. Use ACP's session methods.`);
    if (methodClass === "host" && !this.parts.flags.allowHostMethods) {
      throw invalidRequest(`${method} acts on the host, so the agent must be started with --allow-host-methods.`);
    }
    if (method === "mcpServer/event/stream/stop") {
      if (view && this.#openStreams.get(String(params.subscriptionId)) === view) return;
      throw invalidParams("This session has no such event stream.");
    }
    const needsThread = methodClass === "session" || methodClass === "descendantRead";
    // A closed session can be deleted too.
    if ((!needsThread && threadId === undefined) || method === "thread/delete") return;
    if (!view) throw invalidParams(`${method} needs the sessionId of an open session.`);
    if (threadId === view.session.id) return;
    if (methodClass === "descendantRead" && typeof threadId === "string" && (await view.session.hasThread(threadId)))
      return;
    throw invalidParams(`params.threadId must name the session's own thread, not ${quote(threadId)}.`);
  }

  async #sendInSession(
    view: SessionView,
    method: string,
    params: Params,
    send: () => Promise<unknown>,
  ): Promise<unknown> {
    const streams = this.#openStreams;
    const subscriptionId = String(params.subscriptionId);
    switch (method) {
      case "thread/settings/update": {
        const { threadId: _, ...change } = params;
        await view.session.configure({ type: "settings", change: change as SettingsChange });
        return {};
      }
      case "mcpServer/event/stream/start":
        if (streams.has(subscriptionId)) throw invalidParams("That subscriptionId is in use.");
        if (streams.size >= MAX_EVENT_STREAMS)
          throw invalidRequest(`${MAX_EVENT_STREAMS} event streams are already open.`);
        streams.set(subscriptionId, view);
        return send().catch((error) => {
          streams.delete(subscriptionId);
          throw error;
        });
      case "mcpServer/event/stream/stop":
        return send().finally(() => streams.delete(subscriptionId));
      default:
        return send();
    }
  }
}
