import { randomInt } from "node:crypto";
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { messageOf } from "../base/errors.js";

/** One stored JSON format. Each file holds `version` beside the fields of `Value`. */
export interface Format<Value extends object> {
  /** What users would call such a file, for errors. */
  name: string;
  version: number;
  /** What to do about a file that cannot be read. */
  remedy?: string;
  /** False spares the wait for the disk, where a power cut may cost the file. A crash of the process still cannot. */
  isFlushed?: boolean;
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
  const unreadable = (reason: string, cause?: unknown) =>
    new StorageError(
      `Cannot read the ${format.name} at ${path}: ${reason}.${format.remedy ? ` ${format.remedy}` : ""}`,
      { cause },
    );
  let content: { version?: unknown } | null;
  try {
    content = JSON.parse(await readFile(path, "utf8"));
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    // A syntax error would quote the file's content.
    throw unreadable(cause instanceof SyntaxError ? "it is not JSON" : messageOf(cause), cause);
  }
  const { version, ...stored } = content ?? {};
  if (typeof version !== "number" || !Number.isInteger(version)) throw unreadable("it has no format version");
  if (version > format.version) throw unreadable(`its format ${version} needs a newer codex-bridge`);
  try {
    return format.parse(stored, version);
  } catch (cause) {
    // A schema's own message is a page of JSON.
    const [issue] = (cause as { issues?: Array<{ path: unknown[]; code: string; message: string }> }).issues ?? [];
    if (!issue) throw unreadable(messageOf(cause), cause);
    const detail = issue.code === "custom" ? ` (${issue.message})` : "";
    throw unreadable(`its field "${issue.path.join(".")}" is damaged${detail}`, cause);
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
    await writeFile(draft, json, { mode: 0o600, flag: "wx", flush: format.isFlushed ?? true });
    await rename(draft, path);
  } catch (cause) {
    await rm(draft, { force: true }).catch(() => {});
    throw new StorageError(`Cannot write the ${format.name} at ${path}: ${messageOf(cause)}.`, { cause });
  }
}
