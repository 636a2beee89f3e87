import type { TurnAction, TurnSummary } from "../api.js";
import { abridge, plural } from "../text/document.js";
import { reverted } from "../text/hunks.js";
import { describePlace, locationOf } from "./anchor.js";
import type { Discussion, Edit, Turn } from "./records.js";
import type { HistoryState } from "./state.js";
import { placeOfEdit } from "./target.js";

const MAX_LISTED_PROMPT_BYTES = 400;

/** These read what the tracker last saw, so a caller that needs the present syncs the files first. */
export function summarize(history: HistoryState, discussion: Discussion, turn: Turn | undefined): TurnSummary {
  const { anchor } = turn ?? discussion.target;
  return {
    id: turn?.id ?? discussion.id,
    discussion: discussion.id,
    state: turn?.state ?? "draft",
    prompt: abridge(turn?.prompt ?? history.store.drafts.get(discussion.id) ?? "", MAX_LISTED_PROMPT_BYTES),
    status: turn ? turnStatus(history, turn) : "Draft",
    place: anchor.state === "detached" ? anchor.path : describePlace(anchor),
    snippet: anchor.original.first.trim().toWellFormed(),
    source: anchor.state,
    location: locationOf(anchor),
    resolved: discussion.resolved,
  };
}

export function isStale({ tracker, store }: HistoryState, turn: Turn): boolean {
  const discussion = store.lookUp(turn.id)?.discussion;
  return !discussion || !placeOfEdit(tracker.seen(turn.anchor.path), discussion, turn);
}

/** Also when the user has typed elsewhere since undoing it. */
export function isUndone({ tracker }: HistoryState, edit: Edit): boolean {
  const now = tracker.seen(edit.anchor.path);
  if (!now || now.revision === edit.after) return false;
  if (now.revision === edit.before) return true;
  const { found, gone, lost } = reverted(now.text, edit.diff ?? "");
  return gone > 0 && found + lost === 0;
}

export function turnStatus(history: HistoryState, turn: Turn): string {
  const [edit] = turn.edits;
  if (edit && turn.origin === "conversation") return receiptStatus(turn);
  switch (turn.state) {
    case "running":
      return "Working";
    case "ready":
      if (isStale(history, turn)) return "Source changed: recheck or hand off";
      return turn.proposal?.isWider ? "Ready: review wider edit" : "Ready: review edit";
    case "applied":
      return edit ? editStatus(history, edit) : "Applied";
    case "answered":
      return turn.comments.length > 0 ? `Done: ${plural(turn.comments.length, "comment")}` : "Done: no comments";
    case "handoff":
      return "Needs the conversation";
    case "undone":
      return "Undone";
    case "declined":
      return "Declined";
    case "cancelled":
      return "Stopped: cancelled";
    case "failed":
      return "Stopped: failed";
  }
}

export function editStatus(history: HistoryState, edit: Edit): string {
  const now = history.tracker.seen(edit.anchor.path);
  if (edit.operation === "delete") return now ? "Deleted, but back since" : "Deleted";
  const saved = now?.unsaved ? "unsaved" : "saved";
  const since = isUndone(history, edit) ? "undone since" : `changed since${now?.unsaved ? ", unsaved" : ""}`;
  return `Applied: ${plural(edit.locations, "location")}, ${now?.revision === edit.after ? saved : since}`;
}

export function actionsFor(history: HistoryState, discussion: Discussion, turn: Turn | undefined): TurnAction[] {
  if (turn?.state === "running") return turn.origin === "inline" ? ["cancel"] : [];
  const canAsk = discussion.target.anchor.state !== "detached" && !history.store.isPassing(discussion);
  const edit = turn?.origin === "inline" && turn.state === "applied" ? turn.edits[0] : undefined;
  const offered: Record<TurnAction, unknown> = {
    cancel: false,
    apply: turn?.state === "ready" && !isStale(history, turn),
    decline: turn?.state === "ready",
    undo: edit && history.tracker.seen(edit.anchor.path)?.revision === edit.after,
    refine: canAsk,
    recheck: canAsk && turn?.origin === "inline",
    pin: turn && turn.comments.length + turn.edits.length > 0,
    handOff: turn,
  };
  return (Object.keys(offered) as TurnAction[]).filter((action) => offered[action]);
}

function receiptStatus({ edits, state }: Turn): string {
  const wrote = `Wrote ${plural(new Set(edits.map(({ anchor }) => anchor.path)).size, "file")}`;
  if (state === "running") return `${wrote} so far`;
  if (state === "undone") return `${wrote}, undone`;
  return state === "cancelled" || state === "failed"
    ? `${wrote}, kept although the turn ${state === "failed" ? "failed" : "was cancelled"}`
    : wrote;
}
