import { randomInt } from "node:crypto";
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { messageOf } from "../base/errors.js";

/** One stored JSON format. Each file holds `version` beside the fields of `Value`. */
export interface Format<Value extends object> {
  /** What users would call such a file, for errors. */
  name: string;
  version: number;
  /** Validates a stored value, such as a zod schema's `parse`. It migrates values of an earlier `version`. */
  parse(stored: unknown, version: number): Value;
}

export class StorageError extends Error {
  override name = "StorageError";
}

/** Returns `undefined` when the file does not exist. A damaged or newer file is an error, and is left alone. */
export async function readVersioned<Value extends object>(
  path: string,
  format: Format<Value>,
): Promise<Value | undefined> {
  try {
    const { version, ...stored } = JSON.parse(await readFile(path, "utf8"));
    if (!Number.isInteger(version)) throw new Error("it has no format version");
    if (version > format.version) throw new Error(`its format ${version} needs a newer codex-bridge`);
    return format.parse(stored, version);
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    // A syntax error would quote the file's content.
    const reason = cause instanceof SyntaxError ? "it is not JSON" : messageOf(cause);
    throw new StorageError(`Cannot read the ${format.name} at ${path}: ${reason}.`, { cause });
  }
}

/** Replaces the file as a whole or not at all. Only its owner can read it, or the folders made for it. */
export async function writeVersioned<Value extends object>(
  path: string,
  format: Format<Value>,
  value: Value,
): Promise<void> {
  // write-file-atomic would take a short write, as on a full disk, for success.
  const draft = `${path}.${randomInt(2 ** 47)}`;
  try {
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    const json = JSON.stringify({ version: format.version, ...value });
    await writeFile(draft, json, { mode: 0o600, flag: "wx", flush: true });
    await rename(draft, path);
  } catch (cause) {
    await rm(draft, { force: true }).catch(() => {});
    throw new StorageError(`Cannot write the ${format.name} at ${path}: ${messageOf(cause)}.`, { cause });
  }
}
