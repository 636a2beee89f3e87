import { Refusal } from "../../workspace/refusal.js";
import type { InlineTarget } from "../api.js";
import { terminatedLines } from "../text/changes.js";
import { type Document, linesOf } from "../text/document.js";
import { fitLineEndings, textIn } from "../text/edits.js";
import { anchorAt, linesIn } from "./anchor.js";
import type { Discussion, Span, Target, Turn } from "./records.js";

/** A larger target could not be replaced. */
export const MAX_REPLACEMENT_BYTES = 128 * 1024;

export function targetIn(document: Document, wanted: InlineTarget): Target {
  if (wanted.kind !== "characters")
    return checked(document, around(document, wanted.kind, linesSpan(document, wanted.start, wanted.end)));
  const offset = textIn(document.text, { start: { line: 0, character: 0 }, end: wanted.range.start }).length;
  return checked(
    document,
    around(document, "characters", spanAt(document, offset, textIn(document.text, wanted.range))),
  );
}

/** The target that is exactly this span. */
export function around(document: Document, kind: Target["kind"], { offset, text, start, end }: Span): Target {
  const anchor = anchorAt(linesIn(document), start, end);
  const lines = linesSpan(document, anchor.start, anchor.end);
  return {
    kind,
    anchor,
    prefix: lines.text.slice(0, offset - lines.offset),
    suffix: lines.text.slice(offset + text.length - lines.offset),
  };
}

/** The target's text now. Its anchor must be in step with the document. */
export function spanOf(document: Document, { anchor, prefix, suffix }: Target): Span {
  const lines = anchor.state === "detached" ? undefined : linesSpan(document, anchor.start, anchor.end);
  if (!lines?.text.startsWith(prefix) || !lines.text.slice(prefix.length).endsWith(suffix)) throw lostTarget();
  const text = lines.text.slice(prefix.length, lines.text.length - suffix.length);
  if (Buffer.byteLength(text) > MAX_REPLACEMENT_BYTES) {
    throw new Refusal(
      "tooLarge",
      `The target exceeds ${MAX_REPLACEMENT_BYTES / 1024} KiB. Select less, or use the conversation.`,
    );
  }
  return { ...lines, offset: lines.offset + prefix.length, text };
}

/**
 * Where a turn's target, and the text that its edit replaces, are now. `undefined` if either has changed: nothing else
 * in the file matters. The turn's anchor must be in step with the document.
 */
export function placeOfEdit(document: Document | undefined, { target }: Discussion, turn: Turn) {
  const { anchor, source, proposal } = turn;
  if (!document || !source || !proposal) return undefined;
  const { replaces } = proposal;
  if (document.revision === source.revision) return { source, replaces };
  if (anchor.state === "detached" || anchor.revision !== document.revision) return undefined;
  const lines = linesSpan(document, anchor.start, anchor.end);
  let column: number;
  if (target.kind !== "characters") column = anchor.state === "unchanged" ? 0 : -1;
  else if (lines.text.startsWith(target.prefix + source.text)) column = target.prefix.length;
  else
    column = lines.text.endsWith(source.text + target.suffix)
      ? lines.text.lastIndexOf(source.text + target.suffix)
      : -1;
  const offset = lines.offset + column - (source.offset - replaces.offset);
  const startsLine = offset === 0 || document.text[offset - 1] === "\n";
  if (column === -1 || (proposal.isWider && !startsLine) || !document.text.startsWith(replaces.text, offset)) {
    return undefined;
  }
  return {
    source: { ...spanAt(document, lines.offset + column, source.text), revision: document.revision },
    replaces: spanAt(document, offset, replaces.text),
  };
}

export function staleTarget(path: string): Refusal {
  const advice = "Recheck, or hand off to the conversation.";
  return new Refusal("stale", `The target in ${path} has changed since Codex saw it. ${advice}`);
}

export function lostTarget(): Refusal {
  return new Refusal("stale", "The source of this discussion is gone or ambiguous. Select it again.");
}

/** Whole lines, with their newlines. */
export function linesSpan({ text, path }: Document, start: number, end: number): Span {
  const lines = terminatedLines(text);
  if (start < 0 || end < start || end >= Math.max(1, lines.length)) {
    throw new Refusal("invalid", `That range of lines is not in ${path}, which has ${lines.length}.`);
  }
  const offset = lines.slice(0, start).reduce((sum, line) => sum + line.length, 0);
  return { offset, text: lines.slice(start, end + 1).join(""), start, end };
}

export function spanAt(document: Document, offset: number, text: string): Span {
  const start = document.text.slice(0, offset).split("\n").length - 1;
  return { offset, text, start, end: start + linesOf(text).length - 1 };
}

export function replaced(document: Document, { offset, text }: Span, replacement: string): string {
  return document.text.slice(0, offset) + replacement + document.text.slice(offset + text.length);
}

/** Models are careless about a last newline. Whether the span ends in one is the file's business, not theirs. */
export function fitted(document: Document, { offset, text }: Span, given: string): string {
  const replacement = fitLineEndings(document.text, given);
  if (replacement === "" || document.text === "") return replacement;
  if (text.endsWith("\n")) return replacement.endsWith("\n") ? replacement : `${replacement}\n`;
  const next = document.text[offset + text.length];
  return next === undefined || next === "\n" ? replacement.replace(/\n$/, "") : replacement;
}

function checked(document: Document, target: Target): Target {
  spanOf(document, target);
  return target;
}
