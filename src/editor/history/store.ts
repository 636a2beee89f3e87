import { messageOf } from "../../base/errors.js";
import { Serial } from "../../base/waiting.js";
import { isRunning } from "../../storage/process-identity.js";
import { Refusal } from "../../workspace/refusal.js";
import { type Archive, pack } from "./archive.js";
import { type Discussion, mergeDiscussions, pathsOf, type Turn } from "./records.js";

const MAX_HISTORY_BYTES = 32 * 1024 * 1024;
/** Room that each running turn may yet need for its answer, proposal, diff and comments. */
const TURN_RESERVE_BYTES = 768 * 1024;
const MAX_PASSING_DISCUSSIONS = 200;

interface Observer {
  changed(discussion: Discussion): void;
  problem(message: string): void;
}

/** A workspace's discussions. Memory is the truth: what cannot be written now is written with the next change. */
export class Store {
  /** Unsent text by discussion. It is never stored. */
  readonly drafts = new Map<string, string>();
  readonly problems = new Set<string>();
  readonly #discussions = new Map<string, Discussion>();
  readonly #unwritten = new Set<Discussion>();
  readonly #stamps = new Map<string, string>();
  /** The finished turns that are known to be on disk. */
  readonly #storedTurns = new WeakMap<Discussion, Set<string>>();
  readonly #sizes = new WeakMap<Discussion, Map<string, number>>();
  readonly #disk = new Serial();

  constructor(
    private readonly archive: Archive | undefined,
    private readonly observer: Observer,
  ) {}

  all(): Discussion[] {
    return [...this.#discussions.values()];
  }

  touching(path: string): Discussion[] {
    return this.all().filter((discussion) => pathsOf(discussion).has(path));
  }

  isPassing(discussion: Discussion): boolean {
    return discussion.passing === true;
  }

  /** By a turn's id, or by a discussion's for its latest turn. */
  lookUp(id: string): { discussion: Discussion; turn: Turn | undefined } | undefined {
    const named = this.#discussions.get(id);
    if (named) return { discussion: named, turn: named.turns.at(-1) };
    const discussion = this.all().find(({ turns }) => turns.some((turn) => turn.id === id));
    return discussion && { discussion, turn: discussion.turns.find((turn) => turn.id === id) };
  }

  find(id: string): { discussion: Discussion; turn: Turn | undefined } {
    const found = this.lookUp(id);
    if (!found) throw new Refusal("missing", "That discussion is no longer in the history.");
    return found;
  }

  findTurn(id: string): { discussion: Discussion; turn: Turn } {
    const { discussion, turn } = this.find(id);
    if (!turn) throw new Refusal("missing", "Nothing has been asked in that discussion yet.");
    return { discussion, turn };
  }

  add(discussion: Discussion): void {
    this.#discussions.set(discussion.id, discussion);
    if (!this.isPassing(discussion)) return;
    const began = ({ turns }: Discussion) => turns[0]?.createdAt ?? 0;
    const passing = this.all()
      .filter((other) => this.isPassing(other))
      .sort((a, b) => began(a) - began(b));
    while (
      passing.length > MAX_PASSING_DISCUSSIONS ||
      (passing.length > 1 && this.#bytes(passing) > MAX_HISTORY_BYTES)
    ) {
      for (const oldest of passing.splice(0, 1)) this.forget(oldest).catch((error) => this.#report(messageOf(error)));
    }
  }

  /** Announces a change to the discussion and to these of its turns, and stores it. It never rejects. */
  save(discussion: Discussion, ...turns: Turn[]): Promise<void> {
    for (const changed of [discussion, ...turns]) changed.updatedAt = Math.max(Date.now(), changed.updatedAt + 1);
    this.observer.changed(discussion);
    return this.keep(discussion);
  }

  /** Stores the discussion without claiming to be newer than another editor's copy. */
  keep(discussion: Discussion): Promise<void> {
    this.#sizes.delete(discussion);
    const isKept = this.#discussions.has(discussion.id) && discussion.turns.length > 0;
    if (isKept && this.archive) this.#unwritten.add(discussion);
    return this.flush();
  }

  flush(): Promise<void> {
    return this.#disk.run(async () => {
      for (const discussion of [...this.#unwritten]) {
        this.#unwritten.delete(discussion);
        try {
          // A discussion that another editor has forgotten comes back only for a turn that is new since.
          const known = this.#storedTurns.get(discussion);
          const turns = new Set(discussion.turns.filter(({ state }) => state !== "running").map(({ id }) => id));
          const unlessForgotten = discussion.turns.every(({ id }) => known?.has(id));
          if (await this.archive?.write(discussion, { unlessForgotten })) this.#storedTurns.set(discussion, turns);
          else this.#drop(discussion);
        } catch (error) {
          this.#unwritten.add(discussion);
          this.#report(`${messageOf(error)} It stays in memory, and is written with the next change.`);
        }
      }
    });
  }

  async forget(discussion: Discussion): Promise<void> {
    const isStored = discussion.turns.length > 0;
    await this.#disk.run(async () => {
      if (isStored) await this.archive?.remove(discussion.id);
      this.#drop(discussion);
    });
  }

