import { randomBytes } from "node:crypto";
import {
  closeSync,
  fsyncSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { brotliDecompressSync } from "node:zlib";
import { messageOf } from "../../base/errors.js";
import { whyNotPrivate } from "../private-files.js";
import { identify, isRunning } from "../process-identity.js";
import type { Payload, PayloadFile } from "./payload.js";
import { findDamage } from "./validation.js";

const STAGING_NAME = /^staging-(\d+)-([a-z0-9]+)-[a-f0-9]+$/i;

export function cacheRoot(env = process.env): string {
  const named = env.CODEX_ACP_CACHE_DIR?.trim();
  if (!named) return join(systemCache(env), "codex-bridge");
  // Editors start the agent in each project, where a relative path would name a folder that the project controls.
  if (!isAbsolute(named)) throw new Error(`CODEX_ACP_CACHE_DIR must be an absolute path, not "${named}".`);
  return resolve(named);
}

function systemCache({ LOCALAPPDATA, XDG_CACHE_HOME }: NodeJS.ProcessEnv): string {
  if (process.platform === "win32") return LOCALAPPDATA || join(homedir(), "AppData", "Local");
  if (process.platform === "darwin") return join(homedir(), "Library", "Caches");
  return XDG_CACHE_HOME && isAbsolute(XDG_CACHE_HOME) ? XDG_CACHE_HOME : join(homedir(), ".cache");
}

/** Returns the folder that holds the payload's files, validated. The first use extracts them. */
export function openRuntime(root: string, payload: Payload): string {
  const folder = join(root, payload.sha256);
  try {
    if (!exists(root)) mkdirSync(root, { recursive: true, mode: 0o700 });
    const stats = lstatSync(root);
    const flaw = whyNotPrivate(stats) ?? (stats.isDirectory() ? undefined : "is not a folder");
    if (flaw) throw new Error(`it ${flaw}`);
    clearAbandonedStaging(root);
    if (!exists(folder)) extract(root, folder, payload);
  } catch (cause) {
    const remedy = "Correct that, or set CODEX_ACP_CACHE_DIR to a private folder.";
    throw new Error(`Cannot keep the runtime in ${root}: ${messageOf(cause)}. ${remedy}`, { cause });
  }
  const damage = findDamage(folder, payload.files);
  if (!damage) return folder;
  throw new Error(
    `The runtime cache at ${folder} is corrupt: ${damage}. Stop codex-bridge, delete that folder, and start again.`,
  );
}

/** The folder appears whole or not at all. Of several simultaneous first starts, the first to finish provides it. */
function extract(root: string, folder: string, payload: Payload): void {
  const staging = newStagingPath(root);
  const bytes = payload.bytes();
  try {
    for (const file of payload.files) {
      if (exists(folder)) return;
      writePayloadFile(join(staging, file.path), file, bytes);
    }
    const damage = findDamage(staging, payload.files);
    if (damage) throw new Error(`after extraction, ${damage}`);
    renameSync(staging, folder);
  } catch (error) {
    if (!exists(folder)) throw error;
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}

function writePayloadFile(path: string, { blocks, isExecutable }: PayloadFile, bytes: Uint8Array): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const file = openSync(path, "wx", isExecutable ? 0o700 : 0o600);
  try {
    for (const [start, end] of blocks) writeFileSync(file, decompress(bytes.subarray(start, end)));
    // Or a power cut could keep the rename and lose the content.
    fsyncSync(file);
  } finally {
    closeSync(file);
  }
}

function decompress(block: Uint8Array): Buffer {
  try {
    return brotliDecompressSync(block, { chunkSize: 1024 * 1024 });
  } catch (cause) {
    throw new Error("this executable is damaged, and must be downloaded again", { cause });
  }
}

function clearAbandonedStaging(root: string): void {
  for (const name of readdirSync(root)) {
    const [, pid, birth] = STAGING_NAME.exec(name) ?? [];
    if (birth === undefined || isRunning({ pid: Number(pid), birth })) continue;
    // Its owner may be alive in another container. Moved first, it cannot be published half deleted.
    const taken = newStagingPath(root);
    try {
      renameSync(join(root, name), taken);
      rmSync(taken, { recursive: true, force: true });
    } catch {
      // Another start is clearing it.
    }
  }
}

function newStagingPath(root: string): string {
  return join(root, `staging-${process.pid}-${identify(process.pid)?.birth}-${randomBytes(6).toString("hex")}`);
}

/** True for a dangling symlink too. */
function exists(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
}
