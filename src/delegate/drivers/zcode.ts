import { randomUUID } from "node:crypto";
import { realpath } from "node:fs/promises";
import * as z from "zod";
import type { Child } from "../../base/child.js";
import { isRecord } from "../../base/json.js";
import { deferred, settlesWithin } from "../../base/waiting.js";
import { CodexError, RpcError } from "../../rpc/errors.js";
import { Peer, type RpcId } from "../../rpc/peer.js";
import { streamTransport } from "../../rpc/transport.js";
import { type Choice, type Driver, type Observer, type SessionStart, SignedOutError } from "./driver.js";
import { describeRetry } from "./retries.js";
import { answerIn, modelName, modelSelection, Snapshot } from "./zcode-snapshot.js";

/** The notice that a turn has ended can be lost, so the session is also read this often. */
const BACKSTOP_MS = 3_000;
const SUBSCRIBE_TIMEOUT_MS = 5_000;
const WRITING_TOOL = /write|edit|patch|delete|move/i;

const Sent = z.object({ accepted: z.literal(true), stateRevision: z.number() });
const TurnEnded = z.object({
  sessionId: z.string(),
  revision: z.number(),
  reason: z.enum(["prompt_completed", "prompt_failed"]),
});
const Deltas = z.object({ frame: z.object({ payload: z.object({ deltas: z.array(z.unknown()) }) }) });
const ToolDelta = z.object({
  row: z.object({ kind: z.literal("toolCall"), toolCallId: z.string(), toolName: z.string().regex(/^[\w.-]{1,64}$/) }),
});
const PermissionRequest = z.object({
  toolName: z.string(),
  input: z.unknown().optional(),
  options: z.array(z.object({ response: z.looseObject({ decision: z.string() }) })),
});

/** A client of `zcode app-server`, whose framing is the same as Codex's. */
export class ZCodeDriver implements Driver {
  sessionId = "";
  readonly canResume = true;
  #snapshot: Snapshot | undefined;
  /** Only the snapshot that opens a session lists every model. */
  #models: string[] = [];
  #ended: z.infer<typeof TurnEnded> | undefined;
  #news = deferred();
  #isRetrying = false;
  readonly #seenTools = new Set<string>();
  readonly #stopped = new AbortController();
  #subscription: Promise<unknown> | undefined;
  readonly #peer: Peer;

