import { once } from "node:events";
import { copyFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { call, hang, say } from "codex-bridge/testing";
import { expect, onTestFinished, test } from "vitest";
import {
  inBothVersions,
  MCP_SERVER,
  sharedAgent,
  startAgent,
  startMeddledAgent,
  stdioServer,
} from "./harness/index.js";

const config = {
  mcp_servers: { own: { command: process.execPath, args: [MCP_SERVER], env: { LABEL: "the user's" } } },
  mcp_optional_startup_grace_ms: 0,
};
const TOOL = { name: "whoami", inputSchema: { type: "object" }, annotations: { readOnlyHint: true } };
const said = (text) => ({ content: [{ type: "text", text }] });

/** What each server says when the model calls it, or `undefined` where the model cannot. */
async function whoAnswers(session, ...names) {
  const { model } = session.agent.profile;
  model.script(...names.map((name) => call("whoami", {}, { namespace: `mcp__${name}` })), say("Done"));
  expect((await session.prompt("Go")).stopReason).toBe("end_turn");
  return model.requests
    .at(-1)
    .toolOutputs.slice(-names.length)
    .map((output) => /I am ([^"]+)/.exec(output)?.[1]);
}

async function httpServer() {
  const server = createServer(async (request, response) => {
    const { id, method, params } = request.method === "POST" ? await json(request) : {};
    if (id === undefined) return response.writeHead(method ? 202 : 405).end();
    const results = {
      initialize: {
        protocolVersion: params?.protocolVersion,
        capabilities: { tools: {} },
        serverInfo: { name: "web", version: "1" },
      },
      "tools/list": { tools: [TOOL] },
      "tools/call": said(`I am ${request.headers["x-label"]}`),
    };
    const outcome = results[method] ? { result: results[method] } : { error: { code: -32601, message: "No" } };
    response
      .writeHead(200, { "content-type": "application/json" })
      .end(JSON.stringify({ jsonrpc: "2.0", id, ...outcome }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/mcp`;
}

function serveOverAcp(agent, onCall = () => ({ result: said("I am the editor") })) {
  agent.handlers["mcp/message"] = (request) => {
    if (request.method === "tools/call") return onCall(request);
    if (request.method === "tools/list") return { result: { resultType: "complete", tools: [TOOL] } };
    return { result: { resultType: "complete", supportedVersions: ["2026-07-28"], capabilities: { tools: {} } } };
  };
  return { type: "acp", name: "editor", serverId: "server-1" };
}

inBothVersions("MCP servers", (version) => {
  const shared = sharedAgent(version, { config });
  const stdio = (name, options?) => stdioServer(version, name, options);

  test("the client's servers join the user's, in that session only, whatever their names", async () => {
    const web = { type: "http", name: "own", url: await httpServer(), headers: [{ name: "x-label", value: "web" }] };
    const mcpServers = [stdio("My café.tools", { label: "spaced" }), stdio("My cafe tools", { label: "twin" }), web];
    const session = await shared.session({ mcpServers });
    expect(await whoAnswers(session, "own", "own_2", "My_cafe_tools", "My_cafe_tools_2")).toEqual([
      "the user's",
      "web",
      "spaced",
      "twin",
    ]);
    expect(await whoAnswers(await shared.session(), "own", "My_cafe_tools")).toEqual(["the user's", undefined]);
    await shared.agent.resume(session);
    expect(await whoAnswers(session, "own", "own_2")).toEqual(["the user's", undefined]);
  });

  test("a slow server answers in the first turn, and its timeouts are honoured", async () => {
    const { agent, model } = await startAgent(version);
    const slow = stdio("slow", { args: ["--delay", "2000"], _meta: { toolTimeoutSec: 3 } });
    const session = await agent.newSession({ mcpServers: [slow] });
    await session.set("model", "gpt-6.3-astra");
    expect(await whoAnswers(session, "slow")).toEqual(["slow"]);
    model.script(call("stall", {}, { namespace: "mcp__slow" }), say("Done"));
    await session.prompt("Go");
    expect(session.view.outputOf(session.view.toolList.at(-1))).toContain("timed out");
  });

  test("servers that exit, are missing or never start are reported, and the session works", async () => {
    const never = stdio("never", { args: ["--delay", "600000"], _meta: { startup_timeout_sec: 0.5 } });
    const session = await shared.session({
      mcpServers: [stdio("exits", { command: "/bin/false" }), stdio("missing", { command: "/no/such/server" }), never],
    });
    expect(await whoAnswers(session, "own")).toEqual(["the user's"]);
    for (const name of ["exits", "missing", "never"])
      expect(session.view.warnings).toContain(`MCP server ${name} did not start`);
  });

  test.each([
    ["two of one name", () => [stdio("a"), stdio("a")]],
    ["a bad timeout", () => [stdio("a", { _meta: { tool_timeout_sec: "soon" } })]],
  ])("%s is refused", async (_, mcpServers) => {
    expect((await shared.agent.refusal("session/new", { cwd: shared.folder(), mcpServers: mcpServers() })).code).toBe(
      -32602,
    );
  });

  test("DISABLE_MCP_CONFIG_FILTERING lets a client's server replace the user's", async () => {
    const { agent } = await startAgent(version, {
      profile: shared.profile,
      env: { DISABLE_MCP_CONFIG_FILTERING: "true" },
    });
    expect(
      await whoAnswers(await agent.newSession({ mcpServers: [stdio("own", { label: "given" })] }), "own", "own_2"),
    ).toEqual([undefined, "given"]);
  });

  test("a server over ACP gets stateless, attributed requests, without a warning", async () => {
    const session = await shared.session({ mcpServers: [serveOverAcp(shared.agent)] });
    expect(await whoAnswers(session, "editor", "own")).toEqual(["the editor", "the user's"]);
    const requests = shared.agent.askedFor("mcp/message").map(({ params }) => params);
    expect(requests.map(({ method }) => method)).toEqual(["server/discover", "tools/list", "tools/call"]);
    expect(new Set(requests.map(({ requestId }) => requestId)).size).toBe(3);
    expect(requests[0].toolCallId).toBeUndefined();
    expect(requests[2]).toMatchObject({
      serverId: "server-1",
      sessionId: session.id,
      toolCallId: session.view.toolList[0].toolCallId,
      params: { name: "whoami", _meta: { "io.modelcontextprotocol/protocolVersion": "2026-07-28" } },
    });
    expect(session.view.of("notice").filter(({ severity }) => severity !== "info")).toEqual([]);
    expect(session.view.texts("thought")).toEqual([]);
  });

  test("its errors fail the call, and a cancel withdraws the request", async () => {
    const outcomes = [
      () => ({ error: { code: -32602, message: "An MCP error" } }),
      () => Promise.reject({ code: -33002, message: "A binding error" }),
      ({ serverId, requestId, params }) => {
        const progress = { progressToken: params._meta.progressToken, progress: 1 };
        shared.agent.write({
          method: "mcp/message",
          params: { serverId, requestId, method: "notifications/progress", params: progress },
        });
        return new Promise(() => {});
      },
    ];
    const session = await shared.session({
      mcpServers: [serveOverAcp(shared.agent, (request) => outcomes.shift()(request))],
    });
    shared.model.script(...Array(3).fill(call("whoami", {}, { namespace: "mcp__editor" })));
    const ended = session.prompt("Go");
    await expect.poll(() => outcomes).toEqual([]);
    session.cancel();
    await ended;
    expect(session.view.toolList.slice(0, 2).map((tool) => session.view.outputOf(tool))).toEqual([
      expect.stringContaining("An MCP error"),
      expect.stringContaining("A binding error"),
    ]);
    await shared.agent.until(() => shared.agent.asked.at(-1).withdrawn);
  });

  test.each(["_posthog/refresh_session", "_codex/refresh_session"])(
    "%s replaces one session's servers",
    async (method) => {
      const [session, other] = [
        await shared.session({ mcpServers: [stdio("old")] }),
        await shared.session({ mcpServers: [stdio("old")] }),
      ];
      await session.set("reasoning_effort", "high");
      expect(await whoAnswers(session, "old")).toEqual(["old"]);
      shared.model.script(hang("Busy"));
      const busy = other.prompt("Go");
      await other.until((view) => view.answer === "Busy");
      expect((await other.refusal(method, { mcpServers: [] })).message).toContain("between turns");
      for (const params of [{ sessionId: session.id }, { sessionId: session.id, mcpServers: {} }, { mcpServers: [] }]) {
        expect((await shared.agent.refusal(method, params)).code).toBe(-32602);
      }

      await session.request(method, { mcpServers: [stdio("new")] });
      expect(await whoAnswers(session, "new", "old", "own")).toEqual(["new", undefined, undefined]);
      expect(shared.model.requests.at(-1).body.reasoning.effort).toBe("high");
      expect(shared.model.requests.at(-1).toolOutputs[0]).toContain("I am old");
      other.cancel();
      expect((await busy).stopReason).toBe("cancelled");
      expect(await whoAnswers(other, "old", "own")).toEqual(["old", "the user's"]);
    },
  );

  test("a failed refresh leaves the old set working, and one open session needs no id", async () => {
    const session = await shared.session({ mcpServers: [serveOverAcp(shared.agent)] });
    const refusal = await shared.agent.refusal("_posthog/refresh_session", {
      mcpServers: [stdio("broken", { command: "/bin/false" })],
    });
    expect(refusal.message).toContain("broken");
    expect(await whoAnswers(session, "editor", "own")).toEqual(["the editor", "the user's"]);
  });

  test("a server that fails after a refresh does not keep the session from loading", async () => {
    const session = await shared.session();
    const script = join(session.cwd, "server.mjs");
    copyFileSync(MCP_SERVER, script);
    await session.request("_codex/refresh_session", { mcpServers: [{ ...stdio("brief"), args: [script] }] });
    expect(await whoAnswers(session, "brief")).toEqual(["brief"]);
    rmSync(script);
    expect((await session.prompt("/mcp reconnect")).stopReason).toBe("end_turn");
    expect(await whoAnswers(session, "brief")).toEqual([undefined]);
    expect(session.view.warnings).toContain("MCP server brief did not start");
  });

  test("MCP Apps: the binding shows live and in replay, and its resource can be read", async () => {
    const extensions = { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } };
    const { agent, recorded } = await startMeddledAgent(
      version,
      { watch: ["initialize"] },
      {
        config,
        args: ["--backend-capabilities", JSON.stringify({ extensions })],
        capabilities: { _meta: { codex: { version: 1, serverRequests: true } } },
      },
    );
    const session = await agent.newSession();
    expect(recorded()).toMatchObject([{ params: { capabilities: { extensions } } }]);
    await whoAnswers(session, "own");
    const binding = {
      server: "own",
      tool: "whoami",
      mcpAppResourceUri: "ui://test/card.html",
      appContext: null,
      readOnlyHint: true,
    };
    expect(session.view.toolList[0]._meta.codex.mcpToolCall).toMatchObject(binding);
    await agent.resume(session, { replay: true });
    expect(session.view.toolList[0]._meta.codex.mcpToolCall).toMatchObject(binding);
    const params = { threadId: session.id, server: "own", uri: binding.mcpAppResourceUri };
    expect(
      (await session.request("_codex/request", { version: 1, method: "mcpServer/resource/read", params })).contents[0]
        .text,
    ).toBe("<p>card</p>");
  });
});
