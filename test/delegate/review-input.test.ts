import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { changesSince, selectedChanges, takeBaseline } from "../../src/delegate/review/changes.js";
import { describeReview, parseReview } from "../../src/delegate/review/verdict.js";
import { createRepository } from "./support/repository.js";
import { APPROVAL, BROKEN_SUM, OBJECTION } from "./support/text.js";

const parent = mkdtempSync(join(tmpdir(), "review-"));
afterAll(() => rmSync(parent, { recursive: true }));
const auto = { scope: "auto" };

test("the working tree: staged, unstaged and untracked files, but no ignored, binary or linked content", async () => {
  const { root, write, git } = createRepository(parent, { "sum.js": "old\n", ".gitignore": "ignored\n" });
  write({ "staged.js": "was staged\n" });
  git("add", ".");
  write({
    ...BROKEN_SUM,
    "new dir/é.txt": "untracked\r\n",
    ignored: "UNSEEN",
    "a.bin": "UNSEEN\0",
    big: "UNSEEN".repeat(10_000),
  });
  writeFileSync(join(parent, "elsewhere"), "UNSEEN");
  symlinkSync(join(parent, "elsewhere"), join(root, "link"));
  const { text, fileCount } = await selectedChanges(root, auto);
  expect(fileCount).toBe(6);
  expect(text).toMatch(/\+was staged.*a - b.*a\.bin is not included.*new dir\/é\.txt:\nuntracked/s);
  expect(text).not.toContain("UNSEEN");
});

test("a Git LFS filter that cannot write does not prevent a review", async () => {
  const { root, write, git } = createRepository(parent, { ".gitattributes": "*.bin filter=lfs\n", "a.bin": "old" });
  git("config", "filter.lfs.clean", "false");
  git("config", "filter.lfs.required", "true");
  write({ "a.bin": "newer" });
  expect((await selectedChanges(root, auto)).fileCount).toBe(1);
});

test("a repository with no commits", async () => {
  const { root, write, git } = createRepository(parent, null);
  expect((await selectedChanges(root, auto)).fileCount).toBe(0);
  write({ staged: "one\n", loose: "two\n" });
  git("add", "staged");
  expect((await selectedChanges(root, auto)).text).toMatch(/\+one.*loose:\ntwo/s);
  await expect(selectedChanges(root, { scope: "branch" })).rejects.toThrow("no commits yet");
});

test("a branch is compared with where it forked", async () => {
  const { root, write, git, commit } = createRepository(parent);
  expect((await selectedChanges(root, auto)).fileCount).toBe(0);
  git("branch", "feature");
  commit({ "later-on-main": "x" });
  git("checkout", "feature");
  commit({ ...BROKEN_SUM, HEAD: "a file named like a revision" });
  expect(await selectedChanges(root, auto)).toMatchObject({ label: "commits since main", fileCount: 2 });
  expect((await selectedChanges(root, { scope: "working-tree" })).fileCount).toBe(0);
  write({ dirty: "x" });
  expect(await selectedChanges(root, auto)).toMatchObject({ label: "uncommitted changes", fileCount: 1 });
  expect((await selectedChanges(root, { ...auto, base: "HEAD~1" })).text).toMatch(/^Changed files \(2\).*a - b/s);
});

test.each([
  [{ ...auto, base: "absent" }, '"absent" is not a branch'],
  [{ ...auto, base: "--output=x" }, '"--output=x" is not a branch'],
  [{ scope: "working-tree", base: "main" }, "--base needs --scope branch"],
  [{ scope: "branch" }, "Name a branch with --base"],
])("%j is refused", async (selection, message) => {
  const { root, git } = createRepository(parent);
  git("branch", "-m", "unusual");
  await expect(selectedChanges(root, selection)).rejects.toThrow(message);
});

test("a huge change becomes a bounded list and a way to read the rest", async () => {
  const { root, write } = createRepository(parent);
  write({ "sum.js": "a long line\n".repeat(500_000) });
  write(Object.fromEntries(Array.from({ length: 700 }, (_, index) => [`new/${index}`, "y".repeat(2_000)])));
  const { text, fileCount } = await selectedChanges(root, auto);
  expect(fileCount).toBe(701);
  expect(text).toMatch(/Only the first 500 .*too large to include.*git diff [0-9a-f]{40} -- PATH/s);
  expect(text.length).toBeLessThan(260_000);
});

test("a turn's changes are its own: edited, committed or reverted files, and not the user's earlier work", async () => {
  const { root, write, git, commit } = createRepository(parent, { a: "a\n", b: "b\n", c: "c\n" });
  write({ a: "by the user\n", b: "lost work\n", notes: "by the user\n" });
  const baseline = await takeBaseline(root);
  git("commit", "-qm", "Only commit", "a");
  expect((await changesSince(root, baseline)).fileCount).toBe(0);
  git("checkout", "b");
  commit({ c: "by the turn\n" });
  write({ d: "new\n" });
  const { text } = await changesSince(root, baseline);
  expect(text).toMatch(/^Changed files \(3\):\nc\nb\nd \(untracked\).*\+by the turn/s);
  expect(text).not.toContain("by the user");
});

describe("a verdict", () => {
  test.each([
    `Here it is:\n\`\`\`json\n${OBJECTION}\n\`\`\`\nHope {that} helps`,
    `The file holds ${APPROVAL}, but:\r\n${JSON.stringify(JSON.parse(OBJECTION), null, 2)}`,
    OBJECTION.replace("high", " High").replace('"line":1', '"line":"1"'),
  ])("is found in %j", (answer) => {
    expect(describeReview(answer)).toBe(
      "Verdict: needs-attention\nThe sum is wrong.\n\n- [high] sum.js:1 Subtracts\n  Use +.",
    );
  });

  test.each([
    "approve",
    APPROVAL.replace("approve", "fine"),
    APPROVAL.slice(0, -1),
    `\`\`\`\n${APPROVAL}\n\`\`\`\n${OBJECTION.slice(0, 60)}`,
  ])("is not found in %j, which is shown as it is", (answer) => {
    expect(parseReview(answer)).toBeUndefined();
    expect(describeReview(answer)).toContain(answer);
  });
});
