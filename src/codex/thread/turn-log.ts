import { Listeners } from "../../base/listeners.js";
import { CodexError } from "../../rpc/errors.js";
import type { CodexEvent, Listener } from "../events.js";
import type { FileUpdateChange, ThreadItem, TokenUsageBreakdown, Turn } from "../generated/protocol.js";
import { overwritingHunks } from "../items/overwrites.js";
import { movedTo } from "../items/patches.js";
import type { EventSource } from "../subscription.js";
import type { LoadedThread } from "./loaded-thread.js";
import { addUsage } from "./turn-result.js";

/** Far above a real turn, whose deltas count as one event for each item. */
const MAX_REPLAYED_EVENTS = 65_536;
const MAX_REPLAYED_DELTA_CHARACTERS = 64 * 1024 * 1024;
/** A turn can end, and a goal start the next, before the reply that names the first is read. */
const KEPT_LOGS = 2;
/** Each of these holds all that the one before it did. */
const SUPERSEDING = new Set(["turn/diff/updated", "item/fileChange/patchUpdated"]);

type Edit = Extract<ThreadItem, { type: "fileChange" }>;

/** What one turn has done so far, for its result and for a reader who joins late. */
export class TurnLog implements EventSource {
  usage: TokenUsageBreakdown | null = null;
  /** The turn's final state. */
  turn: Turn | undefined;
  /** Whether events may have been missed, so that only Codex's history has all the items. */
  hasGap = false;
  hasEvents = false;
  #items = new Map<string, ThreadItem>();
  /** By what later events merge into. It is given up at the limit. */
  #replay: Map<string | symbol, CodexEvent> | undefined = new Map();
  #deltaCharacters = 0;
  /** The changes of edits that have overwritten a file, as updates, by item id. */
  readonly #overwrites = new Map<string, FileUpdateChange[]>();
  /** The edit that Codex's next diff of the turn will be the first to show. */
  #latestEdit: Edit | undefined;
  readonly #listeners = new Listeners<CodexEvent>();
  readonly #lifetime = new AbortController();

  constructor(readonly turnId: string) {}

  get lifetime(): AbortSignal {
    return this.#lifetime.signal;
  }

