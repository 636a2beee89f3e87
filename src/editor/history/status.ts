import { describePlace, locationOf } from "../annotations/anchor.js";
import type { TurnAction, TurnSummary } from "../api.js";
import type { Core } from "../core.js";
import { abridge, plural } from "../text/document.js";
import type { Discussion, Edit, Turn } from "./records.js";

const MAX_LISTED_PROMPT_BYTES = 400;

/** These read what the tracker last saw, so a caller that needs the present syncs the files first. */
export function summarize(core: Core, discussion: Discussion, turn: Turn | undefined): TurnSummary {
  const { anchor } = turn ?? discussion.target;
  return {
    id: turn?.id ?? discussion.id,
    discussion: discussion.id,
    state: turn?.state ?? "draft",
    prompt: abridge(turn?.prompt ?? core.store.drafts.get(discussion.id) ?? "", MAX_LISTED_PROMPT_BYTES),
    status: turn ? turnStatus(core, turn) : "Draft",
    place: anchor.state === "detached" ? anchor.path : describePlace(anchor),
    snippet: anchor.original.first.trim().toWellFormed(),
    source: anchor.state,
    location: locationOf(anchor),
    resolved: discussion.resolved,
  };
}

export function isStale({ tracker }: Core, { anchor, source }: Turn): boolean {
  return tracker.seen(anchor.path)?.revision !== source?.revision;
}

export function turnStatus(core: Core, turn: Turn): string {
  const [edit] = turn.edits;
  if (edit && turn.origin === "conversation") return receiptStatus(turn);
  switch (turn.state) {
    case "running":
      return "Working";
    case "ready":
      if (isStale(core, turn)) return "Source changed: recheck or hand off";
      return turn.proposal?.isWider ? "Ready: review wider edit" : "Ready: review edit";
    case "applied":
      return edit ? editStatus(core, edit) : "Applied";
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

export function editStatus({ tracker }: Core, edit: Edit): string {
  const now = tracker.seen(edit.anchor.path);
  const saved = now?.unsaved ? "unsaved" : "saved";
  const since = now?.revision === edit.before ? "undone since" : `changed since${now?.unsaved ? ", unsaved" : ""}`;
  return `Applied: ${plural(edit.locations, "location")}, ${now?.revision === edit.after ? saved : since}`;
}

export function actionsFor(core: Core, discussion: Discussion, turn: Turn | undefined): TurnAction[] {
  if (turn?.state === "running") return turn.origin === "inline" ? ["cancel"] : [];
  const canAsk = discussion.target.anchor.state !== "detached" && !core.store.isPassing(discussion);
  const edit = turn?.origin === "inline" && turn.state === "applied" ? turn.edits[0] : undefined;
  const offered: Record<TurnAction, unknown> = {
    cancel: false,
    apply: turn?.state === "ready" && !isStale(core, turn),
    decline: turn?.state === "ready",
    undo: edit && core.tracker.seen(edit.anchor.path)?.revision === edit.after,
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
  return state === "cancelled" || state === "failed"
    ? `${wrote}, kept although the turn ${state === "failed" ? "failed" : "was cancelled"}`
    : wrote;
}
