import { run, say } from "codex-bridge/testing";
import { expect, test } from "vitest";
import { inBothVersions, profileFor, sharedAgent, spawnAgent, startAgent } from "./harness/index.js";

const identities = (agent) => agent.notifications("_auth/status_update").map(({ authStatus }) => authStatus);
const marker = ({ initialized }) => (initialized.agentCapabilities ?? initialized.capabilities.auth)._meta?.authStatus;

inBothVersions("the official adapter's extensions", (version) => {
  const shared = sharedAgent(version);

  test("_session/read replays a session that another process has open, and does not open it", async () => {
    const session = await shared.session();
    shared.model.script(run("echo out"), say("Done"));
    await session.prompt("Go");
    expect((await session.refusal("_session/read")).code).toBe(-32600);

    const { agent } = await startAgent(version, { profile: shared.profile });
    expect(agent.initialized._meta.sessionRead).toEqual({ supported: true });
    const view = await agent.read(session);
    expect([view.texts("user"), view.answer, view.outputOf(view.toolList[0])]).toEqual([
      ["Go"],
      "Done",
      expect.stringContaining("out"),
    ]);
    expect(view.of("session_info_update")).toMatchObject([{ title: "Go" }]);
    expect(await agent.request("session/status", { sessionId: session.id })).toMatchObject({ status: "saved" });
    expect((await agent.refusal("_session/read", { sessionId: crypto.randomUUID() })).code).toBe(-32002);
    expect((await agent.refusal("_session/read")).code).toBe(-32602);
  });

  test("a turn is framed by Codex's thread status, and a custom provider is told once, as a gateway", async () => {
    const session = await shared.session();
    shared.model.script(say("Done"));
    await session.prompt("Go");
    await session.close();
    expect(session.view.threadStatuses).toEqual([{ type: "active", activeFlags: [] }, { type: "idle" }]);
    expect([marker(shared.agent), identities(shared.agent)]).toMatchObject([{}, [{ kind: "gateway" }]]);
  });

  test("an editor that has no use for those pushes gets none", async () => {
    const agent = await spawnAgent(version, shared.profile).initialize({}, "zed");
    const session = await agent.newSession();
    shared.model.script(say("Done"));
    await session.prompt("Go");
    expect([marker(agent), identities(agent), session.view.threadStatuses]).toEqual([undefined, [], []]);
  });
});

test("_auth/status_update follows the answer to initialize, and each change of the sign-in", async () => {
  const profile = await profileFor({ account: "chatgpt" });
  const { agent } = await startAgent(1, { profile });
  await agent.until(() => identities(agent).length);
  expect(agent.frames[0].result.protocolVersion).toBe(1);
  await agent.request("logout");
  await agent.request("authenticate", {
    methodId: "api-key",
    _meta: { "api-key": { apiKey: profile.account.apiKey } },
  });
  expect(identities(agent)).toEqual([
    { kind: "account", label: "ChatGPT Plus", account: { email: "user@example.com", plan: "plus" } },
    { kind: "none", label: "Not logged in" },
    { kind: "api_key", label: "OpenAI API key" },
  ]);
});
