import { existsSync } from "node:fs";
import { join } from "node:path";
import { call, hang, patch, say, waitFor } from "codex-bridge/testing";
import { expect, test } from "vitest";
import { METHOD_CLASSES } from "../../src/acp/extensions/methods.js";
import { deferred } from "../../src/base/waiting.js";
import { EXPERIMENTAL_METHODS, STABLE_METHODS } from "../../src/codex/generated/methods.js";
import {
  filesHolding,
  inBothVersions,
  sharedAgent,
  spawnAgent,
  startAgent,
  startMeddledAgent,
} from "./harness/index.js";

const CALLBACK = "_codex/serverRequest";
const ANSWERS = {
  "item/tool/requestUserInput": { answers: { pin: { answers: ["1234"] } } },
  "mcpServer/elicitation/request": { action: "accept", content: { code: "a" }, _meta: null },
  "attestation/generate": { token: "t" },
};
const declaring = (codex) => ({ _meta: { codex: { version: 1, ...codex } } });
const thread = (fields) => ({ _meta: { codex: { thread: fields } } });
const pass = (session, method, params = {}) =>
  session.request("_codex/request", { version: 1, method, params: { threadId: session.id, ...params } });

test("every method of the pinned Codex has exactly one class", () => {
  expect(Object.values(METHOD_CLASSES).flat().sort()).toEqual([...STABLE_METHODS, ...EXPERIMENTAL_METHODS].sort());
});

