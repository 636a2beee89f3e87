import * as fs from "node:fs";
import { join } from "node:path";
import { createTestProfile } from "codex-bridge/testing";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { CodeCache } from "../../src/storage/code-cache.js";
import { cli } from "./program.js";

let profile;
beforeAll(async () => {
  profile = await createTestProfile();
});
afterAll(() => profile.close());

const folderIn = (home) => join(home, "codex-bridge", "code-cache");
const filesIn = (home) => fs.readdirSync(folderIn(home)).map((name) => join(folderIn(home), name));

test("the agent caches its code, uses it the next time, and replaces a file that is damaged", async () => {
  const start = async () => {
    expect(await cli([], { env: profile.env })).toEqual({ status: 0, stdout: "", stderr: "" });
    return filesIn(profile.codexHome).map((path) => ({ path, writtenAt: fs.statSync(path).mtimeMs }));
  };
  const [first] = await start();
  // The agent writes the file again if V8 has refused it.
  expect(await start()).toEqual([first]);

  fs.writeFileSync(first.path, fs.readFileSync(first.path).fill(0xff, 200));
  const damagedAt = fs.statSync(first.path).mtimeMs;
  const [replaced] = await start();
  expect(replaced.writtenAt).toBeGreaterThan(damagedAt);
  expect(await start()).toEqual([replaced]);
});

describe("cached code", () => {
  const [source, code] = ["1a2b", Buffer.from("compiled")];
  const read = (home, hash = source) => new CodeCache(home, hash).read();
  const filledHome = () => {
    const home = fs.mkdtempSync(join(profile.root, "home é "));
    const cache = new CodeCache(home, source);
    expect(cache.prepare()).toBe(true);
    cache.write(code);
    expect(read(home)).toEqual(code);
    return home;
  };

  test("is not used for another source", () => {
    expect(read(filledHome(), "3c4d")).toBeUndefined();
  });

  test.each([
    ["it is empty", (file) => fs.truncateSync(file)],
    ["it is cut short", (file) => fs.truncateSync(file, 8)],
    ["others can write to it", (file) => fs.chmodSync(file, 0o620)],
    ["others can write to its folder", (file) => fs.chmodSync(join(file, ".."), 0o702)],
    ["others can replace its folder", (file) => fs.chmodSync(join(file, "..", ".."), 0o770)],
    [
      "it is a link",
      (file) => {
        fs.renameSync(file, `${file}-target`);
        fs.symlinkSync(`${file}-target`, file);
      },
    ],
  ])("is not used if %s", (_, spoil) => {
    const home = filledHome();
    spoil(filesIn(home)[0]);
    expect(read(home)).toBeUndefined();
  });

  test("is not kept where Codex has no home", () => {
    const home = join(profile.root, "absent");
    expect([new CodeCache(home, source).prepare(), fs.existsSync(home)]).toEqual([false, false]);
  });

  test("makes room by dropping the oldest", () => {
    const home = filledHome();
    fs.utimesSync(filesIn(home)[0], 1, 1);
    for (let release = 0; release < 8; release++) new CodeCache(home, `${release}`).write(code);
    expect([filesIn(home).length, read(home)]).toEqual([8, undefined]);
  });
});
