import {
  closeSync,
  constants,
  existsSync,
  fstatSync,
  lstatSync,
  openSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  type Stats,
} from "node:fs";
import { codeOf } from "../../base/errors.js";
import { MAX_FILE_BYTES } from "./entry.js";
import { inFolderOf } from "./in-folder.js";
import { bytesOf, lastPartOf, type Name, parentOf } from "./names.js";

/** Without O_NONBLOCK, opening a FIFO waits for a writer. */
const READ = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
const ABSENT = ["ENOENT", "ENOTDIR", "ELOOP"];
const UNREADABLE = ["EACCES", "EPERM", "ENAMETOOLONG"];

/** One look at a work tree, through no link. It remembers folders, so make a new one for each look. */
export class TreeReader {
  readonly #prefix: Name;
  /** Such a file system finds a name in other letter cases too, and one file would pass for two. */
  readonly #foldsNames: boolean;
  readonly #folders = new Map<Name, boolean | "unreadable">();
  readonly #listings = new Map<Name, Set<Name> | "unreadable" | undefined>();

  constructor(readonly root: string) {
    this.#prefix = Buffer.from(`${root}/`).toString("latin1");
    this.#foldsNames = process.platform === "darwin" || existsSync(`${root}/.GIT`);
  }

  stat(name: Name): Stats | "unreadable" | undefined {
    const folder = parentOf(name);
    const above = name ? this.#statFolder(folder) : true;
    if (above !== true) return above || undefined;
    if (name && this.#foldsNames) {
      const siblings = this.list(folder);
      if (siblings === "unreadable") return siblings;
      if (!siblings?.has(lastPartOf(name))) return undefined;
    }
    return attempt(() => lstatSync(this.#pathOf(name), { throwIfNoEntry: false }));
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
    const isFolder = this.#statFolder(folder);
    if (isFolder !== true) return isFolder || undefined;
    return attempt(() => new Set(readdirSync(this.#pathOf(folder), "latin1")));
  }

  #statFolder(name: Name): boolean | "unreadable" {
    let isFolder = this.#folders.get(name);
    if (isFolder === undefined) {
      const stats = this.stat(name);
      isFolder = stats === "unreadable" ? stats : Boolean(stats?.isDirectory());
      this.#folders.set(name, isFolder);
    }
    return isFolder;
  }

  /** Node takes a string faster than bytes. */
  #pathOf(name: Name): string | Buffer {
    return /[\x80-\xff]/.test(name) ? bytesOf(this.#prefix + name) : `${this.root}/${name}`;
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
