import { Refusal } from "../../workspace/refusal.js";
import type { Core } from "../core.js";
import { anchorAt, detach, follow, linesIn } from "../history/anchor.js";
import { showOnly } from "../history/browsing.js";
import {
  type Comment,
  type Discussion,
  newComment,
  newEdit,
  type RelativeComment,
  type Span,
  type Turn,
} from "../history/records.js";
import { around, placeOfEdit, replaced, spanAt, staleTarget } from "../history/target.js";
import { lineChanges, unifiedHunks } from "../text/changes.js";
import type { Document } from "../text/document.js";
import type { Assignment, Submission } from "./submissions.js";

/** What becomes of a turn's submission: shown, applied, declined or undone. */
export class Results {
  /** The editor's undo step of each edit made in this run. */
  readonly #steps = new WeakMap<Turn, string>();

  constructor(private readonly core: Core) {}

  /** Returns the turns that changed. */
  async accept(
    discussion: Discussion,
    turn: Turn,
    { document, span }: Assignment,
    submission: Submission,
    isForeground: boolean,
  ): Promise<Turn[]> {
    const now = await this.core.tracker.sync(document.path);
    Object.assign(turn, { proposal: submission.proposal, reason: submission.reason });
    turn.state = submission.proposal ? "ready" : submission.handOff ? "handoff" : "answered";
    if (!submission.comments) return [turn];

    turn.comments = commentsAt(document, span, submission.comments);
    const file = now && linesIn(now);
    const changes = file && lineChanges(linesIn(document).lines, file.lines);
    for (const { anchor } of turn.comments) {
      if (file && changes) follow(anchor, changes, file);
      else detach(anchor, "");
    }
    if (isForeground || turn.anchor.state === "unchanged") {
      turn.hidden = isForeground || turn.comments.length > 0;
      return showOnly(discussion, turn);
    }
    for (const comment of turn.comments) comment.hidden = true;
    return [turn];
  }

  /** `accepted` takes the place of the proposed text, when the user wants only part of that. */
  async apply(discussion: Discussion, turn: Turn, accepted?: string): Promise<void> {
    const { buffers, tracker, store } = this.core;
    const { proposal, anchor } = turn;
    if (turn.state !== "ready" || !proposal) throw new Refusal("invalid", "This turn has no edit waiting for review.");
    const before = await tracker.require(anchor.path);
    const place = placeOfEdit(before, discussion, turn);
    if (!before || !place) throw staleTarget(anchor.path);
    const { replaces } = place;
    const text = accepted ?? proposal.text;
    const { after, step } = await buffers.edit(before.path, before, replaced(before, replaces, text), { save: false });
    Object.assign(proposal, { replaces, text, diff: unifiedHunks(before.text, after.text) });
    turn.source = place.source;
    tracker.observe(after.path, after);
    this.#steps.set(turn, step);
    const result = spanAt(after, replaces.offset, proposal.text);
    retarget(discussion, turn, after, result);
    Object.assign(turn, {
      state: "applied",
      edits: [newEdit(before.path, before, after)],
      comments: commentsAt(after, result, proposal.comments),
    });
    await store.save(discussion, ...showOnly(discussion, turn));
  }

  async decline(discussion: Discussion, turn: Turn): Promise<void> {
    if (turn.state !== "ready") throw new Refusal("invalid", "This turn has no edit waiting for review.");
    turn.state = "declined";
    await this.core.store.save(discussion, turn);
  }

  /** For a turn that changed no code, this only hides its cards. */
  async undo(discussion: Discussion, turn: Turn): Promise<void> {
    const { buffers, host, tracker, store } = this.core;
    const [edit] = turn.edits;
    if (edit) {
      const { path } = edit.anchor;
      const step = this.#steps.get(turn);
      const isLatest = step !== undefined && (await tracker.require(path))?.revision === edit.after;
      if (!isLatest || !(await host.undo({ path: buffers.absolute(path), step }))) {
        throw new Refusal("stale", "That edit is not the buffer's latest change, so nothing was undone.");
      }
      const restored = await tracker.sync(path);
      if (restored?.revision === edit.before && turn.source) retarget(discussion, turn, restored, turn.source);
      turn.state = "undone";
    }
    for (const card of [turn, ...turn.comments, ...turn.edits]) card.hidden = true;
    await store.save(discussion, turn);
  }
}

function retarget(discussion: Discussion, turn: Turn, document: Document, span: Span): void {
  const { kind } = discussion.target;
  discussion.target = around(document, kind, span);
  // Deleted lines leave nothing to talk about, and the line that took their place is other code.
  if (span.text === "" && (kind !== "characters" || span.offset === document.text.length)) {
    detach(discussion.target.anchor, document.revision);
    discussion.target.anchor.original.hash = "";
  }
  turn.anchor = structuredClone(discussion.target.anchor);
}

function commentsAt(document: Document, { start }: Span, comments: RelativeComment[]): Comment[] {
  const file = linesIn(document);
  return comments.map(({ start_line, end_line, message }) =>
    newComment(message, anchorAt(file, start + start_line - 1, start + end_line - 1)),
  );
}
