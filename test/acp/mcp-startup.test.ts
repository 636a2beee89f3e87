import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { say } from "codex-bridge/testing";
import { expect, test } from "vitest";
import { codexPid, inBothVersions, MCP_SERVER, startAgent, stdioServer, untilCodexIsUp } from "./harness/index.js";

const FOR_GOOD = ["--delay", "600000"];
const stuck = { command: process.execPath, args: [MCP_SERVER, ...FOR_GOOD], startup_timeout_sec: 600 };
// This model is told of MCP tools with each request.
const config = { model: "gpt-6.3-astra", mcp_servers: { stuck } };
const offers = (request, name) => JSON.stringify(request.body).includes(`mcp__${name}`);

inBothVersions("MCP servers that start slowly", (version) => {
  const slow = (name) => stdioServer(version, name, { args: ["--delay", "2500"] });
  const never = () => stdioServer(version, "never", { args: FOR_GOOD, _meta: { startup_timeout_sec: 600 } });

  async function start(options = {}) {
    const started = await startAgent(version, { config, ...options });
    started.model.fallback = say("Done");
    return started;
  }

  test("a turn waits for the client's, but not for the user's, after each load", async () => {
    const { agent, model } = await start();
    const session = await agent.newSession({ mcpServers: [slow("first")] });
    const expectOffered = async (name) => {
      expect((await session.prompt("Go")).stopReason).toBe("end_turn");
      expect([offers(model.requests.at(-1), name), offers(model.requests.at(-1), "stuck")]).toEqual([true, false]);
    };
    await expectOffered("first");
    await agent.resume(session, { mcpServers: [slow("second")] });
    await expectOffered("second");
    const killed = codexPid(agent);
    process.kill(killed, "SIGKILL");
    await expect.poll(() => codexPid(agent)).not.toBe(killed);
    await untilCodexIsUp(agent);
    await expectOffered("second");
  });

  test("a goal waits too, and the user's setting does not shorten the wait", async () => {
    const { agent, model } = await start({ config: { ...config, mcp_optional_startup_grace_ms: 100 } });
    const session = await agent.newSession({ mcpServers: [slow("given")] });
    const pursued = session.prompt("/goal Tidy up");
    await expect.poll(() => model.requests.length).toBeGreaterThan(0);
    await session.prompt("/goal clear");
    await pursued;
    expect(offers(model.requests[0], "given")).toBe(true);
  });

  test("/goal pause ends a goal's wait, and keeps its objective", async () => {
    const { agent, model } = await start();
    const session = await agent.newSession({ mcpServers: [never()] });
    const pursued = session.prompt("/goal Tidy up");
    await session.request("session/status");
    await Promise.all([pursued, session.prompt("/goal pause")]);
    await expect.poll(() => session.view.texts("agent")).toEqual(Array(2).fill("Goal (paused): Tidy up"));
    expect(model.requests).toEqual([]);
  });

  test("a review waits too", async () => {
    const { agent, model } = await start();
    const session = await agent.newSession({ mcpServers: [slow("given")] });
    await session.prompt("/review the parser");
    expect(offers(model.requests[0], "given")).toBe(true);
  });

  test("they are still offered after a rollback", async () => {
    const { agent, model } = await start({ capabilities: { _meta: { codex: { version: 1, sessionReset: true } } } });
    const session = await agent.newSession({ mcpServers: [slow("given")] });
    await session.prompt("One");
    await session.prompt("Two");
    const params = { threadId: session.id, numTurns: 1 };
    await session.request("_codex/request", { version: 1, method: "thread/rollback", params });
    await session.prompt("Three");
    expect(model.requests.at(-1).userTexts.slice(-2)).toEqual(["One", "Three"]);
    expect(offers(model.requests.at(-1), "given")).toBe(true);
  });

  test("the wait may outlast a request's time limit, and prompts keep their order", async () => {
    const { agent, model } = await start({ args: ["--request-timeout-seconds", "5"] });
    await untilCodexIsUp(agent);
    const session = await agent.newSession({
      mcpServers: [stdioServer(version, "given", { args: ["--delay", "6000"] })],
    });
    const ends = await Promise.all([session.prompt("One"), session.prompt("Two")]);
    expect(ends.map(({ stopReason }) => stopReason)).toEqual(["end_turn", "end_turn"]);
    expect(offers(model.requests[0], "given")).toBe(true);
    expect(model.requests.at(-1).userTexts.slice(-2)).toEqual(["One", "Two"]);
  });

  test("the wait holds up no command, and ends on a cancel, a crash or a close", async () => {
    const { agent, model } = await start();
    const session = await agent.newSession({ mcpServers: [never()] });
    const interrupted = async (interrupt) => {
      const ended = session.prompt("Go");
      await session.request("session/status");
      await interrupt();
      return (await ended).stopReason;
    };
    expect((await session.prompt("/status")).stopReason).toBe("end_turn");
    expect(await interrupted(() => session.cancel())).toBe("cancelled");
    expect(await interrupted(() => process.kill(codexPid(agent), "SIGKILL"))).toBe("error");
    expect(await interrupted(() => session.close())).toBe("cancelled");
    expect(model.requests).toEqual([]);
  });

  test("/mcp does not wait for the user's either", async () => {
    const { agent } = await start();
    const session = await agent.newSession();
    expect((await session.prompt("/mcp")).stopReason).toBe("end_turn");
    expect(session.view.answer).toMatch(/^- stuck \((starting|not started)\)/);
  });

  test("a server whose tools Codex knows is offered without being started", async () => {
    const { agent, model, profile } = await start();
    const mark = join(profile.root, "started");
    const mcpServers = [stdioServer(version, "known", { args: ["--mark", mark] })];
    await (await agent.newSession({ mcpServers })).prompt("Go");
    rmSync(mark);
    await (await agent.newSession({ mcpServers })).prompt("Go");
    expect([offers(model.requests.at(-1), "known"), existsSync(mark)]).toEqual([true, false]);
  });
});
