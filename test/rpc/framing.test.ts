import fc from "fast-check";
import { expect, test } from "vitest";
import { encodeJson, nestsDeeperThan } from "../../src/base/json.js";
import { LineSplitter } from "../../src/rpc/lines.js";

const seeded = { seed: 1, numRuns: 200 };

function split(bytes, cuts, limit?) {
  const seen = [];
  const splitter = new LineSplitter({ line: (text) => seen.push(text), tooLong: () => seen.push(null) }, limit);
  const ends = [...cuts.map((cut) => cut % (bytes.length + 1)).sort((a, b) => a - b), bytes.length];
  for (const [index, end] of ends.entries()) splitter.push(bytes.subarray(ends[index - 1] ?? 0, end));
  splitter.end();
  return seen;
}

test("frames survive any chunking, line ending, blank line and byte order mark", () => {
  const frames = fc.array(fc.string({ unit: "binary" }).map((text) => JSON.stringify({ text: `${text}\u2028é` })));
  const newline = fc.constantFrom("\n", "\r\n", "\n\n", "\r\n \r\n");
  fc.assert(
    fc.property(frames, newline, fc.array(fc.nat()), (lines, separator, cuts) => {
      expect(split(Buffer.from(`\ufeff${lines.join(separator)}`), cuts)).toEqual(lines);
    }),
    seeded,
  );
});

test("each line above the limit is reported once, and its neighbours are kept", () => {
  fc.assert(
    fc.property(fc.array(fc.integer({ min: 1, max: 30 })), fc.array(fc.nat()), (lengths, cuts) => {
      const lines = lengths.map((length) => "x".repeat(length));
      const expected = lines.map((line) => (line.length > 15 ? null : line));
      expect(split(Buffer.from(lines.join("\n")), cuts, 15)).toEqual(expected);
    }),
    seeded,
  );
});

test("encoding replaces lone surrogates and nothing else", () => {
  const text = fc.array(fc.constantFrom("\ud83d", "\ude00", "\\", "ud83d", "a", '"')).map((parts) => parts.join(""));
  fc.assert(
    fc.property(text, (value) => {
      expect(JSON.parse(encodeJson({ [value]: value }))).toEqual({ [value.toWellFormed()]: value.toWellFormed() });
    }),
    seeded,
  );
});

test("nesting is measured exactly, whatever the strings hold", () => {
  const depthOf = (value) =>
    typeof value === "object" && value ? 1 + Math.max(0, ...Object.values(value).map(depthOf)) : 0;
  fc.assert(
    fc.property(fc.jsonValue({ stringUnit: fc.constantFrom("[", "{", '"', "\\", "}") }), fc.nat(3), (value, limit) => {
      expect(nestsDeeperThan(JSON.stringify(value), limit)).toBe(depthOf(value) > limit);
    }),
    seeded,
  );
});
