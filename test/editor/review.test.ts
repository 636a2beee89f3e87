import { chmodSync, existsSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { call, say } from "../../src/testing/index.js";
import { edit, parsed, revised } from "./support/steps.js";
import { useWorkbench } from "./support/workbench.js";

const bench = useWorkbench();
const TEXT = Array.from({ length: 30 }, (_, index) => `line ${index + 1}.\n`).join("");
const changed = (...numbers) =>
  numbers.reduce((text, number) => text.replace(`line ${number}.`, `new ${number}.`), TEXT);
const rewrite = (path, content) => [call("read_file", { path }), revised("write_file", { path, content })];
const replace = (replacement) => call("submit_replacement", { replacement });

async function waiting(editor, path) {
  await expect.poll(() => editor.last("review")?.waiting?.path).toBe(path);
  return editor.reviews.open();
}

test("an inline result applies whenever its own target is unchanged", async () => {
  bench.put("a.txt", TEXT);
  const editor = await bench.open();
  const [first, second, third] = [
    await editor.select("a.txt", 12, 14),
    await editor.select("a.txt", 22, 24),
    await editor.select("a.txt", 27, 27),
  ];
  for (const [id, text] of [
    [first, "first\n"],
    [second, "second\n"],
    [third, "third\n"],
  ])
    await editor.ask(id, "Change", replace(text));
  await editor.inline.apply(first);
  editor.type("a.txt", `${editor.buffer("a.txt").replace("line 28.", "line 28!")}typed\n`);

  expect((await editor.view(second)).sections.at(-1).text).toMatch(/^@@ -18,9 /);
  await editor.inline.apply(second);
  const expected = TEXT.replace(/line 13.*line 15\./s, "first").replace(/line 23.*line 25\./s, "second");
  expect(editor.buffer("a.txt")).toBe(`${expected.replace("line 28.", "line 28!")}typed\n`);
  await expect(editor.inline.apply(third)).rejects.toThrow("The target in a.txt has changed");
  await editor.inline.undo(second);
  expect(await editor.view(second)).toMatchObject({ source: "unchanged", place: "a.txt:21-23" });
});

test("two selections on one line both apply, without the fence that a model put around them", async () => {
  bench.put("a.js", "call(one, two);\n");
  const editor = await bench.open();
  const select = (from, to) =>
    editor.inline.create({
      path: "a.js",
      kind: "characters",
      range: { start: { line: 0, character: from }, end: { line: 0, character: to } },
    });
  const [one, two] = [await select(5, 8), await select(10, 13)];
  await editor.ask(one, "Change", replace("```js\nfirst\n```"));
  await editor.ask(two, "Change", replace("second"));
  await editor.inline.apply(one);
  await editor.reviews.decide((await editor.reviews.open(two)).id, { accept: true });
  expect(editor.buffer("a.js")).toBe("call(first, second);\n");
});

test("part of an inline result can be accepted, and its card goes once it is undone", async () => {
  bench.put("a.txt", TEXT);
  const editor = await bench.open();
  await editor.ask(await editor.select("a.txt", 0, 29), "Change", replace(changed(2, 20)));
  const { id, explanation } = await editor.reviews.open();
  expect(explanation).toBe("Explained.");
  await editor.reviews.decide(id, { path: "a.txt", hunk: 0, accept: false });
  expect((await editor.reviews.open(id)).files).toMatchObject([{ before: TEXT, after: changed(20) }]);
  await editor.reviews.decide(id, { path: "a.txt", accept: true });
  expect(editor.buffer("a.txt")).toBe(changed(20));
  expect(await editor.annotations.cards("a.txt")).toMatchObject([{ kind: "edit" }]);
  editor.type("a.txt", `${TEXT}typed\n`);
  expect(await editor.annotations.cards("a.txt")).toEqual([]);
});

test("inline jobs follow the chosen model, or their own option", async () => {
  bench.put("a.txt", TEXT);
  const editor = await bench.open();
  const [one, other] = (await editor.conversation.models()).filter(({ model }) => model !== "gpt-5.5");
  await editor.conversation.chooseModel({ model: one.model, effort: "high" });
  await editor.ask(await editor.select("a.txt", 0, 0), "Change", replace("x"));
  expect(bench.model.requests.at(-1).body).toMatchObject({ model: one.model, reasoning: { effort: "high" } });
  const own = await bench.open({ inlineModel: { model: other.model } });
  await own.ask(await own.select("a.txt", 0, 0), "Change", replace("x"));
  expect(bench.model.requests.at(-1).body.model).toBe(other.model);
});

test.each([false, true])("an edit saves half-typed text only if asked to (%s)", async (saveUnsaved) => {
  bench.put("a.txt", TEXT);
  const editor = await bench.open({ saveUnsaved });
  editor.type("a.txt", `${TEXT}half`);
  await editor.chat("Edit", ...edit("a.txt", "line 2.", "new 2."));
  expect(editor.buffer("a.txt")).toBe(`${changed(2)}half`);
  expect(bench.disk("a.txt")).toBe(saveUnsaved ? `${changed(2)}half` : TEXT);
  expect(/not saved/.test(parsed(bench.outputs()[1]).note)).toBe(!saveUnsaved);
});

test("a conversation edit waits for review, and the model hears what was rejected", async () => {
  const names = ["a.txt", "b.txt", "c.txt", "d.txt"];
  for (const name of names) bench.put(name, TEXT);
  const editor = await bench.open({ reviewEdits: true });
  const turn = editor.chat("Edit", ...names.flatMap((name) => rewrite(name, changed(2, 20))));
  const first = await waiting(editor, "a.txt");
  expect([bench.disk("a.txt"), editor.buffer("a.txt")]).toEqual([TEXT, undefined]);
  editor.type("a.txt", `${TEXT}typed\n`);
  await editor.reviews.decide(first.id, { path: "a.txt", hunk: 1, accept: false });
  await editor.reviews.decide(first.id, { path: "a.txt", hunk: 0, accept: true });
  await editor.reviews.decide((await waiting(editor, "b.txt")).id, { path: "b.txt", accept: false });
  await editor.reviews.decide((await waiting(editor, "c.txt")).id, { accept: true });
  await turn;

  expect(editor.buffer("a.txt")).toBe(`${changed(2)}typed\n`);
  expect(names.slice(1).map(bench.disk)).toEqual([TEXT, changed(2, 20), changed(2, 20)]);
  expect(parsed(bench.outputs()[1]).note).toContain("rejected part");
  expect(bench.outputs()[3]).toContain("The user rejected this change");

  bench.model.script(...rewrite("b.txt", "x\n"), say("Never."));
  await editor.conversation.send("Again");
  const { id } = await waiting(editor, "b.txt");
  await editor.conversation.interrupt();
  await expect.poll(() => editor.last("review").waiting).toBeUndefined();
  await expect(editor.reviews.decide(id, { accept: true })).rejects.toThrow("over");
  expect(bench.disk("b.txt")).toBe(TEXT);
});

test("a turn's edits, deletions and renames can be rejected after a restart", async () => {
  for (const name of ["a.txt", "gone.txt", "old.sh"]) bench.put(name, TEXT);
  bench.put(".gitignore", "hidden\n");
  chmodSync(bench.path("old.sh"), 0o755);
  const first = await bench.open();
  const move = (tool, path, more) => [call("read_file", { path }), revised(tool, { path, ...more })];
  await first.chat(
    "Edit",
    ...rewrite("a.txt", changed(2, 20)),
    ...move("delete_file", "gone.txt"),
    ...move("rename_file", "old.sh", { new_path: "bin/new.sh" }),
    ...move("rename_file", "a.txt", { new_path: "bin/new.sh" }),
    ...move("delete_file", ".gitignore"),
  );
  expect(bench.outputs()[7]).toContain("exists already");
  expect(bench.outputs()[9]).toContain("decides which files");
  expect(["gone.txt", "old.sh"].filter((name) => existsSync(bench.path(name)))).toEqual([]);
  expect(statSync(bench.path("bin/new.sh")).mode & 0o100).toBe(0o100);
  await first.close();

  bench.put("a.txt", `mine\n${changed(2, 20)}`);
  const editor = await bench.open();
  const { id, files } = await editor.reviews.open();
  expect(files.map(({ path, hunks }) => `${path} ${hunks.length}`)).toEqual([
    "a.txt 2",
    "bin/new.sh 1",
    "gone.txt 1",
    "old.sh 1",
  ]);
  await editor.reviews.decide(id, { path: "a.txt", hunk: 1, accept: false });
  await editor.reviews.decide(id, { path: "a.txt", accept: true });
  expect((await editor.reviews.decide(id, { accept: false })).files).toEqual([]);
  expect(["a.txt", "gone.txt", "old.sh"].map(bench.disk)).toEqual([`mine\n${changed(2)}`, TEXT, TEXT]);
  expect(existsSync(bench.path("bin/new.sh"))).toBe(false);
  await editor.chat("Next");
  expect(bench.model.requests.at(-1).userTexts.at(-1)).toContain("The user rejected changes that you made to a.txt.");
});
