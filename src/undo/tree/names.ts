import { isUtf8 } from "node:buffer";
import { isAbsolute, join, relative, sep } from "node:path";
import { folded, isWindowsAlias } from "../../workspace/names.js";

/**
 * A path below a work tree, with `/` between components and one character for each byte (Latin-1). A file's name need
 * not be UTF-8, and this form keeps every name exact. The work tree itself is "".
 */
export type Name = string;

export function namesIn(nulSeparated: Buffer): Name[] {
  return nulSeparated.toString("latin1").split("\0").filter(Boolean);
}

export function nulSeparated(names: Name[]): Buffer {
  return bytesOf(names.map((name) => `${name}\0`).join(""));
}

export function bytesOf(name: Name): Buffer {
  return Buffer.from(name, "latin1");
}

/** For people. In a name that is not UTF-8, the bytes above 127 appear as `\xNN`. */
export function textOf(name: Name): string {
  const bytes = bytesOf(name);
  return isUtf8(bytes)
    ? bytes.toString()
    : name.replace(/[\x80-\xff]/g, (byte) => `\\x${byte.charCodeAt(0).toString(16)}`);
}

/** Returns `undefined` for a name that no string can spell. */
export function absolutePath(root: string, name: Name): string | undefined {
  return isUtf8(bytesOf(name)) ? join(root, textOf(name)) : undefined;
}

/** Returns `undefined` for a path outside the work tree. */
export function nameOf(root: string, path: string): Name | undefined {
  const inside = relative(root, path);
  const parts = inside.split(sep);
  return isAbsolute(inside) || parts[0] === ".." ? undefined : Buffer.from(parts.join("/")).toString("latin1");
}

export function parentOf(name: Name): Name {
  return name.slice(0, Math.max(0, name.lastIndexOf("/")));
}

export function lastPartOf(name: Name): Name {
  return name.slice(name.lastIndexOf("/") + 1);
}

export function childOf(folder: Name, part: Name): Name {
  return folder ? `${folder}/${part}` : part;
}

/** The folders above a name, nearest first, without the work tree itself. */
export function foldersAbove(name: Name): Name[] {
  const folders: Name[] = [];
  for (let folder = parentOf(name); folder; folder = parentOf(folder)) folders.push(folder);
  return folders;
}

/** Whether the name stays inside the work tree and outside every `.git`, however the file system compares names. */
export function isSafeName(name: Name): boolean {
  if (process.platform === "win32" && (name.includes("\\") || isWindowsAlias(name))) return false;
  return name.split("/").every((part) => !/^\.{0,2}$|\0/.test(part) && folded(textOf(part)) !== ".GIT");
}
