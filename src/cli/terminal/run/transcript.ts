import type * as acp from "@agentclientprotocol/sdk/experimental/v2/unstable";
import type { CodexEvent } from "../../../codex/events.js";
import type { FileUpdateChange, ThreadItem } from "../../../codex/generated/protocol.js";
import { answerOf, answerParts } from "../../../codex/items/answer.js";

/** The id of the agent's closing row names the turn's snapshots. */
export const SNAPSHOT_ROW = /^changes:(.+)/;

/** What a run has said and done. It tells the answer from the remarks on the way. */
export class Transcript {
  usage: acp.Usage | null = null;
  snapshotId: string | undefined;
  /** The edits that took effect, those of subagents too. */
  readonly edits: FileUpdateChange[] = [];
  /** By item id, until they complete. */
  readonly proposedEdits = new Map<string, FileUpdateChange[]>();
  #turnId: string | undefined;
  /** Those of the latest turn, by id. A goal has many turns. */
  #items = new Map<string, ThreadItem>();
  /** The messages that may yet be the answer, by id. `item` is missing from the agent's own, such as that of /status. */
  readonly #held = new Map<string, { text: string; item?: ThreadItem }>();
  readonly #remarked = new Set<string>();

  constructor(private readonly remark: (text: string) => void) {}

  /** Takes an update of the session itself. Returns whether it is a message, which is shown only through `remark`. */
  update(update: acp.SessionUpdate): boolean {
    const kind = update.sessionUpdate;
    if (kind === "state_update") this.usage = (update as { usage?: acp.Usage }).usage ?? this.usage;
    if (kind === "tool_call_update") {
      this.snapshotId = SNAPSHOT_ROW.exec((update as acp.ToolCallUpdate).toolCallId)?.[1] ?? this.snapshotId;
    }
    if (kind === "plan_update") return (update as { plan: { type: string } }).plan.type === "markdown";
    if (kind !== "agent_message" && kind !== "agent_message_chunk") return false;
    const { messageId, content } = update as acp.ContentChunk | acp.AgentMessage;
    const held = this.#held.get(messageId);
    const added = [content ?? []].flat().map((block) => (block as acp.TextContent).text ?? `[${block.type}]`);
    const text = (kind === "agent_message" ? "" : (held?.text ?? "")) + added.join("");
    if (!this.#remarked.has(messageId)) this.#held.set(messageId, { ...held, text });
    return true;
  }

  event({ method, params }: CodexEvent, sessionId: string): void {
    if (method !== "item/started" && method !== "item/completed") return;
    const { item, threadId, turnId } = params;
    if (item.type === "fileChange") {
      if (method === "item/started") this.proposedEdits.set(item.id, item.changes);
      else this.proposedEdits.delete(item.id);
      if (item.status === "completed") this.edits.push(...item.changes);
    }
    if (threadId !== sessionId) return;
    // A turn that is joined half way begins with completed items.
    if (turnId !== this.#turnId && (method === "item/started" || this.#turnId === undefined)) {
      this.#release(() => true);
      [this.#turnId, this.#items] = [turnId, new Map()];
    }
    if (item.type === "agentMessage" || item.type === "plan") {
      this.#held.set(item.id, { text: item.text, item });
      if (method === "item/completed" && item.type === "agentMessage" && item.phase === "commentary") {
        this.#release((held) => held === item);
      }
    } else if (method === "item/started" && item.type !== "reasoning") {
      this.#release((held) => held?.type === "agentMessage" && held.phase === null);
    }
    if (method === "item/completed" && turnId === this.#turnId) this.#items.set(item.id, item);
  }

  /** Forgets the work so far, which was another client's. */
  startOver(): void {
    this.#release(() => true);
    this.#items.clear();
    this.edits.length = 0;
    this.usage = null;
    this.snapshotId = undefined;
  }

  /** Returns the answer, whole and in its messages, and remarks on all the rest. A run that did not complete has none. */
  end(isCompleted: boolean): { text: string; parts: string[] } {
    const items = [...this.#items.values()];
    const fromModel = isCompleted ? answerParts(items, true) : [];
    const own = [...this.#held.values()].filter(({ item }) => !item).map(({ text }) => text);
    const parts = fromModel.length > 0 || !isCompleted ? fromModel : own;
    for (const [id, { text }] of this.#held) if (parts.includes(text)) this.#held.delete(id);
    this.#release(() => true);
    return { text: fromModel.length > 0 ? answerOf(items, true) : parts.join("\n\n"), parts };
  }

  #release(isRemark: (item: ThreadItem | undefined) => boolean): void {
    for (const [id, { text, item }] of this.#held) {
      if (!isRemark(item)) continue;
      this.#held.delete(id);
      this.#remarked.add(id);
      if (text.trim()) this.remark(text);
    }
  }
}
