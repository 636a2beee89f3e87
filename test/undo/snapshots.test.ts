import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { UndoStore } from "../../src/undo/store.js";
import { findExecutable } from "../../src/workspace/executable.js";
import { gitIn, listTree, named, project } from "./project.js";

/** Git, and the guard for files that are moved in, both tell old files from new ones by the clock. */
const age = (path, milliseconds) =>
  expect.poll(() => Date.now() - fs.lstatSync(path).ctimeMs).toBeGreaterThan(milliseconds);
const gitFolder = (work) => listTree(work.path(".git"), { withTimes: true });

async function expectRoundTrip(work, act) {
  const [before, git] = [work.list(), gitFolder(work)];
  const changes = await work.turn(act);
  const after = work.list();
  expect(changes.problem).toBeUndefined();
  await work.undo();
  expect(work.list()).toEqual(before);
  await work.redo();
  expect(work.list()).toEqual(after);
  expect(gitFolder(work)).toEqual(git);
  return changes;
}

describe("bytes", () => {
  test("old, clean files come back as they were on disk, not as Git stores them", async () => {
    const files = {
      crlf: "a\r\nb\r\n",
      mixed: "a\r\nb\n",
      "x.rot": "abc",
      "x.lfs": "the real content",
      private: "p",
      same: "1",
      mode: "m",
    };
    const filters = { "filter.rot.clean": "tr a-z n-za-m", "filter.lfs.clean": "cksum" };
    const attributes = "* text=auto\n*.rot filter=rot\n*.lfs filter=lfs\n";
    const work = project({ ...files, ".gitattributes": attributes, "dir/deep/file": "d" }, { config: filters });
    fs.chmodSync(work.path("private"), 0o600);
    fs.chmodSync(work.path("dir"), 0o750);
    await age(work.path("dir"), 1200);
    work.git("status");

    const changes = await expectRoundTrip(work, () => {
      for (const name of ["crlf", "mixed", "x.rot", "x.lfs", "private", "dir"]) work.remove(name);
      const { atime, mtime } = fs.statSync(work.path("same"));
      work.write("same", "2");
      fs.utimesSync(work.path("same"), atime, mtime);
      fs.chmodSync(work.path("mode"), 0o640);
    });
    expect(changes.files).toHaveLength(8);
    await work.undo();
    expect(fs.statSync(work.path("dir")).mode & 0o777).toBe(0o750);
  });

  test("a CRLF checkout is not copied", async () => {
    const work = project({ big: "line\r\n".repeat(500_000) }, { config: { "core.autocrlf": "true" } });
    await work.turn(() => {});
    expect(await work.store.size()).toBeLessThan(500_000);
    await expectRoundTrip(work, () => work.remove("big"));
  });

  test.each([
    ["assume-unchanged", (work) => work.git("update-index", "--assume-unchanged", "d/a")],
    ["skip-worktree", (work) => work.git("update-index", "--skip-worktree", "d/a")],
    ["a split index", (work) => work.git("update-index", "--split-index")],
    ["a sparse index", (work) => work.git("sparse-checkout", "set", "--sparse-index", "d")],
    ["no index", (work) => work.remove(".git/index")],
    ["intent to add", (work) => [work.write("d/new", "n"), work.git("add", "-N", "d/new")]],
    [
      "a merge conflict",
      (work) => {
        const blob = work.git("rev-parse", ":d/a").trim();
        const input = `0 ${blob}\td/a\n100644 ${blob} 2\td/a\n100644 ${blob} 3\td/a\n`;
        execFileSync("git", ["update-index", "--index-info"], { cwd: work.root, input });
      },
    ],
  ])("with %s", async (_, prepare) => {
    const work = project({ "d/a": "a", "d/b": "b", "e/c": "c" });
    prepare(work);
    const changes = await expectRoundTrip(work, () =>
      ["d/a", "d/b", "d/new"].map((name) => work.write(name, "changed")),
    );
    expect(changes.files).toHaveLength(3);
    work.git("add", "d/b");
    await expectRoundTrip(work, () => work.write("d/b", "after the index has changed"));
  });

  test("a file that comes back while the baseline is being made is not taken for the turn's", async () => {
    const work = project({ a: "mine" });
    work.remove("a");
    const git = join(work.base, "bin/git");
    const script = `#!/bin/sh\ncase "$*" in *--refresh*) printf mine > a;; esac\nexec '${findExecutable("git")}' "$@"\n`;
    fs.mkdirSync(join(work.base, "bin"));
    fs.writeFileSync(git, script, { mode: 0o755 });
    vi.stubEnv("PATH", join(work.base, "bin") + delimiter + process.env.PATH);
    onTestFinished(() => void vi.unstubAllEnvs());
    await work.history.prepare(work.root);
    expect(work.read("a")).toBe("mine");
    await expectRoundTrip(work, () => work.write("a", "codex"));
  });

  test("in a SHA-256 repository", async () => {
    const work = project({ a: "a" }, { init: ["--object-format=sha256"] });
    await expectRoundTrip(work, () => work.write("a", "b"));
  });

  test("in a linked worktree, from a subfolder", async () => {
    const work = project({ a: "a", "sub/b": "b" });
    const linked = join(work.base, 'linked "é"');
    work.git("worktree", "add", "--quiet", "--detach", linked);
    const turn = await work.history.begin(join(linked, "sub"));
    fs.writeFileSync(join(linked, "a"), "changed");
    expect(named(await turn.end())).toEqual(["modified a"]);
    await work.undo();
    expect(fs.readFileSync(join(linked, "a"), "utf8")).toBe("a");
  });
});

