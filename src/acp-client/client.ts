import { Readable, Writable } from "node:stream";
import { type AnyMessage, type ClientConnection, client, ndJsonStream, RequestError } from "@agentclientprotocol/sdk";
import type { Child } from "../base/child.js";
import { abortable, type Deferred, deferred } from "../base/waiting.js";
import { BRIDGE_VERSION } from "../codex/version.js";
import { AgentError, UNSUPPORTED_VERSION } from "./errors.js";
import {
  Initialized,
  type ListedSession,
  Session,
  SessionList,
  type SessionOption,
  type SessionUpdate,
  TurnEnd,
  UpdateMessage,
} from "./messages.js";

/** A replay can hold the user's own screenshots. */
const MAX_MESSAGE_BYTES = 256 * 1024 * 1024;
const CATEGORIES: Record<string, string> = { model: "model", effort: "thought_level" };

interface SessionStart {
  cwd: string;
  resume?: string | undefined;
  additionalDirectories?: string[] | undefined;
  /** What only some agents read. */
  meta?: object | undefined;
}

/** One session with an ACP v1 or v2 agent in a child process. It lends the agent no files or terminals. */
export abstract class AcpClient {
  sessionId = "";
  #isV2 = false;
  #resumeMethod: string | undefined;
  #session: Session = {};
  #isBusy = false;
  #turnEnd: Deferred<TurnEnd> | undefined;
  readonly #connection: ClientConnection;

  constructor({ stdin, stdout }: Child, maxMessageBytes = MAX_MESSAGE_BYTES) {
    const input = Readable.toWeb(stdout) as ReadableStream<Uint8Array>;
    const { readable, writable } = ndJsonStream(Writable.toWeb(stdin), input, { maxMessageBytes });
    // Updates bypass the SDK, which would drop those of the other version, and could deliver one after its response.
    const withoutUpdates = new TransformStream<AnyMessage, AnyMessage>({
      transform: (message, rest) => {
        const params = UpdateMessage.safeParse(message).data?.params;
        if (params) this.#receive(params.update, params.sessionId === this.sessionId);
        else if ("method" in message && !("id" in message) && message.method.startsWith("_")) {
          this.observeExtension(message.method, message.params);
        } else rest.enqueue(message);
      },
    });
    this.#connection = client()
      .onRequest("*", async ({ method, params, signal }) => {
        if (method !== "session/request_permission") throw RequestError.methodNotFound(method);
        const optionId = await this.choose(params, signal);
        return { outcome: optionId ? { outcome: "selected", optionId } : { outcome: "cancelled" } };
      })
      .connect({ readable: readable.pipeThrough(withoutUpdates), writable });
  }

  /** An update that is not of this session is a subagent's. */
  protected abstract observe(update: SessionUpdate, isOwn: boolean): void;

  /** A notification that only some agents send. */
  protected observeExtension(_method: string, _params: unknown): void {}

  /** The id of the option that answers a permission request. The signal aborts when the agent withdraws it. */
  protected abstract choose(request: unknown, signal: AbortSignal): Promise<string | undefined>;

  get canResume(): boolean {
    return this.#resumeMethod !== undefined;
  }

  get isClosed(): boolean {
    return this.#connection.signal.aborted;
  }

