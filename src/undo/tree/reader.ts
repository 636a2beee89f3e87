import {
  closeSync,
  constants,
  fstatSync,
  lstatSync,
  openSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  type Stats,
} from "node:fs";
import { MAX_FILE_BYTES } from "./entry.js";
import { codeOf, inFolderOf } from "./in-folder.js";
import { bytesOf, lastPartOf, type Name, parentOf } from "./names.js";

/** Without O_NONBLOCK, opening a FIFO waits for a writer. */
const READ = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
const ABSENT = ["ENOENT", "ENOTDIR", "ELOOP"];
const UNREADABLE = ["EACCES", "EPERM", "ENAMETOOLONG"];

/** One look at a work tree, through no link. It remembers each folder's listing, so make a new one for each look. */
export class TreeReader {
  readonly #prefix: Name;
  readonly #listings = new Map<Name, Set<Name> | "unreadable" | undefined>();

  constructor(readonly root: string) {
    this.#prefix = Buffer.from(`${root}/`).toString("latin1");
  }

  stat(name: Name): Stats | "unreadable" | undefined {
    const siblings = name ? this.list(parentOf(name)) : new Set([""]);
    if (siblings === "unreadable") return siblings;
    // A file system that ignores case would also find the name in other spellings, as if there were two files.
    if (!siblings?.has(lastPartOf(name))) return undefined;
    return attempt(() => lstatSync(bytesOf(this.#prefix + name)));
  }

  /** Returns `undefined` for anything but a folder. */
  list(folder: Name): Set<Name> | "unreadable" | undefined {
    if (!this.#listings.has(folder)) this.#listings.set(folder, this.#readFolder(folder));
    return this.#listings.get(folder);
  }

  /** A file's bytes or a link's target. Returns `undefined` if it is no longer what `stats` says. */
  read(name: Name, stats: Stats): Buffer | "unreadable" | undefined {
    return attempt(() =>
      inFolderOf(this.root, name, (pathOf) =>
        stats.isSymbolicLink() ? readlinkSync(pathOf(), "buffer") : readRegularFile(pathOf()),
      ),
    );
  }

  #readFolder(folder: Name): Set<Name> | "unreadable" | undefined {
    const stats = this.stat(folder);
    if (stats === "unreadable") return stats;
    if (!stats?.isDirectory()) return undefined;
    return attempt(() => new Set(readdirSync(bytesOf(this.#prefix + folder), "latin1")));
  }
}

function readRegularFile(path: Buffer): Buffer | undefined {
  const fd = openSync(path, READ);
  try {
    const stats = fstatSync(fd);
    return stats.isFile() && stats.size <= MAX_FILE_BYTES ? readFileSync(fd) : undefined;
  } finally {
    closeSync(fd);
  }
}

function attempt<T>(act: () => T): T | "unreadable" | undefined {
  try {
    return act();
  } catch (error) {
    if (ABSENT.includes(codeOf(error))) return undefined;
    if (UNREADABLE.includes(codeOf(error))) return "unreadable";
    throw error;
  }
}
