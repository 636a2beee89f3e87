import {
  closeSync,
  constants,
  existsSync,
  fstatSync,
  lstatSync,
  mkdirSync,
  openSync,
  readlinkSync,
  readSync,
  renameSync,
  unlinkSync,
} from "node:fs";
import { join, resolve } from "node:path";
import { codeOf } from "../base/errors.js";
import { Refusal } from "./refusal.js";

/** From macOS's fcntl.h. Node has no name for it, but hands numeric flags to open(2) unchanged. */
const O_NOFOLLOW_ANY = 0x20000000;
/** Without O_NONBLOCK, opening a FIFO waits for a writer. */
const READ = constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOCTTY;

export type EntryKind = "file" | "directory" | "missing";

/** Reaches files beneath a root without following a symlink, even one that is swapped in meanwhile. */
export interface SafeDisk {
  open(root: string, parts: readonly string[]): number;
  /** Calls `act` with a name for the last component. The others must exist. */
  atEntry(root: string, parts: readonly string[], act: (name: string) => void): void;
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
  atEntry(root, parts, act) {
    const parent = this.open(root, parts.slice(0, -1));
    try {
      act(`/proc/self/fd/${parent}/${parts.at(-1)}`);
    } finally {
      closeSync(parent);
    }
  },
};

const noFollowAny: SafeDisk = {
  open: (root, parts) => openSync(join(root, ...parts), READ | O_NOFOLLOW_ANY),
  // Node has no mkdirat, unlinkat or renameat, so a swap between these two calls could still misdirect one.
  atEntry(root, parts, act) {
    closeSync(this.open(root, parts.slice(0, -1)));
    act(join(root, ...parts));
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
    explaining(path, () => disk.atEntry(root, parts.slice(0, depth), mkdirSync));
  }
  if (kindOf(root, path) !== "directory") throw new Refusal("invalid", `${path} could not be made a directory.`);
}

export function removeFile(disk: SafeDisk, root: string, path: string): void {
  explaining(path, () => disk.atEntry(root, path.split("/"), unlinkSync));
}

export function moveFile(disk: SafeDisk, root: string, from: string, to: string): void {
  if (kindOf(root, from) !== "file") throw new Refusal("missing", `${from} does not exist.`);
  if (kindOf(root, to) !== "missing") throw new Refusal("invalid", `${to} exists already.`);
  explaining(from, () =>
    disk.atEntry(root, from.split("/"), (source) =>
      disk.atEntry(root, to.split("/"), (destination) => renameSync(source, destination)),
    ),
  );
}

/** The absolute path that results from following the first symlink along this one, if it has any. */
export function linkTarget(root: string, path: string): string | undefined {
  const parts = path ? path.split("/") : [];
  for (let depth = 1; depth <= parts.length; depth++) {
    const entry = join(root, ...parts.slice(0, depth));
    const stats = explaining(path, () => lstatSync(entry));
    if (stats?.isSymbolicLink()) return resolve(entry, "..", readlinkSync(entry), ...parts.slice(depth));
    if (!stats?.isDirectory()) break;
  }
  return undefined;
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
