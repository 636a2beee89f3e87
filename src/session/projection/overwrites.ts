// Codex reports a patch that adds a file, or moves one, in the same way whether or not it lands on another file.
import { isUtf8 } from "node:buffer";
import { overwritingHunks } from "../../codex/items/overwrites.js";
import { movedTo, replacementHunk } from "../../codex/items/patches.js";
import { RpcError } from "../../rpc/errors.js";
import type { CodexClient } from "../codex-client.js";
import type { FileChange } from "../updates.js";

/** Far above any file that a person would read in an approval. */
const MAX_SHOWN_BYTES = 4 * 1024 * 1024;

/** The changes, with what each would overwrite. Call it only while the patch waits, since it looks at the disk. */
export async function againstDisk(codex: CodexClient, changes: FileChange[]): Promise<FileChange[]> {
  return Promise.all(
    changes.map(async (change) => {
      const target = change.kind.type === "add" ? change.path : movedTo(change);
      const isVacated = changes.some((other) => other.path === target && movedTo(other));
      const existing = target && !isVacated ? await lookAt(codex, target) : undefined;
      if (!existing) return change;
      if (change.kind.type !== "add" || existing.text === undefined) return { ...change, overwrites: existing };
      return asOverwrite(change, replacementHunk(existing.text, change.diff));
    }),
  );
}

/** The same for a patch that was applied unasked, from the turn's diff that Codex sends after it. */
export function againstTurnDiff(turnDiff: string, changes: FileChange[]): FileChange[] {
  return changes.map((change) => {
    const hunks = overwritingHunks(turnDiff, change);
    return hunks ? asOverwrite(change, hunks) : change;
  });
}

function asOverwrite({ path }: FileChange, diff: string): FileChange {
  return { path, kind: { type: "update", move_path: null }, diff, overwrites: {} };
}

/** Codex is the one to ask, since it may run on another machine. */
async function lookAt(codex: CodexClient, path: string): Promise<{ text?: string } | undefined> {
  const orNothing = (error: unknown) => (error instanceof RpcError ? undefined : Promise.reject(error));
  const metadata = await codex.request("fs/getMetadata", { path }).catch(orNothing);
  if (!metadata || metadata.isDirectory) return undefined;
  if (!metadata.isFile || (metadata.sizeBytes ?? 0) > MAX_SHOWN_BYTES) return {};
  const read = await codex.request("fs/readFile", { path }).catch(orNothing);
  const bytes = read && Buffer.from(read.dataBase64, "base64");
  return bytes && isUtf8(bytes) && !bytes.includes(0) ? { text: bytes.toString() } : {};
}