  /** Takes in what is on disk: at the start, and whatever other editors have done since. */
  refresh(): Promise<void> {
    const { archive } = this;
    return this.#disk.run(async () => {
      if (!archive) return;
      const report = (error: unknown) => void this.#report(`${messageOf(error)} It was left as it is.`);
      const stamps = await archive.stamps().catch(report);
      if (!stamps) return;
      for (const discussion of this.all()) {
        const isBusy = this.#unwritten.has(discussion) || discussion.turns.some(({ state }) => state === "running");
        if (this.#storedTurns.has(discussion) && !stamps.has(discussion.id) && !isBusy) this.#drop(discussion);
      }
      for (const [id, stamp] of stamps) {
        if (this.#stamps.get(id) === stamp) continue;
        const stored = await archive.read(id).catch(report);
        if (!stored || this.#adopt(stored)) this.#stamps.set(id, stamp);
      }
    });
  }

  hasRoom(bytes: number): boolean {
    const kept = this.all().filter((discussion) => !this.isPassing(discussion));
    const running = kept.flatMap(({ turns }) => turns).filter(({ state }) => state === "running");
    return this.#bytes(kept) + running.length * TURN_RESERVE_BYTES + bytes <= MAX_HISTORY_BYTES;
  }

  /** Refuses a turn that might not fit. Nothing is ever evicted to make room. */
  checkRoom(bytes: number): void {
    if (this.hasRoom(bytes + TURN_RESERVE_BYTES)) return;
    const limit = `${MAX_HISTORY_BYTES / 1024 / 1024} MiB`;
    throw new Refusal("full", `This workspace's history is full (${limit}). Export it, and forget some discussions.`);
  }

  /** Returns whether all of it was taken. A turn that another editor is still running is left for later. */
  #adopt(stored: Discussion): boolean {
    const mine = this.#discussions.get(stored.id);
    const count = stored.turns.length;
    stored.turns = stored.turns.filter(({ state, owner }) => state !== "running" || !owner || !isRunning(owner));
    const onDisk = new Set(stored.turns.map(({ id }) => id));
    const isWhole = stored.turns.length === count;
    for (const turn of stored.turns) {
      if (turn.state === "running") Object.assign(turn, { state: "cancelled", error: "The editor closed meanwhile." });
    }
    if (!mine && stored.turns.length === 0) return isWhole;
    const discussion = mine ? Object.assign(mine, mergeDiscussions(mine, stored)) : stored;
    this.#discussions.set(discussion.id, discussion);
    this.#storedTurns.set(discussion, onDisk);
    this.#sizes.delete(discussion);
    return isWhole;
  }

  #drop(discussion: Discussion): void {
    for (const byId of [this.#discussions, this.#stamps, this.drafts]) byId.delete(discussion.id);
    this.#unwritten.delete(discussion);
    this.observer.changed(discussion);
  }

  #bytes(discussions: Discussion[]): number {
    const parts = new Map(discussions.flatMap((discussion) => [...this.#sizesOf(discussion)]));
    return [...parts.values()].reduce((sum, bytes) => sum + bytes, 0);
  }

  /** The size of each file that the discussion needs. */
  #sizesOf(discussion: Discussion): Map<string, number> {
    let sizes = this.#sizes.get(discussion);
    if (!sizes) {
      const { json, texts } = pack(discussion);
      sizes = new Map([...texts].map(([hash, text]) => [hash, Buffer.byteLength(JSON.stringify(text))]));
      this.#sizes.set(discussion, sizes.set(discussion.id, Buffer.byteLength(json)));
    }
    return sizes;
  }

  #report(message: string): void {
    // A failed write names its temporary file, which differs each time.
    const stable = message.replace(/\.json\.\d+/g, ".json").replace(/lock\.v1-[\w/-]+/g, "lock");
    if (this.problems.has(stable)) return;
    this.problems.add(stable);
    this.observer.problem(stable);
  }
}
