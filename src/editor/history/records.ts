import { randomUUID } from "node:crypto";
import * as z from "zod";
import { identify } from "../../storage/process-identity.js";
import { lineChanges, terminatedLines, unifiedHunks } from "../text/changes.js";
import { type Document, documentOf } from "../text/document.js";
import { type Anchor, anchorAt, anchorSchema, linesIn } from "./anchor.js";

/** Part of a file's text at one revision. */
const span = z.object({ offset: z.int().min(0), text: z.string(), start: z.int().min(0), end: z.int().min(0) });

/** Lines are one-based and inclusive, and count from the start of a target or a replacement. */
const relativeComment = z.object({ start_line: z.int(), end_line: z.int(), message: z.string() });

const comment = z.object({ id: z.string(), message: z.string(), anchor: anchorSchema, hidden: z.boolean() });

/** One editor transaction, or several in a row. */
const edit = z.object({
  id: z.string(),
  /** Revisions. */
  before: z.string(),
  after: z.string(),
  /** Unified hunks. Absent if the history had no room for them. */
  diff: z.string().optional(),
  /** Absent for a file that existed both before and after. */
  operation: z.enum(["create", "delete"]).optional(),
  locations: z.int(),
  /** From the first change to the last. `line` is where that started at the time. */
  anchor: anchorSchema,
  line: z.int(),
  hidden: z.boolean(),
});

const proposal = z.object({
  replaces: span,
  text: z.string(),
  diff: z.string(),
  comments: z.array(relativeComment),
  isWider: z.boolean(),
});

const turn = z.object({
  id: z.string(),
  origin: z.enum(["inline", "conversation"]),
  state: z.enum(["running", "ready", "applied", "undone", "declined", "answered", "handoff", "cancelled", "failed"]),
  createdAt: z.number(),
  updatedAt: z.number(),
  /** The process that runs or ran it. */
  owner: z.object({ pid: z.int(), birth: z.string() }).optional(),
  /** Codex's ids. */
  threadId: z.string().optional(),
  turnId: z.string().optional(),
  /** For a conversation turn: the exchange that it ended in, and its id among the undo snapshots. */
  exchange: z.string().optional(),
  snapshot: z.string().optional(),
  /** Whether it could change files other than through the editor. */
  ranCommands: z.boolean().optional(),
  /** What an undo took out of each file by hunks. That is less than its edits if the user had rejected some. */
  takenBack: z.array(edit.pick({ diff: true, operation: true }).extend({ path: z.string() })).optional(),
  prompt: z.string(),
  answer: z.string(),
  error: z.string().optional(),
  /** Why Codex wants a wider edit, or the conversation. */
  reason: z.string().optional(),
  reads: z.array(z.string()),
  anchor: anchorSchema,
  /** What Codex was asked about. */
  source: span.extend({ revision: z.string() }).optional(),
  proposal: proposal.optional(),
  comments: z.array(comment),
  edits: z.array(edit),
  /** Whether its marker is. */
  hidden: z.boolean(),
});

/** Whole lines, less the text before and after a selection of characters. */
const target = z.object({
  kind: z.enum(["characters", "lines", "function", "line"]),
  anchor: anchorSchema,
  prefix: z.string(),
  suffix: z.string(),
});

export const discussionSchema = z.object({
  id: z.uuid(),
  updatedAt: z.number(),
  target,
  /** The annotation that the discussion began from. */
  about: z.string().optional(),
  /** The receipt of a conversation turn that no discussion led to. The oldest of these make room for new ones. */
  passing: z.boolean().optional(),
  resolved: z.boolean(),
  turns: z.array(turn),
});

export type Span = z.infer<typeof span>;
export type RelativeComment = z.infer<typeof relativeComment>;
export type Comment = z.infer<typeof comment>;
export type Edit = z.infer<typeof edit>;
export type Proposal = z.infer<typeof proposal>;
export type Turn = z.infer<typeof turn>;
export type Target = z.infer<typeof target>;
export type Discussion = z.infer<typeof discussionSchema>;

export function newDiscussion(target: Target): Discussion {
  return { id: randomUUID(), updatedAt: Date.now(), target, resolved: false, turns: [] };
}

export function linesTarget(anchor: Anchor): Target {
  return { kind: "lines", anchor: structuredClone(anchor), prefix: "", suffix: "" };
}

export function newTurn(origin: Turn["origin"], prompt: string, anchor: Anchor): Turn {
  const now = Date.now();
  return {
    id: randomUUID(),
    origin,
    state: "running",
    createdAt: now,
    updatedAt: now,
    owner: identify(process.pid),
    prompt,
    answer: "",
    reads: [],
    anchor: structuredClone(anchor),
    comments: [],
    edits: [],
    hidden: false,
  };
}

export function newComment(message: string, anchor: Anchor): Comment {
  return { id: randomUUID(), message, anchor, hidden: false };
}

/** `undefined` stands for a file that does not exist. */
export function newEdit(path: string, earlier: Document | undefined, later: Document | undefined): Edit {
  const [before, after] = [earlier ?? documentOf(path, ""), later ?? documentOf(path, "")];
  const operation = !later ? "delete" : earlier ? undefined : "create";
  const diff = unifiedHunks(before.text, after.text);
  const changes = lineChanges(terminatedLines(before.text), terminatedLines(after.text));
  const growth = changes.reduce((sum, { lines, removed }) => sum + lines.length - removed, 0);
  const [start, last] = [changes[0]?.start ?? 0, changes.at(-1)];
  const anchor = anchorAt(linesIn(after), start, Math.max(start, last ? last.start + last.removed + growth - 1 : 0));
  const revisions = { before: before.revision, after: after.revision };
  return {
    id: randomUUID(),
    ...revisions,
    diff,
    ...(operation && { operation }),
    locations: changes.length,
    anchor,
    line: anchor.start,
    hidden: false,
  };
}

export function anchorsOf({ target, turns }: Discussion): Anchor[] {
  return [target, ...turns.flatMap((one) => [one, ...one.comments, ...one.edits])].map(({ anchor }) => anchor);
}

export function pathsOf(discussion: Discussion): Set<string> {
  return new Set(anchorsOf(discussion).map(({ path }) => path));
}

/** Every turn of both, each in its later form. `mine` wins a tie. */
export function mergeDiscussions(mine: Discussion, theirs: Discussion): Discussion {
  const turns = new Map(theirs.turns.map((one) => [one.id, one]));
  for (const one of mine.turns) if (one.updatedAt >= (turns.get(one.id)?.updatedAt ?? 0)) turns.set(one.id, one);
  const later = theirs.updatedAt > mine.updatedAt ? theirs : mine;
  return { ...later, turns: [...turns.values()].sort((a, b) => a.createdAt - b.createdAt) };
}
