import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { fail, patch, run, say } from "codex-bridge/testing";
import { expect, test } from "vitest";
import { CLI, profileFor, read } from "./harness/index.js";

async function acpxIn() {
  const profile = await profileFor();
  const common = ["--agent", `"${process.execPath}" "${CLI}"`, "--cwd", profile.workspace, "--ttl", "1"];
  const acpx = (...args) =>
    promisify(execFile)(resolve("node_modules/.bin/acpx"), [...common, ...args], { env: profile.env }).then(
      (done) => ({ ...done, code: 0 }),
      (error) => error,
    );
  return { acpx, ...profile };
}

test("acpx completes an edit with approval, and shows a command's output", async () => {
  const { acpx, model, workspace } = await acpxIn();
  model.script(patch("*** Add File: hello.txt\n+hello"), run("echo fir''st; sleep .5; echo sec''ond"), say("Written"));
  const { code, stdout } = await acpx("--approve-all", "exec", "Write it");
  expect([code, read(workspace, "hello.txt")]).toEqual([0, "hello\n"]);
  expect(stdout).toMatch(/request_permission.*first\s+second.*Written/s);
});

test("acpx's refusal lets the turn go on, and a failed turn fails acpx", async () => {
  const { acpx, model, workspace } = await acpxIn();
  model.script(patch("*** Add File: no.txt\n+no"), say("Went on"), fail(500));
  expect((await acpx("--deny-all", "exec", "Write it")).stdout).toContain("Went on");
  expect(existsSync(join(workspace, "no.txt"))).toBe(false);
  expect((await acpx("exec", "Fail")).code).not.toBe(0);
});
