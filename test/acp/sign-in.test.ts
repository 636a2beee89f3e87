import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { call, fail, run, ScriptedModel, say } from "codex-bridge/testing";
import { expect, onTestFinished, test } from "vitest";
import {
  CLI,
  codexPid,
  filesHolding,
  inBothVersions,
  profileFor,
  read,
  spawnAgent,
  startAgent,
  startMeddledAgent,
} from "./harness/index.js";

const KEY = "sk-dummy-0123456789";
/** The scripted model, as a provider that needs Codex's own sign-in. */
const config = { model_providers: { mock: { requires_openai_auth: true } } };

inBothVersions("signing in", (version) => {
  const [LOGIN, LOGOUT] = version === 2 ? ["auth/login", "auth/logout"] : ["authenticate", "logout"];
  const stateOf = async (agent) => (await agent.request("auth/status")).state;
  const bearerSent = async (session, model) => {
    model.script(run("true"), say("Done"));
    expect((await session.prompt("Go")).stopReason).toBe("end_turn");
    return model.requests.at(-1).headers.authorization;
  };

  test("methods are offered only where they can work", async () => {
    const profile = await profileFor();
    const agent = spawnAgent(version, profile, { env: { NO_BROWSER: "1" } });
    const offered = async (capabilities) => (await agent.initialize(capabilities)).initialized.authMethods;
    expect((await offered({})).map(({ id, methodId }) => id ?? methodId)).toEqual(["api-key"]);
    const methods = await offered({
      elicitation: { url: {} },
      auth: { terminal: version === 1 || {}, _meta: { gateway: true } },
      _meta: { "terminal-auth": true },
    });
    expect(methods.map(({ id, methodId }) => id ?? methodId)).toEqual([
      "chat-gpt-device-code",
      "terminal",
      "api-key",
      "gateway",
    ]);
    expect(methods[1]).toMatchObject({ type: "terminal", args: ["login"] });
    if (version === 1)
      expect(methods[1]._meta["terminal-auth"]).toMatchObject({ command: process.execPath, args: [CLI, "login"] });
    expect((await agent.refusal(LOGIN, { methodId: "chat-gpt" })).code).toBe(-32602);
  });

  test("a key in the request signs in for good, until logout", async () => {
    const { agent, profile, model } = await startAgent(version, {
      config,
      env: { CODEX_API_KEY: " ", OPENAI_API_KEY: "" },
    });
    expect(await stateOf(agent)).toBe("unauthenticated");
    await expect(agent.newSession()).rejects.toMatchObject({
      code: -32000,
      message: expect.stringContaining("codex-bridge login"),
    });
    expect(await agent.refusal(LOGIN, { methodId: "api-key" })).toMatchObject({
      code: -32000,
      message: expect.stringContaining("CODEX_API_KEY"),
    });

    await agent.request(LOGIN, { methodId: "api-key", _meta: { "api-key": { apiKey: KEY } } });
    await agent.request(LOGIN, { methodId: "api-key" });
    const session = await agent.newSession();
    expect(await bearerSent(session, model)).toBe(`Bearer ${KEY}`);
    expect(read(profile.codexHome, "auth.json")).toContain(KEY);
    await (version === 1 ? session.prompt("/logout") : agent.request(LOGOUT));
    expect(await stateOf(agent)).toBe("unauthenticated");
    await expect
      .poll(() => agent.notifications("auth/status_update").map(({ state }) => state))
      .toEqual(["authenticated", "unauthenticated"]);
  });

  test("a sign-in in the terminal counts for the agent that is already running", async () => {
    const { agent, profile, model } = await startAgent(version, { config });
    await expect(agent.newSession()).rejects.toMatchObject({ code: -32000 });
    execFileSync(process.execPath, [CLI, "login", "--with-api-key"], { env: profile.env, input: KEY, stdio: "pipe" });
    expect(await bearerSent(await agent.newSession(), model)).toBe(`Bearer ${KEY}`);
  });

  test("DEFAULT_AUTH_REQUEST can name a gateway for a client that knows of none", async () => {
    const profile = await profileFor({ config });
    const gateway = { baseUrl: profile.model.url, headers: { Authorization: "Bearer gateway-secret" } };
    const env = { DEFAULT_AUTH_REQUEST: JSON.stringify({ methodId: "gateway", _meta: { gateway } }) };
    const { agent, model } = await startAgent(version, { profile, env });
    expect(await bearerSent(await agent.newSession(), model)).toBe("Bearer gateway-secret");
  });

  test.each([
    ["OPENAI_API_KEY", { OPENAI_API_KEY: KEY }, "openai-api-key"],
    ["CODEX_API_KEY", { CODEX_API_KEY: `${KEY}\n`, OPENAI_API_KEY: "sk-other-key" }, "codex-api-key"],
    [
      "DEFAULT_AUTH_REQUEST",
      { DEFAULT_AUTH_REQUEST: JSON.stringify({ methodId: "api-key", _meta: { "api-key": { apiKey: KEY } } }) },
    ],
  ])("a key from %s is never written to disk, and outlives a crash of Codex", async (_, env, methodId) => {
    const { agent, profile, model } = await startAgent(version, { config, env, args: ["--log-level", "debug"] });
    if (methodId) await agent.request(LOGIN, { methodId });
    const session = await agent.newSession();
    expect(await bearerSent(session, model)).toBe(`Bearer ${KEY}`);
    process.kill(codexPid(agent), "SIGKILL");
    await expect.poll(() => agent.stderr).toContain("SIGKILL");
    expect(await bearerSent(session, model)).toBe(`Bearer ${KEY}`);
    await session.prompt("/logout");
    process.kill(codexPid(agent), "SIGKILL");
    await expect.poll(() => agent.stderr.match(/SIGKILL/g)).toHaveLength(2);
    expect(await stateOf(agent)).toBe("unauthenticated");
    await agent.stop();
    expect(filesHolding(profile.root, KEY)).toEqual([]);
    expect(agent.stderr + JSON.stringify(agent.frames)).not.toContain(KEY);
  });

  test("a provider with its own key needs no sign-in, and keeps that key off the disk", async () => {
    const own = { model_providers: { mock: { env_key: "OPENAI_API_KEY" } } };
    const { agent, profile, model } = await startAgent(version, { config: own, env: { OPENAI_API_KEY: KEY } });
    const pid = (await agent.newSession()) && codexPid(agent);
    await agent.request(LOGIN, { methodId: "api-key" });
    expect(await bearerSent(await agent.newSession(), model)).toBe(`Bearer ${KEY}`);
    expect([codexPid(agent), filesHolding(profile.root, KEY)]).toEqual([pid, []]);

    const keyless = await startAgent(version);
    expect(await keyless.agent.request(LOGIN, { methodId: "api-key" })).toEqual({});
  });

  test("a gateway's secret is hidden in a subagent's error, and is not sent after logout", async () => {
    const capabilities = { subagents: {}, auth: { _meta: { gateway: true } } };
    const { agent, model } = await startAgent(version, { capabilities });
    const gateway = { baseUrl: model.url, headers: { "X-Key": "gateway-secret" } };
    await agent.request(LOGIN, { methodId: "gateway", _meta: { gateway } });
    const session = await agent.newSession();
    model.scriptFor(({ parentThreadId }) => parentThreadId !== undefined, fail(400, "Bad key gateway-secret"));
    model.script(call("spawn_agent", { message: "Work" }, { namespace: "multi_agent_v1" }), say("Done"));
    await session.prompt("Go");
    const failure = await session.until((view) => [...view.subagents.values()][0]?.state?.error);
    expect(failure.message).toContain("Bad key [redacted]");

    await agent.request(LOGOUT);
    const needsGateway = { code: -32000, message: expect.stringContaining("gateway") };
    expect((await session.prompt("More")).error).toMatchObject(needsGateway);
    await session.close();
    await expect(agent.resume(session)).rejects.toMatchObject(needsGateway);
  });

  test.each(["gateway", "providers/set"])("%s routes new sessions, and its headers stay secret", async (how) => {
    const gateway = await ScriptedModel.start();
    onTestFinished(() => gateway.close());
    const { agent, profile } = await startAgent(version, {
      config,
      capabilities: { auth: { _meta: { gateway: true } } },
    });
    const route = { baseUrl: gateway.url, headers: { Authorization: "Bearer gateway-secret" } };
    const current = async () => (await agent.request("providers/list")).providers[0].current;
    expect(await current()).toEqual({ apiType: "openai", baseUrl: profile.model.url });
    if (how === "gateway") await agent.request(LOGIN, { methodId: "gateway", _meta: { gateway: route } });
    else await agent.request(how, { providerId: "openai", apiType: "openai", ...route });

    expect([await stateOf(agent), await current()]).toEqual([
      "authenticated",
      { apiType: "openai", baseUrl: gateway.url },
    ]);
    expect(await bearerSent(await agent.newSession(), gateway)).toBe("Bearer gateway-secret");
    for (const wrong of [
      { apiType: "anthropic" },
      { providerId: "other" },
      { baseUrl: "file:///x" },
      { headers: { a: "b\r\nc: d" } },
    ]) {
      expect(
        (await agent.refusal("providers/set", { providerId: "openai", apiType: "openai", ...route, ...wrong })).code,
      ).toBe(-32602);
    }
    await agent.request("providers/disable", { providerId: "openai" });
    expect(await current()).toBeNull();
    await expect(agent.newSession()).rejects.toMatchObject({ code: -32000 });
    await agent.stop();
    expect([profile.model.requests, filesHolding(profile.root, "gateway-secret")]).toEqual([[], []]);
  });

  const completed = (success) => ({
    method: "account/login/completed",
    params: { loginId: "L", success, error: success ? null : "Denied" },
  });
  const faked = (result, events) => ({
    answer: {
      "account/login/start": { result: { loginId: "L", ...result }, events },
      "account/login/cancel": { result: {} },
    },
  });
  const device = { type: "chatgptDeviceCode", verificationUrl: "https://example.invalid/device", userCode: "ABCD" };

  test.each([true, false])("ChatGPT opens the browser, and reports success: %s", async (success) => {
    const { root } = await profileFor();
    const browser = join(root, "browser");
    writeFileSync(browser, `#!/bin/sh\necho "$1" > "$0.tmp" && mv "$0.tmp" "$0.url"\n`);
    chmodSync(browser, 0o755);
    const rules = faked({ type: "chatgpt", authUrl: "https://example.invalid/?a=1&b=$x" }, [completed(success)]);
    const { agent } = await startMeddledAgent(version, rules, { config, env: { BROWSER: browser } });
    const outcome = await agent.request(LOGIN, { methodId: "chatgpt" }).catch(({ code, message }) => [code, message]);
    expect(outcome).toEqual(success ? {} : [-32000, "Signing in failed: Denied."]);
    await expect
      .poll(() => existsSync(`${browser}.url`) && read(`${browser}.url`))
      .toBe("https://example.invalid/?a=1&b=$x\n");
  });

  test("a device code is shown as a link, which is completed by Codex and not by opening it", async () => {
    const options = { config, capabilities: { elicitation: { url: {} } } };
    const { agent } = await startMeddledAgent(version, faked(device, [completed(true)]), options);
    const login = agent.request(LOGIN, { methodId: "chat-gpt-device-code" });
    await login;
    const [{ params }] = agent.asked;
    expect(params).toMatchObject({
      mode: "url",
      requestId: login.id,
      url: device.verificationUrl,
      message: expect.stringContaining("ABCD"),
    });
    expect(agent.notifications("elicitation/complete")).toEqual([{ elicitationId: params.elicitationId }]);

    const waiting = await startMeddledAgent(version, faked(device, []), {
      ...options,
      args: ["--interaction-timeout-seconds", "0.5"],
    });
    waiting.agent.handlers["elicitation/create"] = () => ({ action: "accept" });
    expect((await waiting.agent.refusal(LOGIN, { methodId: "chat-gpt-device-code" })).message).toContain(
      "not finished within 0.5 s",
    );
    expect(waiting.recorded().at(-1).method).toBe("account/login/cancel");
  });
});
