import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { createTestProfile, say } from "codex-bridge/testing";
import { expect, test } from "vitest";
import { lastingPath } from "../../src/cli/setup/lasting-path.js";
import { EDITORS, editorSnippet } from "../../src/cli/setup/snippets.js";
import { CLI, cli, execute } from "./program.js";

const NODE = lastingPath(process.execPath, process.env.PATH);
const AWKWARD = { command: 'C:\\Program Files\\né "x"\\node.exe', args: ["/it's/a\nb]]/\\u0041/cli.js"] };

test.each(EDITORS)("config %s prints the absolute command alone on stdout, and writes nothing", async (editor) => {
  await using profile = await createTestProfile();
  const before = readdirSync(profile.root, { recursive: true });
  const { status, stdout, stderr } = await cli(["config", editor.toUpperCase()], {
    env: profile.env,
    cwd: profile.workspace,
  });
  expect(status).toBe(0);
  expect(stdout).toContain(JSON.stringify(NODE));
  expect(stdout).toContain(JSON.stringify(realpathSync(CLI)));
  expect(stderr).toMatch(/^Add this to /);
  expect(readdirSync(profile.root, { recursive: true })).toEqual(before);
});

test.skipIf(process.platform === "win32")("started through npm's link, it names the real file", async () => {
  await using profile = await createTestProfile();
  const link = join(profile.workspace, "codex-bridge");
  symlinkSync(CLI, link);
  const { stdout } = await execute(process.execPath, [link, "config", "zed"]);
  expect(JSON.parse(stdout)).toEqual({
    agent_servers: {
      "codex-bridge": { type: "custom", command: NODE, args: [realpathSync(CLI), "--client", "zed"], env: {} },
    },
  });
});

test.each([
  ["--shared", ["--shared", "--client", "zed"]],
  ["--editor-files --no-undo --client editor", ["--client=editor", "--editor-files", "--no-undo"]],
  ["-c a=1 -c b=2 --codex-path codex", ["--codex-path=codex", "--config=a=1", "--config=b=2", "--client", "zed"]],
  ["--codex-path ./codex", [`--codex-path=${resolve("codex")}`, "--client", "zed"]],
  [
    "--connect ws://localhost --token-file t",
    ["--connect=ws://localhost", `--token-file=${resolve("t")}`, "--client", "zed"],
  ],
])("%s before config goes into the snippet", async (flags, expected) => {
  const { stdout } = await cli([...flags.split(" "), "config", "zed"]);
  expect(JSON.parse(stdout).agent_servers["codex-bridge"].args.slice(1)).toEqual(expected);
});

test.each([
  ["--shared config neovim", "does not take the agent's flags"],
  ["--shared --editor-files config zed", "cannot be used for shared sessions"],
  ["config zed --shared", "flags go before the word config"],
])("%s prints no snippet, and says why", async (line, reason) => {
  expect(await cli(line.split(" "))).toMatchObject({ status: 1, stdout: "", stderr: expect.stringContaining(reason) });
});

test("acpx runs a turn with its snippet", async () => {
  await using profile = await createTestProfile();
  const home = profile.env.HOME;
  mkdirSync(join(home, ".acpx"));
  writeFileSync(join(home, ".acpx", "config.json"), (await cli(["config", "acpx"])).stdout);
  profile.model.script(say("Hello from Codex."));
  const args = [resolve("node_modules/acpx/dist/cli.js"), "--format", "quiet", "codex-bridge", "exec", "hi"];
  const { stdout } = await execute(process.execPath, args, {
    env: { ...profile.env, USERPROFILE: home },
    cwd: profile.workspace,
  });
  expect(stdout).toContain("Hello from Codex.");
});

test.each([
  ["codecompanion", "options.adapters.acp.codex().commands.default"],
  [
    "avante",
    "{ options.acp_providers[options.provider].command, unpack(options.acp_providers[options.provider].args) }",
  ],
])("in Neovim, the snippet for %s gives back an awkward path unchanged", { tags: ["nvim"] }, (editor, command) => {
  const input = `local options
package.loaded["${editor}"] = { setup = function(given) options = given end }
package.loaded["codecompanion.adapters"] = { extend = function(_, adapter) return adapter end }
${editorSnippet(editor, AWKWARD).text}
io.write(vim.json.encode(${command}))`;
  const printed = execFileSync("nvim", ["--clean", "-l", "-"], { input, encoding: "utf8" });
  expect(JSON.parse(printed)).toEqual([AWKWARD.command, ...AWKWARD.args, "--client", editor]);
});

test("the snippet for Emacs quotes backslashes and quotes", () => {
  expect(editorSnippet("agent-shell", { command: 'C:\\a "b"', args: ["c d"] }).text).toBe(
    String.raw`(setq agent-shell-openai-codex-acp-command '("C:\\a \"b\"" "c d" "--client" "agent-shell"))`,
  );
});
