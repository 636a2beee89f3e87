import { createHash } from "node:crypto";
import type { Stats } from "node:fs";
import * as z from "zod";

export const MAX_FILE_BYTES = 50 * 1024 * 1024;

export const zHash = z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/);
export const zHashAlgorithm = z.enum(["sha1", "sha256"]);
export type HashAlgorithm = z.infer<typeof zHashAlgorithm>;

const zMode = z.number().int().min(0).max(0o777);

export const zContent = z.object({
  kind: z.enum(["file", "link"]),
  mode: zMode,
  size: z.number(),
  /** The id that Git would give the bytes on disk, or the link's target, if it stored them unconverted. */
  hash: zHash,
  inode: z.number().optional(),
  /** While a file has this stamp, it need not be read again. */
  stamp: z.string().optional(),
  /** Set when the repository has the content, so that no copy is kept. The blob may lack the file's CRs. */
  blob: zHash.optional(),
});
export const zFolder = z.object({ kind: z.literal("folder"), mode: zMode });
export const zUncoveredReason = z.enum(["ignored", "nested", "large", "overLimit", "special", "unreadable"]);
const zUncovered = z.object({ kind: z.literal("uncovered"), reason: zUncoveredReason, stamp: z.string().optional() });
export const zEntry = z.union([zContent, zFolder, zUncovered]);

export type Content = z.infer<typeof zContent>;
export type Uncovered = z.infer<typeof zUncovered>;
/** What has a name in a work tree. `null` stands for nothing there. */
export type Entry = z.infer<typeof zEntry> | null;
export type Restorable = Exclude<Entry, Uncovered>;

export function hasContent(entry: Entry | undefined): entry is Content {
  return entry?.kind === "file" || entry?.kind === "link";
}

/** Folders are all alike: a folder's mode matters only for making it again. */
export function isSame(one: Entry, other: Entry): boolean {
  if (one?.kind === "uncovered" || one?.kind !== other?.kind) return false;
  return !hasContent(one) || (hasContent(other) && one.hash === other.hash && one.mode === other.mode);
}

export function hashOf(bytes: Buffer, algorithm: HashAlgorithm): string {
  return createHash(algorithm).update(`blob ${bytes.length}\0`).update(bytes).digest("hex");
}

export function algorithmOf(hash: string): HashAlgorithm {
  return hash.length === 40 ? "sha1" : "sha256";
}

export function stampOf({ ino, size, mtimeMs, ctimeMs }: Stats): string {
  return `${ino}:${size}:${mtimeMs}:${ctimeMs}`;
}

export function contentOf(stats: Stats, hash: string, size = stats.size): Content {
  // A link's own mode means nothing, and most systems cannot set it.
  if (stats.isSymbolicLink()) return { kind: "link", mode: 0o777, size, hash, inode: stats.ino };
  return { kind: "file", mode: stats.mode & 0o777, size, hash, inode: stats.ino };
}

/** The entry for anything but a file or link whose content can be kept. */
export function entryWithoutContent(stats: Stats | "unreadable" | undefined): Entry | undefined {
  if (!stats) return null;
  if (stats === "unreadable") return { kind: "uncovered", reason: "unreadable" };
  if (stats.isDirectory()) return { kind: "folder", mode: stats.mode & 0o777 };
  if (!stats.isFile() && !stats.isSymbolicLink()) return { kind: "uncovered", reason: "special" };
  return stats.size > MAX_FILE_BYTES ? { kind: "uncovered", reason: "large", stamp: stampOf(stats) } : undefined;
}
