import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { connect } from "codex-bridge";
import { createTestProfile, run, say } from "codex-bridge/testing";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { filesHolding } from "../acp/harness/index.js";
import { cli } from "../cli/program.js";
import { descendantsOf } from "../support/processes.js";
import { ownClient, ownProfile } from "./harness.js";

const WORK = `\uFEFFmodel_reasoning_effort = "low"\r
model_verbosity = "high"
sandbox_mode = "workspace-write"
model_instructions_file = "instructions é.md"
[shell_environment_policy.set]
"FROM_PROFILE" = "profile-secret"
`;

describe("a profile", () => {
  let profile, codex, project;
  const write = (name, text) => writeFileSync(join(profile.codexHome, name), text);
  const requestFrom = async (thread) => {
    profile.model.script(run('echo "$FROM_PROFILE,$FROM_FLAG,$FROM_THREAD"'), say("Done"));
    await thread.run("Go");
    return profile.model.requests.at(-1);
  };
  beforeAll(async () => {
    profile = await createTestProfile();
    project = mkdtempSync(join(profile.workspace, "project-"));
    mkdirSync(join(project, ".codex"));
    const narrower = 'model_reasoning_effort = "high"\nmodel_verbosity = "low"\nsandbox_mode = "read-only"';
    writeFileSync(join(project, ".codex", "config.toml"), narrower);
    await profile.configure({ model_reasoning_effort: "medium", projects: { [project]: { trust_level: "trusted" } } });
    write("work.config.toml", WORK);
    write("instructions é.md", "Instructions of the profile");
    const args = ["-c", 'model_verbosity="medium"', "-c", 'shell_environment_policy.set.FROM_FLAG="flag"'];
    codex = await connect({ env: profile.env, profile: "work", args });
  });
  afterAll(async () => {
    await codex.close();
    await profile.close();
  });

  test("is above config.toml and beneath the flags, and its secrets are on no command line", async () => {
    const before = readFileSync(join(profile.codexHome, "config.toml"), "utf8");
    const config = { shell_environment_policy: { set: { FROM_THREAD: "thread" } } };
    await using thread = await codex.startThread({ cwd: profile.workspace, config });
    const { body, toolOutputs } = await requestFrom(thread);
    expect([body.reasoning.effort, body.text.verbosity]).toEqual(["low", "medium"]);
    expect(thread.settings.sandboxPolicy.type).toBe("workspaceWrite");
    expect(JSON.stringify(body)).toContain("Instructions of the profile");
    expect(toolOutputs.at(-1)).toContain("profile-secret,flag,thread");
    const commands = descendantsOf(process.pid).map(({ command }) => command);
    expect(commands.join()).toContain("model_reasoning_effort");
    expect(commands.join()).not.toContain("profile-secret");
    expect(readFileSync(join(profile.codexHome, "config.toml"), "utf8")).toBe(before);
  });

  test("is beneath the project's configuration, also on resuming", async () => {
    const thread = await codex.startThread({ cwd: project });
    const { body } = await requestFrom(thread);
    expect([body.reasoning.effort, body.text.verbosity]).toEqual(["high", "medium"]);
    expect(thread.settings.sandboxPolicy.type).toBe("readOnly");
    expect((await codex.request("config/read", { cwd: project })).config.sandbox_mode).toBe("read-only");
    await thread.close();
    await using resumed = await codex.resumeThread(thread.id);
    expect(resumed.settings.sandboxPolicy.type).toBe("readOnly");
    expect((await requestFrom(resumed)).toolOutputs.at(-1)).toContain("profile-secret,flag,");
  });

  test.each([
    ["missing", "missing.config.toml is missing"],
    ["../work", "plain name"],
    ["broken", /broken\.config\.toml:1:\d+ is not valid TOML\.$/],
  ])("named %s is refused", async (name, message) => {
    write("broken.config.toml", 'token = "sk-secret');
    await expect(connect({ env: profile.env, profile: name })).rejects.toThrow(message);
  });

  test("is a flag of run", async () => {
    profile.model.script(say("Done"));
    const { status } = await cli(["run", "--profile", "work", "Go"], { cwd: profile.workspace, env: profile.env });
    expect([status, profile.model.requests.at(-1).body.reasoning.effort]).toEqual([0, "low"]);
  });
});

test("CODEX_API_KEY replaces the stored sign-in, outlasts a crash, and is never stored", async () => {
  const { env, account, model, workspace, root, codexHome } = await ownProfile({ account: "chatgpt" });
  const stored = readFileSync(join(codexHome, "auth.json"), "utf8");
  const codex = await ownClient({ env: { ...env, CODEX_API_KEY: `${account.apiKey}\n` }, recover: true });
  const thread = await codex.startThread({ cwd: workspace, config: { features: { goals: false } } });
  for (const _ of ["before", "after"]) {
    model.script(run("true"), say("Done"));
    await thread.run("Go");
    expect(model.requests.at(-1).headers.authorization).toBe(`Bearer ${account.apiKey}`);
    const recovered = new Promise((resolve) =>
      codex.on(({ method }) => method === "sdk/reconnectSucceeded" && resolve(0)),
    );
    process.kill(descendantsOf(process.pid).find(({ command }) => command.endsWith("app-server")).pid, "SIGKILL");
    await recovered;
  }
  await codex.close();
  expect([filesHolding(root, account.apiKey), readFileSync(join(codexHome, "auth.json"), "utf8")]).toEqual([
    [],
    stored,
  ]);

  const ignoring = await ownClient({ env: { ...env, CODEX_API_KEY: account.apiKey }, apiKey: null });
  expect((await ignoring.request("account/read", {})).account.type).toBe("chatgpt");
});
