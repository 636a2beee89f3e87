import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { changesSince, takeBaseline } from "../../src/delegate/review/baseline.js";
import { selectedChanges } from "../../src/delegate/review/changes.js";
import { describeReview, parseReview } from "../../src/delegate/review/verdict.js";
import { locateRepository } from "../../src/workspace/repository.js";
import { createRepository } from "./support/repository.js";
import { APPROVAL, BROKEN_SUM, OBJECTION } from "./support/text.js";

const parent = realpathSync(mkdtempSync(join(tmpdir(), "review-")));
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
  expect(await selectedChanges(root, { ...auto, base: "HEAD~1" })).toMatchObject({
    label: "commits since HEAD~1 (uncommitted changes are left out)",
    text: expect.stringMatching(/^Changed files \(2\).*a - b/s),
  });
});

test("a remote's branch is the base of unpushed commits, and may go without the remote's name", async () => {
  const { root, git, commit } = createRepository(parent);
  for (const name of ["main", "develop"]) git("update-ref", `refs/remotes/origin/${name}`, "HEAD");
  commit(BROKEN_SUM);
  expect(await selectedChanges(root, auto)).toMatchObject({ label: "commits since origin/main", fileCount: 1 });
  expect((await selectedChanges(root, { ...auto, base: "develop" })).fileCount).toBe(1);
});

test("the base is the copy of a branch that shares the most history, whichever one lags", async () => {
  const { root, git, commit } = createRepository(parent);
  const first = git("rev-parse", "HEAD").trim();
  git("checkout", "-b", "feature");
  commit({ "by-someone-else": "x" });
  commit(BROKEN_SUM);
  const copies = ["refs/heads/main", "refs/remotes/origin/main", "refs/remotes/upstream/main"];
  git("update-ref", "refs/remotes/deploy/main", "HEAD");
  for (const newest of copies) {
    for (const copy of copies) git("update-ref", copy, copy === newest ? "HEAD~1" : first);
    const label = `commits since ${newest.replace(/^refs\/\w+\//, "")}`;
    for (const base of ["main", undefined]) {
      expect(await selectedChanges(root, { ...auto, base })).toMatchObject({ label, fileCount: 1 });
    }
  }
  expect((await selectedChanges(root, { ...auto, base: "origin/main" })).fileCount).toBe(2);
});

test("a change that is only staged counts, and a file that was only touched does not", async () => {
  const { root, write, git } = createRepository(parent, { ":a*": "old\n", same: "same\n" });
  git("config", "diff.autoRefreshIndex", "false");
  write({ ":a*": "staged\n" });
  git("add", ".");
  write({ ":a*": "old\n" });
  utimesSync(join(root, "same"), 1, 1);
  expect((await selectedChanges(root, auto)).text).toMatch(/^Changed files \(1\):\n:a\*\n\nStaged, but.*\+staged/s);
});

test("a merge with conflicts", async () => {
  const { root, git, commit } = createRepository(parent);
  git("branch", "other");
  commit(BROKEN_SUM);
  git("checkout", "other");
  commit({ "sum.js": "theirs\n" });
  expect(() => git("merge", "main")).toThrow();
  expect((await selectedChanges(root, auto)).text).toMatch(/^Changed files \(1\).*\+<<<<<<< /s);
});

test("a repository that Git refuses is an error in Git's words", async () => {
  const { root, git } = createRepository(parent);
  git("config", "core.repositoryFormatVersion", "9");
  expect((await locateRepository(root)).isGit).toBe(true);
  await expect(selectedChanges(root, auto)).rejects.toThrow(/git rev-parse failed.*version/s);
});