describe("the user's repository", () => {
  test("nothing that it names is run, nor a git in the work tree", async () => {
    const work = project({ ".gitattributes": "* filter=spy diff=spy\n", a: "a" });
    const marker = join(work.base, "ran");
    for (const name of ["bin/git", ".git/hooks/post-index-change"]) {
      work.write(name, `#!/bin/sh\necho "$0" >> '${marker}'\ncat\n`);
      fs.chmodSync(work.path(name), 0o755);
    }
    for (const key of [
      "filter.spy.clean",
      "filter.spy.smudge",
      "core.fsmonitor",
      "diff.external",
      "diff.spy.textconv",
    ]) {
      work.git("config", key, work.path("bin/git"));
    }
    vi.stubEnv("PATH", work.path("bin") + delimiter + process.env.PATH);
    onTestFinished(() => void vi.unstubAllEnvs());
    await expectRoundTrip(work, () => work.write("a", "b"));
    expect(fs.existsSync(marker)).toBe(false);
  });

  test("a turn that removes it has no undo, and says why", async () => {
    const work = project({ "a.txt": "one\n" });
    expect((await work.turn(() => work.remove(".git"))).problem).toContain("has been removed or damaged");
  });

  test("a turn's commit is reported and stays", async () => {
    const work = project({ a: "a" });
    expect((await work.turn(() => work.write("a", "b"))).movedHead).toBe(false);
    const changes = await work.turn(() => [work.write("a", "c"), work.commit()]);
    const head = work.git("rev-parse", "HEAD");
    await work.undo();
    expect([changes.movedHead, work.read("a"), work.git("rev-parse", "HEAD")]).toEqual([true, "b", head]);
    expect(await work.turn(() => work.git("switch", "--quiet", "-c", "other"))).toMatchObject({
      movedHead: true,
      files: [],
    });
  });

  test("a Git folder that lies in the work tree under another name is left alone", async () => {
    const work = project({ a: "a" });
    work.git("init", "--quiet", "--separate-git-dir", work.path("history"));
    const changes = await work.turn(() => [work.write("a", "b"), work.git("commit", "--quiet", "-am", "Work")]);
    const before = listTree(work.path("history"), { withTimes: true });
    await work.undo();
    expect(named(changes)).toEqual(["modified a"]);
    expect(listTree(work.path("history"), { withTimes: true })).toEqual(before);
  });

  test("pruning after a turn costs nothing, and during one costs that turn only", async () => {
    const work = project();
    const prune = () => [work.git("read-tree", "--empty"), work.git("gc", "--quiet", "--prune=now")];
    for (const name of ["a", "b", "c"]) work.write(name, `staged ${name}`);
    work.git("add", ".");
    await work.turn(() => work.write("a", "first"));
    const failed = await work.turn(() => [work.write("b", "second"), prune()]);
    expect(failed.problem).toMatch(/git gc/);
    expect(named(await work.turn(() => work.write("c", "third")))).toEqual(["modified c"]);

    await work.undo();
    expect((await work.undo()).turn.problem).toMatch(/git gc/);
    expect(["a", "b", "c"].map(work.read)).toEqual(["first", "second", "staged c"]);
    await work.undo();
    expect(work.read("a")).toBe("staged a");
  });
});

