import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { connect } from "codex-bridge";
import { createTestProfile, hang, say, waitFor } from "codex-bridge/testing";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { endlessCommand, gate, nextEvent, ownClient } from "./harness.js";
import { cuttingProxy, listeningCodex } from "./remote.js";

let profile, model, server, codex, elsewhere;
beforeAll(async () => {
  profile = await createTestProfile({ config: { sandbox_mode: "danger-full-access" } });
  model = profile.model;
  server = await listeningCodex(profile);
  [codex, elsewhere] = await Promise.all([connect({ url: server.url }), connect({ env: profile.env })]);
});
beforeEach(() => model.reset());
afterEach(() => void vi.useRealTimers());
afterAll(async () => {
  await Promise.all([codex.close(), elsewhere.close()]);
  await server.close();
  await profile.close();
});

const controlTheClock = () => vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"], shouldAdvanceTime: true });
const passTheTimeout = () => vi.advanceTimersByTime(60_000);

async function usedThread(client = codex) {
  const thread = await client.startThread({ cwd: profile.workspace });
  model.script(say("Stored"));
  await thread.run("Go");
  return thread;
}

/** A required MCP server, which keeps a thread from opening until it is released. */
async function slowMcpServer() {
  const [reached, released] = [gate(), gate()];
  const http = createServer(async (request, response) => {
    if (request.method !== "POST") return void response.writeHead(405).end();
    const { id, params } = await json(request);
    if (id === undefined) return void response.writeHead(202).end();
    reached.open();
    await released.opened;
    const serverInfo = { name: "slow", version: "1" };
    const result = { protocolVersion: params?.protocolVersion, capabilities: {}, serverInfo, tools: [] };
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ jsonrpc: "2.0", id, result }));
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => http.close().closeAllConnections());
  const config = { mcp_servers: { slow: { url: `http://127.0.0.1:${http.address().port}/`, required: true } } };
  return { config, reached: reached.opened, release: released.open };
}

describe.each(["timeout", "abort"])("after the %s of its call", (how) => {
  async function giveUp(open) {
    const [mcp, controller] = [await slowMcpServer(), new AbortController()];
    controlTheClock();
    const opening = open({ config: mcp.config, signal: controller.signal });
    await mcp.reached;
    if (how === "timeout") passTheTimeout();
    else controller.abort({ code: "abort" });
    await expect(opening).rejects.toMatchObject({ code: how });
    return mcp;
  }

  test.each(["startThread", "resumeThread", "forkThread"])("what %s opens late is let go", async (method) => {
    const stored = await usedThread(elsewhere);
    await stored.close();
    const mcp = await giveUp((options) => codex[method](...(method === "startThread" ? [] : [stored.id]), options));
    const closed = nextEvent(codex, "thread/closed");
    mcp.release();
    await closed;
    expect((await codex.request("thread/loaded/list", {})).data).toEqual([]);
  });

  test("a second resume gets a thread that stays open, with its own options", async () => {
    const stored = await usedThread(elsewhere);
    await stored.close();
    const mcp = await giveUp((options) => codex.resumeThread(stored.id, options));
    const second = codex.resumeThread(stored.id, { permissions: ":read-only" });
    mcp.release();
    await using thread = await second;
    model.script(say("Open"));
    expect((await thread.run("Go")).text).toBe("Open");
    expect(thread.settings.sandboxPolicy.type).toBe("readOnly");
    expect((await codex.request("mcpServerStatus/list", { threadId: thread.id })).data).toEqual([]);
  });
});

test("an aborted resume leaves another client's turn running", async () => {
  await using thread = await usedThread();
  const answer = gate();
  model.script(waitFor(answer.opened), say("Finished"));
  const result = thread.run("Go");
  const [visitor, controller] = [await ownClient({ url: server.url }), new AbortController()];
  const visit = visitor.resumeThread(thread.id, controller);
  controller.abort("Enough");
  await expect(visit).rejects.toBe("Enough");
  // This waits until the first visit has been cleared away.
  await visitor.resumeThread(thread.id);
  answer.open();
  expect(await result).toMatchObject({ status: "completed", text: "Finished" });
});

test.each(["is late", "is lost"])("a turn whose start times out, as the reply %s, is stopped whole", async (fate) => {
  const proxy = await cuttingProxy(server.url);
  onTestFinished(proxy.close);
  const client = await ownClient({ url: proxy.url, recover: true });
  await using thread = await usedThread(client);
  const [command, delivery] = [endlessCommand(profile), gate()];
  model.script(command.step, say("Next"));
  if (fate === "is late") proxy.delay = (direction) => direction === "toClient" && delivery.opened;
  else proxy.losing.toClient = true;
  controlTheClock();
  const result = thread.run("Go");
  await command.started();
  proxy.losing.toServer = fate === "is lost";
  passTheTimeout();
  await expect(result).rejects.toMatchObject({ code: "timeout" });
  const retry = thread.run("Again");
  if (fate === "is late") delivery.open();
  else proxy.cut();
  expect((await retry).text).toBe("Next");
  await expect.poll(command.isRunning).toBe(false);
});

describe("an active goal", () => {
  async function pursuingAGoal(client = codex) {
    const thread = await usedThread(client);
    model.script(hang("Working"));
    const working = nextEvent(thread, "item/agentMessage/delta");
    await codex.request("thread/goal/set", { threadId: thread.id, objective: "Tidy up" });
    await working;
    const status = async () => (await codex.request("thread/goal/get", { threadId: thread.id })).goal.status;
    return { thread, status };
  }

  test("is paused by a resume, which starts no turn", async () => {
    const { thread, status } = await pursuingAGoal();
    await thread.close();
    expect(await status()).toBe("active");
    model.reset();
    await using resumed = await elsewhere.resumeThread(thread.id);
    expect(await status()).toBe("paused");
    model.script(say("Asked"));
    expect((await resumed.run("Go")).text).toBe("Asked");
    expect(model.requests).toHaveLength(1);
  });

  test("that was interrupted is not taken up again by a reconnect", async () => {
    const proxy = await cuttingProxy(server.url);
    onTestFinished(proxy.close);
    const client = await ownClient({ url: proxy.url, recover: true });
    const { thread, status } = await pursuingAGoal(client);
    await thread.interrupt();
    proxy.cut();
    await nextEvent(client, "sdk/reconnectSucceeded");
    expect([await status(), thread.activeTurn, model.requests.length]).toEqual(["paused", undefined, 2]);
  });

  test("is left alone while another client or process has the thread, or it is archived", async () => {
    const { thread, status } = await pursuingAGoal();
    await expect(elsewhere.resumeThread(thread.id)).rejects.toThrow(/active writer/);
    await (await ownClient({ url: server.url })).resumeThread(thread.id);
    expect(await status()).toBe("active");
    await codex.request("thread/archive", { threadId: thread.id });
    await thread.close();
    await expect(elsewhere.resumeThread(thread.id)).rejects.toThrow(/is archived/);
  });
});
