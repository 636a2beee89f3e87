import type { Core } from "../core.js";
import type { Discussion, Turn } from "../history/records.js";
import { linesSpan, placeOfEdit, staleTarget } from "../history/target.js";
import { sectionsOf } from "../history/views.js";
import type { Inline } from "../inline/inline.js";
import { changesBetween } from "../text/hunks.js";
import { FileReview } from "./file-review.js";
import type { Subject } from "./subject.js";

/** An inline result that is ready. What the user accepts of it is applied, as one edit, once every hunk is decided. */
export async function proposedEdit(core: Core, inline: Inline, discussion: Discussion, turn: Turn): Promise<Subject> {
  const { path } = turn.anchor;
  const document = await core.tracker.require(path);
  const replaces = placeOfEdit(document, discussion, turn)?.replaces;
  if (!document || !replaces || !turn.proposal) throw staleTarget(path);
  // Only the target's lines are compared, so that no hunk slides out of them.
  const lines = linesSpan(document, replaces.start, replaces.end);
  const end = replaces.offset + replaces.text.length;
  const proposed =
    lines.text.slice(0, replaces.offset - lines.offset) + turn.proposal.text + lines.text.slice(end - lines.offset);
  const joinsNextLine = proposed !== "" && !proposed.endsWith("\n");
  const rest = joinsNextLine ? document.text.slice(lines.offset + lines.text.length) : "";
  const changes = changesBetween(lines.text + rest, proposed + rest).map((change) => ({
    ...change,
    start: change.start + lines.start,
  }));
  const sections = sectionsOf(core, discussion, turn, "result");
  const textsOf = (...kinds: string[]) => sections.filter(({ kind }) => kinds.includes(kind)).map(({ text }) => text);
  return {
    id: turn.id,
    kind: "proposed",
    explanation: textsOf("prose", "note").join("\n\n"),
    files: [
      new FileReview(path, document.text, changes, turn.proposal.isWider ? textsOf("heading").at(-1) : undefined),
    ],
    async carryOut({ isDecided, isAllRejected, text }) {
      if (isAllRejected) await inline.decline(turn.id);
      else if (isDecided)
        await inline.applyPart(turn.id, text.slice(replaces.offset, text.length - (document.text.length - end)));
    },
  };
}
