import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { expect, test } from "vitest";
import { cli } from "../cli/program.js";
import { project } from "./project.js";

const runIn =
  (work, cwd = work.root) =>
  (...args) =>
    cli(args, { cwd, env: { ...process.env, CODEX_HOME: work.home } });

test("diff prints a patch that Git can reverse", async () => {
  const work = project({ "a b": "1\r\n2", 'é"\n': "gone\n", tool: "#!/bin/sh\n", long: "x\n".repeat(1500) });
  const before = work.list();
  await work.turn(() => [work.write("a b", "1\r\n3"), work.remove('é"\n'), work.write("long", "y\n".repeat(1500))]);
  await work.turn(() => [fs.chmodSync(work.path("tool"), 0o755), work.write("empty", ""), work.write("image", "\0")]);
  const run = runIn(work);
  expect((await run("diff")).stdout).toMatch(
    /^diff --git a\/empty.*\n.*\n# added image \(binary\)\ndiff --git a\/tool/,
  );
  execFileSync("git", ["apply", "--reverse"], {
    cwd: work.root,
    input: (await run("diff", "--all")).stdout,
    stdio: "pipe",
  });
  work.remove("image");
  expect(work.list()).toEqual(before);
});

test("undo and redo need a terminal or --yes, and a conflict is a failure", async () => {
  const work = project({ a: "a\n", b: "b\n" });
  await work.turn(() => [work.write("a", "1\n"), work.write("b", "2\n")]);
  const run = runIn(work);
  expect(await run("undo")).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("-1\n+a\n"),
    stderr: expect.stringContaining("--yes"),
  });
  expect(work.read("a")).toBe("1\n");
  expect(await runIn(work, work.base)("undo", " SESSION ", "--yes")).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("Restored a, b."),
  });
  work.write("b", "mine\n");
  expect(await run("redo", "-y")).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("left alone: b has changed since"),
  });
  expect(["a", "b"].map(work.read)).toEqual(["1\n", "mine\n"]);
});

test("without a session, the work tree's turns are taken in order, whichever session each is of", async () => {
  const work = project({ a: "0" });
  const [one, two, three] = ["one", "two", "three"].map((id) => work.store.history(id));
  await work.turn(() => work.write("a", "1"), { on: one });
  await work.turn(() => work.write("a", "2"), { on: two });
  await work.turn(() => work.write("a", "3"), { on: one });
  const failing = await three.begin(work.root);
  await failing.end({ problem: "It failed." });
  const seen = [];
  for (const command of ["undo", "undo", "undo", "undo", "redo", "redo", "redo"]) {
    const { status } = await runIn(work)(command, "--yes");
    seen.push(`${work.read("a")}${status ? " refused" : ""}`);
  }
  expect(seen).toEqual(["3 refused", "2", "1", "0", "1", "2", "3"]);
});

test("each reason for nothing to undo is told", async () => {
  const work = project({ ".gitignore": "ignored/\n" });
  work.write("ignored/project/file", "");
  const answers = await Promise.all([
    runIn(work, work.base)("undo"),
    runIn(work, work.path("ignored/project"))("undo"),
    runIn(work)("diff"),
    runIn(work)("redo", "../other"),
  ]);
  expect(answers.map(({ stderr }) => stderr)).toEqual(
    [/Git work trees/, /ignores .*project/, /No session has changed/, /No snapshots of the session "..\/other"/].map(
      (text) => expect.stringMatching(text),
    ),
  );
});
