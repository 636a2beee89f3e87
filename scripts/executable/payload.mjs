import { createHash } from "node:crypto";
import { promisify } from "node:util";
import { brotliCompress, constants } from "node:zlib";

/** Pieces are compressed in parallel, and extraction holds only one in memory. */
const BLOCK_BYTES = 8 * 1024 * 1024;
/** Higher qualities take minutes, for a few percent. */
const BROTLI = { params: { [constants.BROTLI_PARAM_QUALITY]: 5, [constants.BROTLI_PARAM_LGWIN]: 23 } };

/** Packs `{ path, content, isExecutable }` entries into the payload that src/storage/runtime-cache/ reads. */
export async function packPayload(entries) {
  const files = [];
  const compressed = [];
  let offset = 0;
  for (const { path, content, isExecutable = false } of entries) {
    const pieces = Array.from({ length: Math.ceil(content.length / BLOCK_BYTES) }, (_, index) =>
      promisify(brotliCompress)(content.subarray(index * BLOCK_BYTES, (index + 1) * BLOCK_BYTES), BROTLI),
    );
    const blocks = [];
    for (const piece of await Promise.all(pieces)) {
      blocks.push([offset, offset + piece.length]);
      compressed.push(piece);
      offset += piece.length;
    }
    files.push({ path, size: content.length, sha256: sha256(content), isExecutable, blocks });
  }
  const bytes = Buffer.concat(compressed);
  return { sha256: sha256(JSON.stringify(files), bytes), files, bytes };
}

function sha256(...parts) {
  return parts.reduce((hash, part) => hash.update(part), createHash("sha256")).digest("hex");
}
