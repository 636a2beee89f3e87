import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expireSignIn, failAccountCheck, ScriptedModel, say, think } from "codex-bridge/testing";
import { expect, onTestFinished, test } from "vitest";
import { execute } from "../cli/program.js";
import { ACCOUNT, CLI, codexPid, filesHolding, profileFor, read, startAgent } from "./harness/index.js";

const URLS = { elicitation: { url: {} } };

async function start({ account = "chatgpt", signedIn, config, before = [], env = () => ({}), ...options } = {}) {
  const profile = await profileFor({ account, signedIn, config });
  profile.account.apply(...before);
  const started = await startAgent(1, { profile, capabilities: URLS, env: env(profile), ...options });
  started.agent.handlers["elicitation/create"] = async ({ url }) => {
    await profile.account.approveSignIn(url);
    return { action: "accept" };
  };
  return { ...started, account: profile.account };
}

/** Runs a turn, and returns what the model was sent. */
async function turn(session, model) {
  model.script(think("Pondering"), say("Done"));
  expect(await session.prompt("Go")).toMatchObject({ stopReason: "end_turn" });
  return model.requests.at(-1);
}

test.each([
  ["chatgpt", undefined, ["Pondering"]],
  ["chatgpt", "none", []],
  ["api-key", undefined, []],
  ["api-key", "detailed", ["Pondering"]],
])("with %s and the summary setting %s, the reasoning shown is %j", async (account, summary, shown) => {
  const { agent, model } = await start({ account, config: summary && { model_reasoning_summary: summary } });
  const session = await agent.newSession();
  await turn(session, model);
  expect(session.view.texts("thought")).toEqual(shown);
  await session.close();
  const resumed = await agent.resume(session);
  await turn(resumed, model);
  expect(resumed.view.texts("thought")).toEqual([...shown, ...shown]);
});

test.each([503, "hang"])("sessions open and load while the account check gets %s", async (failure) => {
  const first = await start();
  const stored = await first.agent.newSession();
  await turn(stored, first.model);
  await first.agent.stop();

  first.account.apply(failAccountCheck(failure));
  // Codex gives a check that hangs 15 s, so a request that waited for it would time out.
  const { agent } = await startAgent(1, { profile: first.profile, args: ["--request-timeout-seconds", "14"] });
  expect((await agent.resume(stored, { replay: true })).view.answer).toBe("Done");
  const session = await agent.newSession();
  await agent.request("authenticate", { methodId: "chat-gpt" });
  await session.prompt("/status");
  expect(session.view.answer).toContain("**Account:** Unknown");
  expect(await agent.request("auth/status")).toEqual({ state: "unknown" });
});

test("a turn that waits for a hanging account check says so, and can be stopped", async () => {
  const { agent } = await start({ before: [failAccountCheck("hang")] });
  const session = await agent.newSession();
  const ended = session.prompt("Go");
  await session.until(({ warnings }) => warnings.includes("Waiting for OpenAI to check your account"));
  session.cancel();
  expect(await ended).toMatchObject({ stopReason: "cancelled" });
});

test.each([
  ["expired", "chat-gpt-device-code", expireSignIn()],
  ["expired", "api-key", expireSignIn()],
  ["no longer in the workspace", "chat-gpt-device-code", failAccountCheck("leftWorkspace")],
  ["no longer in the workspace", "api-key", failAccountCheck("leftWorkspace")],
])("a sign-in that is %s is asked for again, and %s works", async (reason, methodId, change) => {
  const { agent, model, account } = await start({ before: [change] });
  const refusal = await agent.newSession().catch((error) => error);
  // Codex tells of an expired token once, and may have told the check behind auth/status_update.
  expect(refusal).toMatchObject({ code: -32000, message: expect.stringMatching(`${reason}|not signed in\\.`) });
  // The stand-in's one key has expired with the tokens.
  if (methodId === "api-key" && change.type === "expireSignIn") model.reset();
  await agent.request("authenticate", { methodId, _meta: { "api-key": { apiKey: account.apiKey } } });
  await turn(await agent.newSession(), model);
  expect(account.outsideHosts).toEqual([]);
});

test("a sign-in that expires in a session fails the turn with -32000, and the session goes on after a new one", async () => {
  const { agent, model } = await start();
  const session = await agent.newSession();
  model.script(expireSignIn());
  expect((await session.prompt("Go")).error).toMatchObject({ code: -32000 });
  await agent.request("authenticate", { methodId: "chat-gpt-device-code" });
  await turn(session, model);
});

// Codex listens on port 1455, and ends any other sign-in that it finds there. `npm run test:account` has its own network.
if (ACCOUNT)
  test.each([
    ["signed out", { signedIn: false }],
    ["with an expired sign-in", { before: [expireSignIn()] }],
    ["out of the workspace", { before: [failAccountCheck("leftWorkspace")] }],
  ])("%s, ChatGPT comes first, and its browser sign-in goes all the way through", async (_, state) => {
    const browser = ({ root }) => {
      writeFileSync(join(root, "browser"), `#!/bin/sh\necho "$1" > "$0.tmp" && mv "$0.tmp" "$0.url"\n`, {
        mode: 0o755,
      });
      return { BROWSER: join(root, "browser") };
    };
    const { agent, model, account, profile } = await start({ ...state, env: browser });
    expect(agent.initialized.authMethods[0].id).toBe("chat-gpt");
    await expect(agent.newSession()).rejects.toMatchObject({ code: -32000 });
    const login = agent.request("authenticate", { methodId: "chat-gpt" });
    await expect.poll(() => read(profile.root, "browser.url")).toContain("/oauth/authorize");
    await account.approveSignIn(read(profile.root, "browser.url").trim());
    await login;
    expect((await agent.request("auth/status")).accounts).toMatchObject([{ email: "user@example.com" }]);
    await turn(await agent.newSession(), model);
    expect(account.outsideHosts).toEqual([]);
  });

