import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { connect } from "codex-bridge";
import { call, hang, run, say, waitFor } from "codex-bridge/testing";
import { expect, onTestFinished, test } from "vitest";
import { deferred } from "../../src/base/waiting.js";
import { cuttingProxy, listeningCodex, withholdingRelay } from "../codex/remote.js";
import { descendantsOf, inBothVersions, profileFor, startAgent } from "./harness/index.js";
import { capabilities, withThread } from "./harness/rights.js";

const TOKEN = "a-capability-token";

async function remoteCodex() {
  const profile = await profileFor();
  const tokenFile = join(profile.root, "token");
  writeFileSync(tokenFile, TOKEN);
  const server = await listeningCodex(profile, undefined, [
    "--ws-auth",
    "capability-token",
    "--ws-token-file",
    tokenFile,
  ]);
  const proxy = await cuttingProxy(server.url);
  onTestFinished(() => {
    proxy.close();
    return server.close();
  });
  return { profile, proxy, args: ["--connect", proxy.url], env: { CODEX_CONNECT_TOKEN: TOKEN } };
}

/** Runs a turn that spawns a subagent after `firstSteps`, takes the connection down, and lets the subagent finish. */
async function childEndsInOutage(version, ...firstSteps) {
  const { proxy, ...options } = await remoteCodex();
  const { agent, model } = await startAgent(version, { ...options, capabilities: { subagents: {} } });
  const session = await agent.newSession();
  const finish = deferred();
  model.scriptFor(({ parentThreadId }) => parentThreadId !== undefined, waitFor(finish.promise), say("Child done"));
  const spawn = call("spawn_agent", { message: "Work" }, { namespace: "multi_agent_v1" });
  model.script(...firstSteps, spawn, say("Started"), say("Next"));
  await session.prompt("Go");
  const [id] = await session.until((view) => view.subagents.size > 0 && view.subagents.keys());
  await session.until((view) => view.subagents.get(id).state?.state === "running");
  proxy.cut({ down: true });
  finish.resolve();
  return { proxy, agent, session, id };
}

/** Ends the outage just as Codex unloads a thread whose turn has ended during it. */
async function restoreAsThreadCloses(proxy, threadId) {
  const codex = await connect({ url: proxy.target, token: TOKEN });
  await expect.poll(async () => (await codex.request("thread/loaded/list", {})).data).not.toContain(threadId);
  await codex.close();
  proxy.firstNews = { method: "thread/closed", params: { threadId } };
  proxy.restore();
}

