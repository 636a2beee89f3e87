import { randomUUID } from "node:crypto";
import { cpSync, existsSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { hashOf } from "../../src/editor/text/document.js";
import { call, hang, say } from "../../src/testing/index.js";
import { comment, edit } from "./support/steps.js";
import { useWorkbench } from "./support/workbench.js";

const bench = useWorkbench();
const FIXTURES = "test/editor/fixtures/v1";
const TEXT = "one\ntwo\nthree\nfour\n";
const comments = (...list) => call("submit_comments", { comments: list });
const folder = (...parts) => join(bench.stateDirectory, `${basename(bench.root)}-${hashOf(bench.root)}`, ...parts);
const prompts = async (editor, filter) =>
  (await editor.history.list(filter)).map((turns) => turns.map(({ prompt }) => prompt));
const problems = (editor) => editor.events.filter(({ type }) => type === "problem").map(({ message }) => message);

function restoreFixtures(fixtures = FIXTURES) {
  cpSync(join(fixtures, "state"), folder(), { recursive: true });
  cpSync(join(fixtures, "workspace"), bench.root, { recursive: true });
}

test("reads the first version of every stored format", async () => {
  restoreFixtures();
  const editor = await bench.open();
  const [[proposal], [receipt, applied], [annotation]] = await editor.history.list();
  expect([proposal, receipt, applied, annotation].map(({ status }) => status)).toEqual([
    "Ready: review wider edit",
    "Wrote 1 file",
    "Applied: 1 location, changed since",
    "Done: 1 comment",
  ]);
  const exported = JSON.parse(readFileSync(join(FIXTURES, "export.json"), "utf8"));
  await editor.history.export(bench.path("export.json"));
  const byId = ({ discussions }) =>
    Object.fromEntries(
      discussions.map(({ id, turns }) => [id, turns.map(({ anchor, ...turn }) => Object.keys(turn).sort())]),
    );
  expect(JSON.parse(bench.disk("export.json")).version).toBe(exported.version);
  expect(byId(JSON.parse(bench.disk("export.json")))).toEqual(byId(exported));

  await editor.inline.apply(proposal.id);
  expect(editor.buffer("notes.txt")).toBe(`${"long ".repeat(500)}\n3\nFOUR\n`);
  await editor.conversation.open();
  expect(editor.events.find(({ type }) => type === "transcript").exchanges[0]).toMatchObject({
    prompt: "Annotate",
    activity: { actions: 2 },
  });
  expect((await editor.conversation.prompts()).at(-1)).toBe("Annotate");
  expect(problems(editor).filter((problem) => !problem.includes("no longer has this conversation"))).toEqual([]);
});

test("reads the second version of a conversation and of its receipt", async () => {
  restoreFixtures("test/editor/fixtures/v2");
  const editor = await bench.open();
  await editor.conversation.open();
  const [{ prompt, changes }] = editor.last("transcript").exchanges;
  expect([prompt, changes]).toMatchObject(["Change both", { files: 2, undone: false }]);
  await editor.conversation.undo(changes.turn);
  expect([bench.disk("notes.txt"), existsSync(bench.path("made.txt"))]).toEqual(["one\ntwo\n", false]);
  await editor.conversation.redo(changes.turn);
  expect([bench.disk("notes.txt"), bench.disk("made.txt")]).toEqual(["one\n2\n", "new\n"]);
});

test("two editors on one workspace keep each other's turns, and each has its own conversation", async () => {
  bench.put("a.txt", TEXT);
  const [first, second] = [await bench.open(), await bench.open()];
  const id = await first.select("a.txt", 0, 0);
  await first.ask(id, "Shared", comments(comment(1, 1, "old")));
  await expect.poll(() => prompts(second)).toEqual([["Shared"]]);
  const [card] = await second.annotations.cards("a.txt");

  bench.model.script(hang("Working"));
  await first.inline.ask(id, "From the first");
  await expect.poll(() => bench.model.requests.length).toBe(3);
  await second.ask(id, "From the second", call("request_agent", { reason: "More" }));
  await second.annotations.dismiss([card.id]);
  await first.inline.cancel(id);
  await first.chat("Chat one");
  await second.chat("Chat two");
  await Promise.all([first.close(), second.close()]);

  const [third, fourth] = [await bench.open(), await bench.open()];
  expect(await prompts(third)).toEqual([["From the second", "From the first", "Shared"]]);
  expect(await third.annotations.find(card.id)).toBeUndefined();
  expect(await third.conversation.prompts()).toEqual(["Chat two", "Chat one"]);
  for (const editor of [third, fourth]) await editor.conversation.open();
  expect([third, fourth].map((editor) => editor.last("transcript").exchanges[0].prompt)).toEqual([
    "Chat one",
    "Chat two",
  ]);
  await third.history.forget(id);
  expect(await prompts(fourth)).toEqual([]);
});

test("a discussion that one editor forgets is not written back by the other", async () => {
  bench.put("a.txt", TEXT);
  const first = await bench.open();
  const id = await first.select("a.txt", 0, 0);
  await first.ask(id, "Secret", comments());
  await first.history.pin(id);
  await (await bench.open()).history.forget(id);

  await first.history.resolve(id, true);
  expect(readdirSync(folder("discussions"))).toEqual([]);
  expect(await prompts(first)).toEqual([]);
});

test("a receipt that grows leaves no earlier diff behind", async () => {
  bench.put("a.txt", TEXT);
  const editor = await bench.open();
  const id = await editor.select("a.txt", 0, 0);
  await editor.ask(id, "Grow", comments());
  const steps = ["two", "three", "four"].flatMap((word) => edit("a.txt", word, word.toUpperCase().repeat(1000)));
  await editor.chat(await editor.inline.handOff(id), ...steps);
  await editor.close();
  expect(readdirSync(folder("texts"))).toHaveLength(1);
});

test("stores privately, keeps a long text once, and forgetting deletes it", async () => {
  bench.put("a.txt", "long line\n".repeat(1000));
  const editor = await bench.open();
  const ids = [await editor.select("a.txt", 0, 999), await editor.select("a.txt", 0, 999)];
  await editor.ask(ids[0], "One", comments());
  bench.model.script(comments(), say("é".repeat(40_000)));
  const { sections } = await editor.ended(await editor.inline.ask(ids[1], "Two"));
  expect(Buffer.byteLength(sections[0].text)).toBeLessThanOrEqual(64 * 1024);
  expect(sections[0].text).toMatch(/éé\n\n\[The rest of this answer was not kept\.\]$/);

  await editor.history.forget(ids[1]);
  expect(readdirSync(folder("texts"))).toHaveLength(1);
  for (const name of readdirSync(folder(), { recursive: true })) expect(statSync(folder(name)).mode & 0o077).toBe(0);
  await editor.history.forget(ids[0]);
  expect([...readdirSync(folder("texts")), ...readdirSync(folder("discussions"))]).toEqual([]);
});

test("a full history refuses a new turn, and evicts nothing", async () => {
  restoreFixtures();
  const [name] = readdirSync(folder("discussions"));
  const stored = JSON.parse(readFileSync(folder("discussions", name), "utf8"));
  const id = randomUUID();
  const turns = [{ ...stored.turns[0], id: randomUUID(), answer: "x".repeat(31.5 * 1024 * 1024) }];
  writeFileSync(folder("discussions", `${id}.json`), JSON.stringify({ ...stored, id, turns }));
  const editor = await bench.open();
  const fresh = await editor.select("notes.txt", 0, 0);

  await expect(editor.inline.ask(fresh, "More")).rejects.toThrow("history is full (32 MiB)");
  expect(await editor.history.list()).toHaveLength(4);
  await editor.history.forget(id);
  expect((await editor.ask(fresh, "More", comments())).state).toBe("answered");
});

test("what cannot be written is reported once, and written when that is possible again", async () => {
  restoreFixtures();
  const editor = await bench.open();
  const [[{ id }]] = await editor.history.list();
  renameSync(folder("discussions"), folder("aside"));
  writeFileSync(folder("discussions"), "");
  await editor.inline.decline(id);
  await editor.history.resolve(id, true);
  expect(problems(editor)).toEqual([expect.stringContaining("It stays in memory")]);

  rmSync(folder("discussions"));
  renameSync(folder("aside"), folder("discussions"));
  await editor.close();
  expect(await (await bench.open()).view(id)).toMatchObject({ state: "declined", resolved: true });
});

test("damaged, newer and half-written files are left alone, and hide nothing else", async () => {
  restoreFixtures();
  const files = {
    [`discussions/${randomUUID()}.json`]: '{"version":1,"id":',
    [`discussions/${randomUUID()}.json`]: '{"version":99}',
    [`discussions/${randomUUID()}.json.123`]: '{"vers',
    "conversations/0.json": '{"version":99}',
  };
  for (const [name, content] of Object.entries(files)) writeFileSync(folder(name), content);
  const editor = await bench.open();
  expect(await editor.history.list()).toHaveLength(3);
  await editor.conversation.clear();
  expect(
    problems(editor)
      .map((problem) => /not JSON|newer/.exec(problem)[0])
      .sort(),
  ).toEqual(["newer", "newer", "not JSON"]);
  for (const [name, content] of Object.entries(files)) expect(readFileSync(folder(name), "utf8")).toBe(content);
});

test("lists by file and by fuzzy search, drafts before discussions, and drafts lapse", async () => {
  restoreFixtures();
  bench.put("b.txt", TEXT);
  const editor = await bench.open();
  await editor.inline.draft(await editor.select("b.txt", 0, 0), "Café draft");
  expect((await editor.history.list()).map(([{ state }]) => state)).toEqual(["ready", "draft", "answered", "answered"]);
  expect(await prompts(editor, { path: bench.path("b.txt") })).toEqual([["Café draft"]]);
  expect(await prompts(editor, { query: "CAFE drft" })).toEqual([["Café draft"]]);
  expect(await prompts(editor, { query: "zebra" })).toEqual([]);
  await editor.close();
  expect(await prompts(await bench.open(), { path: "b.txt" })).toEqual([]);
});

test("deleted source stays readable but gets no link, and an export never overwrites", async () => {
  restoreFixtures();
  bench.put("notes.txt", "something\nelse\n");
  const editor = await bench.open();
  const [[{ id }]] = await editor.history.list();
  expect(await editor.view(id, "before")).toMatchObject({
    source: "detached",
    location: undefined,
    target: undefined,
    actions: ["decline", "handOff"],
  });
  expect(await editor.annotations.cards("notes.txt")).toEqual([]);
  await expect(editor.inline.ask(id, "More")).rejects.toThrow("Select it again");
  await expect(editor.history.export(bench.path("notes.txt"))).rejects.toThrow("exists already");
  expect(bench.disk("notes.txt")).toBe("something\nelse\n");
});

test("without a state directory nothing is written", async () => {
  bench.put("a.txt", TEXT);
  const editor = await bench.open({ stateDirectory: undefined });
  await editor.ask(await editor.select("a.txt", 0, 0), "Look", comments());
  await editor.chat("Hello");
  expect(await prompts(editor)).toEqual([["Look"]]);
  await editor.close();
  expect(await prompts(await bench.open({ stateDirectory: undefined }))).toEqual([]);
  expect(readdirSync(bench.root)).toEqual(["a.txt"]);
});
