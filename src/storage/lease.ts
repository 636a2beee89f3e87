import { randomBytes } from "node:crypto";
import { mkdir, readdir, rename, rm, rmdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../base/errors.js";
import { identify, isRunning } from "./process-identity.js";
import { StorageError } from "./versioned-file.js";

const RETRY_MS = 20;
/** Windows reports EPERM for any rename onto a folder. */
const OCCUPIED = ["ENOTEMPTY", "EEXIST", ...(process.platform === "win32" ? ["EPERM"] : [])];
const HOLDER_NAME = /^v1-(\d+)-([a-z0-9]+)-[a-f0-9]+$/i;

/** On macOS, finding it out takes a process. */
let ownBirth: string | undefined;

/** A lock between processes that see each other's ids. It is free again as soon as its holder dies. */
export interface Lease extends AsyncDisposable {
  /** May be called again. */
  release(): Promise<void>;
}

/**
 * Takes the lease at `path`, or returns `undefined` if it is still held after `waitMs`. It is not re-entrant.
 *
 * A lease is a folder with one file, named for its holder. A rename onto a folder succeeds only while that is empty,
 * and a dead holder's name is never used again, so clearing it cannot remove a successor.
 */
export async function acquireLease(path: string, { waitMs = 0 } = {}): Promise<Lease | undefined> {
  ownBirth ??= identify(process.pid)?.birth;
  const name = `v1-${process.pid}-${ownBirth}-${randomBytes(6).toString("hex")}`;
  const deadline = performance.now() + waitMs;
  try {
    while (!((await clearUnlessHeld(path)) && (await claim(path, name)))) {
      if (performance.now() >= deadline) return undefined;
      await sleep(RETRY_MS);
    }
  } catch (cause) {
    throw new StorageError(`Cannot take the lock at ${path}: ${messageOf(cause)}.`, { cause });
  }
  const release = () => vacate(path, [name]);
  return { release, [Symbol.asyncDispose]: release };
}

/** Whether a running process holds the lease. Looking changes nothing. */
export async function isLeaseHeld(path: string): Promise<boolean> {
  return (await holders(path)).some(isAlive);
}

async function clearUnlessHeld(path: string): Promise<boolean> {
  const names = await holders(path);
  if (names.some(isAlive)) return false;
  await vacate(path, names);
  return true;
}

async function claim(path: string, name: string): Promise<boolean> {
  const draft = `${path}.${name}`;
  await mkdir(draft, { recursive: true, mode: 0o700 });
  try {
    await writeFile(join(draft, name), "", { mode: 0o600 });
    await rename(draft, path);
    return true;
  } catch (error) {
    await rm(draft, { recursive: true, force: true });
    return ignoring(OCCUPIED, false)(error);
  }
}

async function vacate(path: string, names: string[]): Promise<void> {
  await Promise.all(names.map((name) => rm(join(path, name), { force: true })));
  await rmdir(path).catch(ignoring(["ENOENT", ...OCCUPIED], undefined));
}

function holders(path: string): Promise<string[]> {
  return readdir(path).catch(ignoring(["ENOENT"], []));
}

function isAlive(name: string): boolean {
  const [, pid, birth] = HOLDER_NAME.exec(name) ?? [];
  return birth !== undefined && isRunning({ pid: Number(pid), birth });
}

function ignoring<Value>(codes: string[], value: Value): (error: unknown) => Value {
  return (error) => {
    if (codes.includes((error as NodeJS.ErrnoException).code ?? "")) return value;
    throw error;
  };
}
