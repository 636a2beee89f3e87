import type { ReviewFile } from "../api.js";
import type { LineChange } from "../text/changes.js";
import { withChanges } from "../text/hunks.js";

/** The changes to one file, and what the user has decided about each so far. */
export class FileReview {
  readonly #accepted = new Map<number, boolean>();

  constructor(
    readonly path: string,
    readonly original: string,
    private readonly changes: LineChange[],
    readonly note?: string,
  ) {
    // A rename or an empty file changes no line, and still needs a decision.
    if (changes.length === 0) changes.push({ start: 0, removed: 0, lines: [] });
  }

  get isDecided(): boolean {
    return this.#accepted.size === this.changes.length;
  }

  get isAllRejected(): boolean {
    return this.isDecided && ![...this.#accepted.values()].includes(true);
  }

  /** The text with every change but the rejected ones. */
  get text(): string {
    return withChanges(
      this.original,
      this.changes.filter((_, id) => this.#accepted.get(id) !== false),
    );
  }

  /** Decides one hunk, or all that are open. If `carryOut` fails, they are open again. */
  async decide(accept: boolean, hunk: number | undefined, carryOut: (earlier: string) => Promise<void>): Promise<void> {
    const earlier = this.text;
    const ids = [...this.changes.keys()].filter((id) => !this.#accepted.has(id) && (hunk ?? id) === id);
    for (const id of ids) this.#accepted.set(id, accept);
    try {
      if (ids.length > 0) await carryOut(earlier);
    } catch (error) {
      for (const id of ids) this.#accepted.delete(id);
      throw error;
    }
  }

  /** The two sides differ only in the hunks that are open. */
  view(): ReviewFile {
    const hunks: ReviewFile["hunks"] = [];
    let [beforeShift, afterShift] = [0, 0];
    for (const [id, { start, removed, lines }] of this.changes.entries()) {
      const accepted = this.#accepted.get(id);
      if (accepted === undefined) {
        hunks.push({
          id,
          before: { start: start + beforeShift, count: removed },
          after: { start: start + afterShift, count: lines.length },
        });
      }
      if (accepted === true) beforeShift += lines.length - removed;
      if (accepted !== false) afterShift += lines.length - removed;
    }
    const before = withChanges(
      this.original,
      this.changes.filter((_, id) => this.#accepted.get(id)),
    );
    return { path: this.path, note: this.note, before, after: this.text, hunks };
  }
}
