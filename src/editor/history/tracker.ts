import { Serial } from "../../base/waiting.js";
import { Refusal } from "../../workspace/refusal.js";
import type { Buffers, BufferText } from "../buffers.js";
import { lineChanges } from "../text/changes.js";
import { linesOf } from "../text/document.js";
import { type Anchor, detach, follow, linesIn, relocate } from "./anchor.js";
import { anchorsOf } from "./records.js";
import type { Store } from "./store.js";

/** Past this, the anchors of the file seen longest ago are found by their content instead of by a diff. */
const MAX_REMEMBERED_CHARACTERS = 32 * 1024 * 1024;

/** Keeps every anchor in step with its file. */
export class Tracker {
  readonly #seen = new Map<string, BufferText>();
  readonly #serial = new Serial();

  constructor(
    private readonly buffers: Buffers,
    private readonly store: Store,
    private readonly publish: (path: string) => void,
  ) {}

  seen(path: string): BufferText | undefined {
    return this.#seen.get(path);
  }

  /** Reads the file anew. One that is gone, or may no longer be read, detaches its anchors and gives `undefined`. */
  sync(path: string): Promise<BufferText | undefined> {
    return this.require(path).catch(() => undefined);
  }

  /** Like `sync`, but says why a file cannot be read. */
  require(path: string): Promise<BufferText | undefined> {
    return this.#serial.run(async () => {
      try {
        await this.buffers.workspace.admit(path, "read", "file");
        const now = await this.buffers.read(path);
        this.observe(path, now);
        return now;
      } catch (error) {
        // An editor that fails to answer says nothing about the file.
        if (error instanceof Refusal) this.observe(path, undefined);
        throw error;
      }
    });
  }

  /** Takes `now` as the file's present text. */
  observe(path: string, now: BufferText | undefined): void {
    const earlier = this.#seen.get(path);
    this.#remember(path, now);
    const isBehind = (anchor: Anchor) => anchor.path === path && anchor.revision !== now?.revision;
    const discussions = this.store.touching(path);
    const file = now && discussions.flatMap(anchorsOf).some(isBehind) ? linesIn(now) : undefined;
    const changes = earlier && file && lineChanges(linesOf(earlier.text), file.lines);
    for (const discussion of discussions) {
      const behind = anchorsOf(discussion).filter(isBehind);
      for (const anchor of behind) {
        if (!file) detach(anchor, "");
        else if (changes && anchor.revision === earlier.revision) follow(anchor, changes, file);
        else relocate(anchor, file);
      }
      // The next run starts from the saved text, so its places are the ones worth storing.
      if (earlier && now && !now.unsaved && (earlier.unsaved || behind.length > 0)) void this.store.keep(discussion);
    }
    this.publish(path);
  }

  #remember(path: string, now: BufferText | undefined): void {
    this.#seen.delete(path);
    let characters = [...this.#seen.values()].reduce((sum, { text }) => sum + text.length, 0);
    for (const [oldest, { text }] of this.#seen) {
      if (characters <= MAX_REMEMBERED_CHARACTERS) break;
      this.#seen.delete(oldest);
      characters -= text.length;
    }
    if (now) this.#seen.set(path, now);
  }
}
