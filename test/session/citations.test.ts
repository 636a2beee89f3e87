import fc from "fast-check";
import { expect, test } from "vitest";
import { Citations, linkCitations } from "../../src/session/projection/citations.js";

const CITATION = ':codex-file-citation{path="a.js"}';

test.each([
  [`See ${CITATION}.`, "See [`a.js`](file:///p/a.js)."],
  [
    '::codex-file-citation{line_range_start="3" path="/é (1)/{b}.js" line_range_end=5}',
    "[`{b}.js:3-5`](file:///%C3%A9%20%281%29/%7Bb%7D.js#L3-L5)",
  ],
  [`\`${CITATION}\` and\n\`\`\`\n${CITATION}\n\`\`\``],
  [':codex-file-citation{purpose="source"} :codex-file-citation{path="a'],
])("%s", (text, linked = text) => {
  expect(linkCitations(text, "/p")).toBe(linked);
});

test("an answer reads the same however it is split", () => {
  const part = fc.constantFrom(
    CITATION,
    ":",
    ":codex",
    ':codex-file-citation{path="',
    '"',
    "}",
    "`",
    "```",
    "\n",
    " a",
  );
  const property = fc.property(fc.array(part), fc.array(fc.integer({ min: 1, max: 9 })), (parts, lengths) => {
    const [text, citations] = [parts.join(""), new Citations("/p")];
    let start = 0;
    const shown = [...lengths, text.length].map((length) => {
      start += length;
      return citations.push(text.slice(start - length, start));
    });
    expect(shown.join("") + citations.rest).toBe(linkCitations(text, "/p"));
  });
  fc.assert(property, { seed: 14, numRuns: 2000 });
});
