import {
  chmodSync,
  closeSync,
  constants,
  fchmodSync,
  fsyncSync,
  lstatSync,
  mkdirSync,
  openSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { codeOf } from "../../base/errors.js";
import { type Content, stampOf } from "./entry.js";
import { inFolderOf } from "./in-folder.js";
import { foldersAbove, type Name } from "./names.js";

/**
 * Changes a work tree, through no link. A method that takes the stamp of what was seen there (`undefined` for nothing)
 * returns false, and changes nothing, if something else is there by now.
 */
export class TreeWriter {
  /** No other writer may use `draftName` meanwhile. */
  constructor(
    private readonly root: string,
    private readonly draftName: Name,
  ) {}

  /** Renames a complete draft into place, which also keeps a hard link's other names from changing. */
  put(name: Name, { kind, mode }: Content, bytes: Buffer, seen: string | undefined): boolean {
    return inFolderOf(this.root, name, (pathOf) => {
      const draft = pathOf(this.draftName);
      rmSync(draft, { force: true });
      try {
        if (kind === "link") symlinkSync(bytes, draft);
        else writeDurably(draft, bytes, mode);
        if (stampAt(pathOf()) !== seen) return false;
        renameSync(draft, pathOf());
        return true;
      } finally {
        rmSync(draft, { force: true });
      }
    });
  }

  remove(name: Name, seen: string | undefined): boolean {
    return inFolderOf(this.root, name, (pathOf) => {
      if (stampAt(pathOf()) !== seen) return false;
      unlinkSync(pathOf());
      return true;
    });
  }

  /** Returns false if the folder is not empty. */
  removeFolder(name: Name): boolean {
    return unless(["ENOTEMPTY", "EEXIST"], () => inFolderOf(this.root, name, (pathOf) => rmdirSync(pathOf())));
  }

  /** Returns false if the name is taken. The owner can write in the folder until `setFolderMode`. */
  makeFolder(name: Name, mode = 0o777): boolean {
    return unless(["EEXIST"], () => inFolderOf(this.root, name, (pathOf) => mkdirSync(pathOf(), mode | 0o700)));
  }

  makeFoldersAbove(name: Name): void {
    for (const folder of foldersAbove(name).reverse()) this.makeFolder(folder);
  }

  setFolderMode(name: Name, mode: number): void {
    inFolderOf(this.root, `${name}/.`, (pathOf) => chmodSync(pathOf(), mode | (lstatSync(pathOf()).mode & 0o7000)));
  }

  removeDraftBeside(name: Name): void {
    unless(["ENOENT", "ENOTDIR", "ELOOP", "EACCES", "EROFS"], () =>
      inFolderOf(this.root, name, (pathOf) => unlinkSync(pathOf(this.draftName))),
    );
  }
}

function writeDurably(path: Buffer, bytes: Buffer, mode: number): void {
  const fd = openSync(path, constants.O_WRONLY | constants.O_CREAT | constants.O_EXCL, 0o600);
  try {
    writeFileSync(fd, bytes);
    fchmodSync(fd, mode);
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}

function stampAt(path: Buffer): string | undefined {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return stats && stampOf(stats);
}

function unless(codes: string[], act: () => unknown): boolean {
  try {
    act();
    return true;
  } catch (error) {
    if (codes.includes(codeOf(error))) return false;
    throw error;
  }
}
