import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { bundledRipgrepPath } from "../../src/codex/binary.js";
import { Workspace } from "../../src/workspace/workspace.js";

let outer, root;
beforeEach(() => {
  // Codex's sandbox can leave an empty .git in the temporary folder, which would pass for a repository.
  mkdirSync(join(homedir(), ".cache"), { recursive: true });
  outer = mkdtempSync(join(homedir(), ".cache", "codex-bridge-workspace-"));
  root = join(outer, "project");
  mkdirSync(root);
});
afterEach(() => rmSync(outer, { recursive: true }));

const open = (options = {}, at = root) =>
  new Workspace(at, { codexHome: join(outer, "profile"), ripgrepPath: bundledRipgrepPath, ...options });
function put(path, content = "") {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), content);
}

test.each([true, false])("a single path is ignored exactly when the walk omits it (repository: %s)", async (isGit) => {
  const rules = {
    "../.gitignore": "*\n",
    ".gitignore": "*.log\r\n/top.txt\r\nbuild/\r\nvendor\r\n",
    "src/.gitignore": "!keep.log\n!vendor\ngenerated/**\n",
    ".ignore": "notes.md\n!wanted.log\n",
  };
  const kept = ["src/keep.log", "src/top.txt", "src/vendor/a.c", "wanted.log", "docs/build"];
  const dropped = ["a.log", "top.txt", "build/a.c", "src/build/a.c", "vendor/a.c", "src/generated/a/b", "src/notes.md"];
  dropped.push("src/vendor/debug.log");
  if (isGit) {
    execFileSync("git", ["init", "--quiet"], { cwd: root });
    put(".git/info/exclude", "private.txt\n");
    dropped.push("private.txt");
  }
  for (const [path, text] of Object.entries(rules)) put(path, text);
  for (const path of [...kept, ...dropped]) put(path);

  const workspace = open();
  const listed = (await workspace.list("")).paths.filter((path) => !(path in rules));
  expect(listed).toEqual(kept.toSorted());
  for (const path of kept) await workspace.admit(path, "read", "file");
  for (const path of dropped) {
    await expect(workspace.admit(path, "read", "file"), path).rejects.toMatchObject({ code: "ignored" });
  }
});

test("secret-like names need the opt-in, and look-alikes do not", async () => {
  const secrets = [".aws/config", ".env", "a/.env.production", "a/id_ed25519", "server.PEM"];
  const ordinary = [".env.example", "id_rsa.pub", "src/keyboard.ts", "src/secrets.ts"];
  for (const path of [...secrets, ...ordinary]) put(path);
  expect((await open().list("")).paths).toEqual(ordinary);
  expect((await open({ allowSensitivePaths: true }).list("")).paths).toHaveLength(9);
});

test("refuses roots that are too wide, and accepts one reached through a symlink", async () => {
  for (const wide of ["/", homedir(), tmpdir()]) expect(() => open({}, wide)).toThrow(/too wide/);
  symlinkSync(root, join(outer, "alias"));
  const workspace = open({}, join(outer, "alias"));
  expect([workspace.relative(join(outer, "alias/a")), workspace.relative(join(root, "a"))]).toEqual(["a", "a"]);
  expect(() => workspace.relative(`${root}-sibling/a`)).toThrow(/outside/);
});

test("never reads through a directory that is being swapped for a symlink", async () => {
  put("real/file", "inside");
  put("../outside/file", "outside");
  symlinkSync(join(outer, "outside"), join(root, "link"));
  const swap = `const { renameSync: move } = require("fs"); console.log("go");
    for (;;) for (const name of ["real", "link"]) { move(name, "swapped"); move("swapped", name); }`;
  const swapper = spawn(process.execPath, ["-e", swap], { cwd: root });
  const seen = { inside: 0, symlink: 0 };
  try {
    await once(swapper.stdout, "data");
    const workspace = open();
    while (seen.inside < 500 || seen.symlink < 500) {
      let outcome;
      try {
        outcome = workspace.readText("swapped/file");
      } catch (error) {
        outcome = error.code;
      }
      if (outcome !== undefined) seen[outcome] = (seen[outcome] ?? 0) + 1;
    }
  } finally {
    swapper.kill();
    await once(swapper, "exit");
  }
  expect(Object.keys(seen)).toEqual(["inside", "symlink"]);
});

test("follows a link whose target is admitted, and otherwise names the target", async () => {
  for (const path of ["docs/CLAUDE.md", ".env", "../outside.md", "hidden.log"]) put(path);
  put(".gitignore", "*.log\n");
  const links = {
    "AGENTS.md": "manual/CLAUDE.md",
    manual: "docs",
    env: ".env",
    out: "../outside.md",
    log: "hidden.log",
  };
  for (const [name, target] of Object.entries({ ...links, loop: "loop" })) symlinkSync(target, join(root, name));
  const admit = (path) => open().admit(path, "write", "file");
  expect(await admit("AGENTS.md")).toEqual({ path: "docs/CLAUDE.md", kind: "file" });
  expect(await admit("manual/new.md")).toEqual({ path: "docs/new.md", kind: "missing" });
  const refusals = { env: ".env looks", out: "outside.md is outside", log: "hidden.log is excluded", loop: "too many" };
  for (const [path, cause] of Object.entries(refusals)) {
    await expect(admit(path)).rejects.toMatchObject({ code: "symlink", message: expect.stringContaining(cause) });
  }
});

test.each([".gitignore", ".git/info/exclude"])("a dotfiles repository's %s hides no project", async (rules) => {
  execFileSync("git", ["init", "--quiet"], { cwd: outer });
  put(`../${rules}`, "*\n");
  put(".gitignore", "*.log\n");
  for (const path of ["src/a.c", "a.log"]) put(path);
  vi.stubEnv("HOME", outer);
  try {
    expect((await open().list("")).paths).toEqual([".gitignore", "src/a.c"]);
    await open().admit("src/a.c", "write", "file");
    await expect(open().admit("a.log", "read", "file")).rejects.toMatchObject({ code: "ignored" });
  } finally {
    vi.unstubAllEnvs();
  }
});

