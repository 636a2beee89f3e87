import { Serial } from "../../base/waiting.js";
import { Refusal } from "../../workspace/refusal.js";
import type { Review, Reviews } from "../api.js";
import type { Core } from "../core.js";
import type { Inline } from "../inline/inline.js";
import { appliedEdits } from "./applied.js";
import { proposedEdit } from "./proposed.js";
import type { Subject } from "./subject.js";
import type { WaitingEdit } from "./waiting.js";

export function reviewsOf(core: Core, inline: Inline, waiting: WaitingEdit): Reviews {
  const { store } = core;
  const serial = new Serial();
  let opened: Subject | undefined;

  const subjectFor = (id: string | undefined) => {
    if (waiting.subject && (id ?? waiting.subject.id) === waiting.subject.id) return waiting.subject;
    const candidates = store
      .all()
      .flatMap(({ turns }) => turns)
      .filter(({ state, edits }) => state === "ready" || edits.length > 0);
    const wanted = id ?? candidates.sort((a, b) => a.createdAt - b.createdAt).at(-1)?.id;
    if (!wanted) throw new Refusal("missing", "There is nothing to review.");
    const { discussion, turn } = store.findTurn(wanted);
    return turn.state === "ready" ? proposedEdit(core, inline, discussion, turn) : appliedEdits(core, turn);
  };

  return {
    open: (id) =>
      serial.run(async () => {
        const fresh = await subjectFor(id);
        // Decisions on a result that is not applied yet last for as long as its file stays as it is.
        const isSame =
          fresh.kind === "proposed" &&
          opened?.id === fresh.id &&
          opened.files[0]?.original === fresh.files[0]?.original;
        if (!opened || !isSame) opened = fresh;
        return viewOf(opened);
      }),

    decide: (id, { accept, path, hunk }) =>
      serial.run(async () => {
        const subject = [waiting.subject, opened].find((one) => one?.id === id);
        if (!subject || (subject.kind === "waiting" && subject !== waiting.subject)) {
          throw new Refusal("stale", "That review is over.");
        }
        if (subject.kind === "waiting" && path === undefined) waiting.decideRestOfTurn(accept);
        for (const file of subject.files.filter((one) => (path ?? one.path) === one.path)) {
          await file.decide(accept, path === undefined ? undefined : hunk, (earlier) =>
            subject.carryOut(file, earlier),
          );
        }
        return viewOf(subject);
      }),
  };
}

function viewOf({ id, kind, explanation, files }: Subject): Review {
  return { id, kind, explanation, files: files.filter(({ isDecided }) => !isDecided).map((file) => file.view()) };
}
