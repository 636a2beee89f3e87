import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { listTree, named, project } from "./project.js";

test("a path that has changed since is named and left, also between the preview and the answer", async () => {
  const work = project({ a: "a", b: "b", c: "c" });
  await work.turn(() => ["a", "b", "c"].map((name) => work.write(name, "codex")));
  work.write("a", "mine");
  const plan = await work.history.plan("undo");
  expect(named(plan)).toEqual(["modified b", "modified c"]);
  work.write("a", "codex");
  work.write("b", "mine");
  const result = await plan.apply();
  expect(result.conflicts.map(({ path }) => path)).toEqual(["a", "b"]);
  expect(["a", "b", "c"].map(work.read)).toEqual(["codex", "mine", "c"]);
});

test("a plan is refused once another turn has ended, and while one runs", async () => {
  const work = project({ a: "a" });
  await work.turn(() => work.write("a", "1"));
  const plan = await work.history.plan("undo");
  await work.turn(async () => {
    work.write("b", "2");
    await expect(work.store.history("session").plan("undo")).rejects.toThrow(/still running/);
    expect(named(await work.history.changes())).toEqual(["modified a"]);
  });
  await expect(plan.apply()).rejects.toThrow(/moved on/);
});

test("nothing is written through a link, hard or symbolic", async () => {
  const work = project({ "deleted/file": "1", "edited/file": "2", "late/file": "3", hard: "4", key: "5" });
  const outside = join(work.base, "outside");
  await work.turn(() => [
    work.remove("deleted"),
    ...["edited/file", "late/file", "hard", "key"].map((name) => work.write(name, "codex")),
  ]);
  fs.renameSync(work.path("edited"), outside);
  for (const name of ["deleted", "edited"]) fs.symlinkSync(outside, work.path(name));
  fs.linkSync(work.path("hard"), join(outside, "hard"));
  const before = listTree(outside);

  // The host is called after the last check, which is as late as a swap can come.
  const writeText = (path) => {
    if (path !== work.path("key")) return;
    work.remove("late");
    fs.symlinkSync(outside, work.path("late"));
  };
  const result = await work.undo({ writeText });
  expect(named(result)).toEqual(["modified hard", "modified key"]);
  expect(listTree(outside)).toEqual(before);
});

test("nor is a host asked to write through one", async () => {
  const work = project({ first: "1", hard: "2", "late/deleted": "3", "late/kept": "4" });
  const outside = join(work.base, "outside");
  await work.turn(() => [work.write("first", "codex"), work.write("hard", "codex"), work.remove("late/deleted")]);
  fs.mkdirSync(outside);
  fs.linkSync(work.path("hard"), join(outside, "hard"));
  const before = listTree(outside);
  await work.undo({
    writeText(path, text) {
      fs.writeFileSync(path, text);
      work.remove("late");
      fs.symlinkSync(outside, work.path("late"));
    },
  });
  expect([listTree(outside), work.read("hard")]).toEqual([before, "2"]);
});

test("a work tree that has become a link is refused", async () => {
  const work = project({ a: "a" });
  await work.turn(() => work.write("a", "b"));
  fs.renameSync(work.root, `${work.root}2`);
  fs.symlinkSync(`${work.root}2`, work.root);
  await expect(work.undo()).rejects.toThrow(/moved or deleted/);
});

test("a host can object to a path, and gets the text of the others", async () => {
  const work = project({ unsaved: "u", saved: "s\r\n", binary: "\0" });
  await work.turn(() => ["unsaved", "saved", "binary"].map((name) => work.write(name, "codex")));
  const written = [];
  const result = await work.undo({
    objection: (path) => (path === work.path("unsaved") ? "has unsaved changes" : undefined),
    writeText(path, text) {
      written.push([path, text]);
      fs.writeFileSync(path, "as the editor would save it\n");
    },
  });
  expect(result.conflicts).toEqual([{ path: "unsaved", reason: "has unsaved changes" }]);
  expect(written).toEqual([[work.path("saved"), "s\r\n"]]);
  expect(["unsaved", "saved", "binary"].map(work.read)).toEqual(["codex", "s\r\n", "\0"]);
});

test.each(["undo", "redo"])("after an undo that failed half way, %s completes", async (next) => {
  const work = project({ a: "a", b: "b", c: "c" });
  const before = work.list();
  await work.turn(() => [work.write("a", "1"), work.remove("b"), work.write("b/inner", "2"), work.write("c", "3")]);
  const after = work.list();
  const { failures } = await work.undo({
    writeText: (path) => (path === work.path("b") ? Promise.reject(new Error("full")) : undefined),
  });
  expect(failures).toEqual([{ path: "b", reason: "could not be written (full)" }]);
  expect((await work[next]()).conflicts).toEqual([]);
  expect(work.list()).toEqual(next === "undo" ? before : after);
  expect(await work.history.plan(next)).toBeUndefined();
});

test("a damaged copy stops the restore before it changes anything", async () => {
  const work = project({ a: "a", b: "b" });
  const { id } = await work.turn(() => [work.write("a", "1"), work.write("b", "2")]);
  const contents = join(work.store.folder, "sessions/session/turns", id, "contents");
  fs.writeFileSync(join(contents, work.git("hash-object", "b").trim()), "x");
  await expect(work.undo()).rejects.toThrow(/damaged/);
  expect(["a", "b"].map(work.read)).toEqual(["1", "2"]);
});

test("the whole session's changes leave out what was undone or cancels out", async () => {
  const work = project({ a: "1\n" });
  await work.turn(() => [work.write("a", "2\n"), work.write("scratch", "")]);
  await work.turn(() => [work.write("a", "3"), work.remove("scratch")]);
  await work.turn(() => work.write("undone", ""));
  await work.undo();
  const { files } = await work.history.changes("session");
  expect(files.map((file) => [file.path, file.hunks()])).toEqual([
    ["a", "@@ -1,1 +1,1 @@\n-1\n+3\n\\ No newline at end of file\n"],
  ]);
});

test("the model hears of a restore until that succeeds once", async () => {
  const work = project({ a: "a" });
  await work.turn(() => work.write("a", "b"), { label: "Fix\nit" });
  await work.undo();
  const heard = [];
  await expect(work.history.tellModel(() => Promise.reject(new Error("lost")))).rejects.toThrow("lost");
  for (const _ of [1, 2]) await work.store.history("session").tellModel((text) => heard.push(text));
  expect(heard).toEqual([expect.stringMatching(/undid .* "Fix it".* "a" \(restored\)/)]);
});