test("a repository is found as Git finds it, from a subfolder, a link, a worktree or a submodule", async () => {
  const { root, git } = createRepository(parent, { "deep/file": "x" });
  mkdirSync(join(root, "deep", ".git"));
  symlinkSync(join(root, "deep"), `${root} link`);
  git("worktree", "add", `${root} tree`, "--detach");
  git("-c", "protocol.file.allow=always", "submodule", "add", createRepository(parent).root, "module");
  for (const cwd of [root, join(root, "deep"), `${root} link`, `${root} tree`, join(root, "module")]) {
    const asked = git("-C", cwd, "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir");
    const [top, key] = asked.split("\n");
    expect(await locateRepository(cwd)).toEqual({ root: top, key, isGit: true });
  }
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

test("stashing and restoring changes nothing, but an edit in an already changed submodule does", async () => {
  const { root, write, git, commit } = createRepository(parent);
  git("-c", "protocol.file.allow=always", "submodule", "add", createRepository(parent).root, "module");
  commit({});
  write({ ...BROKEN_SUM, notes: "by the user\n", "module/sum.js": "by the user\n" });
  const baseline = await takeBaseline(root);
  git("stash", "-u");
  git("stash", "pop");
  expect((await changesSince(root, baseline)).fileCount).toBe(0);
  write({ "module/sum.js": "by the turn\n" });
  expect((await changesSince(root, baseline)).text).toMatch(/^Changed files \(1\):\nmodule\n.*module is a submodule/s);
});

test("a turn that changes many files still does not show the user's earlier work", async () => {
  const many = (content) => Object.fromEntries(Array.from({ length: 501 }, (_, index) => [`many/${index}`, content]));
  const { root, write } = createRepository(parent, { ...many("old"), mine: "old\n" });
  write({ mine: "by the user\n" });
  const baseline = await takeBaseline(root);
  write(many("newer"));
  expect(await changesSince(root, baseline)).toMatchObject({
    fileCount: 501,
    text: expect.not.stringContaining("by the user"),
  });
});

describe("a verdict", () => {
  test.each([
    `Here it is:\n\`\`\`json\n${OBJECTION}\n\`\`\`\nHope {that} helps`,
    `The file holds ${APPROVAL}, but:\r\n${JSON.stringify(JSON.parse(OBJECTION), null, 2)}`,
    `${OBJECTION.replace("}]", "},]")}\n\n{\n"unrelated": 1}`,
    OBJECTION.replaceAll('"', "'"),
    OBJECTION.replace(/"(\w+)":/g, "$1: "),
    OBJECTION.replace("{", '{\n  "reasoning": "A } is no end.", // thinking\n'),
    OBJECTION.replace("detail", "description").replace("needs-attention", "Changes requested"),
    OBJECTION.replace("high", " High").replace('"line":1', '"line":"1"'),
  ])("is found in %j", (answer) => {
    expect(describeReview(answer)).toBe(
      "Verdict: needs-attention\nThe sum is wrong.\n\n- [high] sum.js:1 Subtracts\n  Use +.",
    );
  });

  test.each([
    ['{"verdict": "approve", "summary": "One.\nTwo.\tThree."}', "One.\nTwo.\tThree."],
    ['{"verdict": "approved", "summary": "It calls "sum" twice.", "findings": null}', 'It calls "sum" twice.'],
    ['{"verdict": "approve", "summary": "Use:\n```js\nif (a) {\n```"}', "Use:\n```js\nif (a) {\n```"],
  ])("is repaired in %j", (answer, summary) => {
    expect(parseReview(answer)).toEqual({ verdict: "approve", summary, findings: [] });
  });

  test("is not replaced by one that a finding quotes", () => {
    for (const quote of ["{verdict: 'approve'}", '{"verdict": "approve"}', '\n{"verdict": "approve"}\n']) {
      expect(parseReview(OBJECTION.replace("Use +.", quote))?.verdict).not.toBe("approve");
    }
  });

  test("may be as loose as models write it", () => {
    expect(parseReview('{"verdict": "Approve"}')?.verdict).toBe("approve");
    const findings = [
      { severity: "nit", file: null, line: null, title: "No tests", detail: null },
      { severity: "low", file: "a.js", line: "12-15", title: "Slow" },
    ];
    expect(describeReview(JSON.stringify({ verdict: "needs_attention", summary: "Two.", findings }))).toBe(
      "Verdict: needs-attention\nTwo.\n\n- [low] a.js:12-15 Slow\n- [nit] No tests",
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
