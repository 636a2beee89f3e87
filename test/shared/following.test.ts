import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { connect } from "codex-bridge";
import { call, hang, patch, run, say, waitFor } from "codex-bridge/testing";
import { expect, test } from "vitest";
import { deferred } from "../../src/base/waiting.js";
import { inBothVersions } from "../acp/harness/index.js";
import { answer, sharedCodex } from "./harness.js";

const shared = sharedCodex({ sandbox_mode: "read-only", approval_policy: "on-request" });
const ASK = run("touch made", { escalate: "Needed" });

async function started(version, text, ...steps) {
  const agent = await shared.agent(version);
  const session = await agent.newSession({ cwd: shared.folder() });
  shared.model.script(...steps);
  return { agent, session, ended: session.prompt(text) };
}

inBothVersions("a shared session", (version) => {
  test.each([
    ["closes stdin", (agent) => agent.child.stdin.end()],
    ["is killed", (agent) => agent.child.kill("SIGKILL")],
  ])("waits with its approval when the agent %s, and comes back whole", async (_, leave) => {
    const steps = [say("Looking", { commentary: true }), patch("*** Add File: made\n+x"), say("Done")];
    const { agent, session } = await started(version, "Go", ...steps);
    await agent.until(() => agent.asked[0]);
    leave(agent);
    await agent.exited;

    const next = await shared.agent(version);
    const back = await next.resume(session, { replay: true });
    const request = await next.until(() => next.asked[0]);
    expect(request.toolCall.title).toContain("made");
    if (version === 2) await back.until((view) => view.state.state === "requires_action");
    answer(next, request, "allow_once");
    await back.until((view) => view.answer.includes("Done") && (version === 1 || view.state.stopReason === "end_turn"));
    expect([back.view.texts("user"), back.view.texts("agent").map((text) => text.trim())]).toEqual([
      ["Go"],
      ["Looking", "Done"],
    ]);
    expect(back.view.toolList.filter(({ kind }) => kind === "edit")).toMatchObject([{ status: "completed" }]);
    expect(existsSync(join(session.cwd, "made"))).toBe(true);
  });

  test("is joined in the middle of a command and of an answer, with nothing missing or doubled", async () => {
    let goesOn = false;
    function* pieces() {
      yield "First half, ";
      while (!goesOn) yield "";
      yield "second half";
    }
    const command = run("echo early; until [ -e go-on ]; do sleep .1; done; echo late", { yieldMs: 250 });
    const { session, ended } = await started(2, "Go", command, say(pieces(), { intervalMs: 50 }));
    await session.until((view) => view.answer === "First half, ");

    const joined = await (await shared.agent(version)).resume(session, { replay: true });
    if (version === 2) expect(joined.view.state.state).toBe("running");
    const tool = () => joined.view.toolList.find(({ kind }) => kind === "execute");
    await joined.until(() => tool()?.status === "in_progress");
    writeFileSync(join(session.cwd, "go-on"), "");
    await joined.until(() => tool().status === "completed");
    goesOn = true;
    await ended;
    await joined.until((view) => view.answer.includes("second half"));
    expect(joined.view.answer.trim()).toBe("First half, second half");
    expect(joined.view.outputOf(tool()).split("\u001bc").at(-1)).toMatch(/early\r?\nlate\r?\n$/);
  });

  test("can be steered and stopped by a client that has joined", async () => {
    const { session, ended } = await started(2, "Go", hang("Half"), hang("Steered"));
    await session.until((view) => view.answer === "Half");
    const joined = await (await shared.agent(version)).resume(session, { replay: true });
    const steered = joined.prompt("Also this");
    await session.until((view) => view.answer.endsWith("Steered"));
    joined.cancel();
    expect([(await steered).stopReason, (await ended).stopReason]).toEqual(["cancelled", "cancelled"]);
    expect(session.view.texts("user")).toEqual(["Go", "Also this"]);
    expect(joined.view.texts("user")).toEqual(version === 1 ? ["Go"] : ["Go", "Also this"]);
  });

  test("shows a watcher the prompts and settings of others, and the first answer closes the other dialog", async () => {
    const { agent, session, ended } = await started(2, "First", say("One"));
    await ended;
    const watcher = await shared.agent(version);
    const watched = await watcher.resume(session, { replay: true });
    await session.set("reasoning_effort", "high");
    await watched.until((view) => JSON.stringify(view.of("config_option_update")).includes('"currentValue":"high"'));
    shared.model.script(ASK, say("Two"));
    const second = session.prompt("Second");
    await agent.until(() => agent.asked[0]);
    answer(watcher, await watcher.until(() => watcher.asked[0]), "allow_once");
    await agent.until(() => agent.asked[0].withdrawn);
    expect((await second).stopReason).toBe("end_turn");
    await watched.until((view) => view.answer.endsWith("Two"));
    expect(watched.view.texts("user")).toEqual(["First", "Second"]);
    expect(existsSync(join(session.cwd, "made"))).toBe(true);
  });

  test.each([
    ["--shared", () => ["--shared"]],
    ["--connect", () => ["--connect", shared.url]],
  ])("gets no answer from a watcher with %s that times out, dismisses, fails or leaves", async (_, args) => {
    const { agent, session, ended } = await started(2, "Go", ASK, say("Done"));
    await agent.until(() => agent.asked[0]);
    const watcher = await shared.agent(version, { args: [...args(), "--interaction-timeout-seconds", "0.01"] });
    const replies = [
      { result: { outcome: { outcome: "cancelled" } } },
      { error: { code: -32603, message: "Broken" } },
      {},
    ];
    for (const [index, reply] of replies.entries()) {
      // Loading again asks again.
      const watched = await watcher.resume(session, { replay: true });
      const { id } = await watcher.until(() => watcher.asked[index]);
      if (reply.result ?? reply.error) watcher.write({ id, ...reply });
      await watched.request("session/status");
    }
    await watcher.stop();
    expect(agent.asked[0].withdrawn).toBe(false);
    answer(agent, agent.asked[0], "allow_once");
    expect((await ended).stopReason).toBe("end_turn");
    expect(existsSync(join(session.cwd, "made"))).toBe(true);
  });

  test("leaves another client's tool call to that client", async () => {
    const [called, result] = [deferred(), deferred()];
    const handler = () => {
      called.resolve();
      return result.promise;
    };
    await using codex = await connect({ url: shared.url });
    const cwd = shared.folder();
    const thread = await codex.startThread({
      cwd,
      tools: [{ name: "mine", description: "Mine", schema: { type: "object" }, handler }],
    });
    shared.model.script(call("mine", {}), say("Done"));
    const turn = thread.run("Go");
    await called.promise;
    const joined = await (await shared.agent(version)).resume({ id: thread.id, cwd }, { replay: true });
    await joined.request("session/status");
    result.resolve("From its owner");
    await turn;
    expect(shared.model.requests.at(-1).toolOutputs.join()).toContain("From its owner");
    expect(joined.view.warnings).not.toContain("Refused");
  });

  test("comes back with its background command and its subagent's approval", async () => {
    shared.model.scriptFor(({ parentThreadId }) => parentThreadId !== undefined, ASK, say("Child done"));
    const spawn = call("spawn_agent", { message: "Work" }, { namespace: "multi_agent_v1" });
    const { agent, session, ended } = await started(2, "Go", run("sleep 300", { yieldMs: 250 }), spawn, say("Started"));
    await Promise.all([ended, agent.until(() => agent.asked[0])]);

    const next = await shared.agent(version);
    const back = await next.resume(session, { replay: true });
    const request = await next.until(() => next.asked[0]);
    if (version === 2) expect(back.view.state.background.map(({ type }) => type)).toEqual(["terminal", "subagent"]);
    answer(next, request, "allow_once");
    await next.until(() => next.viewOf(request.params.sessionId).answer.includes("Child done"));
    expect(request.params.sessionId).not.toBe(session.id);
    await back.close();
  });

  test("is stopped by session/close", async () => {
    const { session, ended } = await started(2, "Go", hang("Half"));
    await session.until((view) => view.answer === "Half");
    await (await (await shared.agent(version)).resume(session)).close();
    expect((await ended).stopReason).toBe("cancelled");
  });

  test("is joined without the flag too, while the agent's other sessions stay private", async () => {
    const finish = deferred();
    const { session, ended } = await started(2, "Go", waitFor(finish.promise), say("Done"));
    await expect.poll(() => shared.model.requests).toHaveLength(1);
    const agent = await shared.agent(version, { args: [] });
    const joined = await agent.resume(session, { replay: true });
    finish.resolve();
    await ended;
    await joined.until((view) => view.answer.trim() === "Done" && view.warnings.includes("Codex's daemon"));

    const own = await agent.newSession({ cwd: session.cwd });
    shared.model.script(say("Private"), say("Shared"));
    await own.prompt("Mine");
    await joined.prompt("Ours");
    await session.until((view) => view.answer.endsWith("Shared"));
    const states = JSON.parse((await shared.cli(session.cwd, "sessions", "--json")).stdout);
    expect(Object.fromEntries(states.map(({ sessionId, state }) => [sessionId, state]))).toEqual({
      [own.id]: "elsewhere",
      [session.id]: "idle",
    });
  });
});