inBothVersions("--connect", (version) => {
  test("a turn and its approval outlive cut connections, and nothing is asked or sent twice", async () => {
    const { profile, proxy, args } = await remoteCodex();
    const tokenFile = join(profile.root, "saved token");
    writeFileSync(tokenFile, `\ufeff${TOKEN}\r\n`);
    const { agent, model } = await startAgent(version, { profile, args: [...args, "--token-file", tokenFile] });
    const session = await agent.newSession();
    expect(descendantsOf(agent.child.pid)).toEqual([]);
    const [answer, finish] = [deferred(), deferred()];
    agent.handlers["session/request_permission"] = () => answer.promise;
    model.script(run("touch made", { escalate: "Needed" }), waitFor(finish.promise), say("Said while away"));
    const ended = session.prompt("Go");
    await agent.until(() => agent.asked[0]);
    proxy.cut();
    answer.resolve({ outcome: { outcome: "selected", optionId: "allow_once" } });
    await expect.poll(() => model.requests).toHaveLength(2);
    proxy.cut({ down: true });
    if (version === 2) await session.until((view) => view.state.state === "unknown");
    finish.resolve();
    await expect.poll(() => agent.stderr.split("\n").length).toBeGreaterThan(3);
    proxy.restore();

    expect((await ended).stopReason).toBe("end_turn");
    expect([session.view.answer, agent.asked.length, model.requests.length]).toEqual(["Said while away", 1, 2]);
    expect(session.view.toolList).toMatchObject([{ status: "completed" }]);
    expect(existsSync(join(session.cwd, "made"))).toBe(true);
    expect(agent.stderr).not.toContain(TOKEN);
  });

  test("what needs a shared host is refused, and a session closes even out of reach", async () => {
    const { proxy, env, ...options } = await remoteCodex();
    const { agent, model } = await startAgent(version, { ...options, env: { ...env, CODEX_API_KEY: "sk-dummy-key" } });
    await expect(agent.newSession({ mcpServers: [{ type: "acp", name: "editor", serverId: "1" }] })).rejects.toThrow(
      "--connect",
    );
    await expect(agent.newSession({ cwd: "/no/such/place" })).rejects.toThrow("does not exist");
    const login = { methodId: "api-key", _meta: { "api-key": { apiKey: "sk-dummy-key" } } };
    await expect(agent.request(version === 2 ? "auth/login" : "authenticate", login)).rejects.toThrow(
      "Sign in where it runs",
    );
    const session = await agent.newSession();
    model.script(hang("Half"));
    const ended = session.prompt("Go");
    await session.until((view) => view.answer === "Half");
    proxy.cut({ down: true });
    await session.close();
    expect((await ended).stopReason).toBe("cancelled");
  });

  test("a cancel ends the prompt even out of reach, and reaches Codex once it is back", async () => {
    const { proxy, ...options } = await remoteCodex();
    const { agent, model } = await startAgent(version, options);
    const session = await agent.newSession();
    model.script(hang("Half"), say("Next"));
    const ended = session.prompt("Go");
    await session.until((view) => view.answer === "Half");
    proxy.cut({ down: true });
    session.cancel();
    expect((await ended).stopReason).toBe("cancelled");
    expect(session.view.warnings).toContain("did not confirm");
    proxy.restore();
    expect((await session.prompt("Again")).stopReason).toBe("end_turn");
    expect(session.view.answer).toBe("Half|Next");
  });

  test("a cancel covers a prompt that was on its way into a turn as that ended", async () => {
    const { proxy, ...options } = await remoteCodex();
    const { agent, model } = await startAgent(version, options);
    const session = await agent.newSession();
    const [finish, delivery] = [deferred(), deferred()];
    model.script(waitFor(finish.promise), say("First"), say("Next"));
    const first = session.prompt("Go");
    await expect.poll(() => model.requests).toHaveLength(1);
    proxy.delay = (direction) => direction === "toServer" && delivery.promise;
    const late = session.prompt("Late");
    await session.request("session/status");
    finish.resolve();
    await first;
    session.cancel();
    await session.request("session/status");
    delivery.resolve();
    expect((await late).stopReason).toBe("cancelled");
    await session.prompt("Again");
    expect(model.requests.flatMap(({ userTexts }) => userTexts)).not.toContain("Late");
  });

  test("background work that ends during an outage is closed afterwards", async () => {
    // Codex unloads an idle thread that has lost its client, which ends this command.
    const command = run("sleep 300", { yieldMs: 250 });
    const { proxy, agent, session, id } = await childEndsInOutage(version, command);
    await expect.poll(() => agent.stderr.split("\n").length).toBeGreaterThan(3);
    proxy.restore();

    await session.until((view) => view.subagents.get(id).state.stopReason === "end_turn");
    await session.prompt("Again");
    expect(agent.viewOf(id).answer).toBe("Child done");
    expect(session.view.toolList.map(({ status }) => status)).toEqual(["failed", "completed"]);
    expect(session.view.state.background ?? []).toEqual([]);
  });

  test("background work that Codex ends as the connection returns has failed, like work that ended earlier", async () => {
    const { proxy, ...options } = await remoteCodex();
    const { agent, model } = await startAgent(version, options);
    const session = await agent.newSession();
    model.script(run("sleep 300", { yieldMs: 250 }), say("Started"), say("Next"));
    await session.prompt("Go");
    proxy.cut({ down: true });
    await restoreAsThreadCloses(proxy, session.id);

    await session.prompt("Again");
    expect(session.view.toolList).toMatchObject([{ status: "failed" }]);
    expect(session.view.state.background ?? []).toEqual([]);
  });

  test("a subagent that unloads as the connection returns keeps its answer", async () => {
    const { proxy, agent, session, id } = await childEndsInOutage(version);
    await restoreAsThreadCloses(proxy, id);

    const { stopReason } = await session.until(
      (view) => view.of("subagent_update").find(({ state }) => state?.stopReason)?.state,
    );
    expect([stopReason, agent.viewOf(id).answer]).toEqual(["end_turn", "Child done"]);
  });

  test("a session that unloads as the connection returns keeps its results", async () => {
    const { proxy, ...options } = await remoteCodex();
    const { agent, model } = await startAgent(version, options);
    const session = await agent.newSession();
    model.script(run("until [ -e go-on ]; do sleep .1; done"), say("Done"));
    const ended = session.prompt("Go");
    await session.until((view) => view.toolList.length > 0);
    proxy.cut({ down: true });
    writeFileSync(join(session.cwd, "go-on"), "");
    await restoreAsThreadCloses(proxy, session.id);

    expect([(await ended).stopReason, session.view.answer]).toEqual(["end_turn", "Done"]);
    expect(session.view.toolList).toMatchObject([{ status: "completed" }]);
  });
});

