import { randomBytes } from "node:crypto";
import { join } from "node:path";
import * as z from "zod";
import { type Format, readVersioned, writeVersioned } from "../storage/versioned-file.js";

const MAX_TURNS = 1000;
const MAX_UNTOLD = 50;

export type Direction = "undo" | "redo";

const zTurn = z.object({
  id: z.string().regex(/^[\w-]+$/),
  /** Why this turn has no record. It keeps its place, so that an older turn is not taken for it. */
  problem: z.string().optional(),
  /** The positions of the changes that an undo has taken back, or had begun to. */
  reverted: z.array(z.number()),
});

const zStacks = z.object({
  /** The work tree of the latest turn. */
  root: z.string().optional(),
  /** Undo takes the last of `done`, and redo the last of `undone`. A turn that is half restored is in both. */
  done: z.array(zTurn),
  undone: z.array(zTurn),
  /** Sentences about restores that the model has yet to hear. */
  untold: z.array(z.string()),
});

export type StackedTurn = z.infer<typeof zTurn>;
export type Stacks = z.infer<typeof zStacks>;

const FORMAT: Format<Stacks> = { name: "undo history", version: 1, parse: (stored) => zStacks.parse(stored) };

export function newTurnId(): string {
  return `${Date.now().toString(36)}-${randomBytes(4).toString("hex")}`;
}

/** In milliseconds since 1970. */
export function startOf({ id }: StackedTurn): number {
  return Number.parseInt(id, 36);
}

function stacksFile(sessionFolder: string): string {
  return join(sessionFolder, "history.json");
}

export async function readStacks(sessionFolder: string): Promise<Stacks> {
  return (await readVersioned(stacksFile(sessionFolder), FORMAT)) ?? { done: [], undone: [], untold: [] };
}

export function writeStacks(sessionFolder: string, { root, done, undone, untold }: Stacks): Promise<void> {
  const kept = {
    root,
    done: done.slice(-MAX_TURNS),
    undone: undone.slice(-MAX_TURNS),
    untold: untold.slice(-MAX_UNTOLD),
  };
  return writeVersioned(stacksFile(sessionFolder), FORMAT, kept);
}

export function sourceOf(direction: Direction): "done" | "undone" {
  return direction === "undo" ? "done" : "undone";
}

/** Puts the turn on top of the named stacks, and takes it off any other. */
export function placed(stacks: Stacks, turn: StackedTurn, on: Array<"done" | "undone">): Stacks {
  const restacked = (name: "done" | "undone") => [
    ...stacks[name].filter(({ id }) => id !== turn.id),
    ...(on.includes(name) ? [turn] : []),
  ];
  return { ...stacks, done: restacked("done"), undone: restacked("undone") };
}

/** Puts the turn below all other undone ones. */
export function lastToRedo(stacks: Stacks, turn: StackedTurn): Stacks {
  const others = placed(stacks, turn, []);
  return { ...others, undone: [turn, ...others.undone] };
}
