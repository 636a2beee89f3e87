import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { call, fail, hang, say, waitFor } from "../../src/testing/index.js";
import { comment, gate, parsed, revised } from "./support/steps.js";
import { useWorkbench } from "./support/workbench.js";

const bench = useWorkbench();
const TEXT = "one\ntwo\nthree\nfour\n";
const replace = (replacement, comments) => call("submit_replacement", { replacement, comments });
const comments = (...list) => call("submit_comments", { comments: list });
const texts = async (editor) => (await editor.annotations.cards("a.txt")).map(({ text }) => text);

test("sends the target with twenty lines on each side, and offers only its own eight tools", async () => {
  bench.put("a.txt", Array.from({ length: 60 }, (_, line) => `line ${line}.\n`).join(""));
  const editor = await bench.open();
  await editor.chat("Remember the plum");
  await editor.ask(await editor.select("a.txt", 30, 30), "Look", comments());

  const { body, userTexts } = bench.model.requests.at(-1);
  expect(userTexts.at(-1)).toMatch(/<before_target>line 10\.\n[^<]*<\/before_target><target>line 30\.\n<\/target>/);
  expect(userTexts.at(-1)).toContain("line 50.\n</after_target>");
  expect(userTexts.at(-1)).toContain("Remember the plum");
  expect(body.tools.map(({ name }) => name).sort()).toEqual([
    "apply_patch",
    "list_files",
    "propose_expanded_replacement",
    "read_file",
    "read_git_diff",
    "request_agent",
    "search_files",
    "submit_comments",
    "submit_replacement",
  ]);
});

test("refuses each bad submission with its reason, and takes exactly one", async () => {
  bench.put("a.txt", TEXT);
  const editor = await bench.open();
  const wider = { reason: "More", start_line: 1, end_line: 3, original: "one\ntwo\nthree\n", replacement: "x" };
  const attempts = [
    [comments(comment(0, 1, "x")), "not within the target"],
    [comments(comment(1, 2, "x")), "not within the target"],
    [comments(...Array(17).fill(comment(1, 1, "x"))), "16"],
    [comments(comment(1, 1, "é".repeat(2049))), "4 KiB"],
    [comments(comment(1, 1, "\u001b[31m")), "plain text"],
    [replace("x".repeat(128 * 1024 + 1)), "128 KiB"],
    [replace("x\0"), "binary"],
    [replace("x", [comment(2, 2, "x")]), "not within the replacement"],
    [call("submit_replacement", { replacement: "x", path: "b.txt" }), "path"],
    [revised("propose_expanded_replacement", wider), "stays exact"],
    [replace("TWO"), "Accepted"],
    [replace("again"), "one submission already"],
  ];
  const view = await editor.ask(await editor.select("a.txt", 1, 1), "Try", ...attempts.map(([step]) => step));

  expect(bench.outputs()).toEqual(attempts.map(([, answer]) => expect.stringContaining(answer)));
  expect(view.state).toBe("ready");
  await editor.inline.apply(view.id);
  expect(editor.buffer("a.txt")).toBe("one\nTWO\nthree\nfour\n");
  expect(bench.disk("a.txt")).toBe(TEXT);
});

test("a wider proposal must be exact, is never applied unasked, and a recheck starts from the target", async () => {
  bench.put("a.txt", TEXT);
  const editor = await bench.open();
  const id = await editor.select("a.txt", 1, 1, "line");
  editor.host.editor.foreground = id;
  const wider = (fields) => ({
    reason: "Both",
    start_line: 1,
    end_line: 2,
    original: "one\ntwo",
    replacement: "1\n2",
    ...fields,
  });
  const propose = (fields) => revised("propose_expanded_replacement", wider(fields));
  const view = await editor.ask(
    id,
    "Widen",
    call("propose_expanded_replacement", wider({ revision: "old" })),
    propose({ start_line: 2, original: "two\n" }),
    propose({ start_line: 3, end_line: 4, original: "three\nfour\n" }),
    propose({ end_line: 9 }),
    propose({ original: "one\n2" }),
    propose({}),
  );
  const answers = ["revision", "and more", "and more", "not in a.txt", "exact text", "Accepted"];
  expect(bench.outputs()).toEqual(answers.map((answer) => expect.stringContaining(answer)));
  expect(view).toMatchObject({ status: "Ready: review wider edit", target: { start: 1, end: 1 } });
  expect(editor.buffer("a.txt")).toBeUndefined();

  await editor.inline.decline(id);
  await editor.ask(id, "Widen", comments());
  expect(bench.model.requests.at(-1).userTexts.at(-1)).toContain("<target>two\n</target>");
  expect((await editor.history.list())[0].map(({ state }) => state)).toEqual(["answered", "declined"]);
});

