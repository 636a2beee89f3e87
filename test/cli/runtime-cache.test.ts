import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { build } from "esbuild";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { bundleOptions } from "../../scripts/esbuild-options.mjs";
import { packPayload } from "../../scripts/executable/payload.mjs";
import { cacheRoot, openRuntime } from "../../src/storage/runtime-cache/cache.js";

const BINARY = Buffer.alloc(9 * 1024 * 1024, "two blocks ");
const ENTRIES = [
  { path: "LICENSE", content: Buffer.from("terms") },
  { path: "codex/bin/codex", content: BINARY, isExecutable: true },
  { path: "codex/codex-path/empty é", content: Buffer.alloc(0) },
];
const packed = await packPayload(ENTRIES);
const payload = { ...packed, bytes: () => packed.bytes };
const isPosix = process.platform !== "win32";

const scratch = fs.mkdtempSync(join(tmpdir(), "runtime cache "));
afterAll(() => fs.rmSync(scratch, { recursive: true }));
let root;
beforeEach(() => {
  root = join(fs.mkdtempSync(join(scratch, "test-")), "cache");
});

test("the first use extracts into a private folder named for the payload, and later ones read no payload", () => {
  const folder = openRuntime(root, payload);
  expect(folder).toBe(join(root, packed.sha256));
  for (const { path, content } of ENTRIES) expect(fs.readFileSync(join(folder, path)).equals(content)).toBe(true);
  const modes = [root, folder, join(folder, "codex/bin/codex")].map((path) => fs.statSync(path).mode & 0o777);
  if (isPosix) expect(modes).toEqual([0o700, 0o700, 0o700]);
  expect(openRuntime(root, { ...payload, bytes: undefined })).toBe(folder);
});

test("the payload's hash covers contents, names and modes", async () => {
  const [first] = ENTRIES;
  const variants = [
    first,
    { ...first, content: Buffer.from("Terms") },
    { ...first, path: "L" },
    { ...first, isExecutable: true },
  ];
  const hashes = await Promise.all(variants.map(async (entry) => (await packPayload([entry])).sha256));
  expect(new Set(hashes).size).toBe(4);
});

function replaceByLink(path) {
  const moved = join(root, "..", "moved");
  fs.renameSync(path, moved);
  fs.symlinkSync(moved, path);
}

function changeKeepingTimes(path) {
  const { mtimeMs, ctimeMs } = fs.statSync(path);
  // The file system's clock moves in ticks.
  do {
    fs.writeFileSync(path, "T", { flag: "r+" });
    fs.utimesSync(path, mtimeMs / 1000, mtimeMs / 1000);
  } while (fs.statSync(path).ctimeMs === ctimeMs);
}

test.each([
  ["codex/bin/codex", "has changed", changeKeepingTimes],
  ["codex/bin/codex", "has the wrong size", (path) => fs.truncateSync(path, 10)],
  ["LICENSE", "is missing", (path) => fs.rmSync(path)],
  ["codex/codex-path/git", "does not belong there", (path) => fs.writeFileSync(path, "", { mode: 0o700 })],
  ...(isPosix
    ? [
        ["codex/bin/codex", "is not executable", (path) => fs.chmodSync(path, 0o600)],
        ["codex/bin", "can be written by other users", (path) => fs.chmodSync(path, 0o777)],
        ["codex/bin/codex", "is a symbolic link", replaceByLink],
        ["codex/bin", "is a symbolic link", replaceByLink],
        ["stamps.json", "is a symbolic link", replaceByLink],
        ["", "is a symbolic link", replaceByLink],
      ]
    : []),
])("a cache where %j %s is an error that names the folder, every time", (path, flaw, damage) => {
  const folder = openRuntime(root, payload);
  damage(join(folder, path));
  const message = `The runtime cache at ${folder} is corrupt: ${path || "the folder"} ${flaw}.`;
  expect(() => openRuntime(root, payload)).toThrow(message);
  expect(() => openRuntime(root, payload)).toThrow(message);
  fs.rmSync(folder, { recursive: true });
  expect(openRuntime(root, payload)).toBe(folder);
});

