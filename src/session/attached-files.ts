import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { invalidParams } from "./errors.js";

const MAX_SESSION_BYTES = 1024 ** 3;
/** Even in characters of four bytes, that fits a file's name. */
const MAX_NAME_CHARS = 60;

/** The files that a session's prompts have brought as bytes. Only their owner can read them. */
export class AttachedFiles {
  constructor(private readonly folder: string) {}

  /** Returns the file's path. A prompt is accepted at once and in order, so this does not wait. */
  save(name: string, bytes: Buffer): string {
    const folder = join(this.folder, createHash("sha256").update(bytes).digest("hex").slice(0, 16));
    const safeName = [...name.replace(/[^\p{L}\p{M}\p{N}._-]+/gu, "_")].slice(-MAX_NAME_CHARS).join("");
    const path = join(folder, safeName.replace(/^[.-]+/, "") || "attachment");
    if (!existsSync(path) && this.#bytes() + bytes.length > MAX_SESSION_BYTES) {
      throw invalidParams(
        "A session's attached files may take at most 1 GiB. Link to the file, or start a new session.",
      );
    }
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    writeFileSync(path, bytes, { mode: 0o600 });
    return path;
  }

  remove(): Promise<void> {
    return rm(this.folder, { recursive: true, force: true });
  }

  #bytes(): number {
    const names = existsSync(this.folder) ? readdirSync(this.folder, { recursive: true, encoding: "utf8" }) : [];
    return names.reduce((sum, name) => sum + statSync(join(this.folder, name)).size, 0);
  }
}
