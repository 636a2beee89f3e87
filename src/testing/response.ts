import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Channel } from "./channel.js";
import type { ModelRequest } from "./request.js";
import type { Action, TokenCounts } from "./steps.js";

const DEFAULT_TOKENS: TokenCounts = { input: 100, output: 10 };

export const EXPIRED_TOKEN = { message: "Provided authentication token is expired.", code: "token_expired" };

type Item = Record<string, unknown>;

/** Whether the model's response ends with this action. */
export function endsResponse(action: Action): boolean {
  if (action.type === "say") return !action.commentary;
  return ["call", "patch", "hang", "cutOff", "fail", "expireSignIn"].includes(action.type);
}

/** Plays actions as one streamed Responses API answer. Changes to the account have been made by then. */
export async function playResponse(actions: Action[], request: ModelRequest, channel: Channel): Promise<void> {
  const stream = new ResponseStream(channel, request.body.model);
  const isCompaction = request.body.input.at(-1)?.type === "compaction_trigger";
  let counts = DEFAULT_TOKENS;
  for (const action of actions) {
    switch (action.type) {
      case "say":
        if (isCompaction && !action.commentary) await stream.item(compactionOf(action.pieces));
        else await stream.message(action.pieces, action.intervalMs, action.commentary ? "commentary" : undefined);
        break;
      case "think":
        await stream.reasoning(action.text);
        break;
      case "call":
      case "patch":
        await stream.toolCall(toolCall(action, request.codeMode));
        break;
      case "item":
        await stream.item(action.item);
        break;
      case "wait":
        await action.until;
        break;
      case "tokens":
        counts = action.counts;
        break;
      case "hang":
        return stream.hang(action.text);
      case "cutOff":
        await stream.message([action.text]);
        return stream.end("response.incomplete", counts, { incomplete_details: { reason: "max_output_tokens" } });
      case "fail":
        return stream.fail(action.status, action.error);
      case "expireSignIn":
        return stream.fail(401, EXPIRED_TOKEN);
    }
  }
  await stream.end("response.completed", counts);
}

/** On its built-in provider, Codex has the server compact a conversation, and gets an opaque item for a summary. */
function compactionOf(summary: Iterable<string>): Item {
  return { type: "compaction", id: newId("cmp"), encrypted_content: [...summary].join("") };
}

function toolCall(action: Extract<Action, { type: "call" | "patch" }>, codeMode: boolean): Item {
  const call_id = newId("call");
  const fromJavaScript = (tool: string, input: unknown) => ({
    type: "custom_tool_call",
    call_id,
    name: "exec",
    input: `text(await tools[${JSON.stringify(tool)}](${JSON.stringify(input)}))`,
  });
  if (action.type === "patch") {
    if (codeMode) return fromJavaScript("apply_patch", action.patch);
    return { type: "custom_tool_call", call_id, name: "apply_patch", input: action.patch };
  }
  const { name, namespace, args, direct } = action;
  if (codeMode && !direct) return fromJavaScript(namespace ? `${namespace}__${name}` : name, args);
  return { type: "function_call", call_id, name, namespace, arguments: JSON.stringify(args) };
}

/** These become Codex's item ids, so they must stay unique across processes. */
function newId(prefix: string): string {
  return `${prefix}_${randomUUID().replaceAll("-", "")}`;
}

/** Codex needs few of these fields. Other clients of the Responses API check them all. */
class ResponseStream {
  readonly #id = newId("resp");
  #outputIndex = 0;
  #hasBegun = false;

  constructor(
    private readonly channel: Channel,
    private readonly model: string,
  ) {}

  async message(pieces: Iterable<string>, intervalMs = 0, phase?: string): Promise<void> {
    const item = await this.#openMessage(phase);
    let text = "";
    for (const delta of pieces) {
      if (!this.channel.isOpen) return;
      text += delta;
      await this.#text(item, delta);
      if (intervalMs) await sleep(intervalMs);
    }
    await this.item({ ...item, content: [{ type: "output_text", text }] });
  }

  async reasoning(text: string): Promise<void> {
    const item = { type: "reasoning", id: newId("rs"), summary: [] };
    await this.#open(item);
    if (!text) return this.item(item);
    const position = { item_id: item.id, output_index: this.#outputIndex, summary_index: 0 };
    await this.#send({ type: "response.reasoning_summary_text.delta", ...position, delta: text });
    await this.item({ ...item, summary: [{ type: "summary_text", text }] });
  }

  async toolCall(call: Item): Promise<void> {
    const item = { ...call, id: newId("fc") };
    if (call.type === "function_call") await this.#open({ ...item, arguments: "" });
    await this.item({ ...item, status: "completed" });
  }

  async item(item: Item): Promise<void> {
    await this.#send({ type: "response.output_item.done", output_index: this.#outputIndex++, item });
  }

  async hang(delta: string | undefined): Promise<void> {
    this.#begin();
    if (delta !== undefined) await this.#text(await this.#openMessage(), delta);
  }

  async fail(status: number, error: Item): Promise<void> {
    if (!this.#hasBegun) return this.channel.refuse(status, error);
    await this.#send({ type: "response.failed", response: { id: this.#id, error } });
    this.channel.end();
  }

  async end(type: string, counts: TokenCounts, details?: Item): Promise<void> {
    const { input, cacheRead = 0, cacheWrite = 0, output, reasoning = 0 } = counts;
    const usage = {
      input_tokens: input,
      input_tokens_details: { cached_tokens: cacheRead, cache_write_tokens: cacheWrite },
      output_tokens: output,
      output_tokens_details: { reasoning_tokens: reasoning },
      total_tokens: input + output,
    };
    await this.#send({ type, response: { id: this.#id, usage, ...details } });
    this.channel.end();
  }

  async #openMessage(phase?: string): Promise<Item> {
    const item = { type: "message", role: "assistant", id: newId("msg"), phase, content: [] };
    await this.#open(item);
    return item;
  }

  #open(item: Item): Promise<void> | undefined {
    return this.#send({ type: "response.output_item.added", output_index: this.#outputIndex, item });
  }

  #text({ id }: Item, delta: string): Promise<void> | undefined {
    return this.#send({ type: "response.output_text.delta", item_id: id, output_index: this.#outputIndex, delta });
  }

  #begin(): void {
    if (this.#hasBegun) return;
    this.#hasBegun = true;
    this.channel.begin();
    const response = { id: this.#id, created_at: Math.floor(Date.now() / 1000), model: this.model };
    void this.channel.send({ type: "response.created", response });
  }

  #send(event: Item): Promise<void> | undefined {
    this.#begin();
    return this.channel.send(event);
  }
}
