import fc from "fast-check";
import { expect, test } from "vitest";
import { unifiedHunks } from "../../src/editor/text/changes.js";
import { withoutFence } from "../../src/editor/text/fences.js";
import { changesBetween, merged, reverted, withChanges } from "../../src/editor/text/hunks.js";

const text = fc
  .array(fc.constantFrom("a\n", "b\n", "\n", "c\r\n", "\\ d\n", "e"), { maxLength: 30 })
  .map((parts) => parts.join(""));

test("changes lead from one text to the other, and a diff leads back", () => {
  fc.assert(
    fc.property(text, text, (before, after) => {
      expect(withChanges(before, changesBetween(before, after))).toBe(after);
      expect(reverted(after, unifiedHunks(before, after))).toMatchObject({ text: before, gone: 0, lost: 0 });
    }),
    { seed: 17, numRuns: 2000 },
  );
});

test("a diff is taken out of a text that has changed around it, but not out of a twin", () => {
  const diff = unifiedHunks("a\nb\nold\nc\nd\n", "a\nb\nnew\nc\nd\n");
  expect(reverted("0\na\nB\nnew\nc\nd\n", diff).text).toBe("0\na\nB\nold\nc\nd\n");
  expect(reverted("a\nb\nmine\nc\nd\nx\nnew\ny\n", diff)).toMatchObject({ found: 0, lost: 1 });
  expect(reverted("a\nb\nold\nc\nd\ntyped\n", diff)).toMatchObject({ found: 0, gone: 1 });
});

test.each([
  ["A\nb\nc\n", "a\nb\nC\n", "A\nb\nC\n"],
  ["A\nb\nc\n", "a\nB\nc\n", "A\nB\nc\n"],
  ["a\nB\nc\n", "a\nmine\nc\n", undefined],
  ["a\nx\nb\nc\n", "a\ny\nb\nc\n", undefined],
  ["a\nb\nc", "a\nb\nc\nd\n", undefined],
])("merges %j with %j", (mine, theirs, both) => {
  expect(merged("a\nb\nc\n", mine, theirs)).toBe(both);
});

test.each([
  ["a.py", "x\n", "```python\n  y\n```\n", "  y\n"],
  ["a.py", "x\n", "\n~~~\r\ny\r\n~~~", "y\r\n"],
  ["a.py", "x\n", "````\n'''\n```\n'''\n````", "'''\n```\n'''\n"],
  ["a.py", "x\n", "```\n```", ""],
  ["a.md", "x\n", "```markdown\n# y\n```", "# y\n"],
  ["a.md", "x\n", "```sh\ny\n```", undefined],
  ["a.py", "```\nx\n```\n", "```\ny\n```", undefined],
  ["a.txt", "x\n", "```\ny\n```\nand\n```\nz\n```", undefined],
])("the fence in %s, for %j and %j", (path, original, given, expected) => {
  expect(withoutFence(path, original, given)).toBe(expected ?? given);
});
