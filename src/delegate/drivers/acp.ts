import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { Readable, Writable } from "node:stream";
import { type AnyMessage, type ClientConnection, client, ndJsonStream, RequestError } from "@agentclientprotocol/sdk";
import * as z from "zod";
import { onAbort } from "../../base/waiting.js";
import { BRIDGE_VERSION } from "../../codex/version.js";
import { DEFAULT_MAX_FRAME_BYTES } from "../../rpc/lines.js";
import { AcpTurn, type Ending, Update } from "./acp-turn.js";
import { type Choice, type Driver, type Observer, type Policy, SignedOutError } from "./driver.js";

const SIGN_IN_NEEDED = -32000;
const UNSUPPORTED_VERSION = -32022;
const LOOKING_KINDS = ["read", "search", "execute", "fetch", "think"];
const CATEGORIES: Record<string, string> = { model: "model", effort: "thought_level" };

const Info = z.object({ version: z.string().optional() }).nullish();
const Initialized = z.object({
  protocolVersion: z.number(),
  agentInfo: Info,
  info: Info,
  agentCapabilities: z
    .object({
      loadSession: z.boolean().nullish(),
      sessionCapabilities: z.object({ resume: z.unknown().optional() }).nullish(),
    })
    .nullish(),
});

const Value = z.object({ value: z.string() });
const Option = z.object({
  id: z.string().optional(),
  configId: z.string().optional(),
  category: z.string().nullish(),
  currentValue: z.unknown().optional(),
  options: z.array(z.union([Value, z.object({ options: z.array(Value) })])).default([]),
});
const Session = z.object({
  sessionId: z.string().optional(),
  configOptions: z.array(Option).nullish(),
  /** What agents offered before session options existed. */
  models: z
    .object({ currentModelId: z.string(), availableModels: z.array(z.object({ modelId: z.string() })) })
    .nullish(),
});

const ToolCall = z.object({ toolCallId: z.string(), kind: z.string().nullish() }).optional();
const PermissionRequest = z.object({
  toolCall: ToolCall,
  subject: z.object({ type: z.string(), toolCall: ToolCall }).nullish(),
  options: z.array(z.object({ optionId: z.string(), kind: z.string() })),
});
const Notification = z.object({
  method: z.literal("session/update"),
  params: z.object({ sessionId: z.string(), update: Update }),
});

/** An ACP client. It speaks v1, and v2 to an agent that has nothing else. It lends the agent no files or terminals. */
export class AcpDriver implements Driver {
  sessionId = "";
  #isV2 = false;
  #resumeMethod: string | undefined;
  #session: z.infer<typeof Session> = {};
  #turn: AcpTurn | undefined;
  readonly #connection: ClientConnection;

  constructor(
    { stdin, stdout }: ChildProcessWithoutNullStreams,
    private policy: Policy,
    private readonly observer: Observer,
  ) {
    const input = Readable.toWeb(stdout) as ReadableStream<Uint8Array>;
    const { readable, writable } = ndJsonStream(Writable.toWeb(stdin), input, {
      maxMessageBytes: DEFAULT_MAX_FRAME_BYTES,
    });
    // Updates bypass the SDK, which would drop those of the other version, and could deliver one after its response.
    const withoutUpdates = new TransformStream<AnyMessage, AnyMessage>({
      transform: (message, rest) => {
        const update = Notification.safeParse(message).data?.params;
        if (!update) rest.enqueue(message);
        else if (update.sessionId === this.sessionId) this.#turn?.observe(update.update);
      },
    });
    this.#connection = client()
      .onRequest("*", ({ method, params }) => {
        if (method !== "session/request_permission") throw RequestError.methodNotFound(method);
        return this.#decide(PermissionRequest.parse(params));
      })
      .connect({ readable: readable.pipeThrough(withoutUpdates), writable });
    const { signal } = this.#connection;
    onAbort(signal, () => this.#turn?.ended.reject(signal.reason));
  }

  get canResume(): boolean {
    return this.#resumeMethod !== undefined;
  }

  get isClosed(): boolean {
    return this.#connection.signal.aborted;
  }

  /** Returns the agent's own version. */
  async initialize(): Promise<string | undefined> {
    const info = { name: "codex-bridge-delegate", version: BRIDGE_VERSION };
    const answer = await this.#request("initialize", { protocolVersion: 1, clientInfo: info }).catch((error: Error) => {
      if ((error.cause as RequestError | undefined)?.code !== UNSUPPORTED_VERSION) throw error;
      return this.#request("initialize", { protocolVersion: 2, info });
    });
    const { protocolVersion, agentCapabilities: can, ...agent } = Initialized.parse(answer);
    if (![1, 2].includes(protocolVersion)) throw new Error(`it speaks ACP version ${protocolVersion}, not 1 or 2`);
    this.#isV2 = protocolVersion === 2;
    if (this.#isV2 || can?.sessionCapabilities?.resume) this.#resumeMethod = "session/resume";
    else if (can?.loadSession) this.#resumeMethod = "session/load";
    return (agent.agentInfo ?? agent.info)?.version;
  }

