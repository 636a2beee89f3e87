import { join } from "node:path";
import type { TurnChanges } from "../../undo/outcomes.js";
import { plainText } from "../../workspace/text.js";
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
import { type Document, documentOf } from "../text/document.js";

/** Undo restores the others too, but they are not shown. */
const MAX_FILES_FROM_COMMANDS = 200;

type Ending = Pick<Turn, "state" | "answer" | "error" | "exchange" | "snapshot" | "ranCommands">;
type Ids = Pick<Turn, "threadId" | "turnId">;

/** What one conversation turn wrote. If the turn was handed off from a discussion, it becomes part of that. */
export class Receipt {
  #kept: { discussion: Discussion; turn: Turn } | undefined;
  /** Each file's latest edit, and the texts that it began from and led to. */
  readonly #latest = new Map<string, { edit: Edit; before: Document | undefined; after: BufferText | undefined }>();
  #ending: Ending | undefined;

  constructor(
    private readonly core: Core,
    readonly prompt: string,
  ) {}

  get hasEdits(): boolean {
    return this.#latest.size > 0;
  }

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

  /** `undefined` stands for no file. A write may land after the turn has ended, and is recorded all the same. */
  async record(path: string, before: Document | undefined, after: BufferText | undefined, ids: Ids): Promise<void> {
    this.core.tracker.observe(path, after);
    this.#add(path, before, after, ids);
    if (this.#ending) await this.end(this.#ending);
    else if (this.#kept) await this.core.store.save(this.#kept.discussion, this.#kept.turn);
  }

  /** Adds what the work tree's snapshots show beyond the editor's own edits. */
  async recordCommands({ root, files }: TurnChanges, ids: Ids): Promise<void> {
    const { buffers, tracker } = this.core;
    for (const file of files.filter(({ path }) => !path.endsWith("/")).slice(0, MAX_FILES_FROM_COMMANDS)) {
      const path = buffers.nameOf(join(root, file.path));
      if (!path) continue;
      const texts = (await buffers.admittedName(path)) ? file.texts() : undefined;
      const [before, after] = [texts?.before, texts?.after].map((text) =>
        typeof text === "string" ? { ...documentOf(path, plainText(text)), unsaved: false } : undefined,
      );
      const latest = this.#latest.get(path);
      if (latest && (!texts || latest.after?.unsaved)) continue;
      if (texts) this.#add(path, latest ? latest.after : before, after, ids);
      else
        this.#keep(
          { ...newEdit(path, documentOf(path, ""), documentOf(path, "")), diff: undefined, hidden: true },
          ids,
        );
      await tracker.sync(path);
    }
  }

  async end(ending: Ending): Promise<void> {
    this.#ending = ending;
    if (!this.#kept) return;
    const { discussion, turn } = this.#kept;
    await this.core.store.save(discussion, Object.assign(turn, ending));
    if (turn.edits.length > 0)
      this.core.emit({
        type: "notice",
        origin: "conversation",
        turn: turn.id,
        text: summarize(this.core, discussion, turn).status,
      });
  }

  #add(path: string, before: Document | undefined, after: BufferText | undefined, ids: Ids): void {
    if (before?.revision === after?.revision) return;
    // Anything that came between two writes shows as another revision, and keeps them apart.
    const latest = this.#latest.get(path);
    const merged = after && latest?.edit.after === before?.revision ? latest : undefined;
    const first = merged ? merged.before : before;
    const edit = newEdit(path, first, after);
    this.#latest.set(path, { edit, before: first, after });
    this.#keep(edit, ids, merged?.edit);
  }

  #keep(edit: Edit, { threadId, turnId }: Ids, replaced?: Edit): void {
    const { store } = this.core;
    const { discussion, turn } = this.#kept ?? this.#keepInPassing(edit);
    if (!store.isPassing(discussion) && !store.hasRoom(Buffer.byteLength(edit.diff ?? ""))) edit.diff = undefined;
    Object.assign(turn, {
      threadId,
      turnId: turnId ?? turn.turnId,
      edits: [...turn.edits.filter((other) => other !== replaced), edit],
    });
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
    this.#kept = { discussion: { ...newDiscussion(linesTarget(anchor)), passing: true, turns: [turn] }, turn };
    store.add(this.#kept.discussion);
    return this.#kept;
  }
}
