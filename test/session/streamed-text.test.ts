import fc from "fast-check";
import { expect, test } from "vitest";
import { StreamedText } from "../../src/session/projection/streamed-text.js";

const KEPT_CHARS = 3_000;

test("output that Codex stops streaming ends with its real end, and counts the gap", () => {
  const lineOf = fc.constantFrom(
    (index) => `line ${index}`.padEnd(99, "."),
    () => "the same line".padEnd(99, "."),
  );
  const property = fc.property(lineOf, fc.integer({ min: 70, max: 201 }), (line, streamedLines) => {
    const lines = [...Array.from({ length: 200 }, (_, index) => `${line(index)}\n`), "BUILD FAILED\n"];
    const whole = lines.join("");
    const final = `${whole.slice(0, KEPT_CHARS)}\n... ${whole.length - 2 * KEPT_CHARS} bytes omitted ...\n${whole.slice(-KEPT_CHARS)}`;
    const streamed = new StreamedText();
    for (const piece of lines.slice(0, streamedLines)) streamed.add(piece);
    const shown = streamed.kept + streamed.completion(final).append;
    const [note = "", lostBytes = 0] = /\n\[Codex did not pass on (\d+) bytes of this output\.\]\n/.exec(shown) ?? [];
    expect(shown.endsWith("\nBUILD FAILED\n")).toBe(true);
    expect(shown.length - note.length + Number(lostBytes)).toBe(whole.length);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
