import type { Section, ViewKind } from "../api.js";
import { terminatedLines, unifiedHunks } from "../text/changes.js";
import { type Anchor, describePlace, locationOf } from "./anchor.js";
import type { Discussion, Edit, Turn } from "./records.js";
import type { HistoryState } from "./state.js";
import { editStatus, turnStatus } from "./status.js";
import { placeOfEdit, replaced } from "./target.js";

const heading = (text: string, anchor?: Anchor): Section => ({
  kind: "heading",
  text,
  link: anchor && locationOf(anchor),
});
const note = (text: string): Section => ({ kind: "note", text });
const prose = (text: string | undefined): Section[] => (text ? [{ kind: "prose", text }] : []);
const code = (text: string, { anchor }: Turn): Section => ({ kind: "code", text, path: anchor.path });

export function sectionsOf(history: HistoryState, discussion: Discussion, turn: Turn, kind: ViewKind): Section[] {
  const applied = turn.state === "applied" ? turn.proposal?.text : undefined;
  const reviewed = applied ?? turn.source?.text;
  const before = turn.proposal?.replaces.text ?? turn.source?.text;
  const noSource = [note("This turn was not about one piece of source.")];
  switch (kind) {
    case "result":
      return [...outcome(turn), ...changes(history, discussion, turn)];
    case "conversation":
      return discussion.turns
        .slice(0, discussion.turns.indexOf(turn) + 1)
        .flatMap((one) => [
          heading("You"),
          ...prose(one.prompt),
          heading(`Codex · ${turnStatus(history, one)}`),
          ...outcome(one),
          ...sources(one),
        ]);
    case "reviewed":
      return reviewed === undefined ? noSource : [placeHeading(turn.anchor), code(reviewed, turn)];
    case "before":
      return before === undefined ? noSource : [heading("Before the turn"), code(before, turn)];
    case "comparison":
      return reviewed === undefined
        ? noSource
        : [placeHeading(turn.anchor), comparison(history, discussion, turn, reviewed)];
    case "changes": {
      const sections = changes(history, discussion, turn);
      return sections.length > 0 ? sections : [note("This turn changed no code.")];
    }
  }
}

function outcome({ answer, error, reason, comments }: Turn): Section[] {
  const annotations = comments.flatMap(({ anchor, message }) => [
    placeHeading(anchor),
    { kind: "note", text: message } as const,
  ]);
  return [...prose(error), ...prose(reason), ...prose(answer), ...annotations];
}

function sources({ reads, threadId, turnId, edits }: Turn): Section[] {
  const attribution = edits.length > 0 && threadId ? [note(`Edited by thread ${threadId}, turn ${turnId}`)] : [];
  return [...(reads.length > 0 ? [heading("Context read"), note(reads.join("\n"))] : []), ...attribution];
}

function changes(history: HistoryState, discussion: Discussion, turn: Turn): Section[] {
  const { proposal, source, anchor, edits } = turn;
  if (edits.length > 0) {
    const byFile = edits.toSorted((a, b) => a.anchor.path.localeCompare(b.anchor.path));
    return byFile.flatMap((edit) => [
      heading(`${edit.anchor.path} · ${editStatus(history, edit)}`, edit.anchor),
      editDiff(edit),
    ]);
  }
  if (!proposal || !source) return [];
  const { path } = anchor;
  const now = history.tracker.seen(path);
  const place = turn.state === "ready" ? placeOfEdit(now, discussion, turn) : undefined;
  const replaces = place?.replaces ?? proposal.replaces;
  const diff = now && place ? unifiedHunks(now.text, replaced(now, replaces, proposal.text)) : proposal.diff;
  const ranges = [`Target ${describePlace({ path, ...(place?.source ?? source) })}`];
  if (proposal.isWider) ranges.push(`proposed range ${describePlace({ path, ...replaces })}`);
  const comments = proposal.comments.map(({ start_line, message }) =>
    note(`New line ${replaces.start + start_line}: ${message}`),
  );
  const blocked = turn.state === "ready" && !place ? [note("The target has changed, so this cannot be applied.")] : [];
  return [...blocked, heading(ranges.join(", "), anchor), { kind: "diff", text: diff, path }, ...comments];
}

function editDiff({ diff, anchor, line }: Edit): Section {
  if (diff === undefined)
    return note("There is no diff: the file is binary, large or private, or the history had no room.");
  return {
    kind: "diff",
    text: diff,
    path: anchor.path,
    shift: anchor.state === "unchanged" ? anchor.start - line : undefined,
  };
}

function comparison({ tracker }: HistoryState, { target }: Discussion, { anchor }: Turn, reviewed: string): Section {
  const file = tracker.seen(anchor.path);
  if (!file || anchor.state === "detached") return note("The source is gone or ambiguous. Select it again.");
  if (anchor.state === "unchanged") return note("The source is as it was reviewed.");
  const now = terminatedLines(file.text)
    .slice(anchor.start, anchor.end + 1)
    .join("");
  return {
    kind: "diff",
    text: unifiedHunks(target.prefix + reviewed + target.suffix, now),
    path: anchor.path,
    shift: anchor.start,
  };
}

function placeHeading(anchor: Anchor): Section {
  return heading(`${anchor.state === "detached" ? anchor.path : describePlace(anchor)} · ${anchor.state}`, anchor);
}
