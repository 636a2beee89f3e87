import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { askGit, git, gitBytes } from "../../src/workspace/git.js";
import { findRepository } from "../../src/workspace/repository.js";

function repository() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "git-")));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const plain = (...args) =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], { cwd: root, stdio: "pipe" });
  plain("init", "-q");
  return { root, plain };
}

test("bytes pass through stdin and stdout unchanged, and the environment can name another index", async () => {
  const { root } = repository();
  const bytes = Buffer.alloc(3_000_000, Buffer.from([0, 255, 13, 10, 200]));
  const id = await askGit(root, ["hash-object", "-w", "--stdin"], { input: bytes });
  expect((await gitBytes(root, ["cat-file", "blob", id])).equals(bytes)).toBe(true);

  const env = { GIT_INDEX_FILE: join(root, ".git", "other") };
  await git(root, ["update-index", "--add", "--cacheinfo", `100644,${id},é`], { env });
  expect(await git(root, ["ls-files"], { env })).toBe("é\n");
  vi.stubEnv("GIT_INDEX_FILE", env.GIT_INDEX_FILE);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(await git(root, ["ls-files"])).toBe("");
});

test.each(["hook", "core.fsmonitor", "filter.Ab.clean", "filter.Ab.process"])("%s does not run", async (setting) => {
  const { root, plain } = repository();
  const program = join(root, ".git", "hooks", setting === "hook" ? "post-index-change" : "program");
  mkdirSync(join(root, ".git", "hooks"), { recursive: true });
  writeFileSync(program, "#!/bin/sh\n: > .git/ran\nexit 1\n", { mode: 0o755 });
  if (setting !== "hook") plain("config", setting, program);
  plain("config", "filter.Ab.required", "true");
  writeFileSync(join(root, ".gitattributes"), setting.startsWith("filter") ? "* filter=Ab\n" : "");
  writeFileSync(join(root, "file"), "one");
  await git(root, ["add", "."]);
  expect([await git(root, ["cat-file", "blob", ":file"]), existsSync(join(root, ".git/ran"))]).toEqual(["one", false]);

  writeFileSync(join(root, "file"), "changed");
  try {
    plain("add", ".");
  } catch {}
  expect(existsSync(join(root, ".git/ran")), "Git by itself runs it").toBe(true);
});

test("each failure has its reason", async () => {
  const { root, plain } = repository();
  const slow = git(root, ["wait"], { settings: ["alias.wait=!sleep 5"], timeoutMs: 200, runsFilters: true });
  await expect(slow).rejects.toMatchObject({ reason: "timeout" });
  await expect(git(root, ["version"], { maxOutputBytes: 3 })).rejects.toMatchObject({ reason: "tooMuchOutput" });
  await expect(git(root, ["cat-file", "blob", "none"])).rejects.toMatchObject({ reason: "failed", exitCode: 128 });
  await expect(git(root, ["version"], { signal: AbortSignal.abort(new Error("left")) })).rejects.toThrow("left");
  plain("config", "filter.a=b.clean", "cat");
  await expect(git(root, ["status"])).rejects.toThrow("filter.a=b.clean cannot be turned off");
});

test("a worktree is found from below, past an empty .git", () => {
  const { root, plain } = repository();
  plain("commit", "--allow-empty", "-m", "first");
  plain("worktree", "add", "tree");
  mkdirSync(join(root, "tree/deep/.git"), { recursive: true });
  expect(findRepository(join(root, "tree/deep"))).toEqual({
    root: join(root, "tree"),
    gitDir: join(root, ".git/worktrees/tree"),
    commonDir: join(root, ".git"),
  });
});
