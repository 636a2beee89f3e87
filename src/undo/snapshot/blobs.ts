import { algorithmOf, type Content, hashOf } from "../tree/entry.js";
import type { Git } from "./work-tree.js";

const BATCH_BYTES = 16 * 1024 * 1024;
const HEADER_BYTES = 100;

/** Whether Git's blob, with LF turned into CRLF where need be, gives back exactly these bytes. */
export function blobGivesBack(blob: string, bytes: Buffer, hash: string): boolean {
  if (blob === hash) return true;
  const withoutCr = Buffer.from(bytes.toString("latin1").replaceAll("\r\n", "\n"), "latin1");
  return hashOf(withoutCr, algorithmOf(blob)) === blob && withCrlf(withoutCr).equals(bytes);
}

/** The size of each blob, or NaN for one that the repository lacks. */
export async function blobSizes(git: Git, blobs: string[]): Promise<number[]> {
  const output = await git(["cat-file", "--buffer", "--batch-check=%(objectsize)"], `${blobs.join("\n")}\n`);
  return output.toString().split("\n").map(Number);
}

/** Reads contents that were left in the repository, as they were on disk. */
export async function* borrowedContents(git: Git, contents: Content[]): AsyncGenerator<[Content, Buffer]> {
  for (const batch of batches(contents)) {
    const output = await git(["cat-file", "--buffer", "--batch"], batch.map(({ blob }) => `${blob}\n`).join(""));
    let offset = 0;
    for (const content of batch) {
      const start = output.indexOf("\n", offset) + 1;
      const size = Number(output.toString("latin1", offset, start).split(" ")[2]);
      const blob = output.subarray(start, start + size);
      const bytes = content.blob === content.hash ? blob : withCrlf(blob);
      if (Number.isNaN(size) || hashOf(bytes, algorithmOf(content.hash)) !== content.hash) {
        throw new Error("Git no longer has the earlier content of a file, as happens after git gc.");
      }
      offset = start + size + 1;
      yield [content, bytes];
    }
  }
}

function withCrlf(bytes: Buffer): Buffer {
  return Buffer.from(bytes.toString("latin1").replaceAll("\n", "\r\n"), "latin1");
}

function batches(contents: Content[]): Content[][] {
  const all: Content[][] = [];
  let bytes = Number.POSITIVE_INFINITY;
  for (const content of contents) {
    if (bytes + content.size > BATCH_BYTES) {
      all.push([]);
      bytes = 0;
    }
    all.at(-1)?.push(content);
    bytes += content.size + HEADER_BYTES;
  }
  return all;
}
