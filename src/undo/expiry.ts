import { existsSync, lstatSync, readdirSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { leaseSession } from "./history.js";
import { openTurnFile, readOpenTurn } from "./open-turn.js";
import { cacheKey, type Hold, leaseCache, namesInFolder, sweepCache } from "./snapshot/cache.js";
import { forEachPaced } from "./tree/paced.js";

export interface Retention {
  maxAgeMs: number;
  maxBytes: number;
}

export const RETENTION: Retention = { maxAgeMs: 30 * 24 * 60 * 60_000, maxBytes: 1024 ** 3 };

/** Something that leaves the store as a whole. */
interface Item {
  path: string;
  usedAt: number;
  /** Returns false if it is in use. */
  remove(): Promise<boolean>;
}

/** Removes what is too old, and then the oldest of the rest until the store is small enough. */
export async function expire(root: string, { maxAgeMs, maxBytes }: Retention): Promise<void> {
  const oldest = Date.now() - maxAgeMs;
  for (const session of foldersIn(root, "sessions")) {
    if (usedAt(session) >= oldest) continue;
    await using lease = await leaseSession(session, 0);
    if (lease && usedAt(session) < oldest) await removeAll(session);
  }
  await sweepCaches(root);

  let bytes = await sizeOf(root);
  for (const item of itemsIn(root).sort((one, other) => one.usedAt - other.usedAt)) {
    if (item.usedAt >= oldest && bytes <= maxBytes) break;
    const size = await sizeOf(item.path);
    if (await item.remove()) bytes -= size;
  }
}

/** With `keepsKnown: false`, no copy of an untracked file stays unless a running turn needs it. */
export async function sweepCaches(root: string, options?: { keepsKnown: boolean }): Promise<void> {
  for (const cache of foldersIn(root, "trees")) {
    await using lease = await leaseCache(cache, options ? 3000 : 0);
    if (lease) await sweepCache(cache, await holdsOn(root, cache), options);
  }
}

/** The space that a folder takes on disk. What vanishes meanwhile counts as nothing. */
export async function sizeOf(folder: string): Promise<number> {
  const paths = [folder];
  let bytes = 0;
  await forEachPaced(paths, (path) => {
    try {
      const stats = lstatSync(path);
      bytes += Math.max(stats.size, stats.blocks * 512);
      if (stats.isDirectory()) for (const name of readdirSync(path)) paths.push(join(path, name));
    } catch (error) {
      if (existsSync(path)) throw error;
    }
  });
  return bytes;
}

/** Leases have a dot in their names. */
export function foldersIn(parent: string, name: string): string[] {
  const folder = join(parent, name);
  return namesInFolder(folder).flatMap((child) => (child.includes(".") ? [] : [join(folder, child)]));
}

export function usedAt(path: string): number {
  return lstatSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

function itemsIn(root: string): Item[] {
  const turns = foldersIn(root, "sessions").flatMap((session) => foldersIn(session, "turns"));
  const turnItem = (path: string, seenAt = usedAt(path)) => ({
    path,
    usedAt: seenAt,
    // A restore touches its turn before it relies on it.
    remove: async () => usedAt(path) === seenAt && removeAll(path),
  });
  const cacheItem = (path: string) => ({
    path,
    usedAt: usedAt(path),
    async remove() {
      await using lease = await leaseCache(path, 0);
      return lease !== undefined && (await holdsOn(root, path)).length === 0 && (await removeAll(path));
    },
  });
  return [...turns.map((path) => turnItem(path)), ...foldersIn(root, "trees").map(cacheItem)];
}

async function holdsOn(root: string, cache: string): Promise<Hold[]> {
  const open = foldersIn(root, "sessions").filter((session) => existsSync(openTurnFile(session)));
  const turns = await Promise.all(open.map((session) => readOpenTurn(session).catch(() => undefined)));
  return turns.flatMap((turn) => (turn && cache.endsWith(cacheKey(turn.repository)) ? [turn] : []));
}

async function removeAll(path: string): Promise<true> {
  await rm(path, { recursive: true, force: true, maxRetries: 2 });
  return true;
}
