import { isUtf8 } from "node:buffer";
import { sizeRefusal } from "./disk.js";
import { Refusal } from "./refusal.js";

/** Above any file that people write by hand, and most lock files. */
export const MAX_FILE_BYTES = 8 * 1024 * 1024;

const BOM = "\ufeff";
const UTF16_BOMS = ["fffe", "feff"];

export function decodeText(path: string, bytes: Buffer): string {
  if (UTF16_BOMS.includes(bytes.toString("hex", 0, 2))) {
    throw new Refusal("notText", `${path} is UTF-16, not UTF-8 text. Convert it to UTF-8 first.`);
  }
  if (bytes.includes(0)) throw binaryRefusal(path);
  if (!isUtf8(bytes)) throw encodingRefusal(path);
  return bytes.toString();
}

/** Refuses what could not be saved as a UTF-8 text file within the limit. */
export function checkText(path: string, text: string, maxBytes = MAX_FILE_BYTES): string {
  if (Buffer.byteLength(text) > maxBytes) throw sizeRefusal(path, maxBytes);
  if (text.includes("\0")) throw binaryRefusal(path);
  if (!text.isWellFormed()) throw new Refusal("notText", `The text for ${path} holds half of a surrogate pair.`);
  return text;
}

function encodingRefusal(path: string): Refusal {
  return new Refusal("notText", `${path} is not UTF-8 text. Convert it to UTF-8 first.`);
}

/** Text as an editor shows it: no byte order mark, and LF for CRLF. Mixed line endings stay as they are. */
export function plainText(raw: string): string {
  const text = raw.startsWith(BOM) ? raw.slice(1) : raw;
  return usesCrlf(text) ? text.replaceAll("\r\n", "\n") : text;
}

/** Undoes `plainText`, giving the text the byte order mark and line endings of `original`. */
export function styledLike(original: string, text: string): string {
  const body = usesCrlf(original) ? text.replaceAll("\n", "\r\n") : text;
  return original.startsWith(BOM) ? BOM + body : body;
}

function usesCrlf(text: string): boolean {
  return text.includes("\r\n") && !/(?<!\r)\n/.test(text);
}

function binaryRefusal(path: string): Refusal {
  return new Refusal("notText", `${path} holds NUL bytes, so it is binary data or UTF-16, not UTF-8 text.`);
}
