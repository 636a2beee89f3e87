import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { call, fail, hang, patch, run, say } from "codex-bridge/testing";
import { expect, test } from "vitest";
import { CLI, profileFor, read } from "../acp/harness/index.js";

function start(profile, args, { onTerminal = false } = {}) {
  const line = [process.execPath, CLI, ...args];
  // `script` gives the command a terminal.
  const [command, ...rest] = onTerminal
    ? ["script", "-qec", `exec ${line.map((word) => `'${word}'`).join(" ")}`, "/dev/null"]
    : line;
  const child = spawn(command, rest, {
    cwd: profile.workspace,
    env: { ...profile.env, TERM: "xterm-256color", NO_COLOR: undefined, CI: undefined },
  });
  if (!onTerminal) child.stdin.end();
  const seen = { stdout: "", stderr: "", child };
  for (const name of ["stdout", "stderr"]) {
    child[name].on("data", (chunk) => {
      seen[name] += chunk;
    });
  }
  return Object.assign(
    once(child, "close").then(([code]) => ({ ...seen, code })),
    { seen },
  );
}

test("run prints the answer on stdout and the rest on stderr, refuses without a terminal, and resumes", async () => {
  const profile = await profileFor();
  profile.model.script(run("echo out''put"), patch("*** Add File: a\n+added"), say(["The ", "answer"]), say("Resumed"));
  const first = await start(profile, ["run", "Do", "it"]);
  expect([first.code, first.stdout]).toEqual([0, "The answer\n"]);
  expect(first.stderr).toMatch(/\$ echo out''put\noutput\n.*Create a.*\+added.*no terminal to ask on/s);
  expect(existsSync(join(profile.workspace, "a"))).toBe(false);

  const id = /--resume (\S+)/.exec(first.stderr)[1];
  expect((await start(profile, ["run", "--resume", id.toUpperCase(), "More"])).stdout).toBe("Resumed\n");
  expect(profile.model.requests.at(-1).userTexts.slice(-2)).toEqual(["Do it", "More"]);
});

test("a failed turn, an unknown session and a missing sign-in exit non-zero with the cause", async () => {
  const profile = await profileFor();
  profile.model.script(fail(400, "No such thing"));
  expect(await start(profile, ["run", "Go"])).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining("No such thing"),
  });
  expect(await start(profile, ["run", "--resume", "nope", "Go"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('"nope" does not exist'),
  });
  await profile.configure({ model_providers: { mock: { requires_openai_auth: true } } });
  expect(await start(profile, ["run", "Go"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("codex-bridge login"),
  });
});

test("control characters from the model or a command cannot drive the terminal", async () => {
  const profile = await profileFor();
  profile.model.script(
    run("printf '\\033]0;title\\007\\033[2Jcleared\\r\\302\\233'"),
    run("true \u001b[8m; rm hidden", { escalate: "\u001b[1A\u202e" }),
    say(["\u001b", "[31mred\u0007\u009b2J"], { intervalMs: 30 }),
  );
  const { stdout, stderr } = await start(profile, ["run", "Go"]);
  expect(stdout + stderr).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
  expect(stderr).toMatch(/cleared.*true \\u\{1b\}\[8m; rm hidden/s);
});

test("on a terminal it colours diffs, asks, and cancels on Ctrl-C", { tags: ["script"] }, async () => {
  const profile = await profileFor();
  profile.model.script(patch("*** Add File: a\n+added"), hang("Half"));
  const running = start(profile, ["run", "Go"], { onTerminal: true });
  const { seen } = running;
  seen.child.stdin.write("2\n");
  await expect.poll(() => seen.stdout).toContain("Number, or Enter to refuse");
  expect(existsSync(join(profile.workspace, "a"))).toBe(false);
  seen.child.stdin.write("1\n");
  await expect.poll(() => seen.stdout).toContain("Half");
  seen.child.stdin.write("\u0003");
  const { code, stdout } = await running;
  expect([code, read(profile.workspace, "a")]).toEqual([130, "added\n"]);
  expect(stdout).toContain("\u001b[32m  +added");
  expect(stdout).toContain("Cancelled.");
});

test("demo needs no account or keyboard, and says that its model is scripted", async () => {
  const { code, stdout } = await start(await profileFor(), ["demo"]);
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /model is scripted.*FAIL.*\[>\] Fix.*\+ {2}echo.*Allow once.*ok: 2 \+ 3.*new process.*I changed.*Restored `add.sh`/s,
  );
});

test("cli and login hand their arguments and exit code to Codex", async () => {
  const profile = await profileFor();
  expect((await start(profile, ["cli", "--version"])).stdout).toMatch(/^codex-cli \d/);
  expect(await start(profile, ["-c", "analytics.enabled=false", "login", "status"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Not logged in"),
  });
});

test.each([
  [["--codex-path", "a", "--app-server-path", "b"], "cannot be used together"],
  [["-c", "model"], "key=value"],
  [["--max-sessions", "0"], "whole number above 0"],
  [["--backend-capabilities", '{"optOutNotificationMethods":[]}'], "JSON object with some of"],
  [["--backend-capabilities", '{"requestAttestation":true}'], "--allow-host-methods"],
])("%j is refused", async (args, reason) => {
  expect(await start(await profileFor(), args)).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining(reason),
  });
});

test("the agent's flags before run apply to it, and --connect never falls back to this machine", async () => {
  const profile = await profileFor();
  const connect = ["--connect", `unix://${join(profile.root, "none")}`];
  expect(await start(profile, [...connect, "run", "Go"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("none"),
  });
  expect((await start(profile, [...connect, "login"])).stderr).toContain("cannot follow --connect");
  expect(profile.model.requests).toEqual([]);
});

test("an approval names the folder when a command runs elsewhere", async () => {
  const profile = await profileFor();
  const command = { cmd: "ls", workdir: profile.root, sandbox_permissions: "require_escalated", justification: "Look" };
  profile.model.script(call("exec_command", command), say("Done"));
  expect((await start(profile, ["run", "Go"])).stderr).toContain(`It runs in ${profile.root}\n`);
});
