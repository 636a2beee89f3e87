import { readFile } from "node:fs/promises";
import type { RestoreHost } from "../undo/restore.js";

/** An editor that has not answered by then keeps the path from being restored. */
const EDITOR_TIMEOUT_MS = 10_000;

export interface EditorBuffers {
  /** `undefined` for a file that the editor does not have. */
  read(path: string, signal: AbortSignal): Promise<string | undefined>;
  write(path: string, text: string, signal: AbortSignal): Promise<void>;
}

/** ACP does not say whether a buffer is saved, so one that differs from the disk counts as unsaved. */
export function restoreThroughEditor(buffers: EditorBuffers): RestoreHost {
  return {
    async objection(path, text, wanted) {
      if (text === undefined && wanted === undefined) return undefined;
      const buffer = await buffers.read(path, AbortSignal.timeout(EDITOR_TIMEOUT_MS)).catch((error) => {
        // Editors refuse to read what is not text, and then have no buffer for it.
        if (text !== undefined) throw error;
      });
      // A buffer may outlive its deleted file, and then holds what is to come back.
      const isHarmless = buffer === undefined || [text ?? "", wanted].some((known) => isSameText(buffer, known));
      return isHarmless ? undefined : "has unsaved changes in the editor";
    },
    writeText: (path, text) => buffers.write(path, text, AbortSignal.timeout(EDITOR_TIMEOUT_MS)),
  };
}

/** What saving this buffer would put in its file, if the file holds other text. */
export async function unsavedBytes(path: string, buffer: string): Promise<Buffer | undefined> {
  const saved = await readFile(path, "utf8").catch(() => undefined);
  if (isSameText(buffer, saved)) return undefined;
  const text = saved?.includes("\r\n") && !buffer.includes("\r\n") ? buffer.replaceAll("\n", "\r\n") : buffer;
  return Buffer.from(saved?.startsWith("\ufeff") ? text.replace(/^\ufeff?/, "\ufeff") : text);
}

/** Editors keep the byte order mark, the kind of line ending and the final newline outside a buffer's text. */
function isSameText(buffer: string, file: string | undefined): boolean {
  const plain = (text: string) =>
    text
      .replace(/^\ufeff/, "")
      .replaceAll("\r\n", "\n")
      .replace(/\n$/, "");
  return file !== undefined && plain(buffer) === plain(file);
}