  async open({ cwd, resume }: { cwd: string; resume?: string }): Promise<void> {
    const method = resume ? this.#resumeMethod : "session/new";
    if (!method) throw new Error("it cannot resume a session");
    this.#session = Session.parse((await this.#request(method, { sessionId: resume, cwd, mcpServers: [] })) ?? {});
    this.sessionId = resume ?? this.#session.sessionId ?? "";
    if (!this.sessionId) throw new Error("it gave its new session no id");
  }

  choice(name: string): Choice {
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
    if (option) {
      const params = { sessionId, configId: option.configId ?? option.id, value, ...(this.#isV2 && { type: "id" }) };
      this.#session = Session.parse(await this.#request("session/set_config_option", params));
    } else if (this.#session.models) {
      await this.#request("session/set_model", { sessionId, modelId: value });
      this.#session.models.currentModelId = value;
    }
  }

  async prompt(text: string): Promise<string> {
    const turn = new AcpTurn(this.observer);
    this.#turn = turn;
    this.#request("session/prompt", { sessionId: this.sessionId, prompt: [{ type: "text", text }] })
      .then((response) => {
        if (!this.#isV2) turn.ended.resolve(response as Ending);
      })
      .catch(turn.ended.reject);
    const { stopReason, error } = await turn.ended.promise;
    if (error) throw error.code === SIGN_IN_NEEDED ? new SignedOutError(error.message) : new Error(error.message);
    if (stopReason !== "end_turn") throw new Error(`it stopped early (${stopReason})`);
    return turn.answer;
  }

  async stop(): Promise<unknown> {
    this.policy = "refuse";
    await this.#connection.agent.notify("session/cancel", { sessionId: this.sessionId });
    return this.#turn?.ended.promise;
  }

  #option(name: string): z.infer<typeof Option> | undefined {
    const options = this.#session.configOptions ?? [];
    return (
      options.find(({ id, configId }) => (configId ?? id) === name) ??
      options.find(({ category }) => category && category === CATEGORIES[name])
    );
  }

  /** Never an "always" option: that would outlast the job in the agent's own settings. */
  #decide({ subject, toolCall = subject?.toolCall, options }: z.infer<typeof PermissionRequest>): object {
    const kind = toolCall?.kind ?? this.#turn?.kindOf(toolCall?.toolCallId ?? "");
    const onlyLooks = subject?.type === "command" || LOOKING_KINDS.includes(kind ?? "");
    const allows = this.policy === "read" ? onlyLooks : this.policy !== "refuse";
    const offered = (wanted: string) => options.find((option) => option.kind === wanted);
    const granted = allows ? offered("allow_once") : undefined;
    if (!granted) this.observer.progress("Refused a permission request");
    const option = granted ?? offered("reject_once");
    return { outcome: option ? { outcome: "selected", optionId: option.optionId } : { outcome: "cancelled" } };
  }

  async #request(method: string, params: object): Promise<unknown> {
    try {
      return await this.#connection.agent.request(method, params);
    } catch (cause) {
      if (!(cause instanceof RequestError)) throw cause;
      if (cause.code === SIGN_IN_NEEDED) throw new SignedOutError(cause.message);
      const details = z.object({ details: z.string() }).safeParse(cause.data).data?.details;
      throw new Error(details ? `${cause.message}: ${details}` : cause.message, { cause });
    }
  }
}