  get items(): ThreadItem[] {
    return [...this.#items.values()];
  }

  /** Like `items`, with a file that was overwritten as updated, not as added. */
  get itemsForPatches(): ThreadItem[] {
    return this.items.map((item) =>
      item.type === "fileChange" ? { ...item, changes: this.#overwrites.get(item.id) ?? item.changes } : item,
    );
  }

  /** Calls the listener with the events so far, and then with each new one. */
  on(listener: Listener): () => void {
    if (!this.#replay) {
      throw new CodexError("limitExceeded", "This turn is too long to replay. Read thread.events() from here on.");
    }
    for (const event of this.#replay.values()) listener(event);
    return this.#listeners.add(listener);
  }

  add(event: CodexEvent): void {
    // A command that is stopped completes after its turn.
    if (event.method === "item/completed") this.#items.set(event.params.item.id, event.params.item);
    if (this.turn) return;
    if (event.method === "item/completed" && event.params.item.type === "fileChange")
      this.#latestEdit = event.params.item;
    if (event.method === "turn/diff/updated") this.#noteOverwrites(event.params.diff);
    this.#keep(event);
    this.#listeners.emit(event);
    if (event.method !== "turn/completed" && event.method !== "sdk/turnSettled") return;
    this.turn = event.params.turn;
    this.#lifetime.abort(new CodexError("closed", "The turn has ended."));
  }

  /** Takes in the items that Codex has stored. Those that were missed are replayed first, as completed. */
  fillGap(threadId: string, stored: ThreadItem[]): void {
    const missed = stored.filter(
      (item) => !this.#items.has(item.id) && !("status" in item && item.status === "inProgress"),
    );
    const events = missed.map((item): [symbol, CodexEvent] => {
      const params = { threadId, turnId: this.turnId, item, completedAtMs: item.completedAtMs ?? 0 };
      return [Symbol(), { method: "item/completed", params }];
    });
    this.#replay &&= new Map([...events, ...this.#replay]);
    const known = stored.filter((item) => this.#items.has(item.id) || missed.includes(item));
    this.#items = new Map([...known.map((item) => [item.id, item] as const), ...this.#items]);
  }

  /** The diff starts from before the turn, so it tells only of a file that no other edit has touched. */
  #noteOverwrites(turnDiff: string): void {
    const edit = this.#latestEdit;
    this.#latestEdit = undefined;
    if (!edit || this.hasGap) return;
    const others = this.items.flatMap((item) =>
      item.type === "fileChange" && item !== edit && item.status === "completed" ? item.changes : [],
    );
    const changes = edit.changes.map((change): FileUpdateChange => {
      const wasTouched = others.some((other) => [other.path, movedTo(other)].includes(change.path));
      const diff = wasTouched ? undefined : overwritingHunks(turnDiff, change);
      return diff ? { ...change, kind: { type: "update", move_path: null }, diff } : change;
    });
    this.#overwrites.set(edit.id, changes);
  }

  #keep(event: CodexEvent): void {
    const replay = this.#replay;
    if (!replay) return;
    const { delta, itemId, summaryIndex, contentIndex } = (event.params ?? {}) as Record<string, unknown>;
    const key = `${event.method} ${itemId} ${summaryIndex ?? contentIndex}`;
    if (typeof delta === "string") {
      const earlier = (replay.get(key)?.params as { delta: string } | undefined)?.delta ?? "";
      replay.set(key, { ...event, params: { ...event.params, delta: earlier + delta } } as CodexEvent);
      this.#deltaCharacters += delta.length;
    } else replay.set(SUPERSEDING.has(event.method) ? key : Symbol(), event);
    if (replay.size > MAX_REPLAYED_EVENTS || this.#deltaCharacters > MAX_REPLAYED_DELTA_CHARACTERS)
      this.#replay = undefined;
  }
}

/** Sorts a thread's events into the logs of its latest turns. */
export class TurnLogs {
  readonly #logs = new Map<string, TurnLog>();
  #total: TokenUsageBreakdown | undefined;
  #readers = 0;

  /** `isRemote` says that a turn can begin while this client does not hear of it. */
  constructor(
    private readonly loaded: LoadedThread,
    private readonly isRemote: boolean,
  ) {
    this.#total = loaded.totalUsage;
    loaded.listeners.add((event) => this.#sort(event));
  }

  /** Events are kept only while somebody wants them. Returns the way to stop. */
  keep(): () => void {
    this.#readers++;
    return () => void this.#readers--;
  }

  of(turnId: string): TurnLog {
    const log = this.#logs.get(turnId) ?? new TurnLog(turnId);
    log.hasGap ||= this.#readers === 0;
    this.#logs.set(turnId, log);
    for (const oldest of [...this.#logs.keys()].slice(0, -KEPT_LOGS)) this.#logs.delete(oldest);
    return log;
  }

  #sort(event: CodexEvent): void {
    const spent = event.method === "thread/tokenUsage/updated" && this.#spent(event.params.tokenUsage);
    if (this.#readers === 0) return;
    const { turns } = this.loaded;
    const { turnId, turn } = (event.params ?? {}) as { turnId?: string | null; turn?: Turn };
    const named = turnId ?? turn?.id;
    const id = named ?? turns.active?.id;
    if (id === undefined) return;
    const log = this.#logs.get(id) ?? (turn || id === turns.active?.id ? this.of(id) : undefined);
    if (!log) return;
    if (named && !log.hasEvents) {
      log.hasEvents = true;
      log.hasGap ||= this.isRemote && event.method !== "turn/started" && !turns.isReview(id);
    }
    log.hasGap ||= event.method === "sdk/connectionLost" && event.params.willRecover;
    if (spent) log.usage = addUsage(log.usage, spent);
    if (log.hasEvents || event.method.startsWith("sdk/")) log.add(event);
  }

  /** Totals stay right when Codex repeats a report, or one is missed. */
  #spent({ total, last }: { total: TokenUsageBreakdown; last: TokenUsageBreakdown }): TokenUsageBreakdown {
    const before = this.#total;
    this.#total = total;
    return before && total.totalTokens >= before.totalTokens ? addUsage(total, before, -1) : last;
  }
}
