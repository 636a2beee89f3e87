import fc from "fast-check";
import { expect, test } from "vitest";
import { FileLinks, linkFindings } from "../../../src/acp/v1/file-links.js";

function rewritten(...pieces) {
  const links = new FileLinks("/p");
  return pieces.map((piece) => links.push(piece)).join("") + links.end();
}

test.skipIf(process.platform === "win32").each([
  ["/p/a.js:17", "file:///p/a.js#L17:17"],
  ["/p/a.js:17:4", "file:///p/a.js#L17:17"],
  ["a.js:3-9", "file:///p/a.js#L3:9"],
  ["src/a.js#L3C2-L9", "file:///p/src/a.js#L3:9"],
  ["</p/my é.js:2>", "file:///p/my%20%C3%A9.js#L2:2"],
  ["/p/my%20file.js", "file:///p/my%20file.js"],
  ["app/(shop)/page.tsx:1", "file:///p/app/%28shop%29/page.tsx#L1:1"],
  ["file:///p/a.js#L5", "file:///p/a.js#L5:5"],
  ["https://example.com/a.js#L5", "https://example.com/a.js#L5"],
  ["http://localhost:3000", "http://localhost:3000"],
  ["#heading", "#heading"],
])("a link to %s leads to %s", (target, uri) => {
  expect(rewritten(`See [it](${target}).`)).toBe(`See [it](${uri}).`);
});

test.each(["`calls[0](a)`", "```js\ncalls[0](a)\n```", "an unclosed [link](a.js"])("%j stays as it is", (text) => {
  expect(rewritten(...text)).toBe(text);
});

test("how a message is cut into pieces makes no difference", () => {
  const token = fc.constantFrom("[", "]", "(", ")", "](", "`", "```", "\n", "a.js", ":3", " ");
  const sameWhole = (pieces) => void expect(rewritten(...pieces)).toBe(rewritten(pieces.join("")));
  fc.assert(fc.property(fc.array(token, { maxLength: 30, size: "max" }), sameWhole), { seed: 1, numRuns: 3000 });
});

test.skipIf(process.platform === "win32")("a review's finding links to its lines", () => {
  expect(linkFindings("- [P1] Rounds twice — /p/a.js:3-4\n  Why.", "/p")).toBe(
    "- [P1] Rounds twice — [`a.js:3-4`](file:///p/a.js#L3:4)\n  Why.",
  );
});
