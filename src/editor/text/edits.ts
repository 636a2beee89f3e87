import { Refusal } from "../../workspace/refusal.js";

/** Zero-based. `character` counts UTF-16 code units. */
export interface Position {
  line: number;
  character: number;
}

/** The end is exclusive. */
export interface Range {
  start: Position;
  end: Position;
}

/** Names what it replaces either by range or by text that occurs once. */
interface TextEdit {
  range?: Range | undefined;
  old_text?: string | undefined;
  new_text: string;
}

/** Applies every edit or none. All of them refer to the text as it is before the first. */
export function applyEdits(text: string, edits: readonly TextEdit[]): string {
  const starts = lineStarts(text);
  const spans = edits
    .map((edit, index) => ({ ...spanOf(text, starts, edit), index, inserted: fitLineEndings(text, edit.new_text) }))
    .sort((a, b) => a.start - b.start || a.end - b.end);
  let result = "";
  let previous: (typeof spans)[number] | undefined;
  for (const span of spans) {
    if (previous && span.start < previous.end) {
      throw new Refusal("invalid", `Edits ${previous.index} and ${span.index} overlap. Merge them into one.`);
    }
    result += text.slice(previous?.end ?? 0, span.start) + span.inserted;
    previous = span;
  }
  return result + text.slice(previous?.end ?? 0);
}

/** Refuses a range that does not lie in the text. */
export function textIn(text: string, range: Range): string {
  const { start, end } = spanOf(text, lineStarts(text), { range });
  return text.slice(start, end);
}

/** A model may answer with CRLF although it was shown LF. Only a file with mixed endings takes them literally. */
export function fitLineEndings(existing: string, inserted: string): string {
  return existing === "" || existing.includes("\r\n") ? inserted : inserted.replaceAll("\r\n", "\n");
}

function spanOf(text: string, starts: number[], { range, old_text }: Omit<TextEdit, "new_text">) {
  if (range) {
    const [start, end] = [offsetOf(text, starts, range.start), offsetOf(text, starts, range.end)];
    if (end < start) throw new Refusal("invalid", `The range at line ${range.start.line} ends before it starts.`);
    if (old_text !== undefined && text.slice(start, end) !== old_text) {
      throw new Refusal("invalid", `The range at line ${range.start.line} does not hold old_text.`);
    }
    return { start, end };
  }
  if (!old_text) throw new Refusal("invalid", "Each edit needs a range or a nonempty old_text.");
  const start = text.indexOf(old_text);
  if (start === -1) throw new Refusal("invalid", "old_text is not in the file. Copy it exactly from read_file.");
  if (text.includes(old_text, start + 1)) {
    throw new Refusal("invalid", "old_text occurs more than once. Include more of the lines around it.");
  }
  return { start, end: start + old_text.length };
}

function offsetOf(text: string, starts: number[], { line, character }: Position): number {
  const start = starts[line];
  if (start === undefined) throw new Refusal("invalid", `Line ${line} is past the last line, ${starts.length - 1}.`);
  const length = (starts[line + 1] ?? text.length + 1) - 1 - start;
  if (character > length) {
    throw new Refusal("invalid", `Character ${character} is past the end of line ${line}, which has ${length}.`);
  }
  if ((text.codePointAt(start + character - 1) ?? 0) > 0xffff) {
    throw new Refusal("invalid", `Line ${line}, character ${character} is inside a surrogate pair.`);
  }
  return start + character;
}

function lineStarts(text: string): number[] {
  const starts = [0];
  for (let at = text.indexOf("\n"); at !== -1; at = text.indexOf("\n", at + 1)) starts.push(at + 1);
  return starts;
}
