import * as z from "zod";
import type { SessionUpdate } from "../../acp-client/messages.js";
import { deferred } from "../../base/waiting.js";
import { Answer } from "./answer.js";
import type { Observer } from "./driver.js";
import { describeRetry, geminiRetry, isRetryNotice } from "./retries.js";

/** A tool call's title is left out of the log, since it often holds the command. */
const TOOL_WORDS = new Map([
  ["read", "Reading"],
  ["edit", "Editing"],
  ["delete", "Deleting"],
  ["move", "Moving"],
  ["search", "Searching"],
  ["execute", "Running a command"],
  ["fetch", "Fetching from the web"],
  ["think", "Planning"],
]);

/** The location of any other kind might be an address with a token in it. */
const FILE_KINDS = ["read", "edit", "delete", "move"];

const Block = z.object({ text: z.string().catch("") });
const optional = <Schema extends z.ZodType>(schema: Schema) => schema.optional().catch(undefined);

/** The parts of a session update that matter here, in ACP v1 and v2 alike. */
const Update = z.object({
  sessionUpdate: z.string(),
  messageId: optional(z.string()),
  content: optional(z.union([z.array(Block), Block.transform((block) => [block])])),
  title: optional(z.string()),
  description: optional(z.string()),
  _meta: optional(z.object({ reset: optional(z.boolean()), retry: optional(z.boolean()) })),
  toolCallId: optional(z.string()),
  kind: optional(z.string()),
  status: optional(z.string()),
  locations: optional(z.array(z.object({ path: z.string() }))),
});
type Update = z.infer<typeof Update>;

/** Follows one prompt's updates. It gathers the answer, and reports the rest as progress. */
export class AcpTurn {
  /** Rejects when the turn is not worth waiting for. */
  readonly failure = deferred<never>();
  readonly answer = new Answer();
  readonly #tools = new Map<string, { kind?: string; announced?: boolean }>();

  constructor(private readonly observer: Observer) {}

  kindOf(toolCallId: string): string | undefined {
    return this.#tools.get(toolCallId)?.kind;
  }

  observe(received: SessionUpdate): void {
    const update = Update.parse(received);
    this.observer.activity();
    const text = update.content?.map((block) => block.text).join("") ?? "";
    if (/^agent_message(_chunk)?$/.test(update.sessionUpdate)) this.#message(update, text);
    else if (/^agent_thought(_chunk)?$/.test(update.sessionUpdate)) this.#thought(update, text);
    else if (/^tool_call(_update)?$/.test(update.sessionUpdate)) this.#toolCall(update);
    else if (update.sessionUpdate === "notice") this.#notice(update);
  }

  #message({ sessionUpdate, messageId = "", content, _meta }: Update, text: string): void {
    this.observer.waiting(undefined);
    if (_meta?.reset) this.answer.discardOpenMessage();
    try {
      const replaces = content !== undefined && !sessionUpdate.endsWith("_chunk");
      if (this.answer.add(messageId, text, { replaces })) this.observer.progress("Writing a message");
    } catch (error) {
      this.failure.reject(error);
    }
  }

  #thought({ _meta }: Update, text: string): void {
    // Gemini's reset comes with its next text, by when a tool call may have closed the message that broke off.
    if (_meta?.retry) this.answer.discardOpenMessage();
    const retry = geminiRetry(text);
    if (retry || !_meta?.retry) this.observer.waiting(retry && describeRetry(retry));
  }

  #notice({ title = "", description }: Update): void {
    const text = [title, description].filter(Boolean).join(": ");
    if (isRetryNotice(title)) this.observer.waiting(`its model provider: ${text}`);
    else this.observer.notice(text);
  }

  #toolCall({ toolCallId = "", kind, status = "pending", locations }: Update): void {
    if (!this.#tools.has(toolCallId)) {
      this.observer.waiting(undefined);
      this.answer.toolCalled({ isWork: kind !== "think" });
    }
    const tool = this.#tools.get(toolCallId) ?? {};
    this.#tools.set(toolCallId, tool);
    tool.kind = kind ?? tool.kind;
    const path = FILE_KINDS.includes(tool.kind ?? "") ? locations?.[0]?.path : undefined;
    if (!tool.announced && (path || tool.kind === "execute" || status !== "pending")) {
      tool.announced = true;
      this.observer.progress([TOOL_WORDS.get(tool.kind ?? "") ?? "Using a tool", path].filter(Boolean).join(" "));
    }
    if (status === "failed") this.observer.progress("A tool call failed");
  }
}
