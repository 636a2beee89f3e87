import * as z from "zod";
import type { SessionUpdate } from "../../acp-client/messages.js";
import { deferred } from "../../base/waiting.js";
import type { Observer } from "./driver.js";

const MAX_MESSAGE_CHARACTERS = 4_000_000;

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
  toolCallId: optional(z.string()),
  kind: optional(z.string()),
  status: optional(z.string()),
  locations: optional(z.array(z.object({ path: z.string() }))),
});
type Update = z.infer<typeof Update>;

/** Follows one prompt's updates. It keeps the last message, and reports tool calls as progress. */
export class AcpTurn {
  /** Rejects when the message passes its limit. */
  readonly overflow = deferred<never>();
  answer = "";
  #openMessage: string | undefined;
  readonly #tools = new Map<string, { kind?: string; announced?: boolean }>();

  constructor(private readonly observer: Observer) {}

  kindOf(toolCallId: string): string | undefined {
    return this.#tools.get(toolCallId)?.kind;
  }

  observe(received: SessionUpdate): void {
    const update = Update.parse(received);
    this.observer.activity();
    if (/^agent_message(_chunk)?$/.test(update.sessionUpdate)) this.#message(update);
    else if (/^tool_call(_update)?$/.test(update.sessionUpdate)) this.#toolCall(update);
  }

  #message({ sessionUpdate, messageId = "", content = [] }: Update): void {
    const text = content.map((block) => block.text).join("");
    const isOpen = this.#openMessage === messageId;
    if (!(isOpen ? text : text.trim())) return;
    if (!isOpen) this.observer.progress("Writing a message");
    this.#openMessage = messageId;
    this.answer = isOpen && sessionUpdate.endsWith("_chunk") ? this.answer + text : text;
    if (this.answer.length <= MAX_MESSAGE_CHARACTERS) return;
    this.answer = "";
    this.overflow.reject(new Error(`its message is longer than ${MAX_MESSAGE_CHARACTERS} characters`));
  }

  #toolCall({ toolCallId = "", kind, status = "pending", locations }: Update): void {
    // Without message ids, a new tool call is what separates a remark from the answer.
    if (!this.#tools.has(toolCallId) && this.#openMessage === "") this.#openMessage = undefined;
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
