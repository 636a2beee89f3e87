import type { ToolContext } from "../../codex/thread/tools.js";
import type { BufferText } from "../buffers.js";
import type { Core } from "../core.js";
import {
  type Discussion,
  type Edit,
  linesTarget,
  newDiscussion,
  newEdit,
  newTurn,
  type Turn,
} from "../history/records.js";
import { summarize } from "../history/status.js";
import { referenceIn } from "../inline/prompt.js";
import type { Document } from "../text/document.js";

/** What one conversation turn wrote. If the turn was handed off from a discussion, it becomes part of that. */
export class Receipt {
  #kept: { discussion: Discussion; turn: Turn } | undefined;
  /** Each file's latest edit, and the text that it began from. */
  readonly #latest = new Map<string, { edit: Edit; before: Document }>();
  #ending: Pick<Turn, "state" | "answer" | "error"> | undefined;

  constructor(
    private readonly core: Core,
    readonly prompt: string,
  ) {}

  async begin(): Promise<void> {
    const { store } = this.core;
    const discussion = store.lookUp(referenceIn(this.prompt) ?? "")?.discussion;
    if (!discussion) return;
    store.checkRoom(Buffer.byteLength(this.prompt));
    const turn = newTurn("conversation", this.prompt, discussion.target.anchor);
    discussion.turns.push(turn);
    this.#kept = { discussion, turn };
    await store.save(discussion, turn);
  }

  /** A write may land after the turn has ended, and is recorded all the same. */
  async record(before: Document, after: BufferText, { threadId, turnId }: ToolContext): Promise<void> {
    const { store, tracker } = this.core;
    tracker.observe(after.path, after);
    if (before.revision === after.revision) return;
    // Anything that came between two writes shows as another revision, and keeps them apart.
    const latest = this.#latest.get(after.path);
    const merged = latest?.edit.after === before.revision ? latest : undefined;
    const edit = newEdit(merged?.before ?? before, after);
    this.#latest.set(after.path, { edit, before: merged?.before ?? before });
    const { discussion, turn } = this.#kept ?? this.#keepInPassing(edit);
    if (!store.isPassing(discussion) && !store.hasRoom(Buffer.byteLength(edit.diff ?? ""))) edit.diff = undefined;
    Object.assign(turn, { threadId, turnId, edits: [...turn.edits.filter((other) => other !== merged?.edit), edit] });
    if (this.#ending) await this.end(this.#ending);
    else await store.save(discussion, turn);
  }

  async end(ending: Pick<Turn, "state" | "answer" | "error">): Promise<void> {
    this.#ending = ending;
    if (!this.#kept) return;
    const { discussion, turn } = this.#kept;
    await this.core.store.save(discussion, Object.assign(turn, ending));
    if (turn.edits.length > 0)
      this.core.emit({ type: "notice", turn: turn.id, text: summarize(this.core, discussion, turn).status });
  }

  /** Only the latest such turn keeps its markers, or they would pile up over a conversation. */
  #keepInPassing({ anchor }: Edit) {
    const { store } = this.core;
    for (const earlier of store.all().filter((discussion) => store.isPassing(discussion))) {
      const shown = earlier.turns.flatMap(({ edits }) => edits).filter(({ hidden }) => !hidden);
      for (const edit of shown) edit.hidden = true;
      if (shown.length > 0) void store.save(earlier);
    }
    const turn = newTurn("conversation", this.prompt, anchor);
    this.#kept = { discussion: { ...newDiscussion(linesTarget(anchor)), turns: [turn] }, turn };
    store.add(this.#kept.discussion, { passing: true });
    return this.#kept;
  }
}
