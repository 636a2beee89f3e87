import * as fs from "node:fs";
import { join } from "node:path";
import { createTestProfile, say } from "codex-bridge/testing";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { CodeCache } from "../../src/storage/code-cache.js";
import { profileFor, startAgent } from "../acp/harness/index.js";
import { cli } from "./program.js";

let profile;
beforeAll(async () => {
  profile = await createTestProfile();
});
afterAll(() => profile.close());

const folderIn = (home) => join(home, "codex-bridge", "code-cache");
const filesIn = (home) => fs.readdirSync(folderIn(home)).map((name) => join(folderIn(home), name));

test("the agent caches its code, uses it the next time, and replaces a file that is damaged", async () => {
  // With a Codex that may or may not answer in time, each start would run, and so add, other code.
  const silentCodex = join(profile.root, "silent-codex");
  fs.writeFileSync(silentCodex, "#!/bin/sh\ncat >/dev/null\n", { mode: 0o755 });
  const start = async () => {
    expect(await cli([], { env: { ...profile.env, CODEX_PATH: silentCodex } })).toEqual({
      status: 0,
      stdout: "",
      stderr: "",
    });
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

test("the cache grows by what a client newly uses, and V8 accepts the result", async () => {
  const own = await profileFor();
  const cachedBytes = () => fs.statSync(filesIn(own.codexHome)[0]).size;
  const useVersion = async (version) => {
    const { agent } = await startAgent(version, { profile: own });
    own.model.script(say("Hello"));
    await (await agent.newSession()).prompt("Hi");
    await agent.stop();
    return cachedBytes();
  };
  const [afterV1, afterV2] = [await useVersion(1), await useVersion(2)];
  expect(afterV2).toBeGreaterThan(afterV1);
  // Had V8 refused it, this start would leave only the little that it has compiled itself.
  await cli([], { env: own.env });
  expect(cachedBytes()).toBeGreaterThanOrEqual(afterV2);
});

test("an editor's usual flags load the agent alone, and others the whole program", async () => {
  const own = await profileFor();
  const bundlesUsed = async (...args) => {
    await cli(args, { env: own.env });
    return filesIn(own.codexHome).length;
  };
  expect(await bundlesUsed()).toBe(1);
  expect(await bundlesUsed("--client", "zed", "--no-undo")).toBe(1);
  expect(await bundlesUsed("--max-sessions", "2")).toBe(2);
});

test("the editor's server caches its code, and a command that only prints leaves the home alone", async () => {
  const { env, codexHome } = await profileFor();
  await cli(["--version"], { env });
  expect(fs.existsSync(folderIn(codexHome))).toBe(false);
  await cli(["lsp"], { env });
  expect(filesIn(codexHome)).toHaveLength(1);
});

test("a user without a home folder gets no cache, and no failure", async () => {
  const homeless = join(profile.root, "homeless.cjs");
  fs.writeFileSync(homeless, 'require("node:os").homedir = () => { throw new Error("No home"); };');
  const env = { NODE_OPTIONS: `--require ${JSON.stringify(homeless)}`, CODEX_HOME: "" };
  expect(await cli(["--version"], { env })).toMatchObject({ status: 0, stderr: "" });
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
