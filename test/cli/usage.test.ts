import { spawn } from "node:child_process";
import { once } from "node:events";
import { createTestProfile } from "codex-bridge/testing";
import { expect, onTestFinished, test } from "vitest";
import { allCommands, sourcesIn } from "../compatibility/surface.js";
import { CLI, cli } from "./program.js";

test.each([
  [["rnu"], "Did you mean run?"],
  [["rnu", "--model", "gpt-5.5", "fix it"], "Did you mean run?"],
  [["--log-level", "debug", "docter"], "Did you mean doctor?"],
  [["Demo"], "Did you mean demo?"],
  [["fix the tests"], "unknown command 'fix the tests'"],
  [["--editor-file"], "Did you mean --editor-files?"],
  [["doctor", "--jsno"], "Did you mean --json?"],
  [["config", "vim"], "Choose from: zed, jetbrains, neovim"],
])("%j is an error that says: %s", async (args, advice) => {
  expect(await cli(args)).toEqual({ status: 1, stdout: "", stderr: expect.stringContaining(advice) });
});

test("every command and flag that the help lists is described", () => {
  const help = allCommands()[0].command.createHelp();
  const undescribed = allCommands().flatMap(({ path, command }) => [
    ...help.visibleCommands(command).flatMap((child) => (child.description() ? [] : [`${path} ${child.name()}`])),
    ...help.visibleOptions(command).flatMap((option) => (option.description ? [] : [`${path} ${option.long}`])),
  ]);
  expect(undescribed).toEqual([]);
});

test("--help names every environment variable that the agent reads", async () => {
  const source = [...sourcesIn("src/acp"), ...sourcesIn("src/cli")].join("\n");
  const read = [...source.matchAll(/(?:\benv\.|\btext\("|\bjson\(")([A-Z]+_[A-Z_]+)/g)].map(([, name]) => name);
  expect(read).toContain("INITIAL_AGENT_MODE");
  const { stdout } = await cli(["--help"]);
  expect(read.filter((name) => !stdout.includes(name) && name !== "NO_COLOR")).toEqual([]);
});

test("help takes a command", async () => {
  expect((await cli(["help", "doctor"])).stdout).toContain("--strict");
});

test("in a terminal, the agent says what it is waiting for", { tags: ["script"] }, async () => {
  const profile = await createTestProfile();
  onTestFinished(() => profile.close());
  const env = { ...profile.env, SHELL: "/bin/sh", NODE: process.execPath, CLI };
  const terminal = spawn("script", ["-qec", 'exec "$NODE" "$CLI" >/dev/null', "/dev/null"], { env });
  let screen = "";
  terminal.stdout.on("data", (chunk) => {
    screen += chunk;
  });
  await expect.poll(() => screen).toContain("waiting for an ACP client");
  terminal.stdin.write("\x03");
  expect(await once(terminal, "exit")).toEqual([0, null]);
});
