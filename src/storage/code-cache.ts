import { lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { crc32 } from "node:zlib";
import { whyNotPrivate } from "./private-files.js";

/** One or two of about 1.4 MB for each release and version of Node. */
const MAX_FILES = 8;
const CHECKSUM_BYTES = 4;

/**
 * Keeps V8's compiled form of a script. It only saves time, so nothing here fails. What it holds will be run, which is
 * why it is in Codex's home: whoever can write there can already choose what Codex runs, while a sandbox is often
 * allowed to write to the system's cache folder.
 */
export class CodeCache {
  readonly #folder: string;
  readonly #path: string;

  /** Of the source, V8 itself checks only the length. So each source needs its own `sourceHash`. */
  constructor(codexHome: string, sourceHash: string) {
    this.#folder = join(codexHome, "codex-bridge", "code-cache");
    this.#path = join(this.#folder, `${sourceHash}-${process.version}-${process.arch}`);
  }

  read(): Buffer | undefined {
    if (!this.#isFolderPrivate() || !isPrivate(this.#path)) return undefined;
    try {
      const stored = readFileSync(this.#path);
      const code = stored.subarray(CHECKSUM_BYTES);
      // V8 may crash on damaged code.
      return stored.subarray(0, CHECKSUM_BYTES).equals(checksum(code)) ? code : undefined;
    } catch {
      return undefined;
    }
  }

  /** Creates the folder, but never Codex's home. Tells whether there is a private one now. */
  prepare(): boolean {
    for (const folder of [dirname(this.#folder), this.#folder]) {
      try {
        mkdirSync(folder, { mode: 0o700 });
      } catch {
        // It is there already, or the check below fails.
      }
    }
    return this.#isFolderPrivate();
  }

  /** A write that is cut short leaves a file that fails its checksum, and so is written again. */
  write(code: Buffer): void {
    try {
      rmSync(this.#path, { force: true });
      writeFileSync(this.#path, Buffer.concat([checksum(code), code]), { mode: 0o600, flag: "wx" });
      const paths = readdirSync(this.#folder).map((name) => join(this.#folder, name));
      const newestFirst = paths.sort((a, b) => lstatSync(b).mtimeMs - lstatSync(a).mtimeMs);
      for (const path of newestFirst.slice(MAX_FILES)) rmSync(path, { force: true });
    } catch {
      // The disk is full or read-only, or another start is writing the same file.
    }
  }

  #isFolderPrivate(): boolean {
    return isPrivate(dirname(this.#folder)) && isPrivate(this.#folder);
  }
}

function checksum(content: Buffer): Buffer {
  const bytes = Buffer.alloc(CHECKSUM_BYTES);
  bytes.writeUInt32BE(crc32(content));
  return bytes;
}

function isPrivate(path: string): boolean {
  try {
    return whyNotPrivate(lstatSync(path)) === undefined;
  } catch {
    return false;
  }
}