inBothVersions("the Codex extensions", (version) => {
  const capabilities = declaring({
    events: ["turn/started"],
    serverRequests: true,
    rawServerRequests: ["item/fileChange/requestApproval"],
    sessionReset: true,
  });
  const shared = sharedAgent(version, { capabilities });

  test("negotiation publishes the methods, and refuses what is inconsistent", async () => {
    const { capabilities, agentCapabilities } = shared.agent.initialized;
    expect((capabilities ?? agentCapabilities)._meta.codex).toMatchObject({
      version: 1,
      hostMethodsAllowed: false,
      sessionMethods: expect.arrayContaining(["thread/rollback"]),
    });
    const agent = spawnAgent(version, shared.profile);
    for (const codex of [{ version: 2 }, { rawServerRequests: "*" }, { colour: true }]) {
      await expect(agent.initialize(declaring(codex))).rejects.toMatchObject({ code: -32602 });
    }
    const base = { protocolVersion: version, info: { name: "test", version: "1" } };
    const key = version === 1 ? "clientCapabilities" : "capabilities";
    expect(
      (await agent.refusal("initialize", { ...base, [key]: declaring({}), ...declaring({ events: "*" }) })).message,
    ).toContain("disagree");
    await agent.request("initialize", { ...base, ...declaring({ events: "*" }) });
    expect(
      (await agent.request("_codex/request", { version: 1, method: "model/list", params: {} })).data.length,
    ).toBeGreaterThan(0);
  });

  test("nothing of them works unless negotiated", async () => {
    const { agent, profile } = await startAgent(version, { profile: shared.profile });
    expect((await agent.refusal("_codex/request", { version: 1, method: "model/list", params: {} })).code).toBe(-32601);
    expect(
      (await agent.refusal("session/new", { cwd: profile.workspace, mcpServers: [], ...thread({ model: "x" }) })).code,
    ).toBe(-32602);
  });

  test("results, errors and subscribed events pass through unchanged", async () => {
    const session = await shared.session();
    expect(await pass(session, "thread/backgroundTerminals/list")).toEqual({ data: [], nextCursor: null });
    await expect(
      pass(session, "turn/steer", { input: [{ type: "text", text: "x" }], expectedTurnId: "none" }),
    ).rejects.toMatchObject({ code: -32600, message: "no active turn to steer" });
    shared.model.script(say("Unprompted"));
    const { turn } = await pass(session, "turn/start", { input: [{ type: "text", text: "Go" }], effort: "low" });
    await session.until((view) => view.answer === "Unprompted" && view.state.state === "idle");
    const events = shared.agent.notifications("_codex/event").filter(({ sessionId }) => sessionId === session.id);
    expect(events).toMatchObject([{ version: 1, method: "turn/started", params: { turn: { id: turn.id } } }]);
    expect(session.view.of("state_update").map(({ state }) => state)).toEqual(version === 2 ? ["running", "idle"] : []);

    expect(await pass(session, "thread/settings/update", { approvalPolicy: "never" })).toEqual({});
    session.options = session.view.of("config_option_update").at(-1).configOptions;
    expect(session.values).toMatchObject({ reasoning_effort: "low", approval_policy: "never", mode: "custom" });
  });

  test("unknown, lifecycle and host methods and other threads are refused", async () => {
    const [session, other] = [await shared.session(), await shared.session()];
    for (const [method, params, code] of [
      ["thread/fly", {}, -32601],
      ["thread/unsubscribe", {}, -32600],
      ["thread/shellCommand", { command: "true" }, -32600],
      ["thread/delete", {}, -32600],
      ["config/read", {}, -32600],
      ["mcpServer/resource/read", { threadId: null }, -32600],
      ["thread/goal/get", { threadId: other.id }, -32602],
      ["thread/read", { threadId: other.id }, -32602],
      ["mcpServerStatus/list", { threadId: other.id }, -32602],
      ["mcpServer/event/stream/stop", { subscriptionId: "other" }, -32602],
    ]) {
      await expect(pass(session, method, params), method).rejects.toMatchObject({ code });
    }
    await other.close();
    await expect(pass(other, "thread/read")).rejects.toMatchObject({ code: -32002 });
  });

  test("--allow-host-methods allows them, hard deletion included", async () => {
    const { agent, profile } = await startAgent(version, {
      profile: shared.profile,
      args: ["--allow-host-methods"],
      capabilities: declaring({}),
    });
    const session = await agent.newSession({ _meta: { systemPrompt: "A private rule" } });
    const records = join(profile.codexHome, "codex-bridge");
    expect(filesHolding(records, "A private rule")).toHaveLength(1);
    expect(
      (
        await agent.request("_codex/request", {
          version: 1,
          method: "fs/getMetadata",
          params: { path: profile.workspace },
        })
      ).isDirectory,
    ).toBe(true);
    await pass(session, "thread/delete");
    expect(filesHolding(records, "A private rule")).toEqual([]);
    expect((await session.refusal("session/status")).code).toBe(-32002);
  });

  test.each([true, false])("news of the account is passed on only with host authority: %s", async (isAllowed) => {
    const after = { "thread/started": ["account/updated", "skills/changed"].map((method) => ({ method, params: {} })) };
    const options = { args: isAllowed ? ["--allow-host-methods"] : [], capabilities: declaring({ events: "*" }) };
    const { agent } = await startMeddledAgent(version, { after }, options);
    await agent.newSession();
    const methods = () => agent.notifications("_codex/event").map(({ method }) => method);
    await agent.until(() => methods().includes("skills/changed"));
    expect(methods().includes("account/updated")).toBe(isAllowed);
  });

  test("an MCP event stream belongs to the session that started it", async () => {
    const [START, STOP, EVENT] = ["start", "stop", "notification"].map((name) => `mcpServer/event/stream/${name}`);
    const events = ["unknown", "mine"].map((subscriptionId) => ({ method: EVENT, params: { subscriptionId } }));
    const answer = { [START]: { result: {}, events }, [STOP]: { result: {} } };
    const { agent } = await startMeddledAgent(version, { answer }, { capabilities: declaring({ events: [EVENT] }) });
    const [session, other] = [await agent.newSession(), await agent.newSession()];
    const stream = { subscriptionId: "mine" };
    await pass(session, START, stream);
    await expect
      .poll(() => agent.notifications("_codex/event"))
      .toMatchObject([{ sessionId: session.id, params: stream }]);
    await expect(pass(other, START, stream)).rejects.toThrow("in use");
    await expect(pass(other, STOP, stream)).rejects.toThrow("no such event stream");
    await pass(session, STOP, stream);
    await expect(pass(session, STOP, stream)).rejects.toThrow("no such event stream");
  });

  test("thread and turn metadata apply, and unsupported fields are refused", async () => {
    const session = await shared.session(thread({ model: "gpt-6-sol", ephemeral: true }));
    const outputSchema = { type: "object", properties: {}, additionalProperties: false };
    shared.model.script(say("{}"));
    await session.prompt("Go", { _meta: { codex: { turn: { outputSchema } } } });
    expect(shared.model.requests[0].body).toMatchObject({
      model: "gpt-6-sol",
      text: { format: { schema: outputSchema } },
    });
    expect((await session.prompt("Go", { _meta: { codex: { turn: { model: "x" } } } })).error.message).toContain(
      '"model" is not supported',
    );
    await expect(shared.session(thread({ cwd: "/" }))).rejects.toThrow('"cwd" is not supported');
    await session.close();
    expect((await session.refusal("session/resume", { cwd: session.cwd })).code).toBe(-32002);
  });

  test("dynamic tools and raw approvals go to the callback, and an error never grants", async () => {
    const dynamicTools = [
      { type: "function", name: "lookup", description: "Looks up", inputSchema: { type: "object" } },
    ];
    const session = await shared.session(thread({ dynamicTools }));
    const answers = [
      () => ({ success: true, contentItems: [{ type: "inputText", text: "Found it" }] }),
      () => ({ decision: "accept" }),
      () => Promise.reject({ code: -1, message: "No" }),
    ];
    shared.agent.handlers[CALLBACK] = () => answers.shift()();
    shared.model.script(
      call("lookup", { key: 1 }),
      patch("*** Add File: yes\n+x"),
      patch("*** Add File: no\n+x"),
      say("Done"),
    );
    await session.prompt("Go");
    expect(shared.agent.asked[0].params).toMatchObject({
      version: 1,
      sessionId: session.id,
      method: "item/tool/call",
      params: { tool: "lookup", arguments: { key: 1 } },
    });
    expect(session.view.outputOf(session.view.toolList[0])).toBe("Found it");
    expect(["yes", "no"].filter((name) => existsSync(join(session.cwd, name)))).toEqual(["yes"]);
  });

  test.each(["thread/rollback", "thread/revert"])("%s rebuilds the transcript between two markers", async (method) => {
    const session = await shared.session();
    shared.model.script(say("One"), hang("Two"), say("Three"));
    await session.prompt("First");
    const second = session.prompt("Second");
    await session.until((view) => view.answer.endsWith("Two"));
    const params = { numTurns: 1, beforeTurnId: shared.agent.notifications("_codex/event").at(-1).params.turn.id };
    await expect(pass(session, method, params)).rejects.toThrow("between turns");
    session.cancel();
    await second;

    const start = shared.agent.frames.length;
    await pass(session, method, params);
    const frames = shared.agent.frames
      .slice(start)
      .map(({ params }) => params?.phase ?? [params?.update?.content].flat()[0]?.text)
      .filter(Boolean);
    expect(frames).toEqual(["start", "First", "One", "complete"]);
    expect(shared.agent.notifications("_codex/sessionReset").at(-1)).toMatchObject({
      sessionId: session.id,
      revision: 1,
      reason: method,
    });
    await session.prompt("Third");
    expect(shared.model.requests.at(-1).userTexts.slice(-2)).toEqual(["First", "Third"]);
  });

  test("context rollover keeps the session and its transcript", async () => {
    const session = await shared.session(thread({ config: { model_auto_compact_token_limit: 105 } }));
    const resets = shared.agent.notifications("_codex/sessionReset").length;
    shared.model.script(say("One"), say("A summary"), say("Two"));
    await session.prompt("First");
    await session.prompt("Second");
    const compactions = version === 2 ? session.view.of("compaction_update") : session.view.toolList;
    expect(compactions.at(-1)).toMatchObject({ status: "completed" });
    await shared.agent.resume(session, { replay: true });
    expect([session.view.texts("user"), session.view.answer]).toEqual([["First", "Second"], "One|Two"]);
    expect(shared.agent.notifications("_codex/sessionReset")).toHaveLength(resets);
  });

  test.each([
    ["the callback", { serverRequests: true }, Object.values(ANSWERS).map((result) => ({ result }))],
    ["nobody", {}, [{ error: {} }, { error: {} }, { error: {} }]],
  ])(
    "secret questions, rich forms and attestation go to %s, and newer Codex frames do no harm",
    async (_, codex, replies) => {
      const ids = { threadId: "$thread", turnId: "$turn", itemId: "new" };
      const secret = { id: "pin", header: "PIN", question: "PIN?", isOther: false, isSecret: true, options: null };
      const requestedSchema = { type: "object", properties: { code: { type: "string", pattern: "^a" } } };
      const frames = [
        { id: "1", method: "item/tool/requestUserInput", params: { ...ids, questions: [secret] } },
        {
          id: "2",
          method: "mcpServer/elicitation/request",
          params: { ...ids, serverName: "s", mode: "form", message: "Code?", requestedSchema },
        },
        { id: "3", method: "attestation/generate", params: {} },
        { method: "item/started", params: { ...ids, item: { type: "hologram", id: "new" } } },
        { method: "item/hologram/delta", params: ids },
        { method: "item/completed", params: { ...ids, item: { type: "hologram", id: "new" } } },
        { method: "future/event" },
      ];
      const capabilities = { elicitation: { form: {} }, ...declaring(codex) };
      const { agent, model, recorded } = await startMeddledAgent(
        version,
        { after: { "turn/started": frames } },
        { capabilities, args: ["--allow-host-methods"] },
      );
      agent.handlers[CALLBACK] = ({ method }) => ANSWERS[method];
      const session = await agent.newSession();
      const answered = deferred();
      model.script(waitFor(answered.promise), say("Done"));
      const ended = session.prompt("Go");
      await expect.poll(() => recorded().sort((a, b) => a.id - b.id)).toMatchObject(replies);
      answered.resolve();
      expect([(await ended).stopReason, session.view.answer, agent.askedFor("elicitation/create")]).toEqual([
        "end_turn",
        "Done",
        [],
      ]);
      expect(agent.stderr).not.toContain(" error ");
    },
  );
});
