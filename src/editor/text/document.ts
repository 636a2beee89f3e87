import { createHash } from "node:crypto";
import { Refusal } from "../../workspace/refusal.js";

/** A file's current text, without a byte order mark and with LF for CRLF. */
export interface Document {
  /** Relative to the workspace. */
  path: string;
  text: string;
  /** A hash of the text, so it means the same for the disk, a buffer and a later run. */
  revision: string;
}

export function documentOf(path: string, text: string): Document {
  return { path, text, revision: hashOf(text) };
}

export function hashOf(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 24);
}

/** The lines that an editor shows: a final newline starts no further line, and an empty text has one. */
export function linesOf(text: string): string[] {
  return (text.endsWith("\n") ? text.slice(0, -1) : text).split("\n");
}

/** The longest start of the text that fits, never ending inside a character. */
export function clipBytes(text: string, maxBytes: number): string {
  if (text.length * 3 <= maxBytes) return text;
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(maxBytes)).read);
}

/** Like `clipBytes`, but says so when it cuts. */
export function abridge(text: string, maxBytes: number, marker = "…"): string {
  if (Buffer.byteLength(text) <= maxBytes) return text;
  return clipBytes(text, maxBytes - Buffer.byteLength(marker)) + marker;
}

/** As many of the first items as fit. */
export function takeBytes<T>(items: readonly T[], maxBytes: number, sizeOf: (item: T) => number): T[] {
  let bytes = 0;
  const firstOver = items.findIndex((item) => {
    bytes += sizeOf(item);
    return bytes > maxBytes;
  });
  return items.slice(0, firstOver === -1 ? undefined : firstOver);
}

export function jsonBytes(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value)) + 1;
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** Refuses unless the file is still as the caller saw it. */
export function checkUnchanged(path: string, before: Document | undefined, now: Document | undefined): void {
  if (now?.revision === before?.revision) return;
  throw new Refusal("stale", `${path} changed just before the edit. Nothing was changed. Read it again.`);
}
