import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { run, say } from "codex-bridge/testing";
import { expect, test } from "vitest";
import {
  CLI,
  codexPid,
  inBothVersions,
  MCP_SERVER,
  profileFor,
  sharedAgent,
  startAgent,
  WRITABLE,
} from "./harness/index.js";

const valuesOf = ({ configOptions }) =>
  Object.fromEntries(configOptions.map(({ id, configId, currentValue }) => [id ?? configId, currentValue]));

inBothVersions("options", (version) => {
  const shared = sharedAgent(version, { config: WRITABLE });
  const [off, on] = version === 2 ? [false, true] : ["off", "on"];
  const defaults = {
    mode: "workspace-write",
    model: "gpt-5.5",
    reasoning_effort: "medium",
    "fast-mode": off,
    collaboration_mode: "default",
    approval_policy: "on-request",
  };
  const chosen = {
    mode: "read-only",
    model: "gpt-6-sol",
    reasoning_effort: "max",
    "fast-mode": on,
    collaboration_mode: "plan",
    approval_policy: "on-request",
  };
  const choose = async (session) => {
    for (const [id, value] of Object.entries(chosen)) await session.set(id, value);
  };
  /** Checks the settings where they count: in what the model is sent, and in what a command can do. */
  const expectChosenInEffect = async (session, model) => {
    model.script(run("touch w"), say("Done"));
    expect((await session.prompt("Go")).stopReason).toBe("end_turn");
    const { body } = model.requests.at(-1);
    expect(body).toMatchObject({ model: "gpt-6-sol", reasoning: { effort: "max" }, service_tier: "priority" });
    expect(
      JSON.stringify(body.input.findLast((item) => JSON.stringify(item).includes("<collaboration_mode>"))),
    ).toContain("Plan Mode");
    expect(existsSync(join(session.cwd, "w"))).toBe(false);
  };

  test("a change is in effect when answered, is announced first, and stays in its session", async () => {
    const [session, other] = [await shared.session(), await shared.session()];
    expect(session.values).toEqual(defaults);
    await choose(session);
    expect(session.values).toEqual(chosen);
    expect(session.view.of("config_option_update")).toHaveLength(5);
    expect(session.view.of("config_option_update").at(-1).configOptions).toEqual(session.options);
    await expectChosenInEffect(session, shared.model);
    expect((await shared.agent.resume(other)).values).toEqual(defaults);
  });

  test("a prompt sent right behind a change does not overtake it", async () => {
    const session = await shared.session();
    shared.model.script(run("touch w"), say("Done"));
    await Promise.all([session.set("mode", "read-only"), session.prompt("Go")]);
    expect(existsSync(join(session.cwd, "w"))).toBe(false);
  });

  test.each([
    ["mode", "turbo", /"turbo".*read-only, workspace-write, agent, agent-full-access/],
    ["reasoning_effort", "max", /"max".*low, medium, high, xhigh/],
    ["model", "two words", /"two words"/],
    ["model", true, /true/],
    ["colour", "red", /"colour".*mode, model/],
  ])("%s = %j is refused with the valid values, and alters nothing", async (id, value, message) => {
    const session = await shared.session();
    expect(await session.refusal("session/set_config_option", session.optionParams(id, value))).toMatchObject({
      code: -32602,
      message: expect.stringMatching(message),
    });
    expect((await shared.agent.resume(session)).values).toEqual(defaults);
  });

  test("another model brings its own efforts, and a custom provider's unlisted model can be chosen", async () => {
    const session = await shared.session();
    await choose(session);
    await session.set("model", "gpt-5.5");
    expect(session.values.reasoning_effort).toBe("medium");
    await session.set("model", "vendor/house-model");
    for (const { options = [], currentValue, type } of session.options) {
      if (type === "select") expect(options.filter(({ value }) => value === currentValue)).toHaveLength(1);
    }
    shared.model.script(say("Done"));
    await session.prompt("Go");
    expect(shared.model.requests[0].body.model).toBe("vendor/house-model");
    expect(shared.model.requests[0].body.service_tier).toBeUndefined();
  });

  test("older mode ids are aliases", async () => {
    const session = await shared.session();
    await session.set("mode", "full-access");
    expect(session.values).toMatchObject({ mode: "agent-full-access", approval_policy: "never" });
    await session.set("mode", "auto");
    expect(session.values).toEqual(defaults);
  });

  test("initial options apply in order and quietly, skip what does not apply, and refuse duplicates", async () => {
    const entry = (configId, value) => ({ configId, value, ...(version === 2 && { type: "id" }) });
    const configOptions = [
      entry("model", "gpt-6-sol"),
      entry("reasoning_effort", "max"),
      entry("mode", "turbo"),
      entry("colour", "red"),
    ];
    const session = await shared.session({ configOptions });
    expect(session.values).toEqual({ ...defaults, model: "gpt-6-sol", reasoning_effort: "max" });
    await session.request("session/status");
    expect(session.view.of("config_option_update")).toEqual([]);
    const twice = { cwd: session.cwd, mcpServers: [], configOptions: [entry("mode", "agent"), entry("mode", "agent")] };
    expect((await shared.agent.refusal("session/new", twice)).code).toBe(-32602);
  });

  test("all settings survive a Codex restart, forks, and a resume in a new process", async () => {
    const { agent, profile, model } = await startAgent(version, { config: WRITABLE });
    const session = await agent.newSession();
    await choose(session);
    await expectChosenInEffect(session, model);
    process.kill(codexPid(agent), "SIGKILL");
    await expect.poll(() => agent.stderr).toContain("SIGKILL");
    await expectChosenInEffect(session, model);
    const forkOfOpen = await agent.fork(session);
    expect(forkOfOpen.values).toEqual(chosen);
    await agent.stop();

    const { agent: next } = await startAgent(version, { profile });
    expect(valuesOf(await next.request("session/options", { cwd: session.cwd, sessionId: session.id }))).toEqual(
      chosen,
    );
    for (const reopened of [
      await next.fork(session),
      await next.resume(session),
      await next.resume(forkOfOpen),
      await next.fork(forkOfOpen),
    ]) {
      expect(reopened.values).toEqual(chosen);
      await expectChosenInEffect(reopened, model);
    }
  });

  test.each([
    ["mode", "agent", "agent"],
    ["mode", "permission-profile:notes", "permission-profile:notes"],
    ["approval_policy", "untrusted", "custom"],
  ])("%s %s survives a fork and a resume in a new process", async (id, value, mode) => {
    const config = { default_permissions: ":read-only", permissions: { notes: { extends: ":workspace" } } };
    const { agent, profile, model } = await startAgent(version, { config });
    const session = await agent.newSession();
    await session.set(id, value);
    expect(session.values).toMatchObject({ mode, [id]: value });
    model.script(say("Done"));
    await session.prompt("Go");
    expect((await agent.fork(session)).values).toEqual(session.values);
    await agent.stop();
    const { agent: next } = await startAgent(version, { profile });
    for (const reopened of [await next.fork(session), await next.resume(session)])
      expect(reopened.values).toEqual(session.values);
  });

  test("CODEX_APP_SERVER_PATH names the app-server, and cannot be combined with CODEX_PATH", async () => {
    const env = { CODEX_PATH: "", CODEX_APP_SERVER_PATH: "/no/such/server" };
    const { agent } = await startAgent(version, { profile: shared.profile, env });
    await expect(agent.newSession()).rejects.toThrow("Could not start Codex at /no/such/server");
    const both = { ...shared.profile.env, ...env, CODEX_PATH: "/no/such/codex" };
    const { stderr, stdout } = spawnSync(process.execPath, [CLI], { env: both, encoding: "utf8" });
    expect([stdout, stderr]).toEqual(["", expect.stringContaining("cannot be used together")]);
  });

  test("session/options starts no server and leaves no session; permission profiles are modes", async () => {
    const profile = await profileFor();
    const mark = join(profile.root, "started");
    await profile.configure({
      default_permissions: "notes",
      permissions: { notes: { extends: ":workspace" } },
      mcp_servers: { own: { command: process.execPath, args: [MCP_SERVER, "--mark", mark], required: true } },
    });
    const { agent } = await startAgent(version, { profile });
    const preview = await agent.request("session/options", { cwd: profile.workspace });
    expect(valuesOf(preview).mode).toBe("permission-profile:notes");
    expect([existsSync(mark), agent.notifications("session/update"), await agent.request("session/list")]).toEqual([
      false,
      [],
      { sessions: [] },
    ]);
    const session = await agent.newSession();
    expect(session.options).toEqual(preview.configOptions);
    await session.set("mode", "read-only");
    await session.set("mode", "permission-profile:notes");
    expect(session.values.mode).toBe("permission-profile:notes");
  });

  test("flags and environment variables set up each session", async () => {
    const profile = await profileFor();
    const other = {
      name: "other",
      base_url: profile.model.url,
      wire_api: "responses",
      http_headers: { "x-via": "other" },
    };
    const env = {
      INITIAL_AGENT_MODE: "agent",
      MODEL_PROVIDER: "other",
      CODEX_CONFIG: JSON.stringify({ model_providers: { other } }),
    };
    const args = ["-c", 'model="gpt-6-sol"', "--codex-arg=-c", '--codex-arg=model_reasoning_effort="high"'];
    const { agent, model } = await startAgent(version, { profile, env, args });
    const session = await agent.newSession();
    expect(session.values).toMatchObject({ mode: "agent", model: "gpt-6-sol", reasoning_effort: "high" });
    model.script(say("Done"));
    await session.prompt("Go");
    expect(model.requests[0].headers["x-via"]).toBe("other");
  });

  test.each([
    ["CODEX_CONFIG", '{"token": sk-secret'],
    ["DEFAULT_AUTH_REQUEST", '["sk-secret"]'],
    ["INITIAL_AGENT_MODE", "turbo"],
  ])("a malformed %s is one clear error", async (name, value) => {
    const { agent } = await startAgent(version, { profile: shared.profile, env: { [name]: value } });
    const { message } = await agent.refusal("session/new", { cwd: shared.profile.workspace, mcpServers: [] });
    expect(message).toContain(`The environment variable ${name}`);
    expect(message + agent.stderr).not.toContain("sk-secret");
  });
});

