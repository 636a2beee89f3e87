import { cpSync, existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { say } from "codex-bridge/testing";
import { build } from "esbuild";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { profileFor, succeed, testSurfaces } from "./surfaces.js";

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "codex-bridge installs é ")));
afterAll(() => rmSync(scratch, { recursive: true }));

/** As in a user's shell: `npm run` adds the checkout's settings and programs. */
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(registry|cache)$)/.test(name)),
  ),
  PATH: process.env.PATH.split(":")
    .filter((folder) => !folder.includes("node_modules"))
    .join(":"),
};
const npm = (cwd, ...args) => succeed("npm", [...args, "--prefer-offline", "--no-audit"], { cwd, env });

const INSTALLS = ["tarball", "git URL"].flatMap((source) =>
  ["locally", "globally"].map((scope) => {
    const [project, prefix] = ["my project", "global prefix"].map((name) => join(scratch, `${source} ${scope}`, name));
    const bin = scope === "locally" ? join(project, "node_modules", ".bin") : join(prefix, "bin");
    return { source, scope, project, prefix, command: join(bin, "codex-bridge"), env: { PATH: env.PATH } };
  }),
);

const sources = {};
beforeAll(async () => {
  const [{ filename }] = JSON.parse(await npm(".", "pack", "--json", "--pack-destination", scratch));
  sources.tarball = join(scratch, filename);
  sources["git URL"] = `git+${pathToFileURL(await commitWorkingTree())}`;
  await Promise.all(INSTALLS.map(install));
});

async function install({ source, scope, project, prefix }) {
  mkdirSync(join(project, "node_modules"), { recursive: true });
  writeFileSync(join(project, "package.json"), '{ "type": "module" }');
  if (scope === "locally") return npm(project, "install", sources[source]);
  const flags = source === "git URL" ? ["--install-links"] : [];
  await npm(project, "install", "--global", "--prefix", prefix, ...flags, sources[source]);
  // What `npm link codex-bridge` makes.
  symlinkSync(join(prefix, "lib", "node_modules", "codex-bridge"), join(project, "node_modules", "codex-bridge"));
}

async function commitWorkingTree() {
  const repository = join(scratch, "repository");
  const files = await succeed("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  for (const file of files.split("\0").filter(existsSync)) cpSync(file, join(repository, file));
  const settings = ["user.name=Test", "user.email=test@example.com", "commit.gpgSign=false"];
  for (const args of [["init"], ["add", "--all"], ["commit", "--message=Working tree"]]) {
    await succeed("git", [...settings.flatMap((setting) => ["-c", setting]), ...args], { cwd: repository });
  }
  return repository;
}

test("publint and attw find nothing in the tarball", async () => {
  await succeed("node_modules/.bin/publint", ["run", "--strict", sources.tarball]);
  await succeed("node_modules/.bin/attw", [sources.tarball]);
});

test("a plugin manager's clone builds in little room, stays clean, and answers in Neovim", async () => {
  const clone = join(scratch, "plugin clone");
  await succeed("git", ["clone", "--quiet", join(scratch, "repository"), clone]);
  await succeed("nvim", ["--clean", "-l", join(clone, "build.lua")], {
    env: { ...env, npm_config_prefer_offline: "true" },
  });
  expect(await succeed("git", ["status", "--porcelain"], { cwd: clone })).toBe("");
  expect(Number.parseInt(await succeed("du", ["-sm", "--exclude=@openai", clone]), 10)).toBeLessThan(100);

  const profile = await profileFor();
  profile.model.script(say("Hello from Codex."));
  const setup = `lua vim.opt.runtimepath:prepend(${JSON.stringify(clone)}) require("codex-bridge").setup({})`;
  const args = ["--clean", "--cmd", setup, "-l", resolve("test/install/fixtures/ask.lua")];
  const output = await succeed("nvim", args, { env: { ...profile.env, PATH: env.PATH }, cwd: profile.workspace });
  expect(output).toContain("Hello from Codex.");
});

describe.each(INSTALLS)("installed from a $source, $scope", (installed) => {
  const { project } = installed;
  testSurfaces(installed);

  test("a strict TypeScript program compiles against the library, and runs", async () => {
    cpSync("test/install/fixtures/program.ts", join(project, "program.ts"));
    const types = ["--typeRoots", resolve("node_modules/@types"), "--types", "node"];
    const options = ["--strict", "--module", "nodenext", "--target", "es2022", ...types];
    await succeed(resolve("node_modules/.bin/tsc"), [...options, "program.ts"], { cwd: project });
    expect(await succeed(process.execPath, ["program.js"], { cwd: project })).toBe("Hello from Codex. function\n");
  });
});

describe("a program that depends on the tarball", () => {
  const cwd = join(INSTALLS[0].project, "portable");
  const run = (command, ...args) => succeed(command, args, { cwd });
  const OUTPUT = "Hello from Codex. gpt-5.5\n";
  beforeAll(() => {
    cpSync("test/install/fixtures/portable.ts", join(cwd, "portable.ts"));
    writeFileSync(join(cwd, "package.json"), '{ "type": "commonjs" }');
  });

  test("compiles as CommonJS, and runs", async () => {
    const types = ["--typeRoots", resolve("node_modules/@types"), "--types", "node"];
    const options = ["--strict", "--module", "node16", "--target", "es2022", ...types];
    await run(resolve("node_modules/.bin/tsc"), ...options, "portable.ts");
    expect(await run(process.execPath, "portable.js")).toBe(OUTPUT);
  });

  test.each(["cjs", "esm"])("is bundled by esbuild as %s, with no warning, and runs", async (format) => {
    const outfile = join(cwd, "out", format === "cjs" ? "bundle.cjs" : "bundle.mjs");
    const options = { bundle: true, platform: "node", target: "node20", format, outfile };
    expect((await build({ entryPoints: [join(cwd, "portable.ts")], ...options })).warnings).toEqual([]);
    expect(await run(process.execPath, outfile)).toBe(OUTPUT);
  });

  test("runs on Bun", { tags: ["bun"] }, async () => {
    expect(await run("bun", "--no-install", "portable.ts")).toBe(OUTPUT);
  });
});