  /** Speaks v2 instead of the preferred v1 to an agent that has nothing else. Returns the agent's own version. */
  async initialize(name: string, preferred: 1 | 2, v2Capabilities?: object): Promise<string | undefined> {
    const info = { name, version: BRIDGE_VERSION };
    // Without notices, a v1 agent sends its warnings as if the model had said them.
    const v1 = { clientInfo: info, clientCapabilities: { session: { notices: {} } } };
    const offer = (protocolVersion: number) =>
      this.#request("initialize", {
        protocolVersion,
        ...(protocolVersion === 1 ? v1 : { info, capabilities: v2Capabilities }),
      });
    const answer = await offer(preferred).catch((error) => {
      if (preferred === 1 && error instanceof AgentError && error.code === UNSUPPORTED_VERSION) return offer(2);
      throw error;
    });
    const { protocolVersion, agentCapabilities: can, ...agent } = Initialized.parse(answer);
    if (![1, 2].includes(protocolVersion)) throw new Error(`it speaks ACP version ${protocolVersion}, not 1 or 2`);
    this.#isV2 = protocolVersion === 2;
    if (this.#isV2 || can?.sessionCapabilities?.resume) this.#resumeMethod = "session/resume";
    else if (can?.loadSession) this.#resumeMethod = "session/load";
    return (agent.agentInfo ?? agent.info)?.version;
  }

  /** For a v1 agent's method that needs no input from the user. */
  async authenticate(methodId: string): Promise<void> {
    await this.#request("authenticate", { methodId });
  }

  /** Starts a session, or resumes one. */
  async open({ cwd, resume, additionalDirectories, meta }: SessionStart): Promise<void> {
    const method = resume ? this.#resumeMethod : "session/new";
    if (!method) throw new Error("it cannot resume a session");
    this.sessionId = resume ?? "";
    try {
      const params = { sessionId: resume || undefined, cwd, additionalDirectories, mcpServers: [], _meta: meta };
      this.#session = Session.parse((await this.#request(method, params)) ?? {});
    } catch (error) {
      this.sessionId = "";
      throw error;
    }
    this.sessionId ||= this.#session.sessionId ?? "";
    if (!this.sessionId) throw new Error("it gave its new session no id");
  }

  /** The folder's session with this id, or without one the session that was last used there. */
  async findSession(cwd: string, id?: string): Promise<ListedSession | undefined> {
    for (let cursor: string | undefined; ; ) {
      const { sessions, nextCursor } = SessionList.parse(await this.#request("session/list", { cwd, cursor }));
      const found = sessions.find(({ sessionId }) => id === undefined || sessionId === id);
      if (found || !nextCursor) return found;
      cursor = nextCursor;
    }
  }

  /** The name is `model`, `effort` or the id of another session option. */
  choice(name: string): { current: string | undefined; offered: string[] } {
    const option = this.#option(name);
    if (option) {
      const values = option.options.flatMap((entry) => ("value" in entry ? [entry] : entry.options));
      return { current: String(option.currentValue), offered: values.map(({ value }) => value) };
    }
    const models = name === "model" ? this.#session.models : undefined;
    return { current: models?.currentModelId, offered: models?.availableModels.map(({ modelId }) => modelId) ?? [] };
  }

  async set(name: string, value: string): Promise<void> {
    const { sessionId } = this;
    const option = this.#option(name);
    if (!option && name === "model" && this.#session.models) {
      await this.#request("session/set_model", { sessionId, modelId: value });
      this.#session.models.currentModelId = value;
    } else {
      const configId = option?.configId ?? option?.id ?? name;
      const params = { sessionId, configId, value, ...(this.#isV2 && { type: "id" }) };
      this.#session = Session.parse(await this.#request("session/set_config_option", params));
    }
  }

  /** Sends the prompt once, and returns when its turn has ended. */
  protected async runTurn(content: string | object[], meta?: object): Promise<TurnEnd> {
    const turnEnd = deferred<TurnEnd>();
    this.#turnEnd = turnEnd;
    const answered = this.sendPrompt(content, meta);
    answered.catch(turnEnd.reject);
    const response = await answered;
    // In v2 the response only says that the prompt was taken.
    if (!this.#isV2) turnEnd.resolve(TurnEnd.parse(response ?? {}));
    return abortable(turnEnd.promise, this.#connection.signal);
  }

  protected sendPrompt(content: string | object[], meta?: object): Promise<unknown> {
    const prompt = typeof content === "string" ? [{ type: "text", text: content }] : content;
    return this.#request("session/prompt", { sessionId: this.sessionId, prompt, _meta: meta });
  }

  /** Returns when the agent says that its turn has ended. */
  protected async cancelTurn(): Promise<unknown> {
    await this.#connection.agent.notify("session/cancel", { sessionId: this.sessionId });
    return this.#turnEnd && abortable(this.#turnEnd.promise, this.#connection.signal);
  }

  /** For a method that only some agents have. */
  protected requestExtension(method: `_${string}`, params: object): Promise<unknown> {
    return this.#request(method, params);
  }

  #receive(update: SessionUpdate, isOwn: boolean): void {
    this.observe(update, isOwn);
    if (!isOwn || update.sessionUpdate !== "state_update") return;
    if (update.state === "running" || update.state === "requires_action") this.#isBusy = true;
    // An idle state from before the prompt may still be on its way, so only one that follows work counts.
    else if (update.state === "idle" && this.#isBusy) {
      this.#isBusy = false;
      this.#turnEnd?.resolve(TurnEnd.parse({ stopReason: "end_turn", ...update }));
    }
  }

  #option(name: string): SessionOption | undefined {
    const options = this.#session.configOptions ?? [];
    return (
      options.find(({ id, configId }) => (configId ?? id) === name) ??
      options.find(({ category }) => category && category === CATEGORIES[name])
    );
  }

  #request(method: string, params: object): Promise<unknown> {
    return this.#connection.agent.request(method, params).catch((cause) => {
      throw cause instanceof RequestError ? new AgentError(cause) : cause;
    });
  }
}
