import { randomUUID } from "node:crypto";
import { CodexError, RpcError } from "../rpc/errors.js";
import { abortable, deferred } from "../rpc/waiting.js";
import type { Attachment } from "./attachment.js";
import type { CodexEvent, Listener } from "./events.js";
import type {
  ReviewTarget,
  ThreadForkParams,
  Thread as ThreadInfo,
  ThreadItem,
  TurnStartParams,
  UserInput,
} from "./generated/protocol.js";
import type { Link } from "./link.js";
import type { LoadOptions } from "./loading.js";
import { collect, paginate } from "./paging.js";
import { parseOutput, runTurn, streamTurn } from "./running.js";
import { type Schema, toJsonSchema } from "./schema.js";
import type { Handlers } from "./server-requests.js";
import { changeToRestore, type Settings, type SettingsChange } from "./settings.js";
import { interruptTurn, releaseDescendants, terminateCommands } from "./stopping.js";
import { type SubscribeOptions, type Subscription, subscribe } from "./subscription.js";
import type { Tool } from "./tools.js";
import type { TurnResult } from "./transcript.js";
import type { TurnHandle } from "./turns.js";

export type Input = string | UserInput[];
export type TurnOptions = Omit<TurnStartParams, "threadId" | "input">;

export interface WaitOptions {
  signal?: AbortSignal;
}

export interface ThreadOptions extends WaitOptions {
  /** Tried before the client's handlers. */
  handlers?: Handlers;
  /** Codex learns of tools when a thread starts. On resume and fork, these only supply the handlers. */
  tools?: readonly Tool[];
}

export type ForkOptions = Omit<ThreadForkParams, "threadId" | "excludeTurns"> & ThreadOptions;
export type SteerOutcome = "steered" | "noActiveTurn" | "notSteerable";

/** @internal */
export interface ThreadParts {
  link: Link;
  attachment: Attachment;
  options: ThreadOptions;
  fork(threadId: string, options: ForkOptions): Promise<Thread>;
  forget(): void;
}

/** One conversation, open in Codex until it is closed. */
export class Thread implements AsyncDisposable {
  readonly id: string;
  /** The thread as Codex described it when it was opened. */
  readonly info: ThreadInfo;
  readonly #parts: ThreadParts;
  readonly #attachment: Attachment;
  #starting: Promise<TurnHandle> | undefined;
  #closing: Promise<void> | undefined;

  /** @internal */
  constructor(parts: ThreadParts) {
    this.#parts = parts;
    this.#attachment = parts.attachment;
    this.id = parts.attachment.id;
    this.info = parts.attachment.opened.thread;
  }

  get settings(): Settings {
    return this.#attachment.settings;
  }

  /** The running turn, whoever started it. */
  get activeTurn(): TurnHandle | undefined {
    return this.#attachment.turns.active;
  }

  /** Calls the listener with each of this thread's events, and the client's `sdk/*` ones. Returns the way to stop. */
  on(listener: Listener): () => void {
    return this.#attachment.listeners.add(listener);
  }

