import { applyPatch } from "diff";
import fc from "fast-check";
import { expect, test } from "vitest";
import { lineChanges, unifiedHunks } from "../../src/editor/text/changes.js";
import { clipBytes } from "../../src/editor/text/document.js";
import { applyEdits } from "../../src/editor/text/edits.js";
import { plainText, styledLike } from "../../src/workspace/text.js";

const check = (...parts) => fc.assert(fc.property(...parts), { seed: 6, numRuns: 400 });
const textOf = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 60, size: "max" });
const source = textOf("a", "b", "é", "😀", "\n", "\n");

test("line changes and unified hunks both turn the old text into the new", () => {
  check(source, source, (before, after) => {
    const lines = before.split("\n");
    for (const change of lineChanges(lines, after.split("\n")).reverse()) {
      lines.splice(change.start, change.removed, ...change.lines);
    }
    expect(lines.join("\n")).toBe(after);
    if (before !== after) expect(applyPatch(before, unifiedHunks(before, after))).toBe(after);
  });
});

test("a UTF-16 range replaces exactly what lies between its ends", () => {
  const endOf = (text) => ({ line: text.split("\n").length - 1, character: text.split("\n").at(-1).length });
  check(source, source, source, source, (head, old, tail, new_text) => {
    const range = { start: endOf(head), end: endOf(head + old) };
    expect(applyEdits(head + old + tail, [{ range, new_text }])).toBe(head + new_text + tail);
  });
});

test("line endings and byte order marks survive the plain form", () => {
  for (const endings of [["\r\n"], ["\r\n", "\n", "\r"], ["\r\n", "\r"]]) {
    check(textOf("a", "\ufeff", ...endings), (raw) => void expect(styledLike(raw, plainText(raw))).toBe(raw));
  }
});

test("clipping keeps whole characters", () => {
  check(source, fc.nat(80), (text, limit) => {
    const clipped = clipBytes(text, limit);
    expect(text.startsWith(clipped) && clipped.isWellFormed()).toBe(true);
    expect(Buffer.byteLength(clipped)).toBeLessThanOrEqual(limit);
    if (clipped !== text) expect(Buffer.byteLength(clipped)).toBeGreaterThan(limit - 4);
  });
});