test("applies only what a completed turn submitted, and only in front", async () => {
  bench.put("a.txt", TEXT);
  const editor = await bench.open();
  const id = await editor.select("a.txt", 1, 1);
  editor.host.editor.foreground = id;

  bench.model.script(replace("failed"), fail(500));
  expect((await editor.ended(await editor.inline.ask(id, "Fail"))).state).toBe("failed");
  bench.model.script(replace("cancelled"), hang("Nearly"));
  await editor.inline.ask(id, "Hang");
  await expect.poll(async () => (await editor.view(id)).sections).toContainEqual({ kind: "prose", text: "Nearly" });
  await editor.inline.cancel(id);
  expect((await editor.view(id)).state).toBe("cancelled");
  expect((await editor.ask(id, "Only talk")).sections[0].text).toContain("without submitting");
  expect(editor.buffer("a.txt")).toBeUndefined();

  await editor.ask(id, "Now", replace("2\n2b\n"));
  await expect.poll(async () => (await editor.view(id)).status).toBe("Applied: 1 location, unsaved");
  expect(editor.buffer("a.txt")).toBe("one\n2\n2b\nthree\nfour\n");
  expect(new Set(bench.model.requests.map(({ threadId }) => threadId)).size).toBe(1);
  expect(editor.last("notice")).toBeUndefined();

  await editor.inline.undo(id);
  expect(editor.buffer("a.txt")).toBe(TEXT);
  expect(await editor.view(id)).toMatchObject({ state: "undone", source: "unchanged", place: "a.txt:2" });
});

test("autoApply off holds an edit for review, and typing during the edit wins", async () => {
  bench.put("a.txt", TEXT);
  const editor = await bench.open({ autoApply: false });
  const id = await editor.select("a.txt", 1, 1);
  editor.host.editor.foreground = id;
  await editor.ask(id, "Change", replace("2"));
  editor.host.beforeEdit = () => editor.type("a.txt", `typed ${TEXT}`);

  await expect(editor.inline.apply(id)).rejects.toThrow("Nothing was changed");
  expect(editor.buffer("a.txt")).toBe(`typed ${TEXT}`);
  expect((await editor.view(id)).actions).toContain("apply");
  editor.type("a.txt", TEXT.replace("two", "typed"));
  expect((await editor.view(id)).actions).toEqual(["decline", "refine", "recheck", "handOff"]);
});

test("replaces exactly the selected characters, again on refining, and never undoes later work", async () => {
  bench.put("é 😀.txt", "a😀b😀c\nlast");
  const editor = await bench.open();
  const range = { start: { line: 0, character: 3 }, end: { line: 0, character: 6 } };
  const id = await editor.inline.create({ path: "é 😀.txt", kind: "characters", range });
  await editor.inline.apply((await editor.ask(id, "Swap", replace("🎉\n🎉"))).id);
  expect(editor.buffer("é 😀.txt")).toBe("a😀🎉\n🎉c\nlast");
  await editor.inline.apply((await editor.ask(id, "Less", replace("-"))).id);
  expect(editor.buffer("é 😀.txt")).toBe("a😀-c\nlast");

  editor.type("é 😀.txt", "A😀-c\nlast");
  await expect(editor.inline.undo(id)).rejects.toThrow("not the buffer's latest change");
  await expect(editor.inline.ask(id, "More")).rejects.toThrow("Select it again");
});

