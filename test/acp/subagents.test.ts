import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { call, hang, run, say, waitFor } from "codex-bridge/testing";
import { describe, expect, test } from "vitest";
import { deferred } from "../../src/base/waiting.js";
import {
  codexPid,
  descendantsOf,
  inBothVersions,
  sharedAgent,
  startMeddledAgent,
  WRITABLE,
  ZED,
} from "./harness/index.js";

const SPAWN = {
  "gpt-5.5": call("spawn_agent", { message: "Do the part" }, { namespace: "multi_agent_v1" }),
  "gpt-6.3-astra": call(
    "spawn_agent",
    { task_name: "part", message: "Do the part", fork_turns: "none" },
    { namespace: "collaboration", direct: true },
  ),
};
const MODELS = Object.keys(SPAWN);
const isChild = ({ parentThreadId }) => parentThreadId !== undefined;
const sleepers = (agent) =>
  descendantsOf(agent.child.pid)
    .filter(({ command }) => /^sleep 30\d/.test(command))
    .map(({ command }) => command);

/** The latest state will not do: a plain idle follows when a killed command ends after its turn. */
const stopReasons = (view, id) =>
  view.of("subagent_update").flatMap(({ sessionId, state }) => (sessionId === id && state?.stopReason) || []);

async function delegate(shared, model, childSteps, ...rootSteps) {
  const session = await shared.session();
  await session.set("model", model);
  shared.model.scriptFor(isChild, ...childSteps);
  shared.model.script(SPAWN[model], ...rootSteps);
  return { session, ended: session.prompt("Delegate") };
}

