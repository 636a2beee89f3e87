import { say } from "codex-bridge/testing";
import { expect, test } from "vitest";
import { inBothVersions, profileFor, sharedAgent, spawnAgent } from "./harness/index.js";

const info = { name: "test", version: "1" };

test("initialize picks the highest version not above the request, and can be tried again", async () => {
  const agent = spawnAgent(2, await profileFor());
  expect(await agent.refusal("initialize", { protocolVersion: 0, info })).toMatchObject({
    code: -32022,
    data: { requested: 0, supported: [1, 2] },
  });
  expect(await agent.refusal("initialize", { protocolVersion: "2", info })).toMatchObject({ code: -32602 });
  const { protocolVersion, capabilities } = await agent.request("initialize", { protocolVersion: 65535, info });
  expect(protocolVersion).toBe(2);
  expect(JSON.stringify({ ...capabilities, _meta: undefined })).not.toMatch(/true|false/);
});

test("version 2 in a version 1 body gets version 1, and an extra top-level field is ignored", async () => {
  const agent = spawnAgent(1, await profileFor());
  agent.write({ id: "a", type: "x", method: "initialize", params: { protocolVersion: 2, clientCapabilities: {} } });
  const { result } = await agent.until(() => agent.frames[0]);
  expect(result).toMatchObject({
    protocolVersion: 1,
    agentInfo: { name: "codex-bridge" },
    _meta: { steering: { supported: true } },
  });
  expect(result.agentCapabilities).toMatchObject({
    loadSession: true,
    sessionCapabilities: { list: {}, resume: {}, close: {} },
  });
});

inBothVersions("the connection", (version) => {
  const shared = sharedAgent(version, { args: ["--max-frame-bytes", String(32 << 20)] });

  /** The next frame that answers no request of the harness's own. */
  async function answerTo(bytes) {
    const { agent } = shared;
    const start = agent.frames.length;
    for (const piece of [bytes].flat()) await new Promise((resolve) => agent.child.stdin.write(piece, resolve));
    return agent.until(() => agent.frames.slice(start).find((frame) => !frame.method));
  }

  test("before initialize nothing is served or sent; afterwards it can be repeated until another request comes", async () => {
    const agent = spawnAgent(version, shared.profile);
    agent.write({ method: "session/cancel", params: { sessionId: "x" } });
    expect((await agent.refusal("session/list")).code).toBe(-32600);
    expect(agent.frames).toHaveLength(1);
    await agent.initialize();
    await agent.initialize();
    await agent.request("session/list");
    await expect(agent.initialize()).rejects.toMatchObject({ code: -32600 });
  });

  test.each([
    ["malformed JSON", "{nope", -32700, null],
    ["a number", "42", -32600, null],
    ["an object that is no request", '{"hello":1}', -32600, null],
    ["a batch", '[{"jsonrpc":"2.0","id":"b","method":"session/list","params":{}}]', -32600, null],
    ["a request without jsonrpc", '{"id":"j","method":"session/list"}', -32600, "j"],
    ["an unknown method", '{"jsonrpc":"2.0","id":"u","method":"session/fly","params":{}}', -32601, "u"],
    ["an unknown extension", '{"jsonrpc":"2.0","id":"e","method":"_x/y"}', -32601, "e"],
    ["wrong params", '{"jsonrpc":"2.0","id":"p","method":"session/new","params":{"cwd":7}}', -32602, "p"],
    ["extreme nesting", "[".repeat(5_000_000), -32600, null],
    ["a frame above the limit", "x".repeat(33 << 20), -32600, null],
  ])("%s earns its error, and the connection lives", async (_, line, code, id) => {
    expect(await answerTo(`${line}\n`)).toMatchObject({ id, error: { code } });
    expect(await shared.agent.request("auth/status")).toEqual({ state: "not_required" });
  });

  test("a frame above the limit is refused before it ends", async () => {
    expect((await answerTo("x".repeat(33 << 20))).error.message).toContain("--max-frame-bytes");
    shared.agent.child.stdin.write("and the rest\n");
    expect(await shared.agent.request("auth/status")).toEqual({ state: "not_required" });
  });

  test("stray responses, notifications and cancellations are ignored", async () => {
    const { agent } = shared;
    await agent.until(() => agent.notifications("_auth/status_update").length);
    const start = agent.frames.length;
    agent.write({ id: 9999, result: {} });
    agent.write({ method: "_x/note" });
    agent.write({ method: "session/cancel", params: { sessionId: "unknown" } });
    agent.write({ method: "$/cancel_request", params: { requestId: 9999 } });
    const request = agent.request("session/list");
    agent.write({ method: "$/cancel_request", params: { requestId: request.id } });
    await request;
    expect(agent.frames.slice(start)).toHaveLength(1);
  });

  test("a BOM, CRLF, blank lines, a split character, U+2028 and lone surrogates all work", async () => {
    const session = await shared.session({
      systemPrompt: { mode: "append", content: [{ type: "text", text: "half \udc00" }] },
    });
    shared.model.script(say("é\u2028😀"));
    const params = { sessionId: session.id, prompt: [{ type: "text", text: "😀\u2028\ud83d!" }] };
    const bytes = Buffer.from(
      `\ufeff\r\n\n${JSON.stringify({ jsonrpc: "2.0", id: "odd", method: "session/prompt", params })}\r\n`,
    );
    const cut = bytes.indexOf("😀") + 2;
    shared.agent.methodsOfRawRequests.odd = "session/prompt";
    expect((await answerTo([bytes.subarray(0, cut), bytes.subarray(cut)])).error).toBeUndefined();
    await session.until((view) => view.answer === "é\u2028😀");
    expect(shared.model.requests[0].userTexts.at(-1)).toBe("😀\u2028\ufffd!");
    expect(await session.request("session/set_title", { title: "a\ud800" })).toEqual({ title: "a\ufffd" });
  });
});
