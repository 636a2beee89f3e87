import type { Stats } from "node:fs";
import {
  contentOf,
  type Entry,
  entryWithoutContent,
  type HashAlgorithm,
  hasContent,
  hashOf,
  stampOf,
} from "../tree/entry.js";
import type { Name } from "../tree/names.js";
import { forEachPaced } from "../tree/paced.js";
import type { TreeReader } from "../tree/reader.js";
import { blobGivesBack } from "./blobs.js";
import type { Contents } from "./contents.js";

/** What one snapshot may copy. The smallest files come first, so sources are covered before data is. */
export const MAX_COPIED_BYTES = 256 * 1024 * 1024;
/** The coarsest clock of a file system. A file changed this recently could change again and keep its stamp. */
const STAMP_GRANULARITY_MS = 2000;

export interface CaptureOptions {
  reader: TreeReader;
  contents: Contents;
  algorithm: HashAlgorithm;
  /** The entry that an earlier look gave. */
  known(name: Name): Entry | undefined;
  /** A blob that may hold the content already. */
  blobOf(name: Name): string | undefined;
}

/** Describes what has each name now, and copies the contents that Git cannot give back. */
export async function capture(names: Iterable<Name>, options: CaptureOptions): Promise<Map<Name, Entry>> {
  const entries = new Map<Name, Entry>();
  const files: Array<[Name, Stats]> = [];
  await forEachPaced(names, (name) => {
    const stats = options.reader.stat(name);
    const entry = entryWithoutContent(stats);
    if (entry === undefined) files.push([name, stats as Stats]);
    else entries.set(name, entry);
  });

  let room = MAX_COPIED_BYTES;
  files.sort(([, one], [, other]) => one.size - other.size);
  await forEachPaced(files, ([name, stats]) => {
    const entry: Entry =
      stats.size > room
        ? { kind: "uncovered", reason: "overLimit", stamp: stampOf(stats) }
        : captureContent(name, stats, options);
    if (hasContent(entry) && !entry.blob) room -= entry.size;
    entries.set(name, entry);
  });
  return entries;
}

function captureContent(
  name: Name,
  stats: Stats,
  { reader, contents, algorithm, known, blobOf }: CaptureOptions,
): Entry {
  const stamp = stampOf(stats);
  const earlier = known(name);
  if (hasContent(earlier) && earlier.stamp === stamp) {
    if (earlier.blob ? earlier.blob === blobOf(name) : contents.has(earlier)) return earlier;
  }

  const isSettled = Date.now() - stats.ctimeMs > STAMP_GRANULARITY_MS;
  const bytes = reader.read(name, stats);
  if (!Buffer.isBuffer(bytes)) return { kind: "uncovered", reason: "unreadable", stamp };
  const content = contentOf(stats, hashOf(bytes, algorithm), bytes.length);
  if (isSettled) content.stamp = stamp;
  const blob = blobOf(name);
  if (blob && blobGivesBack(blob, bytes, content.hash)) content.blob = blob;
  else contents.add(content, bytes);
  return content;
}