inBothVersions("subagents as child sessions", (version) => {
  const capabilities = { subagents: {}, _meta: { codex: { version: 1 } } };
  const shared = sharedAgent(version, { config: { ...WRITABLE, agents: { max_depth: 2 } }, capabilities });
  const childOf = async (session) => {
    const id = await session.until((view) => [...view.subagents.keys()][0]);
    return { id, view: () => shared.agent.viewOf(id), state: () => session.view.subagents.get(id).state };
  };

  test.each(MODELS)("%s: the child has its own session, approvals and replay", async (model) => {
    const goOn = deferred();
    shared.agent.choose("allow_once");
    const childSteps = [waitFor(goOn.promise), run("touch by-child", { escalate: "Needed" }), say("Child done")];
    const { session, ended } = await delegate(shared, model, childSteps, say("Root done"));
    const outcome = await ended;
    const child = await childOf(session);
    await session.until(() => child.state()?.state === "running");
    if (version === 2) expect(session.view.state.background).toEqual([{ type: "subagent", sessionId: child.id }]);
    goOn.resolve();
    await session.until(
      () => child.state().stopReason === "end_turn" && (session.view.state.background ?? []).length === 0,
    );

    expect(outcome.stopReason).toBe("end_turn");
    expect(shared.agent.asked).toMatchObject([{ params: { sessionId: child.id } }]);
    expect(existsSync(join(session.cwd, "by-child"))).toBe(true);
    const expectApart = () => {
      expect([session.view.answer, child.view().answer]).toEqual(["Root done", "Child done"]);
      expect(session.view.toolList).toMatchObject([
        { status: "completed", content: expect.arrayContaining([{ type: "session", sessionId: child.id }]) },
      ]);
      expect(child.view().toolList).toMatchObject([{ title: "touch by-child", status: "completed" }]);
      expect([child.view().texts("user"), child.view().texts("instruction")]).toEqual([
        [],
        model === "gpt-5.5" ? ["Do the part"] : [],
      ]);
    };
    expectApart();

    const params = { sessionId: child.id, cwd: session.cwd, mcpServers: [], prompt: [{ type: "text", text: "x" }] };
    for (const method of ["prompt", "resume", "close", "fork", "delete"])
      expect((await shared.agent.refusal(`session/${method}`, params)).code).toBe(-32602);
    const read = (method) => session.request("_codex/request", { version: 1, method, params: { threadId: child.id } });
    expect((await read("thread/read")).thread.parentThreadId).toBe(session.id);
    await expect(read("thread/goal/get")).rejects.toMatchObject({ code: -32602 });
    expect((await shared.agent.request("session/list", { cwd: session.cwd })).sessions).toMatchObject([
      { sessionId: session.id },
    ]);

    await session.close();
    expect((await shared.agent.refusal("session/resume", params)).code).toBe(-32602);
    await shared.agent.resume(session, { replay: true });
    expectApart();
    if (version === 2)
      expect(
        child
          .view()
          .updates.slice(-2)
          .map(({ sessionUpdate }) => sessionUpdate),
      ).toEqual(["replay_complete", "state_update"]);
    await session.close();
    const start = session.view.updates.length;
    await shared.agent.resume(session);
    expect(session.view.updates.slice(start)).toContainEqual(
      expect.objectContaining({ sessionUpdate: "subagent_update", sessionId: child.id }),
    );
  });

  test.each(MODELS)("%s: cancel stops the children of that turn", async (model) => {
    const { session, ended } = await delegate(shared, model, [run("sleep 301")], hang());
    const child = await childOf(session);
    await session.until(() => child.view().toolList.length > 0);
    session.cancel();
    expect((await ended).stopReason).toBe("cancelled");
    expect([child.state().state, stopReasons(session.view, child.id)]).toEqual(["idle", ["cancelled"]]);
    expect(child.view().toolList[0].status).toMatch(/failed|cancelled/);
    await expect.poll(() => sleepers(shared.agent)).toEqual([]);
  });

  test("a grandchild is announced by its own parent, and stops when that is cancelled", async () => {
    const session = await shared.session();
    shared.model.scriptFor(({ parentThreadId }) => parentThreadId === session.id, SPAWN["gpt-5.5"], hang("Waiting"));
    shared.model.scriptFor((request) => isChild(request) && request.parentThreadId !== session.id, run("sleep 305"));
    shared.model.script(SPAWN["gpt-5.5"], say("Root done"));
    await session.prompt("Delegate");
    const child = await childOf(session);
    const id = await session.until(() => [...child.view().subagents.keys()][0]);
    await expect.poll(() => sleepers(shared.agent)).toEqual(["sleep 305"]);
    expect([...session.view.subagents.keys()]).toEqual([child.id]);

    shared.agent.write({ method: "session/cancel", params: { sessionId: child.id } });
    await expect.poll(() => stopReasons(child.view(), id)).toEqual(["cancelled"]);
    await expect.poll(() => sleepers(shared.agent)).toEqual([]);
    await shared.agent.resume(session, { replay: true });
    expect([[...session.view.subagents.keys()], [...child.view().subagents.keys()]]).toEqual([[child.id], [id]]);
  });

  test("cancelling a child does not wait for a frozen Codex", async () => {
    const { session, ended } = await delegate(shared, "gpt-5.5", [hang("Half")], say("Root done"));
    await ended;
    const child = await childOf(session);
    await session.until(() => child.view().answer);
    process.kill(codexPid(shared.agent), "SIGSTOP");
    shared.agent.write({ method: "session/cancel", params: { sessionId: child.id } });
    await session.until(() => child.state().state === "idle");
    expect(shared.agent.stderr).toContain("Codex stopped responding");
  });

  test.each(["cancelling it", "closing the session"])(
    "a detached child survives a later cancel, and ends on %s",
    async (how) => {
      const { session, ended } = await delegate(shared, "gpt-5.5", [run("sleep 302")], say("Root done"), hang("Busy"));
      await ended;
      const child = await childOf(session);
      await session.until(() => child.view().toolList.length > 0);
      const second = session.prompt("More");
      await session.until((view) => view.answer.endsWith("Busy"));
      session.cancel();
      await second;
      await expect.poll(() => sleepers(shared.agent)).toEqual(["sleep 302"]);

      if (how === "cancelling it") shared.agent.write({ method: "session/cancel", params: { sessionId: child.id } });
      else await session.close();
      await expect.poll(() => stopReasons(session.view, child.id)).toEqual(["cancelled"]);
      await expect.poll(() => sleepers(shared.agent)).toEqual([]);
    },
  );
});

describe("subagents in a v1 client without child sessions", () => {
  const shared = sharedAgent(1, { capabilities: ZED });

  test.each(MODELS)("%s: they are tool calls, live and in replay", async (model) => {
    const childDone = deferred();
    shared.agent.choose("allow_once");
    const childSteps = [run("echo from-child", { escalate: "Needed" }), say("Child done")];
    const { session, ended } = await delegate(shared, model, childSteps, waitFor(childDone.promise), say("Root done"));
    const summary = () =>
      session.view.toolList.find(({ title, status }) => title.startsWith("Subagent ") && status === "completed");
    await session.until(summary);
    childDone.resolve();
    await ended;

    const expectFolded = () => {
      expect([session.view.answer, session.view.outputOf(summary())]).toEqual(["Root done", "Child done"]);
      expect(
        session.view.outputOf(session.view.toolList.find(({ title }) => title.endsWith(": echo from-child"))),
      ).toMatch(/(^|\n)from-child\n$/);
      expect(session.view.subagents.size).toBe(0);
    };
    expectFolded();
    expect(shared.agent.asked).toMatchObject([{ params: { sessionId: session.id } }]);
    await shared.agent.resume(session, { replay: true });
    expectFolded();
  });

  test("what one does after the prompt's response waits for the next prompt", async () => {
    const goOn = deferred();
    const childSteps = [waitFor(goOn.promise), run("echo late"), say("Child done")];
    const { session, ended } = await delegate(shared, "gpt-5.5", childSteps, say("Root done"), say("Next"));
    await ended;
    const start = session.view.updates.length;
    goOn.resolve();
    await expect.poll(() => shared.model.requests.filter(isChild)).toHaveLength(2);
    await session.request("session/status");
    expect(session.view.updates.slice(start)).toEqual([]);
    await session.prompt("Next");
    expect(session.view.toolList.map(({ title }) => title)).toContainEqual(expect.stringContaining("echo late"));
  });
});

