import fc from "fast-check";
import { expect, test } from "vitest";
import { anchorAt, follow, linesIn, relocate } from "../../src/editor/history/anchor.js";
import { lineChanges } from "../../src/editor/text/changes.js";
import { documentOf } from "../../src/editor/text/document.js";

const file = (lines) => linesIn(documentOf("a", `${lines.join("\n")}\n`));
const place = ({ start, end, state }) => (state === "detached" ? state : [start, end, state]);

function followed(before, [start, end], ...versions) {
  const anchor = anchorAt(file([...before]), start, end);
  for (const [index, lines] of versions.entries()) {
    follow(anchor, lineChanges([...(versions[index - 1] ?? before)], [...lines]), file([...lines]));
  }
  return place(anchor);
}
function relocated(before, [start, end], after) {
  const anchor = anchorAt(file([...before]), start, end);
  relocate(anchor, file([...after]));
  return place(anchor);
}

// Each letter is a line.
test.each([
  ["lines added above", "abcde", [2, 3], "xyabcde", [4, 5, "unchanged"]],
  ["a line changed inside", "abcdefg", [2, 4], "abcXefg", [2, 4, "changed"]],
  ["a line added inside", "abcdefg", [2, 4], "abcXdefg", [2, 5, "changed"]],
  ["the lines moved", "abcdefg", [1, 2], "adefgbc", [5, 6, "unchanged"]],
  ["the lines deleted", "abcdefg", [2, 3], "abefg", "detached"],
  ["deleted, with a twin elsewhere", "abXcdeXfg", [2, 2], "abcdeXfg", "detached"],
  ["one of two twins shifted", "abXcdeXfg", [6, 6], "yabXcdeXfg", [7, 7, "unchanged"]],
])("an anchor after %s, with and without a diff", (_, before, range, after, expected) => {
  expect(followed(before, range, after)).toEqual(expected);
  expect(relocated(before, range, after)).toEqual(expected);
});

test("a deleted anchor comes back with undo, but not for other text in its place", () => {
  expect(followed("abcde", [2, 2], "abde", "abcde")).toEqual([2, 2, "unchanged"]);
  expect(followed("abcde", [2, 2], "abde", "abXde")).toBe("detached");
});

test("copies that cannot be told apart detach the anchor", () => {
  expect(relocated("abcde", [2, 2], "abcdeabcde")).toBe("detached");
});

test("an anchor stays in its file, and is unchanged only on its own text", () => {
  const lines = fc.array(fc.constantFrom(..."abcd"), { minLength: 1, maxLength: 12 });
  const property = fc.property(lines, fc.nat(), fc.nat(3), lines, fc.boolean(), (before, at, more, after, hasDiff) => {
    const start = at % before.length;
    const range = [start, Math.min(before.length - 1, start + more)];
    const found = hasDiff ? followed(before, range, after) : relocated(before, range, after);
    if (found === "detached") return;
    expect(0 <= found[0] && found[0] <= found[1] && found[1] < after.length).toBe(true);
    const isSame = after.slice(found[0], found[1] + 1).join() === before.slice(range[0], range[1] + 1).join();
    expect(found[2]).toBe(isSame ? "unchanged" : "changed");
  });
  fc.assert(property, { seed: 6, numRuns: 1000 });
});
