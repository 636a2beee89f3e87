import type { EditorEvent } from "../api.js";

/** About one redraw of the screen for each frame that the eye can tell apart. */
const FLUSH_MS = 30;

/** Gathers events, so that thousands of deltas cost the editor a few redraws. */
export class Outbox {
  readonly #events = new Set<EditorEvent>();
  /** Events that say all there is to say about their subject, so that only the latest counts. */
  readonly #latest = new Map<string, EditorEvent>();
  #last: EditorEvent | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly send: (events: EditorEvent[]) => void) {}

  add(event: EditorEvent): void {
    // The plugin draws the parts, which hold the answer too.
    if (event.type === "answer") return;
    this.#timer ??= setTimeout(() => this.flush(), FLUSH_MS);
    if (event.type === "text" && this.#last?.type === "text" && this.#last.part === event.part) {
      this.#last.text += event.text;
      return;
    }
    this.#last = { ...event };
    this.#events.add(this.#last);
    const key = subjectOf(event);
    if (key === undefined) return;
    const superseded = this.#latest.get(key);
    if (superseded) this.#events.delete(superseded);
    this.#latest.set(key, this.#last);
  }

  flush(): void {
    clearTimeout(this.#timer);
    if (this.#events.size > 0) this.send([...this.#events]);
    this.#events.clear();
    this.#latest.clear();
    [this.#timer, this.#last] = [undefined, undefined];
  }
}

function subjectOf(event: EditorEvent): string | undefined {
  if (event.type === "cards") return `cards ${event.path}`;
  if (event.type === "discussion") return `discussion ${event.id}`;
  return event.type === "status" ? "status" : undefined;
}