inBothVersions("background commands", (version) => {
  const shared = sharedAgent(version, { config: WRITABLE, capabilities: ZED });
  const inBackground = (command) => run(command, { yieldMs: 300 });

  test("one keeps its terminal after the turn; in v1 its updates wait for the next prompt", async () => {
    const session = await shared.session();
    shared.model.script(
      inBackground("until [ -e go ]; do sleep .05; done; echo later; sleep .3; touch done"),
      say("Started"),
      say("Next"),
    );
    const { background } = await session.prompt("Go");
    const [{ toolCallId: terminalId, status }] = session.view.toolList;
    expect([status, background]).toEqual([
      "in_progress",
      version === 2 ? [{ type: "terminal", terminalId }] : undefined,
    ]);

    const start = session.view.updates.length;
    writeFileSync(join(session.cwd, "go"), "");
    if (version === 2) await session.until((view) => view.state.background.length === 0);
    else {
      await expect
        .poll(() => descendantsOf(shared.agent.child.pid).filter(({ command }) => command.includes("touch done")))
        .toEqual([]);
      await session.request("session/status");
      expect(session.view.updates.slice(start)).toEqual([]);
      await session.prompt("Next");
    }
    expect(session.view.toolList[0].status).toBe("completed");
    expect(session.view.terminals.get(terminalId)).toMatchObject({
      output: expect.stringContaining("later"),
      exitStatus: { exitCode: 0 },
    });
  });

  test("they survive a cancel, stop one by one in v2, and end with the session", async () => {
    const session = await shared.session();
    shared.model.script(inBackground("sleep 303"), inBackground("sleep 304"), say("Started"), hang("Busy"));
    await session.prompt("Go");
    const second = session.prompt("More");
    await session.until((view) => view.answer.endsWith("Busy"));
    session.cancel();
    await second;
    expect(sleepers(shared.agent).sort()).toEqual(["sleep 303", "sleep 304"]);

    if (version === 2) {
      await shared.agent.resume(session, { replay: true });
      const [{ terminalId }, other] = session.view.state.background;
      expect(session.view.terminals.get(terminalId).capabilities).toEqual({ cancel: {} });
      expect((await session.refusal("tool_call/cancel", { toolCallId: terminalId })).code).toBe(-32602);
      await session.request("terminal/cancel", { terminalId });
      await session.until((view) => view.state.background.length === 1);
      expect(session.view.state.background).toEqual([other]);
      expect(session.view.terminals.get(terminalId)).toMatchObject({ exitStatus: {}, capabilities: null });
      expect((await session.refusal("terminal/cancel", { terminalId })).code).toBe(-32602);
      await expect.poll(() => sleepers(shared.agent)).toEqual(["sleep 304"]);
    }
    await session.close();
    await expect.poll(() => sleepers(shared.agent)).toEqual([]);
    if (version === 2) expect(session.view.state.background).toEqual([]);
  });
});

const threadId = "00000000-0000-4000-8000-000000000001";
const lateStart = { method: "turn/started", params: { threadId, turn: { id: "late", rootTurnId: "$turn" } } };

test("a subagent that starts only after its turn was cancelled is stopped, unlike one of a finished turn", async () => {
  const rules = { after: { "turn/completed": [lateStart] }, watch: ["turn/interrupt"] };
  const { agent, model, recorded } = await startMeddledAgent(2, rules);
  const session = await agent.newSession();
  model.script(say("Done"), hang("Working"));
  await session.prompt("One");
  const cancelled = session.prompt("Two");
  await session.until((view) => view.answer.includes("Working"));
  expect(recorded()).toEqual([]);

  await session.cancel();
  await cancelled;
  await expect.poll(() => recorded().map(({ params }) => params.threadId)).toEqual([session.id, threadId]);
});

test("the user is told if such a late subagent cannot be stopped", async () => {
  const refusal = { subagentsOnly: true, error: { code: -32603, message: "Too busy" } };
  const answer = { "turn/interrupt": refusal, "thread/backgroundTerminals/list": refusal };
  const after = { "turn/completed": [lateStart] };
  const { agent, model } = await startMeddledAgent(2, { after, answer });
  const session = await agent.newSession();
  model.script(hang("Working"));
  const cancelled = session.prompt("Go");
  await session.until((view) => view.answer.includes("Working"));

  await session.cancel();
  await cancelled;
  await session.until((view) => view.warnings.includes("may still be working"));
});
