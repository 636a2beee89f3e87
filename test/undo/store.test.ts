import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { describe, expect, onTestFinished, test } from "vitest";
import { acquireLease } from "../../src/storage/lease.js";
import { UndoStore } from "../../src/undo/store.js";
import { listTree, named, project } from "./project.js";

const DAY_MS = 24 * 60 * 60_000;
const holds = (work, text) => Object.values(listTree(work.store.folder)).some((entry) => entry.includes(text));

/** Runs `body` in another process, with `history` and `root` defined, and waits for its first output. */
async function inOtherProcess(work, body) {
  const outfile = join(work.base, "other.mjs");
  const contents = `import fs from "node:fs"; import { UndoStore } from "./src/undo/store.ts";
    const root = ${JSON.stringify(work.root)}, history = new UndoStore(${JSON.stringify(work.home)}).history("session");
    setInterval(() => {}, 1000); ${body}`;
  await build({
    stdin: { contents, resolveDir: "." },
    bundle: true,
    platform: "node",
    target: "node20",
    format: "esm",
    outfile,
  });
  const child = spawn(process.execPath, [outfile], { stdio: ["ignore", "pipe", "inherit"] });
  onTestFinished(() => void child.kill("SIGKILL"));
  await once(child.stdout, "data");
  return async () => {
    child.kill("SIGKILL");
    await once(child, "exit");
  };
}

describe("a process that dies", () => {
  test("during a turn leaves that turn undoable, without what was edited afterwards", async () => {
    const work = project({ a: "a", b: "b", c: "c" });
    const kill = await inOtherProcess(
      work,
      'await history.begin(root); fs.writeFileSync(root + "/a", "codex"); fs.rmSync(root + "/c"); console.log();',
    );
    await kill();
    const diedAt = Date.now();
    await expect.poll(() => Date.now() - diedAt).toBeGreaterThan(250);
    work.write("b", "mine");
    const result = await work.undo();
    expect(result.conflicts).toEqual([{ path: "b", reason: "changed after the turn was interrupted" }]);
    expect(["a", "b", "c"].map(work.read)).toEqual(["a", "mine", "c"]);
  });

  test.each(["undo", "redo"])("during an undo loses nothing, and %s then leaves no trace of it", async (next) => {
    const work = project({ a: "a", b: "b", "d/c": "c" });
    const before = work.list();
    await work.turn(() => [work.write("a", "1"), work.remove("b"), work.write("b/inner", "2"), work.write("d/c", "3")]);
    const after = work.list();
    const hangBeforeRenaming = `const { renameSync } = fs;
      fs.renameSync = (from, to) => {
        if (String(to).endsWith("/c")) fs.writeSync(1, "!"), Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0);
        renameSync(from, to);
      };
      (await import("node:module")).syncBuiltinESMExports();`;
    await (await inOtherProcess(work, `${hangBeforeRenaming} await (await history.plan("undo")).apply();`))();
    expect([...["a", "b", "d/c"].map(work.read), fs.readdirSync(work.path("d")).length]).toEqual(["a", "b", "3", 2]);
    await work[next]();
    expect(work.list()).toEqual(next === "undo" ? before : after);
  });
});

test("a turn's read-only folders are removed, for an owner who is not root too", async () => {
  const work = project({ a: "a" });
  const before = work.list();
  const folders = ["cache/module", "cache"].map(work.path);
  await work.turn(() => [work.write("cache/module/file", "1"), folders.map((path) => fs.chmodSync(path, 0o555))]);
  const refuseEvenRoot = `for (const call of ["unlinkSync", "rmdirSync"]) {
      const real = fs[call];
      fs[call] = (path) => {
        if (fs.statSync(String(path).replace(/[^/]*$/, "")).mode & 0o200) return real(path);
        throw Object.assign(new Error("Denied."), { code: "EACCES" });
      };
    }
    (await import("node:module")).syncBuiltinESMExports();`;
  await inOtherProcess(work, `${refuseEvenRoot} await (await history.plan("undo")).apply(); console.log();`);
  expect(work.list()).toEqual(before);
});

describe("a first snapshot that fails", () => {
  test("by taking too long is never used, and the next turn has undo", async () => {
    const work = project({ a: "a" });
    await work.turn(() => work.write("a", "first"));
    await work.store.idle();
    const [cache] = fs.readdirSync(join(work.store.folder, "trees"));
    const lease = await acquireLease(join(work.store.folder, "trees", `${cache}.lock`));
    const changes = await work.turn(() => [work.write("a", "second"), lease.release()]);
    expect(changes.problem).toMatch(/more than 3 s/);
    await work.turn(() => work.write("a", "third"));
    await work.undo();
    expect((await work.undo()).turn.problem).toMatch(/more than 3 s/);
    expect(work.read("a")).toBe("second");
  });

  test("is not mentioned for a turn that ran no tool, and is remembered if the store cannot be written", async () => {
    const work = project({ a: "a" });
    fs.writeFileSync(work.home, "in the way");
    expect(await (await work.history.begin(work.root)).end({ ranTools: false })).toBeUndefined();
    expect((await work.turn(() => work.write("a", "b"))).problem).toMatch(/ENOTDIR/);
    fs.rmSync(work.home);
    expect((await work.history.plan("undo")).turn.problem).toMatch(/ENOTDIR/);
  });
});

