import { existsSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { createTestProfile, say } from "codex-bridge/testing";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { startCodexAhead } from "../../src/cli/agent/head-start.js";
import { bundledCodexPath } from "../../src/codex/binary.js";
import { startAgent } from "../acp/harness/index.js";
import { cli, execute } from "./program.js";

let profile;
beforeAll(async () => {
  profile = await createTestProfile();
});
afterAll(() => profile.close());

/** A Codex that notes each of its starts. */
function countedCodex() {
  const folder = mkdtempSync(join(profile.root, "codex é "));
  const [path, log] = [join(folder, "codex"), join(folder, "starts")];
  writeFileSync(path, `#!/bin/sh\necho "$*" >> '${log}'\nexec '${bundledCodexPath()}' "$@"\n`, { mode: 0o755 });
  return { path, starts: () => (existsSync(log) ? readFileSync(log, "utf8").trim().split("\n") : []) };
}

test.each([
  ["no flag", [], {}, /^app-server$/],
  ["an editor's flags", ["--client", "zed", "--no-undo"], { CODEX_CONFIG: "{}" }, /^app-server$/],
  ["an OpenAI key", [], { OPENAI_API_KEY: "made-up" }, /shell_snapshot=false app-server$/],
  ["a Codex key", [], { CODEX_API_KEY: "made-up" }, /store="ephemeral" app-server$/],
  ["an override", ["-c", "model_verbosity=low"], {}, /^-c model_verbosity=low app-server$/],
])("with %s, the agent starts one Codex and works with it", async (_, args, env, expected) => {
  const codex = countedCodex();
  const { agent } = await startAgent(1, { profile, args, env: { ...env, CODEX_PATH: codex.path } });
  profile.model.script(say("Hello"));
  expect((await (await agent.newSession()).prompt("Hi")).stopReason).toBe("end_turn");
  expect(codex.starts()).toEqual([expect.stringMatching(expected)]);
});

test("Codex is started ahead for the arguments of an editor, and for no others", () => {
  vi.stubEnv("CODEX_PATH", join(profile.root, "absent"));
  onTestFinished(() => vi.unstubAllEnvs());
  const startsAhead = (line) => startCodexAhead(line.split(" ").filter(Boolean)) !== undefined;
  const plain = ["", "--client zed", "--client=agent-shell", "--editor-files --client avante"];
  const others = ["--version", "doctor", "--shared", "--client zed run", "--client", "--connect=ws://host", "-c a=b"];
  expect([...plain, ...others].filter(startsAhead)).toEqual(plain);
});

test("a mistyped client is refused, though Codex has been started", async () => {
  const codex = countedCodex();
  const { status, stderr } = await cli(["--client", "zedd"], { env: { ...profile.env, CODEX_PATH: codex.path } });
  expect([status, stderr]).toEqual([1, expect.stringContaining("Choose from")]);
  await expect.poll(codex.starts, { timeout: 20_000 }).toEqual(["app-server"]);
});

test("the script that earlier settings name still runs the program", async () => {
  const { stdout } = await execute(process.execPath, [resolve("dist/cli.js"), "config", "generic"]);
  expect(JSON.parse(stdout).args).toEqual([resolve("dist/cli.js")]);
});