  constructor(
    { stdin, stdout }: Child,
    private readonly observer: Observer,
  ) {
    this.#peer = new Peer(streamTransport(stdout, stdin), {
      notification: ({ method, params }) => this.#observe(method, params),
      request: (id, method, params) => void this.#answer(id, method, params),
      closed: () => this.#news.resolve(),
    });
  }

  get isClosed(): boolean {
    return !this.#peer.isOpen;
  }

  async open({ cwd, resume, history }: SessionStart): Promise<void> {
    const path = await realpath(cwd);
    const messages = history?.map(({ role, text }) => ({ role, content: text }));
    const { session, projection, settings } = await (resume
      ? this.#refresh("session/resume", { sessionId: resume })
      : this.#refresh("session/create", {
          workspace: { workspacePath: path, workspaceKey: path },
          // ZCode accepts no other source.
          importedHistory: messages && { source: "claudeCode", title: "Transferred from Codex", messages },
        }));
    if (resume && session.sessionId !== resume) throw new Error("it resumed another session than the one asked for");
    if (projection.lastError?.type === "ZCODE_RUNTIME_MODEL_UNAVAILABLE") {
      throw new Error("this build cannot resume a session in a new process. Upgrade ZCode, or use --fresh");
    }
    // Without an account, a later build opens a session all the same, with no model to choose.
    if (settings.model.available.length === 0) throw new SignedOutError("it offers no model");
    this.#models = [...new Set(settings.model.available.map(({ ref }) => modelName(ref)))];
    this.sessionId = session.sessionId;
  }

  choice(option: string): Choice {
    const { model, thoughtLevel } = this.#snapshot?.settings ?? {};
    if (option === "effort")
      return { current: thoughtLevel?.current ?? undefined, offered: thoughtLevel?.available ?? [] };
    return { current: model?.current ? modelName(model.current) : undefined, offered: this.#models };
  }

  async set(option: string, value: string): Promise<void> {
    const target = { sessionId: this.sessionId, persistAsWorkspaceLastUsed: false };
    const model = this.#snapshot && modelSelection(this.#snapshot, value);
    if (option === "effort") await this.#refresh("session/setThoughtLevel", { ...target, thoughtLevel: value });
    else await this.#refresh("session/setModel", { ...target, model });
  }

  async prompt(content: string): Promise<string> {
    const { sessionId } = this;
    const earlier = new Set(this.#snapshot?.messages.map(({ info }) => info.messageId));
    const topic = { topic: `conversation/${sessionId}`, connectionId: randomUUID(), clientMode: "desktop-continuous" };
    // Progress is optional, and older builds have none.
    this.#subscription ??= settlesWithin(this.#request("v4/conversation/subscribe", topic), SUBSCRIBE_TIMEOUT_MS);
    await this.#subscription;
    if (this.#stopped.signal.aborted) throw new Error("it was stopped");
    const inputId = randomUUID();
    const sent = Sent.parse(await this.#request("session/send", { sessionId, content, inputId, queryId: inputId }));
    for (;;) {
      await settlesWithin(this.#news.promise, BACKSTOP_MS);
      this.#news = deferred();
      const ended = this.#ended && this.#ended.revision > sent.stateRevision ? this.#ended : undefined;
      const { projection, runtime, messages } = await this.#refresh("session/read", { sessionId });
      this.#noteRetry(runtime.apiRetry);
      if (!ended && runtime.stateRevision <= sent.stateRevision) continue;
      if (projection.status === "error" || ended?.reason === "prompt_failed") {
        throw new Error(projection.lastError?.message ?? "it gave no reason");
      }
      const answer = answerIn(messages, earlier, inputId);
      if (ended || (answer !== undefined && ["idle", "completed"].includes(projection.status))) return answer ?? "";
    }
  }

  stop(): Promise<unknown> {
    this.#stopped.abort();
    return this.#request("session/stop", { sessionId: this.sessionId });
  }

  #noteRetry(retry: Snapshot["runtime"]["apiRetry"]): void {
    const { attempt = 0, maxRetries: maxAttempts = 0, errorStatus: status, error: cause } = retry ?? {};
    if (retry || this.#isRetrying)
      this.observer.waiting(retry ? describeRetry({ attempt, maxAttempts, status, cause }) : undefined);
    this.#isRetrying = Boolean(retry);
  }

  #observe(method: string, params: unknown): void {
    this.observer.activity();
    const ended = method === "state.updated" ? TurnEnded.safeParse(params).data : undefined;
    if (ended?.sessionId === this.sessionId) {
      this.#ended = ended;
      this.#news.resolve();
    }
    for (const delta of Deltas.safeParse(params).data?.frame.payload.deltas ?? []) {
      const row = ToolDelta.safeParse(delta).data?.row;
      if (!row || this.#seenTools.has(row.toolCallId)) continue;
      this.#seenTools.add(row.toolCallId);
      this.observer.progress(`Using the tool ${row.toolName}`);
    }
  }

  async #answer(id: RpcId, method: string, params: unknown): Promise<void> {
    const request = method === "interaction/requestPermission" ? PermissionRequest.safeParse(params).data : undefined;
    // A response with permission updates would add a standing rule.
    const offered = (decision: string) =>
      request?.options.find(({ response }) => response.decision === decision && !response.permissionUpdates)?.response;
    const isGranted = request && offered("allow") && (await this.#permits(request));
    const result = offered(isGranted ? "allow" : "deny");
    this.#peer.respond(id, result ? { result } : { error: { code: -32601, message: "Not supported" } });
  }

  /** Its risk label is no guide: every command that is not read-only is `high`, a test run included. */
  async #permits({ toolName, input }: z.infer<typeof PermissionRequest>): Promise<boolean> {
    const { signal } = this.#stopped;
    const onlyLooks = !WRITING_TOOL.test(toolName);
    // An edit's input is a whole file.
    const shown = !onlyLooks && isRecord(input) && input.file_path ? input.file_path : input;
    const description = `${toolName} ${JSON.stringify(shown ?? {})}`;
    return !signal.aborted && (await this.observer.permits({ onlyLooks, description }, signal)) && !signal.aborted;
  }

  async #refresh(method: string, params: object): Promise<Snapshot> {
    const { data } = Snapshot.safeParse(await this.#request(method, params));
    if (!data) throw new Error(`its answer to ${method} is not a session that this plugin understands`);
    this.#snapshot = data;
    return data;
  }

  async #request(method: string, params: object): Promise<unknown> {
    try {
      return await this.#peer.request(method, params, { timeoutMs: Number.POSITIVE_INFINITY });
    } catch (error) {
      if (!(error instanceof RpcError)) {
        // The peer's own messages speak of Codex.
        throw error instanceof CodexError ? new Error(`the connection broke (${error.code})`) : error;
      }
      const { data, message } = error.rpc;
      throw isRecord(data) && data.code === "model_config_missing" ? new SignedOutError(message) : error;
    }
  }
}