test.runIf(isPosix)("a cache root that is a link, or open to others, is refused", () => {
  fs.mkdirSync(root);
  fs.chmodSync(root, 0o777);
  expect(() => openRuntime(root, payload)).toThrow(`${root}: it can be written by other users`);
  replaceByLink(root);
  expect(() => openRuntime(root, payload)).toThrow(`${root}: it is a symbolic link`);
  expect(fs.readdirSync(root)).toEqual([]);
});

test("a file is hashed only when its stamp has moved", () => {
  const folder = openRuntime(root, payload);
  const otherHashes = { ...payload, files: payload.files.map((file) => ({ ...file, sha256: "other" })) };
  expect(openRuntime(root, otherHashes)).toBe(folder);
  fs.utimesSync(join(folder, "LICENSE"), 1, 1);
  expect(() => openRuntime(root, otherHashes)).toThrow("LICENSE has changed");
  expect(openRuntime(root, payload)).toBe(folder);
  expect(openRuntime(root, otherHashes)).toBe(folder);
});

test("stamps from another disk, or damaged ones, are made anew in the stored format", () => {
  const stored = fs.readFileSync("test/cli/fixtures/stamps-v1.json", "utf8");
  const file = join(openRuntime(root, payload), "stamps.json");
  const shape = (json) => json.trim().replace(/\d+:\d+:\d+/g, "stamp");
  const fresh = fs.readFileSync(file, "utf8");
  expect(shape(fresh)).toBe(shape(stored));
  for (const content of [stored, "{", "null"]) {
    fs.writeFileSync(file, content);
    openRuntime(root, payload);
    expect(fs.readFileSync(file, "utf8")).toBe(fresh);
  }
});

test("a damaged executable leaves nothing in the cache", () => {
  const bytes = () => Buffer.alloc(packed.bytes.length, 0xff);
  expect(() => openRuntime(root, { ...payload, bytes })).toThrow(/damaged|after extraction/);
  expect(fs.readdirSync(root)).toEqual([]);
});

test("CODEX_ACP_CACHE_DIR must be absolute, and a blank one is unset", () => {
  expect(cacheRoot({ CODEX_ACP_CACHE_DIR: root })).toBe(root);
  expect(() => cacheRoot({ CODEX_ACP_CACHE_DIR: "cache" })).toThrow('must be an absolute path, not "cache"');
  expect(cacheRoot({ CODEX_ACP_CACHE_DIR: " " })).toBe(cacheRoot({}));
});

describe("between processes", () => {
  const [program, payloadFile] = [join(scratch, "start.mjs"), join(scratch, "payload.json")];
  beforeAll(async () => {
    await build({ ...bundleOptions, entryPoints: ["test/cli/fixtures/open-runtime.ts"], outfile: program });
    fs.writeFileSync(
      payloadFile,
      JSON.stringify({ ...packed, bytes: undefined, base64: packed.bytes.toString("base64") }),
    );
  });

  async function startUntilMidExtraction() {
    const secondBlock = payload.files[1].blocks[1][0];
    const child = spawn(process.execPath, [program, root, payloadFile, String(secondBlock)]);
    expect(String(await once(child.stderr, "data"))).toBe("stalled");
    return child;
  }

  test("simultaneous first starts all get the one folder", async () => {
    const children = await Promise.all([1, 2, 3, 4].map(startUntilMidExtraction));
    expect(fs.readdirSync(root)).toEqual(Array(4).fill(expect.stringMatching(/^staging-/)));
    for (const child of children) child.stdin.end();
    const printed = await Promise.all(children.map((child) => text(child.stdout)));
    expect(printed).toEqual(Array(4).fill(`${join(root, packed.sha256)}\n`));
    expect(fs.readdirSync(root)).toEqual([packed.sha256]);
  });

  test("after a kill in mid-extraction, the next start succeeds and clears what was left", async () => {
    const child = await startUntilMidExtraction();
    child.kill("SIGKILL");
    await once(child, "exit");
    expect(fs.readdirSync(root)).toEqual([expect.stringMatching(/^staging-/)]);
    openRuntime(root, payload);
    expect(fs.readdirSync(root)).toEqual([packed.sha256]);
  });
});
