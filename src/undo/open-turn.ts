import { statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { type Format, readVersioned, writeVersioned } from "../storage/versioned-file.js";
import { zEntries } from "./snapshot/cache.js";

/** A turn whose process died is known to have ended within this time of its file's last touch. */
const HEARTBEAT_MS = 200;

const zOpenTurn = z.object({
  id: z.string().regex(/^[\w-]+$/),
  label: z.string(),
  repository: z.object({ root: z.string(), gitDir: z.string(), commonDir: z.string() }),
  otherDirectories: z.array(z.string()),
  baseline: z.string().regex(/^\d+$/),
  takenAt: z.number(),
  head: z.string(),
  entries: zEntries,
});

/** A turn's first snapshot, on disk from before the turn starts until its record is written. */
export type OpenTurn = z.infer<typeof zOpenTurn>;

/** Flushing it would save nothing after a power cut, since the copies that it names are not flushed. */
const FORMAT: Format<OpenTurn> = {
  name: "undo snapshot",
  version: 1,
  isFlushed: false,
  parse: (stored) => zOpenTurn.parse(stored),
};

export function openTurnFile(sessionFolder: string): string {
  return join(sessionFolder, "open.json");
}

export function readOpenTurn(sessionFolder: string): Promise<OpenTurn | undefined> {
  return readVersioned(openTurnFile(sessionFolder), FORMAT);
}

export function writeOpenTurn(sessionFolder: string, turn: OpenTurn): Promise<void> {
  return writeVersioned(openTurnFile(sessionFolder), FORMAT, turn);
}

/** Returns the way to stop. */
export function startHeartbeat(sessionFolder: string): () => void {
  const timer = setInterval(() => {
    const now = new Date();
    try {
      utimesSync(openTurnFile(sessionFolder), now, now);
    } catch {
      // The session was deleted.
    }
  }, HEARTBEAT_MS).unref();
  return () => clearInterval(timer);
}

export function aliveUntil(sessionFolder: string): number {
  return statSync(openTurnFile(sessionFolder)).mtimeMs + HEARTBEAT_MS;
}
