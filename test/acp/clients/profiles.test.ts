import { expect, test } from "vitest";
import { CLIENT_PROFILES, profileFor } from "../../../src/acp/client-profiles.js";
import { cli } from "../../cli/program.js";
import { startAgent } from "../harness/index.js";

test.each([
  ["zed", "zed", true],
  ["CodeCompanion.nvim", "codecompanion", true],
  ["agent-shell", "agent-shell", true],
  ["JetBrains.IntelliJ IDEA", "jetbrains", true],
  ["acpx", "generic", false],
  ["zedlike", "generic", false],
  [undefined, "generic", false],
])("the client %s gets the profile %s", (name, profile, personAnswers) => {
  expect(profileFor(undefined, name)).toBe(CLIENT_PROFILES[profile]);
  expect(profileFor(undefined, name).personAnswers).toBe(personAnswers);
});

test("the flag goes before the name, and capabilities stand in for a missing name", () => {
  expect(profileFor("avante", "zed")).toBe(CLIENT_PROFILES.avante);
  expect(profileFor(undefined, undefined, { terminal_output: true, "terminal-auth": true })).toBe(CLIENT_PROFILES.zed);
});

test("an unknown --client lists the known ones", async () => {
  const { status, stderr } = await cli(["--client", "vi"]);
  expect(status).not.toBe(0);
  expect(stderr).toContain("Choose from: zed, ");
});

test.each([
  ["CodeCompanion.nvim", [], /CodeCompanion.*unsaved text would be lost/],
  ["test", ["--client", "Avante"], /avante.*unsaved text/],
])("--editor-files is refused for %s %j, which would lose text", async (clientName, args, why) => {
  const capabilities = { fs: { readTextFile: true, writeTextFile: true } };
  const { agent, profile } = await startAgent(1, { clientName, capabilities, args: ["--editor-files", ...args] });
  expect((await agent.refusal("session/new", { cwd: profile.workspace, mcpServers: [] })).message).toMatch(why);
});
