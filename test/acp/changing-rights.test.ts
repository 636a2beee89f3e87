import { existsSync } from "node:fs";
import { join } from "node:path";
import { call, hang, run, say } from "codex-bridge/testing";
import { expect, test } from "vitest";
import { codexPid, inBothVersions, sharedAgent, startAgent, WRITABLE } from "./harness/index.js";

const capabilities = { subagents: {}, _meta: { codex: { version: 1 } } };
const isChild = ({ parentThreadId }) => parentThreadId !== undefined;
const collaborate = (tool, args) => call(tool, args, { namespace: "multi_agent_v1" });

async function canWrite(session, name = "probe") {
  session.agent.profile.model.script(run(`touch ${name}`), say("Tried"));
  expect((await session.prompt("Write")).stopReason).toBe("end_turn");
  return existsSync(join(session.cwd, name));
}

inBothVersions("changing a session's rights", (version) => {
  const shared = sharedAgent(version, { config: WRITABLE, capabilities });

  async function working(mode) {
    const session = await shared.session();
    await session.set("mode", mode);
    shared.model.script(hang("Half"));
    const ended = session.prompt("Go");
    await session.until((view) => view.answer === "Half");
    return { session, ended };
  }

  test.each([
    ["agent-full-access", "mode", "workspace-write"],
    ["agent", "mode", "workspace-write"],
    ["workspace-write", "approval_policy", "untrusted"],
    ["workspace-write", "mode", "read-only"],
  ])("going from %s to %s %s stops the turn, which would keep its rights", async (mode, option, value) => {
    const { session, ended } = await working(mode);
    await session.set(option, value);
    expect((await ended).stopReason).toBe("cancelled");
    expect(session.view.warnings).toContain("more rights than the session now has");
    if (value === "read-only") expect(await canWrite(session)).toBe(false);
  });

  test("wider rights and other options leave the turn alone", async () => {
    const { session } = await working("read-only");
    for (const mode of ["workspace-write", "agent", "agent-full-access"]) await session.set("mode", mode);
    await session.set("reasoning_effort", "high");
    expect(session.view.warnings).not.toContain("stopped");
    expect(shared.model.requests).toHaveLength(1);
    if (version === 2) expect(session.view.state.state).toBe("running");
  });

  test("a subagent is stopped too, and has the narrower rights when it is used again", async () => {
    const session = await shared.session();
    shared.model.scriptFor(isChild, hang("Child works"), run("touch by-child"), say("Child tried"));
    shared.model.script(collaborate("spawn_agent", { message: "Work" }), say("Spawned"));
    await session.prompt("Delegate");
    const id = await session.until((view) => [...view.subagents.keys()][0]);
    await session.until(() => shared.agent.viewOf(id).answer);
    await session.set("mode", "read-only");
    expect(session.view.subagents.get(id).state.stopReason).toBe("cancelled");

    shared.model.script(collaborate("send_input", { target: id, message: "Again" }), say("Sent"));
    await session.prompt("Again");
    await session.until(() => shared.agent.viewOf(id).answer.includes("Child tried"));
    expect(existsSync(join(session.cwd, "by-child"))).toBe(false);
  });

  test.each([{ permissions: ":read-only" }, { sandbox: "read-only" }])(
    "resuming an open session applies %j",
    async (rights) => {
      const session = await shared.session({ _meta: { codex: { thread: { sandbox: "workspace-write" } } } });
      const thread = { ...rights, model: "gpt-6.3-astra", developerInstructions: "Be brief" };
      const resumed = await shared.agent.resume(session, { _meta: { codex: { thread } } });
      expect(resumed.values).toMatchObject({ mode: "read-only", model: "gpt-6.3-astra" });
      expect(await canWrite(resumed)).toBe(false);
    },
  );

  test.each(["pause", "clear"])("/goal %s ends a goal that is running", async (verb) => {
    const session = await shared.session();
    shared.model.script(hang("Half"));
    const pursued = session.prompt("/goal Tidy up");
    await session.until((view) => view.answer === "Half");
    expect((await session.prompt(`/goal ${verb}`)).stopReason).toBe("end_turn");
    await pursued;
    expect(session.view.texts("agent").at(-1)).toMatch(verb === "pause" ? "Goal (paused)" : "has no goal");
    expect(shared.model.requests).toHaveLength(1);
  });

  test("a goal does not start again by itself: in a fork, after a crash or in a new process", async () => {
    const { agent, profile, model } = await startAgent(version, { config: WRITABLE });
    const session = await agent.newSession();
    const pursue = async (command, text) => {
      model.script(hang(text));
      const ended = session.prompt(command);
      await session.until((view) => view.answer.endsWith(text));
      return { ended };
    };
    const expectPaused = async (resumed, requests) => {
      await resumed.prompt("/goal");
      expect(resumed.view.texts("agent").at(-1)).toBe("Goal (paused): Tidy up");
      await expect.poll(() => resumed.view.warnings).toContain("/goal resume");
      expect(model.requests).toHaveLength(requests);
    };
    const { ended } = await pursue("/goal Tidy up", "First");
    const fork = await agent.fork(session);
    expect((await fork.prompt("/status")).stopReason).toBe("end_turn");
    await fork.close();
    process.kill(codexPid(agent), "SIGKILL");
    await ended;
    model.script(say("Back"));
    await session.prompt("Hello");
    await expectPaused(session, 2);

    await pursue("/goal resume", "Second");
    await agent.stop();
    await expectPaused(await (await startAgent(version, { profile })).agent.resume(session), 3);
  });

  test("a prompt that has failed on the request timeout does not run afterwards", async () => {
    const { agent, model } = await startAgent(version, { config: WRITABLE, args: ["--request-timeout-seconds", "5"] });
    const session = await agent.newSession();
    expect(await canWrite(session)).toBe(true);
    const pid = codexPid(agent);
    model.fallback = ({ userTexts }) => (userTexts.at(-1) === "Late" ? run("sleep 1; touch late") : say("Done"));
    process.kill(pid, "SIGSTOP");
    expect((await session.prompt("Late")).error.message).toContain("did not answer");
    process.kill(pid, "SIGCONT");
    await agent.request("auth/status");
    model.script(run("sleep 1.5"));
    expect((await session.prompt("Next")).stopReason).toBe("end_turn");
    expect(existsSync(join(session.cwd, "late"))).toBe(false);
  });
});
