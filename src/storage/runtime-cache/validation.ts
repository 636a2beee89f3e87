import { createHash } from "node:crypto";
import {
  type BigIntStats,
  closeSync,
  lstatSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../base/errors.js";
import { HAS_MODES, whyNotPrivate } from "../private-files.js";
import { CODEX_FOLDER, type PayloadFile } from "./payload.js";

const STAMPS_FILE = "stamps.json";
const STAMPS_VERSION = 1;
const READ_BYTES = 1024 * 1024;

/** By path: the file's inode and times when its hash last matched. Any write moves its change time. */
type Stamps = Record<string, string>;

/** Says what is wrong with an extracted payload, if anything. Only files touched since the last look are hashed. */
export function findDamage(folder: string, files: PayloadFile[]): string | undefined {
  try {
    const found = survey(folder);
    const before = readStamps(folder);
    const after: Stamps = {};
    for (const file of files) {
      after[file.path] = checkFile(folder, file, found.get(file.path), before[file.path]);
      found.delete(file.path);
    }
    // Codex puts folders of its runtime on the PATH of every command. Finder leaves its own file anywhere.
    const stray = [...found.keys()].find((path) => path.startsWith(`${CODEX_FOLDER}/`) && !path.endsWith("/.DS_Store"));
    if (stray) return `${stray} does not belong there`;
    if (files.some(({ path }) => before[path] !== after[path])) writeStamps(folder, after);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

/** Everything below the folder but folders. It follows no link. */
function survey(folder: string, path = "", found = new Map<string, BigIntStats>()): Map<string, BigIntStats> {
  const stats = lstatSync(join(folder, path), { bigint: true });
  const flaw = whyNotPrivate(stats);
  if (flaw) throw new Error(`${path || "the folder"} ${flaw}`);
  if (!stats.isDirectory()) return found.set(path, stats);
  for (const name of readdirSync(join(folder, path))) survey(folder, path ? `${path}/${name}` : name, found);
  return found;
}

/** Returns the file's stamp. */
function checkFile(folder: string, file: PayloadFile, stats: BigIntStats | undefined, known?: string): string {
  if (!stats?.isFile()) throw new Error(`${file.path} is missing`);
  if (Number(stats.size) !== file.size) throw new Error(`${file.path} has the wrong size`);
  if (HAS_MODES && file.isExecutable && !(stats.mode & 0o100n)) throw new Error(`${file.path} is not executable`);
  const stamp = `${stats.ino}:${stats.mtimeNs}:${stats.ctimeNs}`;
  if (stamp !== known && sha256Of(join(folder, file.path)) !== file.sha256) throw new Error(`${file.path} has changed`);
  return stamp;
}

function sha256Of(path: string): string {
  const hash = createHash("sha256");
  const buffer = Buffer.allocUnsafe(READ_BYTES);
  const file = openSync(path, "r");
  try {
    for (let length = readSync(file, buffer); length > 0; length = readSync(file, buffer)) {
      hash.update(buffer.subarray(0, length));
    }
  } finally {
    closeSync(file);
  }
  return hash.digest("hex");
}

/** Stamps only save time: without usable ones, as after a torn write, every file is hashed. */
function readStamps(folder: string): Stamps {
  try {
    const { version, stamps } = JSON.parse(readFileSync(join(folder, STAMPS_FILE), "utf8"));
    return version === STAMPS_VERSION ? { ...stamps } : {};
  } catch {
    return {};
  }
}

function writeStamps(folder: string, stamps: Stamps): void {
  try {
    writeFileSync(join(folder, STAMPS_FILE), JSON.stringify({ version: STAMPS_VERSION, stamps }), { mode: 0o600 });
  } catch {
    // A cache on a read-only disk is still valid.
  }
}