test("jobs run side by side, and refining replaces only that job's comments", async () => {
  bench.put("a.txt", TEXT);
  const editor = await bench.open();
  const [slow, quick] = [await editor.select("a.txt", 0, 1), await editor.select("a.txt", 1, 3)];
  const { open, opened } = gate();
  const isSlow = ({ userTexts }) => userTexts.at(-1).endsWith("Slow");
  bench.model.scriptFor(isSlow, waitFor(opened), comments(comment(1, 2, "slow")), say("Done"));
  await editor.inline.ask(slow, "Slow");
  await editor.ask(quick, "Quick", comments(comment(1, 1, "first")));
  expect(await texts(editor)).toEqual(["Working", "first"]);

  editor.type("a.txt", `zero\n${TEXT}`);
  open();
  await editor.ended(slow);
  const first = (await editor.view(quick)).id;
  await editor.ask(quick, "Again", comments(comment(1, 1, "second")));
  expect(await editor.annotations.cards("a.txt")).toMatchObject([
    { text: "slow", start: 1, end: 2, group: 1 },
    { text: "second", start: 2, group: 1 },
  ]);

  await editor.ask(quick, "Too much", call("request_agent", { reason: "Three files" }));
  expect(await texts(editor)).toEqual(["slow", "Needs the conversation", "second"]);
  await editor.history.pin(first);
  expect(await texts(editor)).toEqual(["slow", "Needs the conversation", "first"]);
  await editor.history.resolve(quick, true);
  expect(await texts(editor)).toEqual(["slow"]);
});

test("comments that come while their source has changed stay in the history", async () => {
  bench.put("a.txt", TEXT);
  const editor = await bench.open();
  const id = await editor.select("a.txt", 1, 1);
  await editor.ask(id, "Review", () => {
    editor.type("a.txt", TEXT.replace("two", "2"));
    return comments(comment(1, 1, "late"));
  });
  expect(await texts(editor)).toEqual(["Done: 1 comment"]);
  await editor.history.pin(id);
  expect(await editor.annotations.cards("a.txt")).toContainEqual(
    expect.objectContaining({ text: "late", outdated: true }),
  );
});

test("reads are bounded, see unsaved text, and are listed with their revision and commit", async () => {
  bench.put("a.txt", TEXT);
  bench.put("long.txt", "line\n".repeat(201));
  bench.put("big.txt", "x\n".repeat(256 * 1024 + 1));
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], {
      cwd: bench.root,
      encoding: "utf8",
    });
  git("init", "-q");
  git("add", "a.txt");
  git("commit", "-qm", "Start");
  const editor = await bench.open();
  editor.type("a.txt", TEXT.replace("four", "typed"));
  const reads = [
    call("read_git_diff", { path: "a.txt" }),
    call("read_file", { path: "long.txt" }),
    call("search_files", { query: "typed" }),
    call("read_file", { path: "big.txt" }),
    call("read_git_diff", { path: "long.txt" }),
  ];
  const { id } = await editor.ask(await editor.select("a.txt", 0, 0), "Read", ...reads, comments());

  const [diff, page, search, big, untracked] = bench.outputs();
  const commit = git("rev-parse", "HEAD").trim();
  expect(parsed(diff)).toMatchObject({ base_commit: commit, diff: expect.stringContaining("-four\n+typed\n") });
  expect(parsed(page)).toMatchObject({ truncated: true, next_line: 201 });
  expect(parsed(search).matches).toEqual([{ path: "a.txt", line: 4, text: "typed" }]);
  expect(big).toContain("512 KiB");
  expect(untracked).toContain("not tracked");
  const listed = (await editor.view(id, "conversation")).sections.at(-1).text.split("\n");
  expect(listed).toEqual([
    `Diff a.txt against commit ${commit}, revision ${parsed(diff).revision}`,
    `Read long.txt, from line 1, revision ${parsed(page).revision}`,
    'Search for "typed"',
  ]);
  expect(editor.host.revealed).toEqual([]);
});

test("refuses a target that the model may not see", async () => {
  bench.put(".gitignore", "out.txt\n");
  for (const name of [".env", "out.txt", "a.txt"]) bench.put(name, "x\n");
  bench.put("binary", "x\0");
  bench.put("long.txt", "x".repeat(128 * 1024 + 1));
  symlinkSync(".env", bench.path("link"));
  const editor = await bench.open();
  const codes = {
    ".env": "sensitive",
    "out.txt": "ignored",
    binary: "notText",
    link: "symlink",
    "../a": "outside",
    "long.txt": "tooLarge",
  };
  for (const [path, code] of Object.entries(codes))
    await expect(editor.select(path, 0, 0)).rejects.toMatchObject({ code });
  await expect(editor.select("a.txt", 0, 1)).rejects.toMatchObject({ code: "invalid" });
  await expect((await bench.open({ allowSensitivePaths: true })).select(".env", 0, 0)).resolves.toBeTypeOf("string");
});
