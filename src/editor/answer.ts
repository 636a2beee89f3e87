import type { CodexEvent } from "../codex/events.js";
import { abridge } from "./text/document.js";

export const TRUNCATION_MARK = "\n\n[The rest of this answer was not kept.]";
export const MAX_KEPT_ANSWER_BYTES = 64 * 1024;

const SEPARATOR = "\n\n";

/** The prose of one turn, put together from its messages as they stream. */
export class Answer {
  text = "";
  #bytes = 0;
  /** The message that is streaming, and the answer without it. */
  #open: { id: string; before: string } | undefined;

  constructor(private readonly maxBytes: number) {}

  /** Returns the text that was added, `replaced` if earlier text changed, or `undefined`. */
  observe({ method, params }: CodexEvent): { added: string } | "replaced" | undefined {
    if (method === "item/agentMessage/delta") {
      if (this.#open?.id === params.itemId) return this.#append(params.delta);
      this.#open = { id: params.itemId, before: this.text };
      return this.#append((this.text && SEPARATOR) + params.delta);
    }
    const open = this.#open;
    if (method === "item/completed" && params.item.type === "agentMessage") {
      this.#open = undefined;
      const before = open?.id === params.item.id ? open.before : this.text;
      return this.#set([before, params.item.text].filter(Boolean).join(SEPARATOR));
    }
    // A retried request says everything again.
    if (method === "error" && params.willRetry && open) {
      this.#open = undefined;
      return this.#set(open.before);
    }
    return undefined;
  }

  #append(added: string) {
    if (this.#bytes > this.maxBytes) return undefined;
    this.#bytes += Buffer.byteLength(added);
    if (this.#bytes > this.maxBytes) return this.#set(this.text + added);
    this.text += added;
    return { added };
  }

  #set(whole: string) {
    const earlier = this.text;
    this.#bytes = Buffer.byteLength(whole);
    this.text = abridge(whole, this.maxBytes, TRUNCATION_MARK);
    if (this.text === earlier) return undefined;
    return this.text.startsWith(earlier) ? { added: this.text.slice(earlier.length) } : ("replaced" as const);
  }
}