test("CODEX_API_KEY outranks the stored sign-in, outlives a crash, is never stored, and gives way when asked", async () => {
  const { agent, model, account, profile } = await start({ env: ({ account }) => ({ CODEX_API_KEY: account.apiKey }) });
  const sendsKey = async (session) => (await turn(session, model)).headers.authorization === `Bearer ${account.apiKey}`;
  expect(agent.initialized.authMethods[0].id).toBe("api-key");
  const session = await agent.newSession();
  const pid = codexPid(agent);
  await agent.request("authenticate", { methodId: "api-key" });
  expect([await sendsKey(session), codexPid(agent)]).toEqual([true, pid]);
  process.kill(pid, "SIGKILL");
  await expect.poll(() => agent.stderr).toContain("SIGKILL");
  expect(await sendsKey(session)).toBe(true);
  await agent.request("authenticate", { methodId: "chat-gpt-device-code" });
  expect([await sendsKey(session), agent.asked]).toEqual([false, []]);
  await agent.stop();
  expect(filesHolding(profile.root, account.apiKey)).toEqual([]);
});

test("run needs nothing but CODEX_API_KEY, and takes a profile", async () => {
  const { model, account, env, workspace, codexHome } = await profileFor({ account: "api-key", signedIn: false });
  writeFileSync(join(codexHome, "ci.config.toml"), 'model_reasoning_effort = "high"\n');
  model.script(say("Done"));
  const options = { cwd: workspace, env: { ...env, CODEX_API_KEY: account.apiKey } };
  const { status, stdout } = await execute(process.execPath, [CLI, "run", "--profile", "ci", "Go"], options);
  expect([status, stdout.trim(), model.requests[0].body.reasoning.effort]).toEqual([0, "Done", "high"]);
});

test("the agent takes a profile", async () => {
  const profile = await profileFor();
  writeFileSync(
    join(profile.codexHome, "work.config.toml"),
    'sandbox_mode = "danger-full-access"\nmodel_reasoning_effort = "high"',
  );
  const { agent, model } = await startAgent(1, { profile, args: ["--profile", "work"] });
  const session = await agent.newSession();
  expect((await turn(session, model)).body.reasoning.effort).toBe("high");
  await session.prompt("/status");
  expect(session.view.answer).toContain("Codex has no sandbox");
});

test("a variable that holds its own name does not displace the ChatGPT sign-in", async () => {
  const env = () => ({ OPENAI_API_KEY: "OPENAI_API_KEY", CODEX_API_KEY: "CODEX_API_KEY" });
  const { agent, model } = await start({ env });
  await agent.request("authenticate", { methodId: "api-key" });
  await turn(await agent.newSession(), model);
  expect((await agent.request("auth/status")).accounts[0].label).toBe("ChatGPT (plus)");
});

test("a stored session's own provider decides whether it needs a sign-in", async () => {
  const local = await ScriptedModel.start();
  onTestFinished(() => local.close());
  const config = { model_providers: { local: { name: "local", base_url: local.url, wire_api: "responses" } } };
  const first = await start({ signedIn: false, config, env: () => ({ MODEL_PROVIDER: "local" }) });
  const stored = await first.agent.newSession();
  await turn(stored, local);
  await first.agent.stop();

  const { agent } = await startAgent(1, { profile: first.profile });
  await expect(agent.newSession()).rejects.toMatchObject({ code: -32000 });
  await turn(await agent.fork(stored), local);
  await turn(await agent.resume(stored), local);
});

test("what requirements.toml forbids is not offered", { tags: ["loopback-namespace"] }, async () => {
  const profile = await profileFor();
  const etc = join(profile.root, "etc");
  mkdirSync(join(etc, "codex"), { recursive: true });
  const offeredWith = async (requirements) => {
    writeFileSync(join(etc, "codex", "requirements.toml"), requirements);
    const overlay = 'mount -t overlay overlay -o lowerdir="$0":/etc /etc && exec "$@"';
    const { agent } = await startAgent(1, { profile, launcher: ["unshare", "-rnm", "sh", "-c", overlay, etc] });
    const session = await agent.newSession();
    const [modes, policies] = ["mode", "approval_policy"].map((id) => session.option(id).options.map((o) => o.value));
    for (const mode of modes) await session.set("mode", mode);
    for (const policy of policies) await session.set("approval_policy", policy);
    await agent.stop();
    return [modes, policies];
  };
  expect(
    await offeredWith('allowed_approval_policies = ["on-request"]\nallowed_approvals_reviewers = ["user"]'),
  ).toEqual([["read-only", "workspace-write"], ["on-request"]]);
  expect((await offeredWith('allowed_sandbox_modes = ["read-only"]'))[0]).toEqual(["read-only"]);
});
