import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { call, hang, run, say, waitFor } from "codex-bridge/testing";
import { describe, expect, test } from "vitest";
import { deferred } from "../../src/base/waiting.js";
import { codexPid, inBothVersions, sharedAgent, startAgent, untilCodexIsUp, WRITABLE } from "./harness/index.js";

const capabilities = { subagents: {}, _meta: { codex: { version: 1 } } };
const isChild = ({ parentThreadId }) => parentThreadId !== undefined;
const first = (tool, args) => call(tool, args, { namespace: "multi_agent_v1" });
const second = (tool, args) => call(tool, args, { namespace: "collaboration", direct: true });
const COLLABORATION = {
  "gpt-5.5": {
    spawn: first("spawn_agent", { message: "Work" }),
    useAgain: (id) => [first("resume_agent", { id }), first("send_input", { target: id, message: "Again" })],
  },
  "gpt-6.3-astra": {
    spawn: second("spawn_agent", { task_name: "part", message: "Work", fork_turns: "none" }),
    useAgain: () => [second("followup_task", { target: "part", message: "Again" })],
  },
};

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

  const narrowings = {
    "a narrower mode": (session) => session.set("mode", "read-only"),
    "a dropped directory": (session) => shared.agent.resume(session),
  };
  describe.each(Object.keys(narrowings))("%s", (narrowing) => {
    test.each(Object.keys(COLLABORATION))(
      "stops the work, and holds for a subagent of %s used again",
      async (model) => {
        const extra = shared.folder();
        const session = await shared.session({ additionalDirectories: [extra] });
        await session.set("model", model);
        const touch = (name) => run(`touch '${extra}/${name}'`);
        shared.model.scriptFor(isChild, touch("before"), hang("Child works"), touch("after"), say("Child tried"));
        shared.model.script(COLLABORATION[model].spawn, hang("Waiting"));
        const ended = session.prompt("Delegate");
        const id = await session.until((view) => [...view.subagents.keys()][0]);
        await session.until((view) => view.answer && shared.agent.viewOf(id).answer);
        await narrowings[narrowing](session);
        expect((await ended).stopReason).toBe("cancelled");
        expect(session.view.of("subagent_update").map(({ state }) => state?.stopReason)).toContain("cancelled");

        shared.model.script(...COLLABORATION[model].useAgain(id), say("Sent"));
        await session.prompt("Again");
        await session.until(() => shared.agent.viewOf(id).answer.includes("Child tried"));
        expect(readdirSync(extra)).toEqual(["before"]);
      },
    );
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

  const FULL_ACCESS = { sandbox_mode: "danger-full-access" };
  test.each([
    ["the request", WRITABLE, { _meta: { codex: { thread: { sandbox: "read-only" } } } }, WRITABLE, "read-only"],
    ["Codex's default", {}, {}, WRITABLE, "read-only"],
    ["the earlier configuration", { sandbox_mode: "read-only" }, {}, WRITABLE, "read-only"],
    ["the earlier configuration", WRITABLE, {}, FULL_ACCESS, "workspace-write"],
    ["the later configuration", WRITABLE, {}, { sandbox_mode: "read-only" }, "read-only"],
  ])("a closed session comes back no wider than %s: %j", async (_, config, params, laterConfig, mode) => {
    const { agent, profile } = await startAgent(version, { config, capabilities });
    const session = await agent.newSession(params);
    await canWrite(session, "first");
    await agent.stop();
    await profile.configure(laterConfig);

    const { agent: next } = await startAgent(version, { profile });
    const { configOptions } = await next.request("session/options", { cwd: session.cwd, sessionId: session.id });
    expect(configOptions[0].currentValue).toBe(mode);
    const [fork, resumed] = [await next.fork(session), await next.resume(session)];
    await resumed.close();
    for (const reopened of [fork, await next.resume(session)]) {
      expect([reopened.values.mode, await canWrite(reopened)]).toEqual([mode, mode !== "read-only"]);
    }
  });

  test("a session that was read-only is writable again when asked, and stays so", async () => {
    const rights = (sandbox) => ({ _meta: { codex: { thread: { sandbox } } } });
    const session = await shared.session(rights("read-only"));
    await session.close();
    expect(await canWrite(await shared.agent.resume(session, rights("workspace-write")), "asked")).toBe(true);
    await session.close();
    expect(await canWrite(await shared.agent.resume(session), "still")).toBe(true);
  });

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

  test("/goal clear ends a goal that is still waiting, but not one that follows", async () => {
    const session = await shared.session();
    const finish = deferred();
    shared.model.script(waitFor(finish.promise), say("First"), hang("Half"));
    const prompts = ["Start", "/goal Tidy up", "/goal clear", "/goal Sweep"].map((text) => session.prompt(text));
    await session.request("session/status");
    finish.resolve();
    await session.until((view) => view.answer.endsWith("Half"));
    expect(session.view.answer).toBe("First|Goal (paused): Tidy up|This session has no goal.|Half");
    session.cancel();
    await Promise.all(prompts);
  });

  test.each(["pause", "clear"])("/goal %s also stops a turn that is only starting", async (verb) => {
    const { agent, model } = await startAgent(version);
    model.fallback = hang("Working");
    for (let delayMs = 0; delayMs < 20; delayMs++) {
      const session = await agent.newSession();
      const pursued = session.prompt("/goal Tidy up");
      await sleep(delayMs);
      await Promise.all([pursued, session.prompt(`/goal ${verb}`)]);
      expect(session.view.texts("agent")).toContain(
        verb === "pause" ? "Goal (paused): Tidy up" : "This session has no goal.",
      );
      expect(JSON.stringify(session.view.updates)).not.toContain("goal is paused");
      await session.close();
    }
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
    await untilCodexIsUp(agent);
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
