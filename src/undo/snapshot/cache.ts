import { createHash } from "node:crypto";
import { readdirSync, utimesSync } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { codeOf } from "../../base/errors.js";
import { acquireLease } from "../../storage/lease.js";
import { type Format, readVersioned, writeVersioned } from "../../storage/versioned-file.js";
import type { GitRepository } from "../../workspace/repository.js";
import { type Entry, hasContent, zEntry } from "../tree/entry.js";
import { type Name, nameOf } from "../tree/names.js";
import { type Baseline, createBaseline, GIT_CLOCK_MS, readBaseline, readBaselineFacts } from "./baseline.js";
import { Contents } from "./contents.js";
import { isIgnored, type Snapshot, scan } from "./scan.js";
import { WorkTree } from "./work-tree.js";

const LEASE_WAIT_MS = 30_000;
/** Once the user's index has moved on, a baseline is replaced at this age, or when this many files differ from it. */
const MAX_BASELINE_AGE_MS = 24 * 60 * 60_000;
const MAX_DRIFT_FILES = 500;
/** Opening a file costs about as much as reading this much of it. */
const OPENING_COST_BYTES = 16 * 1024;
/** Less reading than this is not worth saving the next process. */
const WORTH_REMEMBERING_BYTES = 2 * 1024 * 1024;

export const zEntries = z.array(z.tuple([z.string(), zEntry.nullable()]));
type Entries = z.infer<typeof zEntries>;
const KNOWN: Format<{ entries: Entries }> = {
  name: "undo cache",
  version: 1,
  parse: (stored) => z.object({ entries: zEntries }).parse(stored),
};

/** What a running turn needs its work tree's cache to keep. */
export interface Hold {
  baseline: string;
  entries: Entries;
}

export function cacheKey({ root, gitDir }: GitRepository): string {
  return createHash("sha256").update(`${root}\0${gitDir}`).digest("hex").slice(0, 24);
}

/** One work tree's baselines, and the copies that its snapshots rely on. A finished turn needs none of it. */
export class SnapshotCache {
  readonly workTree: WorkTree;
  #loaded: { id: string; baseline: Baseline } | undefined;
  #known: Map<Name, Entry> | undefined;

  constructor(
    readonly folder: string,
    repository: GitRepository,
    private readonly profile: string,
  ) {
    this.workTree = new WorkTree(repository);
  }

  get contents(): Contents {
    return new Contents(join(this.folder, "contents"));
  }

  /** Snapshots are taken, and the contents used, only inside `act`. */
  async exclusively<T>(act: () => Promise<T>): Promise<T> {
    await using lease = await leaseCache(this.folder, LEASE_WAIT_MS);
    if (!lease) throw new Error("Another process has been taking a snapshot of this work tree for too long.");
    return await act();
  }

  /** Makes a new baseline if the newest has fallen behind, and returns whether it did. It takes the lease itself. */
  async refreshBaseline(): Promise<boolean> {
    const newest = async () => (await this.newestBaseline().catch(() => undefined))?.baseline;
    const isCurrent = (baseline: Baseline | undefined) => baseline !== undefined && !this.#isOutdated(baseline);
    if (isCurrent(await newest())) return false;
    return this.exclusively(async () => {
      const previous = await newest();
      if (isCurrent(previous)) return false;
      await this.#createBaseline(previous);
      return true;
    });
  }