test("Zed is told that a joined turn is running, and gets an approval's reason outside the folded terminal", async () => {
  const { agent, session, ended } = await started(2, "Go", ASK);
  await agent.until(() => agent.asked[0]);
  const zed = await shared.agent(1, { clientName: "zed" });
  const joined = await zed.resume(session, { replay: true });
  const { view } = joined;
  const { toolCall } = await zed.until(() => zed.asked[0]);
  expect(toolCall.content).toMatchObject([{ content: { text: expect.stringContaining("Needed") } }]);
  expect(view.rows.map(({ title }) => title).join()).toContain("while Codex was working");
  await joined.prompt("/stop");
  expect([(await ended).stopReason, view.answer]).toEqual(["cancelled", expect.stringContaining("Stopped the turn")]);
});

test("sessions lists this folder's, with what each is doing", async () => {
  const { agent, session: waiting } = await started(2, "Wait \u001b[31mhere", ASK);
  await agent.until(() => agent.asked[0]);
  const { cwd } = waiting;
  const [running, elsewhere] = [await agent.newSession({ cwd }), await agent.newSession({ cwd: shared.folder() })];
  shared.model.script(say("Done"), hang("Half"));
  await elsewhere.prompt("Other folder");
  running.prompt("Keep going");
  await running.until((view) => view.answer === "Half");

  const { stdout } = await shared.cli(cwd, "sessions");
  expect(stdout).toMatch(new RegExp(`^${running.id}  running +\\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d  Keep going$`, "m"));
  expect(stdout).toMatch(new RegExp(`^${waiting.id}  waiting for you .* Wait`, "m"));
  expect([stdout.includes(elsewhere.id), stdout.includes("\u001b")]).toEqual([false, false]);
  expect((await shared.cli(cwd, "sessions", "--all")).stdout).toMatch(
    new RegExp(`^${elsewhere.id}  idle .* ${elsewhere.cwd} +Other folder$`, "m"),
  );
  expect((await shared.cli(cwd, "sessions", "--limit", "1")).stderr).toContain("latest 1");
  await Promise.all([waiting.close(), running.close()]);
});
