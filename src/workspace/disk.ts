import { closeSync, constants, existsSync, fstatSync, lstatSync, mkdirSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "./refusal.js";

/** From macOS's fcntl.h. Node has no name for it, but hands numeric flags to open(2) unchanged. */
const O_NOFOLLOW_ANY = 0x20000000;
/** Without O_NONBLOCK, opening a FIFO waits for a writer. */
const READ = constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOCTTY;

export type EntryKind = "file" | "directory" | "missing";

/** Reaches files beneath a root without following a symlink, even one that is swapped in meanwhile. */
export interface SafeDisk {
  open(root: string, parts: readonly string[]): number;
  /** Makes the last component. The others must exist. */
  mkdir(root: string, parts: readonly string[]): void;
}

const descriptorRelative: SafeDisk = {
  open(root, parts) {
    let fd = openSync(root, READ | constants.O_NOFOLLOW | constants.O_DIRECTORY);
    for (const part of parts) {
      const parent = fd;
      try {
        fd = openSync(`/proc/self/fd/${parent}/${part}`, READ | constants.O_NOFOLLOW);
      } finally {
        closeSync(parent);
      }
    }
    return fd;
  },
  mkdir(root, parts) {
    const parent = this.open(root, parts.slice(0, -1));
    try {
      mkdirSync(`/proc/self/fd/${parent}/${parts.at(-1)}`);
    } finally {
      closeSync(parent);
    }
  },
};

const noFollowAny: SafeDisk = {
  open: (root, parts) => openSync(join(root, ...parts), READ | O_NOFOLLOW_ANY),
  // Node has no mkdirat, so a swap between these two calls could misplace one empty folder.
  mkdir(root, parts) {
    closeSync(this.open(root, parts.slice(0, -1)));
    mkdirSync(join(root, ...parts));
  },
};

/** Returns `undefined` where the system offers no such access. */
export function safeDisk(platform: string = process.platform): SafeDisk | undefined {
  if (platform === "linux" && existsSync("/proc/self/fd")) return descriptorRelative;
  return platform === "darwin" && honoursNoFollowAny() ? noFollowAny : undefined;
}

/** An old kernel ignores flags that it does not know. On macOS, /var is a symlink. */
function honoursNoFollowAny(): boolean {
  try {
    closeSync(noFollowAny.open("/var", ["tmp"]));
    return false;
  } catch (error) {
    return codeOf(error) === "ELOOP";
  }
}

/** What is at the path now. It refuses symlinks and special files, but only `readBytes` is proof against a swap. */
export function kindOf(root: string, path: string): EntryKind {
  let kind: EntryKind = "directory";
  let walked = "";
  for (const part of path ? path.split("/") : []) {
    if (kind === "file") throw new Refusal("invalid", `${walked} is a file, not a directory.`);
    walked = walked ? `${walked}/${part}` : part;
    const stats = explaining(path, () => lstatSync(join(root, walked)));
    if (!stats) return "missing";
    if (stats.isSymbolicLink()) throw symlinkRefusal(path);
    if (!stats.isFile() && !stats.isDirectory()) throw specialRefusal(walked);
    kind = stats.isFile() ? "file" : "directory";
  }
  return kind;
}

/** Returns `undefined` when the file does not exist. */
export function readBytes(disk: SafeDisk, root: string, path: string, maxBytes: number): Buffer | undefined {
  const fd = explaining(path, () => disk.open(root, path.split("/")));
  if (fd === undefined) return undefined;
  try {
    const stats = fstatSync(fd);
    if (!stats.isFile()) throw specialRefusal(path);
    if (stats.size > maxBytes) throw sizeRefusal(path, maxBytes);
    const bytes = Buffer.allocUnsafe(stats.size + 1);
    const length = readSync(fd, bytes);
    if (length !== stats.size) throw new Refusal("stale", `${path} changed while it was being read. Try again.`);
    return bytes.subarray(0, length);
  } finally {
    closeSync(fd);
  }
}

export function makeDirectories(disk: SafeDisk, root: string, path: string): void {
  const parts = path.split("/");
  for (let depth = 1; depth <= parts.length; depth++) {
    explaining(path, () => disk.mkdir(root, parts.slice(0, depth)));
  }
  if (kindOf(root, path) !== "directory") throw new Refusal("invalid", `${path} could not be made a directory.`);
}

export function sizeRefusal(path: string, maxBytes: number): Refusal {
  return new Refusal("tooLarge", `${path} is larger than the limit of ${maxBytes / 1024} KiB.`);
}

/** The system's own messages would name /proc paths. Returns `undefined` when the entry is absent, or already there. */
function explaining<T>(path: string, act: () => T): T | undefined {
  try {
    return act();
  } catch (error) {
    const code = codeOf(error);
    if (code === "ENOENT" || code === "EEXIST") return undefined;
    if (code === "ELOOP") throw symlinkRefusal(path);
    if (code === "ENXIO") throw specialRefusal(path);
    throw code ? new Refusal("invalid", `The system refused access to ${path} (${code}).`) : error;
  }
}

function symlinkRefusal(path: string): Refusal {
  return new Refusal("symlink", `${path} is, or passes through, a symbolic link. Use the real path.`);
}

function specialRefusal(path: string): Refusal {
  return new Refusal("special", `${path} is not a regular file.`);
}

function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException).code;
}
