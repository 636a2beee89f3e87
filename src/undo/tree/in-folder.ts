import { closeSync, constants, existsSync, lstatSync, openSync } from "node:fs";
import { bytesOf, lastPartOf, type Name, parentOf } from "./names.js";

const FOLDER = constants.O_RDONLY | constants.O_DIRECTORY | constants.O_NOFOLLOW;
const HAS_DESCRIPTOR_PATHS = process.platform === "linux" && existsSync("/proc/self/fd");

/** Gives a path for `name`, or for a sibling of it. */
type PathOf = (part?: Name) => Buffer;

/**
 * Calls `act` with paths into the folder that holds `name`, reached through no link. On Linux they lead through an
 * open descriptor, so that a link swapped in meanwhile changes nothing. Elsewhere each folder is checked just before.
 */
export function inFolderOf<T>(root: string, name: Name, act: (pathOf: PathOf) => T): T {
  const parts = parentOf(name).split("/").filter(Boolean);
  const actIn = (folder: Buffer) => act((part = lastPartOf(name)) => below(folder, part));
  if (!HAS_DESCRIPTOR_PATHS) return actIn(parts.reduce(checkedFolder, Buffer.from(root)));

  let fd = openSync(root, FOLDER);
  const current = () => Buffer.from(`/proc/self/fd/${fd}`);
  try {
    for (const part of parts) {
      const next = openSync(below(current(), part), FOLDER);
      closeSync(fd);
      fd = next;
    }
    return actIn(current());
  } finally {
    closeSync(fd);
  }
}

function checkedFolder(parent: Buffer, part: Name): Buffer {
  const folder = below(parent, part);
  if (!lstatSync(folder).isDirectory()) throw Object.assign(new Error("Not a folder."), { code: "ENOTDIR" });
  return folder;
}

function below(folder: Buffer, part: Name): Buffer {
  return Buffer.concat([folder, bytesOf(`/${part}`)]);
}