describe("the store", () => {
  test("is private", async () => {
    const work = project({ a: "a" });
    work.write("untracked", "u");
    await work.turn(() => work.write("a", "b"));
    await work.store.idle();
    const modeOf = (name) => fs.statSync(join(work.store.folder, name)).mode & 0o077;
    // Git writes the index itself, into a folder that only the owner can enter.
    const names = ["", ...Object.keys(listTree(work.store.folder))].filter((name) => !name.endsWith("/index"));
    expect(names.filter(modeOf)).toEqual([]);
  });

  test("serves sessions at once, and expiry takes nothing from a running turn", async () => {
    const work = project({ a: "a" }, { retention: { maxAgeMs: DAY_MS, maxBytes: 0 } });
    work.write("untracked", "mine");
    const stores = [1, 2, 3].map(() => new UndoStore(work.home));
    const histories = stores.map((store, number) => store.history(`s${number}`));
    const turns = await Promise.all(histories.map((history) => history.begin(work.root)));
    work.remove("untracked");
    await work.store.expire();
    expect((await Promise.all(turns.map((turn) => turn.end()))).map(named)).toEqual(
      Array(3).fill(["deleted untracked"]),
    );
    await (await histories[1].plan("undo")).apply();
    expect(work.read("untracked")).toBe("mine");
    await Promise.all(stores.map((store) => store.idle()));
  });

  test("lets two processes restore in one folder at once", async () => {
    const work = project({ a: "a", b: "b" });
    const other = work.store.history("other");
    await work.turn(() => work.write("a", "1"));
    await work.turn(() => work.write("b", "2"), { on: other });
    const goOn = join(work.base, "go-on");
    const waitBeforeRenaming = `const { renameSync } = fs;
      fs.renameSync = (from, to) => {
        fs.writeSync(1, "!");
        while (!fs.existsSync(${JSON.stringify(goOn)})) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
        renameSync(from, to);
      };
      (await import("node:module")).syncBuiltinESMExports();`;
    await inOtherProcess(work, `${waitBeforeRenaming} await (await history.plan("undo")).apply();`);
    await (await other.plan("undo")).apply();
    fs.writeFileSync(goOn, "");
    await expect.poll(() => ["a", "b"].map(work.read)).toEqual(["a", "b"]);
  });

  test("drops the oldest turns when it is too large", async () => {
    const maxBytes = 2_800_000;
    const work = project({ a: "a" }, { retention: { maxAgeMs: DAY_MS, maxBytes } });
    for (const name of ["1", "2", "3", "4"]) {
      await work.turn(() => work.write(name, randomBytes(1_000_000)));
      work.remove(name);
    }
    await work.turn(() => work.write("a", "b"));
    await work.store.expire();
    expect(await work.store.size()).toBeLessThanOrEqual(maxBytes);
    const problems = [];
    for (let turn = 0; turn < 5; turn++) problems.push(Boolean((await work.undo()).turn.problem));
    expect(problems).toEqual([false, false, false, true, true]);
  });

  test("drops what is older than 30 days", async () => {
    const work = project({ a: "a" });
    const backdate = (path, days) => fs.utimesSync(path, ...Array(2).fill(new Date(Date.now() - days * DAY_MS)));
    const folder = (id) => join(work.store.folder, "sessions/session/turns", id);
    const old = await work.turn(() => work.write("a", "1"));
    const young = await work.turn(() => work.write("a", "2"));
    await work.turn(() => work.write("b", "3"), { on: work.store.history("abandoned") });
    backdate(folder(old.id), 31);
    backdate(folder(young.id), 29);
    backdate(join(work.store.folder, "sessions/abandoned"), 31);
    await work.store.expire();
    expect([fs.existsSync(folder(old.id)), fs.existsSync(folder(young.id)), work.store.has("abandoned")]).toEqual([
      false,
      true,
      false,
    ]);
  });

  test("forgets a session with its copies of untracked files", async () => {
    const work = project({ a: "a" });
    work.write("untouched", "private words".repeat(200_000));
    await work.turn(() => work.write("new", "private words"));
    expect(holds(work, "private words")).toBe(true);
    await work.store.forget("session");
    expect(holds(work, "private words")).toBe(false);
    expect(await work.history.plan("undo")).toBeUndefined();
  });
});
