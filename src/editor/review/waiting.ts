import { randomUUID } from "node:crypto";
import { abortable, deferred } from "../../base/waiting.js";
import type { ToolContext } from "../../codex/thread/tools.js";
import { Refusal } from "../../workspace/refusal.js";
import type { Core } from "../core.js";
import { changesBetween } from "../text/hunks.js";
import { FileReview } from "./file-review.js";
import type { Subject } from "./subject.js";

/** Holds a conversation edit, and so its turn, until the user has reviewed it. Tools run serially, so there is one. */
export class WaitingEdit {
  subject: Subject | undefined;
  #turnId: string | undefined;
  /** The user's answer for the rest of a turn. */
  #standing: { turnId: string | undefined; accept: boolean } | undefined;

  constructor(private readonly core: Core) {}

  /** Returns the text with the hunks that the user accepted. Refuses if there are none. */
  async ask(
    change: { path: string; before: string; after: string; note?: string },
    context: ToolContext,
  ): Promise<string> {
    const { path, before, after, note } = change;
    const file = new FileReview(path, before, changesBetween(before, after), note);
    if (this.#standing?.turnId === context.turnId) await file.decide(this.#standing.accept, undefined, async () => {});
    else await this.#wait(file, context);
    if (file.isAllRejected) throw new Refusal("declined", "The user rejected this change. Nothing was changed.");
    return file.text;
  }

  decideRestOfTurn(accept: boolean): void {
    this.#standing = { turnId: this.#turnId, accept };
  }

  async #wait(file: FileReview, { signal, turnId }: ToolContext): Promise<void> {
    const decided = deferred();
    const id = randomUUID();
    const carryOut = async () => (file.isDecided ? decided.resolve() : undefined);
    [this.subject, this.#turnId] = [{ id, kind: "waiting", explanation: "", files: [file], carryOut }, turnId];
    this.core.emit({ type: "review", waiting: { id, path: file.path } });
    try {
      await abortable(decided.promise, signal);
    } finally {
      this.subject = undefined;
      this.core.emit({ type: "review" });
    }
  }
}