test("v1 also has modes, models, set_mode and set_model, and booleans for a client that takes them", async () => {
  const { agent } = await startAgent(1, { capabilities: { session: { configOptions: { boolean: {} } } } });
  const session = await agent.newSession();
  const { modes, models } = session.response;
  expect([modes.currentModeId, models.currentModelId, session.option("fast-mode").type]).toEqual([
    "read-only",
    "gpt-5.5[medium]",
    "boolean",
  ]);
  expect(models.availableModels.map(({ modelId }) => modelId)).toContain("gpt-5.5[medium]");

  expect(await session.request("session/set_mode", { modeId: "agent" })).toEqual({});
  expect(session.view.of("current_mode_update")).toMatchObject([{ currentModeId: "agent" }]);
  for (const [modelId, model, effort] of [
    ["gpt-6-sol[high]", "gpt-6-sol", "high"],
    ["gpt-5.5/low", "gpt-5.5", "low"],
    ["gpt-6-sol", "gpt-6-sol", "low"],
    ["vendor/house", "vendor/house", "low"],
  ]) {
    expect(await session.request("session/set_model", { modelId })).toEqual({});
    expect(valuesOf(session.view.of("config_option_update").at(-1))).toMatchObject({ model, reasoning_effort: effort });
  }
  expect((await session.refusal("session/set_model", { modelId: "gpt-5.5[max]" })).code).toBe(-32602);
});
