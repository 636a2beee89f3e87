import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cacheKey } from "../../src/undo/snapshot/cache.js";
import { findRepository } from "../../src/workspace/repository.js";
import { named, project } from "./project.js";

/** The stored turns ran in /work. This puts them in a store for a work tree that is as they left it. */
function storedVersion1() {
  const work = project({ "kept.txt": "one\r\n", "gone.txt": "gone\n" });
  work.write("kept.txt", "two\r\n");
  work.write("new/é.txt", "new\n");
  work.remove("gone.txt");
  fs.symlinkSync("kept.txt", work.path("link"));

  const stored = (path) => join(work.store.folder, path);
  const cache = stored(`trees/${cacheKey(findRepository(work.root))}`);
  fs.cpSync("test/undo/fixtures/v1/sessions", stored("sessions"), { recursive: true });
  fs.cpSync("test/undo/fixtures/v1/tree", cache, { recursive: true });
  // Git does not keep the fixture's empty folders.
  const [baseline] = fs.readdirSync(join(cache, "baselines"));
  for (const empty of ["objects", "refs"]) fs.mkdirSync(join(cache, "baselines", baseline, empty), { recursive: true });
  const files = fs.readdirSync(work.store.folder, { recursive: true }).filter((file) => file.endsWith(".json"));
  const edit = (file, from, to) =>
    fs.writeFileSync(stored(file), fs.readFileSync(stored(file), "utf8").replaceAll(from, to));
  for (const file of files) edit(file, '"/work', `"${work.root}`);
  return { ...work, edit, records: files.filter((file) => file.endsWith("turn.json")) };
}

test("a version 1 store redoes and undoes", async () => {
  const work = storedVersion1();
  expect(named(await work.redo())).toEqual(["added later.txt"]);
  await work.undo();
  expect((await work.undo()).turn.label).toBe("First");
  expect(Object.keys(work.list()).sort()).toEqual(["gone.txt", "kept.txt"]);
  expect(["gone.txt", "kept.txt"].map(work.read)).toEqual(["gone\n", "one\r\n"]);
});

test("a version 1 store finishes its interrupted turn", async () => {
  const work = storedVersion1();
  work.write("kept.txt", "three");
  fs.utimesSync(join(work.store.folder, "sessions/interrupted/open.json"), new Date(), new Date());
  const result = await (await work.store.history("interrupted").plan("undo")).apply();
  expect([result.turn.label, named(result), work.read("kept.txt")]).toEqual([
    "Third",
    ["modified kept.txt"],
    "two\r\n",
  ]);
});

test("an interrupted turn whose snapshot is damaged costs no other turn its undo", async () => {
  const work = storedVersion1();
  fs.writeFileSync(join(work.store.folder, "sessions/session/open.json"), "{");
  expect((await work.undo()).turn.problem).toMatch(/not JSON/);
  expect((await work.undo()).turn.label).toBe("First");
});

test.each([
  ["of a newer format", '"version":1', '"version":2', /newer codex-bridge/],
  ["that leads out of the work tree", '"gone.txt"', '"../gone.txt"', /"changes.0.name" is damaged/],
  ["that leads into .git", '"gone.txt"', '".GIT/hooks/pre-commit"', /"changes.0.name" is damaged/],
])("a record %s restores nothing", async (_, from, to, problem) => {
  const work = storedVersion1();
  for (const record of work.records) work.edit(record, from, to);
  const before = work.list();
  expect((await work.undo()).turn.problem).toMatch(problem);
  expect(work.list()).toEqual(before);
});
