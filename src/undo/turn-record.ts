import { join } from "node:path";
import * as z from "zod";
import { type Format, readVersioned, writeVersioned } from "../storage/versioned-file.js";
import { zContent, zFolder, zUncoveredReason } from "./tree/entry.js";
import { isSafeName } from "./tree/names.js";

const zSide = z.union([zContent.pick({ kind: true, mode: true, size: true, hash: true }), zFolder]).nullable();

const zChange = z.object({
  name: z.string().refine(isSafeName),
  before: zSide,
  after: zSide,
  /** It changed after the turn's process had died, so the change is someone else's. */
  isLate: z.boolean().optional(),
});

const zGap = z.object({
  path: z.string(),
  reason: z.enum([...zUncoveredReason.options, "outside", "movedIn"]),
});

const zRecord = z.object({
  root: z.string(),
  /** The start of the prompt. */
  label: z.string(),
  changes: z.array(zChange),
  gaps: z.array(zGap),
  /** Places that commands could have changed unseen. */
  unwatched: z.array(zGap),
  movedHead: z.boolean(),
  wasInterrupted: z.boolean(),
});

export type StoredChange = z.infer<typeof zChange>;
/** Something that undo does not cover. */
export type Gap = z.infer<typeof zGap>;
/** What one turn did. With the `contents` folder beside it, it needs neither Git nor any other part of the store. */
export type TurnRecord = z.infer<typeof zRecord>;

/** Like its contents, it is flushed before a restore relies on it. */
const FORMAT: Format<TurnRecord> = {
  name: "undo record",
  version: 1,
  isFlushed: false,
  parse: (stored) => zRecord.parse(stored),
};

export function turnRecordFile(folder: string): string {
  return join(folder, "turn.json");
}

export function readTurnRecord(folder: string): Promise<TurnRecord | undefined> {
  return readVersioned(turnRecordFile(folder), FORMAT);
}

export function writeTurnRecord(folder: string, record: TurnRecord): Promise<void> {
  return writeVersioned(turnRecordFile(folder), FORMAT, zRecord.parse(record));
}