  async #createBaseline(previous: Baseline | undefined): Promise<void> {
    const id = this.#nextBaselineId();
    const folder = join(this.folder, "baselines", id);
    const baseline = await createBaseline(folder, this.workTree, this.contents, previous).catch(async (error) => {
      await rm(folder, { recursive: true, force: true });
      throw error;
    });
    this.#loaded = { id, baseline };
  }

  async newestBaseline(): Promise<{ id: string; baseline: Baseline }> {
    const id = baselineIds(this.folder).at(-1) ?? "";
    return { id, baseline: await this.baseline(id) };
  }

  async baseline(id: string): Promise<Baseline> {
    if (this.#loaded?.id === id) return this.#loaded.baseline;
    const baseline = await readBaseline(join(this.folder, "baselines", id), this.workTree);
    if (!baseline) throw new Error("Its first snapshot is no longer in the store.");
    this.#loaded = { id, baseline };
    return baseline;
  }

  /** After a failure, the next turn starts from a new baseline. An empty folder in the newest place sees to that. */
  async distrustBaselines(): Promise<void> {
    await mkdir(join(this.folder, "baselines", this.#nextBaselineId()), { recursive: true, mode: 0o700 });
    this.#known = new Map();
  }

  /** `readBytes` is what had to be read anew, which bounds what the cache grew by. */
  async take(baseline: Baseline, first?: Snapshot): Promise<{ snapshot: Snapshot; readBytes: number }> {
    const knownFile = join(this.folder, "known.json");
    this.#known ??= new Map((await readVersioned(knownFile, KNOWN).catch(() => undefined))?.entries);
    const known = this.#known;
    const { workTree, contents } = this;
    // A Git folder need not be called .git, and Codex's profile holds its sign-in, its sessions and this store.
    const { root, gitDir, commonDir } = workTree.repository;
    const excluded = [this.profile, gitDir, commonDir].flatMap((folder) => nameOf(root, folder) ?? []);
    const likelyIgnored = first ? [] : [...known].flatMap(([name, entry]) => (isIgnored(entry) ? [name] : []));
    const snapshot = await scan({
      workTree,
      baseline,
      contents,
      excluded,
      first,
      likelyIgnored,
      known: (name) => known.get(name),
    });
    this.#known = snapshot.entries;

    let readBytes = 0;
    for (const [name, entry] of snapshot.entries) {
      if (hasContent(entry) && entry !== known.get(name)) readBytes += entry.size + OPENING_COST_BYTES;
    }
    if (readBytes > WORTH_REMEMBERING_BYTES) await writeVersioned(knownFile, KNOWN, { entries: [...snapshot.entries] });
    const now = new Date();
    utimesSync(this.folder, now, now);
    return { snapshot, readBytes };
  }

  #nextBaselineId(): string {
    return String(Math.max(Date.now(), Number(baselineIds(this.folder).at(-1) ?? 0) + 1));
  }

  #isOutdated({ indexStamp, createdAt, recent, isSplit, manifest }: Baseline): boolean {
    const age = Date.now() - createdAt;
    // A baseline of files that were all new, as after a clone, makes every snapshot check each of them.
    if (recent.length > MAX_DRIFT_FILES && age > 2 * GIT_CLOCK_MS) return true;
    if (indexStamp === this.workTree.indexStamp()) return false;
    // Reading a split index in place would touch a file of the user's repository.
    if (isSplit || age > MAX_BASELINE_AGE_MS) return true;
    const differing = [...(this.#known?.keys() ?? [])];
    return (
      differing.length > MAX_DRIFT_FILES && differing.filter((name) => manifest.get(name)).length > MAX_DRIFT_FILES
    );
  }
}

export function leaseCache(folder: string, waitMs: number) {
  return acquireLease(`${folder}.lock`, { waitMs });
}

/** Removes what neither a running turn nor the next snapshot needs. The caller holds the cache's lease. */
export async function sweepCache(folder: string, holds: Hold[], { keepsKnown = true } = {}): Promise<void> {
  if (!keepsKnown) await rm(join(folder, "known.json"), { force: true });
  const known = await readVersioned(join(folder, "known.json"), KNOWN).catch(() => undefined);
  const entries = [known, ...holds].flatMap((holder) => holder?.entries ?? []);
  const needed = new Set(entries.map(([, entry]) => (hasContent(entry) ? entry.hash : "")));

  const ids = baselineIds(folder);
  for (const id of ids) {
    const baseline = join(folder, "baselines", id);
    const isNeeded = id === ids.at(-1) || holds.some((hold) => hold.baseline === id);
    if (!isNeeded) await rm(baseline, { recursive: true, force: true });
    else for (const hash of (await readBaselineFacts(baseline).catch(() => undefined))?.copies ?? []) needed.add(hash);
  }
  const contents = join(folder, "contents");
  for (const hash of namesInFolder(contents)) if (!needed.has(hash)) await rm(join(contents, hash), { force: true });
}

export function namesInFolder(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (error) {
    if (codeOf(error) === "ENOENT") return [];
    throw error;
  }
}

function baselineIds(folder: string): string[] {
  return namesInFolder(join(folder, "baselines"))
    .filter((id) => /^\d+$/.test(id))
    .sort((one, other) => Number(one) - Number(other));
}