test("background work is closed in a session that cannot be resumed after an outage", async () => {
  const { proxy, ...options } = await remoteCodex();
  const { agent, model } = await startAgent(2, { ...options, capabilities });
  const session = await agent.newSession(withThread({ ephemeral: true }));
  model.script(run("sleep 300", { yieldMs: 250 }), say("Started"));
  await session.prompt("Go");
  proxy.cut({ down: true });
  await restoreAsThreadCloses(proxy, session.id);

  await session.until((view) => view.toolList[0].status === "failed");
  expect(session.view.state.background ?? []).toEqual([]);
});

test("work is unknown again when a recovery fails half way", async () => {
  const { proxy, ...options } = await remoteCodex();
  const relay = await withholdingRelay(proxy.target);
  onTestFinished(relay.close);
  proxy.target = relay.url;
  const { agent, model } = await startAgent(2, options);
  const [session, other] = [await agent.newSession(), await agent.newSession()];
  const untilState = (wanted) => session.until((view) => view.state.state === wanted);
  model.script(hang("Half"));
  const ended = session.prompt("Go");
  await session.until((view) => view.answer === "Half");
  proxy.cut({ down: true });
  await untilState("unknown");

  relay.withheld = other.id;
  proxy.restore();
  await untilState("running");
  proxy.cut({ down: true });
  await untilState("unknown");
  await session.close();
  expect((await ended).stopReason).toBe("cancelled");
});

test("a wrong token is answered with the cause, and a Unix socket needs none", async () => {
  const { profile, args } = await remoteCodex();
  const refused = await startAgent(2, { profile, args, env: { CODEX_CONNECT_TOKEN: "wrong-token" } });
  await expect(refused.agent.newSession()).rejects.toThrow(/401/);

  const server = await listeningCodex(profile, `unix://${join(profile.root, "s")}`);
  onTestFinished(() => server.close());
  const { agent, model } = await startAgent(2, { profile, args: ["--connect", server.url] });
  model.script(say("Hello"));
  const session = await agent.newSession();
  await session.prompt("Go");
  expect(session.view.answer).toBe("Hello");
});

test("a token goes over plain ws:// to another host only when that is allowed", async () => {
  const { profile, proxy, env } = await remoteCodex();
  // This address is not loopback by name, yet it reaches only this machine.
  const args = ["--connect", proxy.url.replace("127.0.0.1", "0.0.0.0")];
  await expect((await startAgent(2, { profile, env, args })).agent.newSession()).rejects.toThrow(/token/);
  const allowed = await startAgent(2, { profile, env, args: [...args, "--allow-insecure-token"] });
  expect((await allowed.agent.newSession()).values.model).toBe("gpt-5.5");
});
