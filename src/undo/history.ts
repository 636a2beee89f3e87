import { existsSync, realpathSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { messageOf } from "../base/errors.js";
import { Serial, settlesWithin } from "../base/waiting.js";
import { acquireLease, isLeaseHeld, type Lease } from "../storage/lease.js";
import { findRepository, type GitRepository } from "../workspace/repository.js";
import { describeTransitions } from "./changes.js";
import { moveTurn } from "./move-turn.js";
import { aliveUntil, type OpenTurn, openTurnFile, readOpenTurn, startHeartbeat, writeOpenTurn } from "./open-turn.js";
import type { RestorePlan, TurnChanges } from "./outcomes.js";
import { changedFiles, recordTurn } from "./recording.js";
import { checkSteps, type RestoreHost, removeDrafts } from "./restore.js";
import type { SnapshotCache } from "./snapshot/cache.js";
import {
  type Direction,
  newTurnId,
  placed,
  readStacks,
  type StackedTurn,
  type Stacks,
  sourceOf,
  writeStacks,
} from "./stacks.js";
import { combinedChanges, StoredTurn, turnFolder } from "./stored-turn.js";
import { nameOf } from "./tree/names.js";
import type { UnsavedTexts } from "./unsaved.js";

const FIRST_SNAPSHOT_MS = 3000;
/** Long enough for another process's restore or expiry to finish. A running turn holds the lease for longer. */
const LEASE_WAIT_MS = 1000;
const MAX_LABEL_LENGTH = 60;

export interface BeginOptions {
  /** The prompt. Its start names the turn in previews. */
  label?: string;
  /** Further folders that the turn may write in. Those outside the work tree are reported as not watched. */
  directories?: string[];
  /** For a turn that another process may have started: if that is recording it, `begin` resolves to `undefined`. */
  yieldsToOthers?: boolean;
}

export interface Ending {
  /** False skips the second snapshot. */
  ranTools?: boolean;
  /** The absolute paths that patches touched. */
  written?: string[];
  /** By absolute path, the user's text that an editor has saved along with the turn's edits. */
  unsaved?: UnsavedTexts;
  /** Why the first snapshot must not be used. */
  problem?: string;
}

export interface RunningTurn {
  /** Takes the second snapshot. It must be called, never rejects, and gives `undefined` if there is nothing to say. */
  end(ending?: Ending): Promise<TurnChanges | undefined>;
}

/** What a history needs of the store around it. */
export interface Surroundings {
  firstSnapshotMs?: number | undefined;
  cacheOf(repository: GitRepository): SnapshotCache;
  /** Notes that the store has grown by about this much, or by an unknown amount. */
  grew(bytes?: number): void;
  /** Expires what is due, in the background. */
  tidy(): void;
}

export function leaseSession(sessionFolder: string, waitMs: number): Promise<Lease | undefined> {
  return acquireLease(leasePath(sessionFolder), { waitMs });
}

function leasePath(sessionFolder: string): string {
  return `${sessionFolder}.lock`;
}

class BusyError extends Error {}

/** The work tree that a folder is in. */
export function workTreeOf(cwd: string): GitRepository | undefined {
  try {
    return findRepository(realpathSync.native(cwd));
  } catch {
    // The folder is gone, or is on another machine.
    return undefined;
  }
}

/** The turns of one session. Any number of processes may have one for the same session. */
export class UndoHistory {
  readonly #serial = new Serial();
  /** Turns whose failure could not be stored either. They are stored before anything else is done. */
  #unstored: StackedTurn[] = [];
  /** The work tree of the latest of them. */
  #unstoredRoot: string | undefined;

  constructor(
    private readonly folder: string,
    private readonly store: Surroundings,
  ) {}

  /** Does the slow part of a work tree's first snapshot ahead of the turn. `begin` reports whatever goes wrong. */
  async prepare(cwd: string): Promise<void> {
    try {
      const repository = workTreeOf(cwd);
      if (repository && (await this.store.cacheOf(repository).refreshBaseline())) this.store.grew();
    } catch {
      // The turn tries again.
    }
  }

  /**
   * Takes a turn's first snapshot, waiting 3 s at most. Resolves to `undefined` outside a Git work tree. It never
   * rejects: `end` reports a failure.
   */
  async begin(cwd: string, options: BeginOptions = {}): Promise<RunningTurn | undefined> {
    const { label = "", directories = [], yieldsToOthers } = options;
    const repository = workTreeOf(cwd);
    if (!repository) return undefined;
    const id = newTurnId();
    const late = new AbortController();
    const starting = (async () => {
      if (yieldsToOthers && (await isLeaseHeld(leasePath(this.folder)))) return undefined;
      const otherDirectories = directories.filter((folder) => nameOf(repository.root, folder) === undefined);
      return this.#start({ id, label: shortened(label), repository, otherDirectories }, late.signal);
    })();
    try {
      const { firstSnapshotMs = FIRST_SNAPSHOT_MS } = this.store;
      if (await settlesWithin(starting, firstSnapshotMs)) return await starting;
      // The snapshot goes on, since the next turn can build on it. It is never used for this one.
      late.abort();
      starting.then((turn) => turn?.end({ ranTools: false })).catch(() => {});
      throw new Error(`Its first snapshot took more than ${firstSnapshotMs / 1000} s.`);
    } catch (error) {
      if (yieldsToOthers && error instanceof BusyError) return undefined;
      return {
        end: async ({ ranTools = true } = {}) => {
          if (!ranTools) return undefined;
          const changes = this.#fail(id, error, repository.root);
          await this.#exclusively(async () => {}).catch(() => {});
          return changes;
        },
      };
    }
  }

  /** The latest turn that changed files and is not undone, all such turns together, or the one with an id. */
  async changes(which: "latest" | "session" | { id: string } = "latest"): Promise<TurnChanges | undefined> {
    const read = async ({ done, undone }: Stacks) => {
      const latest = which === "latest" ? done.slice(-1) : done;
      const chosen =
        typeof which === "string" ? latest : [...done, ...undone].filter(({ id }) => id === which.id).slice(0, 1);
      const turns: StoredTurn[] = [];
      for (const stacked of chosen) turns.push(await StoredTurn.read(this.folder, stacked));
      return which === "session" ? combinedChanges(turns) : turns[0]?.changes;
    };
    // Reading needs no lease, so it also works while a turn runs.
    await this.settle();
    const stacks = await readStacks(this.folder);
    return read({ ...stacks, done: [...stacks.done, ...this.#unstored] });
  }

  /** Records the turn that a dead process left open, if there is one. */
  async settle(): Promise<void> {
    if (this.#unstored.length === 0 && !existsSync(openTurnFile(this.folder))) return;
    await this.#exclusively(async () => {}, 0).catch(() => {});
  }

  /** What the next undo or redo would do, or that of the turn with `id`. `undefined` means that there is no such turn. */
  async plan(
    direction: Direction,
    { host = {}, id }: { host?: RestoreHost; id?: string } = {},
  ): Promise<RestorePlan | undefined> {
    if (!existsSync(this.folder) && this.#unstored.length === 0) return undefined;
    const prepare = async (stacks: Stacks) => {
      const stacked = stacks[sourceOf(direction)].findLast((turn) => id === undefined || turn.id === id);
      if (!stacked) return undefined;
      const isHalfRestored = [stacks.done, stacks.undone].every((stack) =>
        stack.some((turn) => turn.id === stacked.id),
      );
      const turn = await StoredTurn.read(this.folder, stacked);
      return { turn, wanted: turn.steps(direction, isHalfRestored) };
    };
    const first = await this.#exclusively(prepare);
    if (!first) return undefined;
    const { steps, conflicts, settled } = await checkSteps(first.turn.checkedPlace(), first.wanted, host);
    const agreed = new Set([...steps, ...settled].map(({ position }) => position));
    const shown = new Set(steps.map(({ position }) => position));

    const apply = () =>
      this.#exclusively(async (stacks) => {
        const now = await prepare(stacks);
        if (now?.turn.stacked.id !== first.turn.stacked.id) {
          throw new Error(`The session has moved on since this ${direction} was shown. Nothing was changed.`);
        }
        await removeDrafts(now.turn.checkedPlace(), now.wanted);
        const wanted = now.wanted.filter(({ position }) => agreed.has(position));
        const result = await moveTurn(this.folder, stacks, { direction, turn: now.turn, wanted, shown, host });
        return { ...result, conflicts: [...conflicts, ...result.conflicts] };
      });
    return { direction, turn: first.turn.changes, files: describeTransitions(steps), conflicts, apply };
  }

  /** Passes `tell` a text about the restores that the model has not heard of. They count as heard if it resolves. */
  async tellModel(tell: (text: string) => Promise<unknown> | unknown): Promise<void> {
    if ((await readStacks(this.folder)).untold.length === 0) return;
    await this.#exclusively(async (stacks) => {
      if (stacks.untold.length > 0) await tell(stacks.untold.join("\n"));
      await writeStacks(this.folder, { ...stacks, untold: [] });
    });
  }

  async #start(
    facts: Pick<OpenTurn, "id" | "label" | "repository" | "otherDirectories">,
    late: AbortSignal,
  ): Promise<RunningTurn> {
    const cache = this.store.cacheOf(facts.repository);
    // The slow part comes before the session's lease, which a snapshot that is too late must not keep.
    if (await cache.refreshBaseline()) this.store.grew();
    late.throwIfAborted();
    const lease = await this.#serial.run(() => this.#lease(LEASE_WAIT_MS));
    try {
      const turn = await cache.exclusively(async () => {
        const { id: baselineId, baseline } = await cache.newestBaseline();
        const { snapshot, readBytes } = await cache.take(baseline).catch(async (error) => {
          await cache.distrustBaselines();
          throw error;
        });
        this.store.grew(readBytes);
        late.throwIfAborted();
        const open = { ...facts, ...snapshot, baseline: baselineId, entries: [...snapshot.entries] };
        await writeOpenTurn(this.folder, open);
        return open;
      });
      const stopHeartbeat = startHeartbeat(this.folder);
      let ended: Promise<TurnChanges | undefined> | undefined;
      const end = async ({ ranTools = true, written = [], unsaved, problem }: Ending) => {
        try {
          return await this.#close(turn, ranTools ? { written, unsaved, problem } : undefined);
        } finally {
          stopHeartbeat();
          await lease.release().catch(() => {});
          this.store.tidy();
        }
      };
      return { end: (ending = {}) => (ended ??= end(ending)) };
    } catch (error) {
      await lease.release();
      throw error;
    }
  }

  /** Without an `ending`, the turn is taken to have changed nothing. */
  async #close(
    turn: OpenTurn,
    ending?: { written: string[]; unsaved?: UnsavedTexts; problem?: string; aliveUntil?: number },
  ): Promise<TurnChanges | undefined> {
    const stacked = { id: turn.id, reverted: [] };
    const folder = turnFolder(this.folder, turn.id);
    try {
      // The file is gone if the session was deleted meanwhile.
      if (!ending || !existsSync(openTurnFile(this.folder))) return undefined;
      if (ending.problem) throw new Error(ending.problem);
      const { record, addedBytes } = await recordTurn(this.store.cacheOf(turn.repository), turn, folder, ending);
      if (record && changedFiles(record)) {
        await writeStacks(this.folder, {
          ...placed(await readStacks(this.folder), stacked, ["done"]),
          root: record.root,
        });
      }
      this.store.grew(addedBytes);
      return record && new StoredTurn(stacked, folder, record).changes;
    } catch (error) {
      const changes = this.#fail(turn.id, error, turn.repository.root);
      await this.#storeFailures().catch(() => {});
      return changes;
    } finally {
      await rm(openTurnFile(this.folder), { force: true }).catch(() => {});
    }
  }

  #fail(id: string, error: unknown, root?: string): TurnChanges {
    const stacked = { id, problem: messageOf(error), reverted: [] };
    this.#unstored.push(stacked);
    this.#unstoredRoot = root;
    return new StoredTurn(stacked, "", undefined, stacked.problem).changes;
  }

  async #storeFailures(): Promise<void> {
    if (this.#unstored.length === 0) return;
    const stacks = await readStacks(this.folder);
    const root = this.#unstoredRoot ?? stacks.root;
    await writeStacks(this.folder, { ...stacks, root, done: [...stacks.done, ...this.#unstored] });
    this.#unstored = [];
  }

  #exclusively<T>(act: (stacks: Stacks) => Promise<T>, waitMs = LEASE_WAIT_MS): Promise<T> {
    return this.#serial.run(async () => {
      await using _lease = await this.#lease(waitMs);
      return await act(await readStacks(this.folder));
    });
  }

  /** Whoever takes the lease first finishes what a dead process, or a failed write, left undone. */
  async #lease(waitMs: number): Promise<Lease> {
    const lease = await leaseSession(this.folder, waitMs);
    if (!lease)
      throw new BusyError("A turn of this session, or a subagent, is still running. Wait for it, or stop it.");
    try {
      await this.#closeInterruptedTurn();
      await this.#storeFailures();
      return lease;
    } catch (error) {
      await lease.release();
      throw error;
    }
  }

  async #closeInterruptedTurn(): Promise<void> {
    const turn = await readOpenTurn(this.folder).catch(async (error) => {
      // It costs that turn its undo, and must not cost the later ones theirs.
      await rename(openTurnFile(this.folder), `${openTurnFile(this.folder)}.unreadable`);
      this.#fail(newTurnId(), error);
    });
    if (!turn) return;
    const isRecorded = (await readStacks(this.folder)).done.some(({ id }) => id === turn.id);
    await this.#close(turn, isRecorded ? undefined : { written: [], aliveUntil: aliveUntil(this.folder) });
  }
}

function shortened(prompt: string): string {
  const characters = [...prompt.slice(0, 1000).trim().replace(/\s+/g, " ")];
  return characters.length > MAX_LABEL_LENGTH
    ? `${characters.slice(0, MAX_LABEL_LENGTH - 1).join("")}…`
    : characters.join("");
}
