import { constants, copyFileSync, mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { algorithmOf, type Content, hashOf } from "../tree/entry.js";

/** A private folder of file contents, each named for its hash. Its one writer is whoever holds the lease above it. */
export class Contents {
  #isMade = false;

  constructor(readonly folder: string) {}

  has({ hash, size }: Content): boolean {
    return statSync(this.pathOf(hash), { throwIfNoEntry: false })?.size === size;
  }

  add(content: Content, bytes: Buffer): void {
    this.#place(content, (draft) => writeFileSync(draft, bytes, { mode: 0o600 }));
  }

  copy(content: Content, from: Contents): void {
    this.#place(content, (draft) => copyFileSync(from.pathOf(content.hash), draft, constants.COPYFILE_FICLONE));
  }

  read(content: Content): Buffer {
    const bytes = this.has(content) ? readFileSync(this.pathOf(content.hash)) : undefined;
    if (bytes && hashOf(bytes, algorithmOf(content.hash)) === content.hash) return bytes;
    throw new Error(`The copy at ${this.pathOf(content.hash)} is missing or damaged.`);
  }

  pathOf(hash: string): string {
    return join(this.folder, hash);
  }

  #place(content: Content, write: (draft: string) => void): void {
    if (this.has(content)) return;
    if (!this.#isMade) mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    this.#isMade = true;
    const draft = join(this.folder, "draft");
    write(draft);
    renameSync(draft, this.pathOf(content.hash));
  }
}
