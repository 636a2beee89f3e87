import { randomUUID } from "node:crypto";
import type { ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import type { Action, ModelRequest } from "./steps.js";

const USAGE = { input_tokens: 100, output_tokens: 10, total_tokens: 110 };

type Item = Record<string, unknown>;

/** Whether the model's response ends with this action. */
export function endsResponse(action: Action): boolean {
  if (action.type === "say") return !action.commentary;
  return action.type !== "think" && action.type !== "item" && action.type !== "wait";
}

/** Plays actions as one streamed Responses API answer. */
export async function playResponse(actions: Action[], request: ModelRequest, http: ServerResponse): Promise<void> {
  const stream = new ResponseStream(http, request.body.model);
  for (const action of actions) {
    switch (action.type) {
      case "say":
        await stream.message(action.pieces, action.intervalMs, action.commentary ? "commentary" : undefined);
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
      case "hang":
        return stream.hang(action.text);
      case "fail":
        return stream.fail(action.status, action.error);
    }
  }
  await stream.complete();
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

  constructor(
    private readonly http: ServerResponse,
    private readonly model: string,
  ) {}

  async message(pieces: Iterable<string>, intervalMs = 0, phase?: string): Promise<void> {
    const item = await this.#openMessage(phase);
    let text = "";
    for (const delta of pieces) {
      if (this.http.destroyed) return;
      text += delta;
      await this.#text(item, delta);
      if (intervalMs) await sleep(intervalMs);
    }
    await this.item({ ...item, content: [{ type: "output_text", text }] });
  }

  async reasoning(text: string): Promise<void> {
    const item = { type: "reasoning", id: newId("rs"), summary: [] };
    await this.#open(item);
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
    if (this.http.headersSent) await this.#send({ type: "response.failed", response: { id: this.#id, error } });
    else this.http.writeHead(status, { "content-type": "application/json" }).write(JSON.stringify({ error }));
    this.http.end();
  }

  async complete(): Promise<void> {
    await this.#send({ type: "response.completed", response: { id: this.#id, usage: USAGE } });
    this.http.end();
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
    if (this.http.headersSent) return;
    this.http.writeHead(200, { "content-type": "text/event-stream" });
    const response = { id: this.#id, created_at: Math.floor(Date.now() / 1000), model: this.model };
    this.http.write(`data: ${JSON.stringify({ type: "response.created", response })}\n\n`);
  }

  #send(event: Item): Promise<void> | undefined {
    this.#begin();
    const { http } = this;
    if (http.write(`data: ${JSON.stringify(event)}\n\n`) || http.destroyed) return undefined;
    return new Promise((resolve) => {
      const proceed = () => {
        http.off("drain", proceed).off("close", proceed);
        resolve();
      };
      http.on("drain", proceed).on("close", proceed);
    });
  }
}