describe("what is not covered", () => {
  test("an ignored file survives a turn that stops ignoring it, or moves it", async () => {
    const work = project({ ".gitignore": ".env\nkey\nvendor/\n", old: "old" });
    for (const name of [".env", "key", "vendor/lib"]) work.write(name, "mine");
    await age(work.path("vendor/lib"), 50);
    const changes = await work.turn(() => {
      work.write(".gitignore", "");
      fs.renameSync(work.path("key"), work.path("key.txt"));
      fs.renameSync(work.path("old"), work.path("new"));
      fs.appendFileSync(work.path("new"), "er");
    });
    expect(named(changes)).toEqual(["modified .gitignore", "added new", "deleted old"]);
    expect(changes.gaps).toEqual([
      { path: "key", reason: "ignored" },
      { path: "key.txt", reason: "movedIn" },
    ]);
    await work.undo();
    expect([".env", "key.txt", "vendor/lib"].map(work.read)).toEqual(["mine", "mine", "mine"]);
  });

  test("a file is covered once its rule has gone between two turns", async () => {
    const work = project({ ".gitignore": "notes\n" });
    work.write("notes", "mine");
    await work.turn(() => {});
    work.write(".gitignore", "");
    await expectRoundTrip(work, () => work.write("notes", "gone"));
  });

  test("a file stays covered when the turn starts to ignore it, and is covered once it is added by force", async () => {
    const work = project({ ".gitignore": "local/\n" });
    work.write("notes/today", "mine");
    await expectRoundTrip(work, () => [work.write(".gitignore", "local/\nnotes\n"), work.write("notes/today", "gone")]);
    work.write("local/settings", "mine");
    work.git("add", "--force", "local/settings");
    expect(named(await expectRoundTrip(work, () => work.write("local/settings", "gone")))).toEqual([
      "modified local/settings",
    ]);
  });

  test("is named when it changed or was patched, and build output is not", async () => {
    const work = project({ ".gitignore": "*.log\nout/\n", a: "a" });
    for (const name of ["large", "idle", "nested/file", "quiet/file"]) work.write(name, "x");
    for (const name of ["large", "idle"]) fs.truncateSync(work.path(name), 51 * 1024 * 1024);
    for (const name of ["nested", "quiet"]) gitIn(work.path(name), "init", "--quiet");
    const outside = join(work.base, "outside");
    const changes = await work.turn(
      () => ["a", "large", "nested/file", "patched.log", "out/built"].map((name) => work.write(name, "changed")),
      {
        written: [...["a", "nested/file", "patched.log"].map(work.path), outside],
        directories: [work.home, work.path("out")],
      },
    );
    expect(named(changes)).toEqual(["modified a"]);
    expect(Object.fromEntries(changes.gaps.map(({ path, reason }) => [path, reason]))).toEqual({
      large: "large",
      "nested/file": "nested",
      "patched.log": "ignored",
      [outside]: "outside",
    });
    expect(changes.unwatched).toEqual([
      { path: "nested", reason: "nested" },
      { path: "quiet", reason: "nested" },
      { path: work.home, reason: "outside" },
    ]);
  });

  test("the empty folders of a running sandbox are no change", async () => {
    const work = project({ a: "a" });
    work.write("new/file", "1");
    const changes = await work.turn(() => {
      for (const name of [".codex", "new/.git", "new/.agents"]) fs.mkdirSync(work.path(name));
      work.write("new/file", "2");
    });
    expect([named(changes), changes.gaps]).toEqual([["modified new/file"], []]);
  });

  test.each([
    ["untracked", {}],
    ["partly tracked, as among dotfiles", { "profile/config.toml": "" }],
  ])("a profile inside the work tree is left out: %s", async (_, tracked) => {
    const work = project({ a: "a", ...tracked });
    const store = new UndoStore(work.path("profile"));
    work.write("profile/auth.json", "{}");
    const changes = await work.turn(() => ["a", "profile/auth.json"].map((name) => work.write(name, "b")), {
      on: store.history("s"),
    });
    expect(named(changes)).toEqual(["modified a"]);
    await store.idle();
  });

  test("a folder outside Git has no turns", async () => {
    const work = project();
    expect(await work.history.begin(work.base)).toBeUndefined();
    expect(fs.existsSync(work.home)).toBe(false);
  });
});