test("a truncated listing keeps the shallowest files, and those of small folders", async () => {
  const crowded = join(outer, "crowded");
  const script = `{ seq -f 'data/%g' 200000; echo src/main.c; echo README.md; echo a/b/c; } | tr '\\n' '\\0'`;
  writeFileSync(crowded, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  const { paths, truncated } = await open({ ripgrepPath: () => crowded }).list("");
  expect([truncated, ...paths.filter((path) => !path.startsWith("data/"))]).toEqual([true, "README.md", "src/main.c"]);
});

test("names UTF-16 as the cause", () => {
  const little = Buffer.from("\ufefftext", "utf16le");
  for (const bytes of [little, Buffer.from(little).swap16()]) {
    put("wide.txt", bytes);
    expect(() => open().readText("wide.txt")).toThrow("wide.txt is UTF-16");
  }
});

test("a FIFO that appears after the check is refused without waiting", () => {
  execFileSync("mkfifo", [join(root, "fifo")]);
  expect(() => open().readText("fifo")).toThrow(/not a regular file/);
});

test.each(["win32", "darwin"])("fails closed when the kernel lacks what %s would need", (platform) => {
  if (process.platform === "darwin") platform = "win32";
  put("a/file", "text");
  const workspace = open({ platform });
  expect(() => workspace.readText("a/file")).toThrow(/unsupported/);
  expect(() => workspace.filesContaining("", "text", { ignoreCase: false, maxBytes: 9 })).toThrow(/unsupported/);
  expect(() => workspace.makeDirectory("b")).toThrow(/unsupported/);
  expect(() => workspace.makeDirectory("a")).not.toThrow();
});

test("a guarded folder cannot be made the root, and secret names may have suffixes", async () => {
  const at = (folder, options) => {
    put(`${folder}/file`);
    return () => open(options, join(root, folder));
  };
  for (const folder of [".ssh", ".aws/sso", ".git/hooks", ".codex", ".codex/rules", ".codex/worktrees/a/.codex"]) {
    expect(at(folder), folder).toThrow("protected or secret folder");
  }
  expect(at(".codex/worktrees/a")).not.toThrow();
  expect(at(".ssh", { allowSensitivePaths: true })).not.toThrow();

  for (const path of ["id_ed25519_work", ".env-production", ".env~", "a.tfstate.backup", "secrets/prod.yaml"]) {
    await expect(open().admit(path, "read", "file"), path).rejects.toMatchObject({ code: "sensitive" });
  }
  for (const path of ["id_rsa.pub", ".env-example", "secrets/vault.go", ".environment.md"])
    await open().admit(path, "read", "file");
});

test("a walk stops at 65,536 entries, and says so", async () => {
  // A script stands in for ripgrep, as that many real files take seconds to make.
  const endless = join(outer, "endless");
  writeFileSync(endless, `#!/bin/sh\nseq 1000000 | tr '\\n' '\\0'\n`, { mode: 0o755 });
  const { paths, truncated } = await open({ ripgrepPath: () => endless }).list("");
  expect([paths.length, truncated]).toEqual([65_536, true]);
});

test("a walk stops after 5 s, with what it has found", async () => {
  const stuck = join(outer, "stuck");
  writeFileSync(stuck, `#!/bin/sh\nprintf 'found\\0'; touch printed; exec sleep 300\n`, { mode: 0o755 });
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  try {
    const walking = open({ ripgrepPath: () => stuck }).list("");
    while (!existsSync(join(root, "printed"))) await new Promise(setImmediate);
    vi.advanceTimersByTime(5_000);
    expect(await walking).toEqual({ paths: ["found"], truncated: true });
  } finally {
    vi.useRealTimers();
  }
});

test("Codex's profile is guarded under any name, and through a link", async () => {
  for (const path of ["dotfiles/codex/rules/a.rules", "dotfiles/codex/worktrees/a/file"]) put(path);
  symlinkSync(join(root, "dotfiles/codex"), join(outer, "profile"));
  for (const path of ["dotfiles/codex/config.toml", "dotfiles/codex/rules/new.rules"]) {
    await expect(open().admit(path, "write", "file"), path).rejects.toMatchObject({ code: "protected" });
  }
  await open().admit("dotfiles/codex-notes.md", "write", "file");
  for (const folder of ["dotfiles/codex", "dotfiles/codex/rules"]) {
    expect(() => open({}, join(root, folder)), folder).toThrow("protected or secret folder");
  }
  await open({}, join(root, "dotfiles/codex/worktrees/a")).admit("file", "write", "file");
});

test.each([
  ["darwin", ".\u017Fsh/config", "sensitive"],
  ["darwin", ".g\u200Cit/config", "protected"],
  ["win32", ".env::$DATA", "invalid"],
  ["win32", "GIT~1/config", "invalid"],
  ["win32", ".git./config", "invalid"],
  ["win32", "server.pem ", "invalid"],
])("on %s, the other spelling %j is refused too", async (platform, path, code) => {
  await expect(open({ platform }).admit(path, "read", "file")).rejects.toMatchObject({ code });
  await open({ platform }).admit("résumé~1.backup/Straße.md", "read", "file");
});

test("an ignore file that is too large to apply admits nothing", async () => {
  put(".gitignore", `${"#".repeat(1 << 20)}\nprivate.txt\n`);
  await expect(open().admit("private.txt", "read", "file")).rejects.toThrow(/\.gitignore is larger than/);
});
