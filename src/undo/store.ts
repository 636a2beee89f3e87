import { existsSync, realpathSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { Serial } from "../base/waiting.js";
import type { GitRepository } from "../workspace/repository.js";
import { expire, foldersIn, RETENTION, type Retention, sizeOf, sweepCaches, usedAt } from "./expiry.js";
import { UndoHistory, workTreeOf } from "./history.js";
import { readOpenTurn } from "./open-turn.js";
import { cacheKey, SnapshotCache } from "./snapshot/cache.js";
import { type Direction, readStacks, startOf } from "./stacks.js";
import { turnFolder } from "./stored-turn.js";

const SESSION_ID = /^[\w-]{1,128}$/;
/** Expiry reads the whole store, so it runs only after this much growth or time. */
const EXPIRY_GROWTH_BYTES = 4 * 1024 * 1024;
const EXPIRY_INTERVAL_MS = 10 * 60_000;
/** Each holds a manifest in memory. */
const MAX_OPEN_CACHES = 4;

interface StoreOptions {
  /** For snapshots that are kept apart from the sessions'. */
  folder?: string;
  /** For a caller that can wait longer than a user's turn can. */
  firstSnapshotMs?: number;
}

/**
 * The snapshots of one Codex profile, shared by all its processes.
 *
 *     const history = new UndoStore(codexHome).history(sessionId);
 *     const turn = await history.begin(cwd, { label: prompt });
 *     const changes = await turn?.end();
 *     const result = await (await history.plan("undo"))?.apply();
 */
export class UndoStore {
  readonly folder: string;
  readonly #caches = new Map<string, SnapshotCache>();
  readonly #upkeep = new Serial();
  #growth = 0;

  constructor(
    private readonly codexHome: string,
    private readonly retention: Retention = RETENTION,
    private readonly options: StoreOptions = {},
  ) {
    this.folder = options.folder ?? join(codexHome, "codex-bridge", "undo");
  }

  /** Any id of letters, digits, `_` and `-` will do. Keep the result for as long as the session is open. */
  history(sessionId: string): UndoHistory {
    return new UndoHistory(this.#folderOf(sessionId), {
      firstSnapshotMs: this.options.firstSnapshotMs,
      cacheOf: (repository) => this.#cacheOf(repository),
      grew: (bytes = EXPIRY_GROWTH_BYTES) => {
        this.#growth += bytes;
      },
      tidy: () => {
        const isDue =
          this.#growth >= EXPIRY_GROWTH_BYTES || Date.now() - usedAt(this.#expiryStamp) > EXPIRY_INTERVAL_MS;
        // A failure here shows when the next snapshot is written, or the next expiry makes up for it.
        if (isDue) this.expire().catch(() => {});
      },
    });
  }

  has(sessionId: string): boolean {
    return SESSION_ID.test(sessionId) && existsSync(this.#folderOf(sessionId));
  }

  /**
   * The session that is next in line in the work tree of `cwd`: that of the latest turn that is not undone, or for a
   * redo, of the latest undo. For a restore, a session whose turn is running comes first, and will refuse it.
   */
  async latestSession(cwd: string, purpose: Direction | "diff" = "diff"): Promise<string | undefined> {
    const root = workTreeOf(cwd)?.root;
    let latest: { id: string; at: number } | undefined;
    for (const folder of root ? foldersIn(this.folder, "sessions") : []) {
      const id = basename(folder);
      const isOpenHere = async () => (await readOpenTurn(folder).catch(() => undefined))?.repository.root === root;
      if (await isOpenHere()) {
        await this.history(id).settle();
        if (purpose !== "diff" && (await isOpenHere())) return id;
      }
      const stacks = await readStacks(folder).catch(() => undefined);
      if (!stacks || stacks.root !== root) continue;
      const turn = (purpose === "redo" ? stacks.undone : stacks.done).at(-1);
      const at = !turn ? -1 : purpose === "redo" ? usedAt(turnFolder(folder, turn.id)) : startOf(turn);
      if (!latest || at > latest.at) latest = { id, at };
    }
    return latest?.id;
  }

  /** Removes a session's turns, and the copies of untracked files that were kept to speed up its next one. */
  forget(sessionId: string): Promise<void> {
    return this.#upkeep.run(async () => {
      if (!this.has(sessionId)) return;
      await rm(this.#folderOf(sessionId), { recursive: true, force: true });
      await sweepCaches(this.folder, { keepsKnown: false });
    });
  }

  expire(): Promise<void> {
    this.#growth = 0;
    return this.#upkeep.run(async () => {
      if (!existsSync(this.folder)) return;
      await expire(this.folder, this.retention);
      await writeFile(this.#expiryStamp, "", { mode: 0o600 });
    });
  }

  /** Resolves when the expiry that turns have started in the background is over. */
  idle(): Promise<void> {
    return this.#upkeep.run(() => {});
  }

  /** In bytes on disk. */
  size(): Promise<number> {
    return sizeOf(this.folder);
  }

  get #expiryStamp(): string {
    return join(this.folder, "expired-at");
  }

  #folderOf(sessionId: string): string {
    if (!SESSION_ID.test(sessionId)) throw new Error(`${JSON.stringify(sessionId)} is not a session id.`);
    return join(this.folder, "sessions", sessionId);
  }

  #cacheOf(repository: GitRepository): SnapshotCache {
    const key = cacheKey(repository);
    const profile = existsSync(this.codexHome) ? realpathSync.native(this.codexHome) : this.codexHome;
    const cache = this.#caches.get(key) ?? new SnapshotCache(join(this.folder, "trees", key), repository, profile);
    this.#caches.delete(key);
    this.#caches.set(key, cache);
    for (const stale of [...this.#caches.keys()].slice(0, -MAX_OPEN_CACHES)) this.#caches.delete(stale);
    return cache;
  }
}
