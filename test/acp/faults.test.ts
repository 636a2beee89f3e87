import { once } from "node:events";
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fail, hang, run, say } from "codex-bridge/testing";
import { expect, test } from "vitest";
import {
  codexPid,
  descendantsOf,
  inBothVersions,
  isAlive,
  profileFor,
  read,
  sharedAgent,
  startAgent,
  startMeddledAgent,
  stdioServer,
  untilCodexIsUp,
  WRITABLE,
} from "./harness/index.js";

const WITHOUT_NETWORK = ["unshare", "--map-root-user", "--net"];

const sleeper = (agent) => descendantsOf(agent.child.pid).find(({ command }) => command === "sleep 300");

inBothVersions("faults", (version) => {
  const shared = sharedAgent(version, { config: WRITABLE });

  async function usedSession(agent = shared.agent) {
    const session = agent === shared.agent ? await shared.session() : await agent.newSession();
    await session.set("mode", "read-only");
    await session.set("reasoning_effort", "high");
    agent.profile.model.script(say("Before"));
    await session.prompt("Remember this");
    return session;
  }

  /** The next prompt works, with the session's history and settings. */
  async function expectIntact(session) {
    const { model } = session.agent.profile;
    model.reset();
    model.script(run("touch w"), say("After"));
    expect((await session.prompt("Next")).stopReason).toBe("end_turn");
    expect(model.requests).toHaveLength(2);
    expect(model.requests[0].userTexts).toContain("Remember this");
    expect(model.requests[0].userTexts.filter((text) => text === "Go").length).toBeLessThan(2);
    expect(model.requests[0].body.reasoning.effort).toBe("high");
    expect(existsSync(join(session.cwd, "w"))).toBe(false);
  }

  async function killCodex(agent) {
    const logged = agent.stderr.length;
    process.kill(codexPid(agent), "SIGKILL");
    // A dying process keeps its pipes for a moment, in which the agent cannot know.
    await expect.poll(() => agent.stderr.slice(logged)).toContain("SIGKILL");
  }

  test("Codex is killed when idle", async () => {
    const [session, unused] = [await usedSession(), await shared.session()];
    await unused.set("reasoning_effort", "low");
    await killCodex(shared.agent);
    await expectIntact(session);
    shared.model.script(say("First"));
    expect((await unused.prompt("Go")).stopReason).toBe("end_turn");
  });

  test.each([
    ["mid-answer", hang("Half"), (session) => session.view.answer.endsWith("Half")],
    ["during a command", run("sleep 300"), (session) => session.view.toolList.length > 0],
    ["during an approval", run("touch late", { escalate: "Why not" }), (session) => session.agent.asked.length > 0],
  ])("Codex is killed %s", async (_, step, hasBegun) => {
    const session = await usedSession();
    shared.model.script(step);
    const ended = session.prompt("Go");
    await session.until(() => hasBegun(session));
    await killCodex(shared.agent);
    expect(await ended).toMatchObject({
      stopReason: "error",
      error: { message: expect.stringMatching(/^Codex was ended by SIGKILL\. .*new Codex/) },
    });
    expect(session.view.toolList.filter(({ status }) => status !== "failed")).toEqual([]);
    for (const request of shared.agent.asked) {
      await session.until(() => request.withdrawn);
      shared.agent.write({ id: request.id, result: { outcome: { outcome: "selected", optionId: "allow_once" } } });
    }
    await expectIntact(session);
    expect(existsSync(join(session.cwd, "late"))).toBe(false);
  });

  test("a frozen Codex does not hold up a cancel until it answers", async () => {
    const { agent, model } = await startAgent(version, { args: ["--request-timeout-seconds", "600"] });
    const session = await usedSession(agent);
    model.script(run("sleep 300"));
    const ended = session.prompt("Go");
    await session.until((view) => view.toolList.length > 0);
    const frozen = codexPid(agent);
    process.kill(frozen, "SIGSTOP");
    session.cancel();
    expect((await ended).stopReason).toBe("cancelled");
    await expectIntact(session);
    expect([isAlive(frozen), sleeper(agent)]).toEqual([false, undefined]);
  });

  test.each([
    ["/rename Later", "thread/name/set"],
    ["/mcp", "mcpServerStatus/list"],
    ["/goal clear", "thread/goal/clear"],
  ])("a cancel does not wait for Codex to answer %s", async (command, method) => {
    const args = ["--request-timeout-seconds", "600"];
    const { agent, recorded } = await startMeddledAgent(version, { answer: { [method]: {} } }, { args });
    const session = await usedSession(agent);
    const ended = session.prompt(command);
    await expect.poll(recorded).toMatchObject([{ method }]);
    session.cancel();
    expect((await ended).stopReason).toBe("cancelled");
    await expectIntact(session);
  });

  test("a replay that fails has no end marker, and leaves the session as it was", async () => {
    const answer = { "thread/items/list": { error: { code: -32603, message: "Unreadable" } } };
    const { agent } = await startMeddledAgent(version, { answer });
    const session = await usedSession(agent);
    await expect(agent.resume(session, { replay: true })).rejects.toThrow("Unreadable");
    await expectIntact(session);
    expect(session.view.of("replay_complete")).toEqual([]);
    expect(session.view.texts("user")).toEqual(version === 2 ? ["Next"] : []);
  });

  test("a replay that waits for Codex does not hold up another session's events or cancel", async () => {
    const { agent, model, recorded } = await startMeddledAgent(version, { answer: { "thread/items/list": {} } });
    const [replaying, other] = [await usedSession(agent), await usedSession(agent)];
    agent.resume(replaying, { replay: true }).catch(() => {});
    await expect.poll(recorded).toHaveLength(1);
    model.script(hang("Half"));
    const ended = other.prompt("Go");
    await other.until((view) => view.answer.endsWith("Half"));
    other.cancel();
    expect([(await ended).stopReason, replaying.view.updates]).toEqual(["cancelled", []]);
    await expectIntact(other);
  });

  test("200 MB without a newline is refused once, and so are other bad frames", async () => {
    const session = await usedSession();
    const { agent } = shared;
    const start = agent.frames.length;
    const megabyte = Buffer.alloc(1 << 20, "x");
    for (let count = 0; count < 200; count++)
      await new Promise((resolve) => agent.child.stdin.write(megabyte, resolve));
    await agent.until(() => agent.frames.length > start);
    agent.child.stdin.write(`\n${"[".repeat(5_000_000)}\n{nope\n`);
    await expectIntact(session);
    expect(agent.frames.slice(start).flatMap(({ error }) => error?.code ?? [])).toEqual([-32600, -32600, -32700]);
  });

  test("--request-timeout-seconds ends a request that Codex does not answer", async () => {
    const { agent } = await startAgent(version, { profile: shared.profile, args: ["--request-timeout-seconds", "5"] });
    await untilCodexIsUp(agent);
    process.kill(codexPid(agent), "SIGSTOP");
    expect((await agent.refusal("session/list")).message).toBe("Codex did not answer thread/list within 5 s.");
  });

  test.each([
    ["stdin closes", (agent) => agent.child.stdin.end()],
    [
      "stdout breaks",
      (agent) => agent.child.stdout.destroy() && agent.write({ id: "x", method: "auth/status", params: {} }),
    ],
    ["SIGTERM", (agent) => agent.child.kill("SIGTERM")],
    ["SIGKILL", (agent) => agent.child.kill("SIGKILL")],
  ])("%s during a command leaves no process", async (_, leave) => {
    const { agent, model } = await startAgent(version, {
      profile: shared.profile,
      env: { INITIAL_AGENT_MODE: "agent-full-access" },
    });
    const session = await agent.newSession();
    model.script(run("sleep 300"));
    session.prompt("Go");
    await expect.poll(() => sleeper(agent)).toBeDefined();
    const processes = descendantsOf(agent.child.pid);
    const exited = once(agent.child, "exit");
    leave(agent);
    await exited;
    await expect.poll(() => processes.filter(({ pid }) => isAlive(pid))).toEqual([]);
  });

  test("a client that stops reading during 100,000 deltas loses nothing", async () => {
    const session = await usedSession();
    // More text than the agent holds back, so that it has to stop reading from Codex and start again.
    const pieces = Array.from({ length: 100_000 }, (_, index) => `${index}`.padEnd(60));
    shared.model.script(say(pieces));
    shared.agent.child.stdout.pause();
    const ended = session.prompt("Go");
    await sleep(5_000);
    shared.agent.child.stdout.resume();
    expect((await ended).stopReason).toBe("end_turn");
    expect(session.view.texts("agent").at(-1) === pieces.join("")).toBe(true);
    await expectIntact(session);
  });

  test("a session that floods and replays does not hold up another's events or cancel", async () => {
    const [flooding, other] = [await usedSession(), await usedSession()];
    function* endless() {
      for (;;) yield "flood ";
    }
    shared.model.script(say(endless(), { intervalMs: 1 }), hang("Half"));
    const flooded = flooding.prompt("Flood");
    await flooding.until((view) => view.answer.includes("flood"));
    const ended = other.prompt("Go");
    const replayed = shared.agent.resume(flooding, { replay: true });
    await other.until((view) => view.answer.endsWith("Half"));
    other.cancel();
    expect((await ended).stopReason).toBe("cancelled");
    await replayed;
    const length = flooding.view.answer.length;
    await flooding.until((view) => view.answer.length > length);
    expect(flooding.view.texts("agent").sort()).toEqual(["Before", expect.stringMatching(/^(flood )+$/)]);
    flooding.cancel();
    await (version === 1 ? flooded : flooding.until((view) => view.updates.at(-1).stopReason === "cancelled"));
    await expectIntact(flooding);
  });

  test.each([
    ["a syntax error", 'model = "x"\ntoken = sk-planted-secret\n', /config\.toml:2:\d+/],
    ["a wrong type", 'model = "x"\n\nmcp_servers = "sk-planted-secret"\n', /config\.toml:3:\d+/],
  ])(
    "%s in config.toml is answered with its place, and mending it needs no restart",
    { tags: ["network-namespace"] },
    async (_, broken, place) => {
      const profile = await profileFor();
      const good = read(profile.codexHome, "config.toml");
      writeFileSync(join(profile.codexHome, "config.toml"), broken);
      // Codex runs on its defaults while the file is broken, and those are not offline.
      const { agent } = await startAgent(version, { profile, launcher: WITHOUT_NETWORK });
      const { code, message } = await agent.refusal("session/new", { cwd: profile.workspace, mcpServers: [] });
      expect([code, message]).toEqual([-32603, expect.stringMatching(place)]);
      expect(message + agent.stderr).not.toContain("planted-secret");
      writeFileSync(join(profile.codexHome, "config.toml"), good);
      expect((await agent.newSession()).values.model).toBe("gpt-5.5");
    },
  );

  test("a missing or too old Codex is answered with the cause", async () => {
    const missing = await startAgent(version, { profile: shared.profile, args: ["--codex-path", "/no/such/codex"] });
    await expect(missing.agent.newSession()).rejects.toThrow("Could not start Codex at /no/such/codex");
    expect(await missing.agent.request("auth/status")).toEqual({ state: "unknown" });
    const old = await startMeddledAgent(version, {
      answer: { initialize: { result: { userAgent: "codex-bridge/0.99.0 (Linux)" } } },
    });
    await expect(old.agent.newSession()).rejects.toThrow("Codex 0.99.0 is too old");
  });

  test("logs go to APP_SERVER_LOGS, and hold no secret even at debug level", async () => {
    const profile = await profileFor();
    const logs = join(profile.root, "new logs");
    const env = { APP_SERVER_LOGS: logs, CODEX_API_KEY: "planted-key", RUST_LOG: "info" };
    const { agent, model } = await startAgent(version, { profile, env, args: ["--log-level", "debug"] });
    await agent.request(version === 2 ? "auth/login" : "authenticate", { methodId: "api-key" });
    const leaky = {
      ...stdioServer(version, "leaky", { env: { TOKEN: "planted-env" } }),
      command: "/bin/sh",
      args: ["-c", 'echo "$TOKEN" >&2'],
    };
    const web = {
      type: "http",
      name: "web",
      url: `${model.url}/mcp?key=planted-query`,
      headers: [{ name: "X-Key", value: "planted-header" }],
    };
    const session = await agent.newSession({ mcpServers: [leaky, web] });
    model.script(fail(400, "Bad key planted-key, header planted-header"));
    expect((await session.prompt("Go")).error.message).toContain("Bad key [redacted]");
    await agent.stop();

    const log = read(logs, readdirSync(logs)[0]);
    expect(log).toMatch(/debug Request session\/new.*warn MCP server/s);
    expect([agent.stderr, (log + JSON.stringify(agent.frames)).match(/.{0,80}planted.{0,80}/g)]).toEqual(["", null]);
  });
});

test.each([1, 2])("Codex unloads each of 300 sessions that are opened and closed, in v%i", async (version) => {
  const { agent } = await startAgent(version, {
    args: ["--allow-host-methods", "--max-sessions", "10"],
    capabilities: { _meta: { codex: { version: 1 } } },
  });
  const cycle = async () => {
    for (let round = 0; round < 30; round++) await (await agent.newSession()).close();
  };
  await Promise.all(Array.from({ length: 10 }, cycle));
  expect(
    (await agent.request("_codex/request", { version: 1, method: "thread/loaded/list", params: {} })).data,
  ).toEqual([]);
});
