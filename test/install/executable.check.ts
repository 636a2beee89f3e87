import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { EXECUTABLE } from "../../scripts/executable/name.mjs";
import { PINNED_CODEX_VERSION } from "../../src/codex/generated/methods.js";
import { findExecutable } from "../../src/workspace/executable.js";
import { execute } from "../cli/program.js";
import { profileFor, succeed, testSurfaces } from "./surfaces.js";

const ONLY_PROGRAMS = ["sh", "env", "git", "nvim", "unshare", "nsenter"];

const scratch = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "codex-bridge executable é ")));
const [command, bin, cache] = ["codex-bridge", "bin", "cache"].map((name) => join(scratch, name));
const env = { PATH: bin, CODEX_ACP_CACHE_DIR: cache };

beforeAll(async () => {
  await succeed("npm", ["run", "build:executable"]);
  fs.copyFileSync(EXECUTABLE, command);
  fs.mkdirSync(bin);
  for (const name of ONLY_PROGRAMS) fs.symlinkSync(findExecutable(name), join(bin, name));
});
afterAll(() => fs.rmSync(scratch, { recursive: true }));

const runtime = async () => (await succeed(command, ["--extract-runtime"], { env })).trimEnd();

test("--help, --version and config extract nothing", async () => {
  expect(await succeed(command, ["--help"], { env })).toContain("Usage: codex-bridge");
  expect(await succeed(command, ["--version"], { env })).toMatch(/^\d+\.\d+\.\d+/);
  expect(await succeed(command, ["config", "neovim"], { env })).toContain(command);
  expect((await execute(command, ["config", "zed"], { env })).stderr).toContain("You have set CODEX_ACP_CACHE_DIR");
  expect(fs.existsSync(cache)).toBe(false);
});

test("simultaneous first starts extract one runtime, with the licences", async () => {
  const [folder, other] = await Promise.all([runtime(), runtime()]);
  expect([other, ...fs.readdirSync(cache).map((name) => join(cache, name))]).toEqual([folder, folder]);
  const notices = fs.readFileSync(join(folder, "THIRD-PARTY-NOTICES.txt"), "utf8");
  for (const title of [`Codex ${PINNED_CODEX_VERSION}`, "@agentclientprotocol/sdk", "Node.js"]) {
    expect(notices).toContain(`=\n${title}`);
  }
});

testSurfaces({ command, env });

test("the agent keeps its compiled code, as the npm package's does", async () => {
  const profile = await profileFor();
  await succeed(command, [], { env: { ...profile.env, ...env } });
  expect(fs.readdirSync(join(profile.codexHome, "codex-bridge", "code-cache"))).toHaveLength(1);
});

test("a corrupt cache is an error that names the folder, though a Codex is on PATH", async () => {
  const folder = await runtime();
  fs.renameSync(join(folder, "codex", "bin", "codex"), join(bin, "codex"));
  const options = { env: { ...(await profileFor()).env, ...env } };
  for (const args of [["cli", "--version"], ["run", "Hello"], ["doctor"]]) {
    const { status, stdout, stderr } = await execute(command, args, options);
    expect([status, stdout + stderr]).toEqual([1, expect.stringContaining(`${folder} is corrupt`)]);
  }
});