  events(options?: SubscribeOptions): Subscription {
    return subscribe({ on: (listener) => this.on(listener), lifetime: this.#attachment.lifetime }, options);
  }

  /** Runs one turn. With a schema, `output` is the parsed and validated answer. */
  run<Output>(
    input: Input,
    options: TurnOptions & WaitOptions & { schema: Schema<Output> },
  ): Promise<TurnResult & { output: Output }>;
  run(input: Input, options?: TurnOptions & WaitOptions): Promise<TurnResult>;
  async run(input: Input, options: TurnOptions & WaitOptions & { schema?: Schema } = {}) {
    const { signal, schema, ...params } = options;
    if (schema) params.outputSchema = toJsonSchema(schema, "output");
    const result = await runTurn(this, () => this.startTurn(input, params), signal);
    return schema ? { ...result, output: await parseOutput(schema, result) } : result;
  }

  /** Runs one turn and yields its events. Leaving the loop early stops the turn. */
  stream(input: Input, options: TurnOptions & SubscribeOptions = {}): AsyncGenerator<CodexEvent, void> {
    const { signal, maxBufferedEvents, ...params } = options;
    return streamTurn(this, () => this.startTurn(input, params), { signal, maxBufferedEvents });
  }

  review(target: ReviewTarget, { signal }: WaitOptions = {}): Promise<TurnResult> {
    const start = async () => {
      const { turn } = await this.#attachment.request("review/start", { threadId: this.id, target });
      return this.#attachment.turns.track(turn.id);
    };
    return runTurn(this, () => this.#begin(start), signal);
  }

  compact({ signal }: WaitOptions = {}): Promise<TurnResult> {
    // The reply does not name the turn.
    const start = async () => {
      const started = deferred<TurnHandle>();
      const unsubscribe = this.on(({ method, params }) => {
        if (method === "turn/started" || method === "turn/completed") {
          started.resolve(this.#attachment.turns.track(params.turn.id));
        } else if (method === "sdk/connectionLost") started.reject(new CodexError("connectionLost", params.message));
      });
      try {
        await this.#attachment.request("thread/compact/start", { threadId: this.id });
        return await abortable(started.promise, this.#attachment.lifetime);
      } finally {
        unsubscribe();
      }
    };
    return runTurn(this, () => this.#begin(start), signal);
  }

  /** Starts a turn without waiting for it. The prompt is sent once, whatever happens. */
  startTurn(input: Input, options: TurnOptions = {}): Promise<TurnHandle> {
    const clientUserMessageId = options.clientUserMessageId ?? randomUUID();
    const params = { ...options, clientUserMessageId, threadId: this.id, input: toUserInput(input) };
    return this.#begin(async () => {
      try {
        const { turn } = await this.#attachment.request("turn/start", params);
        return this.#attachment.turns.track(turn.id);
      } catch (error) {
        const { link } = this.#parts;
        const replyWasLost = error instanceof CodexError && error.code === "connectionLost";
        const turn = replyWasLost && link.recovers && !link.ownsServer && (await this.#findTurn(clientUserMessageId));
        if (turn) return turn;
        throw error;
      }
    });
  }

  /** Adds input to the running turn. */
  async steer(input: Input, options: WaitOptions & { clientUserMessageId?: string } = {}): Promise<SteerOutcome> {
    const { signal, clientUserMessageId } = options;
    if (this.#starting) await this.#starting.catch(() => {});
    const expectedTurnId = this.activeTurn?.id;
    if (!expectedTurnId) return "noActiveTurn";
    try {
      const params = { threadId: this.id, expectedTurnId, clientUserMessageId, input: toUserInput(input) };
      await this.#attachment.request("turn/steer", params, { signal });
      return "steered";
    } catch (error) {
      if (!(error instanceof RpcError)) throw error;
      if (error.message.includes("no active turn")) return "noActiveTurn";
      // A review also fails by its second turn id.
      if (/activeTurnNotSteerable|expected active turn id/.test(JSON.stringify(error.rpc))) return "notSteerable";
      throw error;
    }
  }

  /** Stops the running turn and the commands that it started, and resolves once they have ended. */
  async interrupt({ signal }: WaitOptions = {}): Promise<void> {
    const stopped = this.#stop();
    void this.#parts.link.dropIfFrozen(stopped);
    await abortable(stopped, signal);
  }

  /** Resolves once the change is in effect. */
  async updateSettings(change: SettingsChange, { signal }: WaitOptions = {}): Promise<Settings> {
    await abortable(this.#attachment.updateSettings(change), signal);
    return this.settings;
  }

  /** Loads the thread anew with other options, such as other MCP servers. On failure the old ones stay. */
  reload({ signal, ...options }: LoadOptions & WaitOptions): Promise<void> {
    return abortable(this.#attachment.reload(options), signal);
  }

  /** Opens a copy with the same history, configuration, handlers and, unless overridden, settings. */
  async fork(options: ForkOptions = {}): Promise<Thread> {
    await this.#attachment.persist();
    const { handlers, tools } = this.#parts.options;
    const fork = await this.#parts.fork(this.id, { ...this.#attachment.loadOptions, handlers, tools, ...options });
    const wanted = { ...this.settings };
    for (const key of ["model", "serviceTier", "approvalPolicy", "approvalsReviewer"] as const) {
      if (options[key] !== undefined) Object.assign(wanted, { [key]: fork.settings[key] });
    }
    if (options.permissions ?? options.sandbox) {
      wanted.activePermissionProfile = fork.settings.activePermissionProfile;
      wanted.sandboxPolicy = fork.settings.sandboxPolicy;
    }
    try {
      await fork.updateSettings(changeToRestore(wanted, fork.settings));
    } catch (error) {
      await fork.close();
      throw error;
    }
    return fork;
  }

  /** Ends the thread's turn, commands and subagents, and frees it for other processes. Its history stays. */
  close(): Promise<void> {
    this.#closing ??= this.#close();
    return this.#closing;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** @internal */
  async storedItems(turnId: string): Promise<ThreadItem[]> {
    const params = { threadId: this.id, turnId, limit: 100 };
    return (await collect(paginate(this.#attachment.request, "thread/items/list", params))).map(({ item }) => item);
  }

  /** Codex would silently turn a second start into steering. */
  async #begin(start: () => Promise<TurnHandle>): Promise<TurnHandle> {
    if (this.#starting || this.activeTurn) {
      throw new CodexError("turnActive", "This thread is already running a turn. Steer it, or wait for it to end.");
    }
    this.#starting = start();
    try {
      return await this.#starting;
    } finally {
      this.#starting = undefined;
    }
  }

  /** Looks for a turn whose start went unanswered because the connection dropped. */
  async #findTurn(clientId: string): Promise<TurnHandle | undefined> {
    await this.#parts.link.connected();
    if (this.activeTurn) return this.activeTurn;
    const params = { threadId: this.id, limit: 1, itemsView: "full" } as const;
    const [turn] = (await this.#attachment.request("thread/turns/list", params)).data;
    if (!turn?.items.some((item) => item.type === "userMessage" && item.clientId === clientId)) return undefined;
    const isNew = !this.#attachment.turns.knows(turn.id);
    const handle = this.#attachment.turns.track(turn.id);
    if (isNew && turn.status !== "inProgress") {
      const settled: CodexEvent = { method: "sdk/turnSettled", params: { threadId: this.id, turn } };
      this.#attachment.listeners.emit(this.#attachment.observe(settled));
    }
    return handle;
  }

  async #stop(): Promise<void> {
    const { turns, request } = this.#attachment;
    if (this.#starting) await this.#starting.catch(() => {});
    const turn = turns.active;
    if (!turn) return;
    turns.requestStop();
    // Commands that earlier turns left in the background go on.
    const endCommands = () =>
      terminateCommands(request, this.id, (id) => (turns.turnOfCommand(id) ?? turn.id) === turn.id);
    try {
      await interruptTurn(request, this.id);
      await endCommands();
      const { error } = await turn.ended;
      // A command may have been starting during the first look.
      if (!error && this.#attachment.isLoaded && !turns.active) await endCommands();
    } catch (error) {
      if (!(error instanceof CodexError) || !["connectionLost", "closed"].includes(error.code)) throw error;
      // The turn has died with its server, unless that is a remote one.
      if (turns.active === turn) await this.#parts.link.connected().then(() => this.#stop());
    }
  }

  async #close(): Promise<void> {
    try {
      await this.interrupt();
      if (this.#attachment.hasSubagents) await releaseDescendants(this.#parts.link.request, this.id);
      await this.#attachment.unload();
    } catch (error) {
      // Without a connection there is nothing left to release.
      if (!(error instanceof CodexError) || !["connectionLost", "closed"].includes(error.code)) throw error;
    } finally {
      this.#parts.forget();
    }
  }
}

function toUserInput(input: Input): UserInput[] {
  return typeof input === "string" ? [{ type: "text", text: input, text_elements: [] }] : input;
}
