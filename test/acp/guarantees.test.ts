import { existsSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { call, hang, run, say, waitFor } from "codex-bridge/testing";
import { expect, test } from "vitest";
import { deferred } from "../../src/base/waiting.js";
import {
  codexPid,
  descendantsOf,
  inBothVersions,
  sharedAgent,
  startAgent,
  startMeddledAgent,
  WRITABLE,
} from "./harness/index.js";

const TIMEOUT_SECONDS = 5;
const IMPATIENT = { config: WRITABLE, args: ["--request-timeout-seconds", String(TIMEOUT_SECONDS)] };

async function writesIn(session, ...folders) {
  session.agent.profile.model.script(run(folders.map((folder) => `touch '${folder}/probe'`).join("; ")), say("Tried"));
  expect((await session.prompt("Write")).stopReason).toBe("end_turn");
  return folders.map((folder) => existsSync(join(folder, "probe")));
}

inBothVersions("what a session guarantees", (version) => {
  const shared = sharedAgent(version, { config: WRITABLE });
  const recordOf = ({ id }) => join(shared.profile.codexHome, "codex-bridge", "sessions", `${id}.json`);

  test.each([[false], [true]])(
    "the last resume during a turn is the setup (it names a folder: %s)",
    async (namesOne) => {
      const [session, first, second, finish] = [await shared.session(), shared.folder(), shared.folder(), deferred()];
      shared.model.script(waitFor(finish.promise), say("Done"));
      const ended = session.prompt("Go");
      await expect.poll(() => shared.model.requests).toHaveLength(1);
      await shared.agent.resume(session, { additionalDirectories: [first] });
      await shared.agent.resume(session, { additionalDirectories: namesOne ? [second] : [] });
      finish.resolve();
      expect((await ended).stopReason).toBe("end_turn");
      expect(await writesIn(session, first, second)).toEqual([false, namesOne]);
    },
  );

  test("a change that times out and lands late is undone, and its repeat stops the turn", async () => {
    const { agent, model, profile } = await startAgent(version, IMPATIENT);
    const [wide, narrow] = [await agent.newSession(), await agent.newSession()];
    await wide.set("mode", "agent-full-access");
    model.script(hang("Half"));
    const ended = wide.prompt("Go");
    await wide.until((view) => view.answer === "Half");
    const pid = codexPid(agent);
    process.kill(pid, "SIGSTOP");
    const changes = await Promise.allSettled([wide.set("mode", "read-only"), narrow.set("mode", "agent-full-access")]);
    process.kill(pid, "SIGCONT");
    expect(changes.map(({ reason }) => reason?.message)).toEqual(
      Array(2).fill(expect.stringContaining("did not answer")),
    );

    expect(await writesIn(narrow, narrow.cwd, profile.codexHome)).toEqual([true, false]);
    await wide.set("mode", "read-only");
    expect((await ended).stopReason).toBe("cancelled");
    expect(wide.view.warnings).toContain("more rights than the session now has");
  });

  test("a mode that cannot be stored is not in effect", async () => {
    const session = await shared.session();
    const folder = join(recordOf(session), "..");
    renameSync(folder, `${folder} aside`);
    writeFileSync(folder, "");
    try {
      await expect(session.set("mode", "agent-full-access")).rejects.toThrow("Cannot write the session record");
      expect(await writesIn(session, session.cwd, shared.profile.codexHome)).toEqual([true, false]);
      expect(session.view.of("config_option_update")).toEqual([]);
    } finally {
      rmSync(folder);
      renameSync(`${folder} aside`, folder);
    }
  });

  test("when Codex refuses to interrupt a subagent, its command is ended and the user is told", async () => {
    const answer = { "turn/interrupt": { subagentsOnly: true, error: { code: -32603, message: "Will not" } } };
    const { agent, model } = await startMeddledAgent(version, { answer });
    const session = await agent.newSession();
    const isSleeping = () => descendantsOf(agent.child.pid).some(({ command }) => command === "sleep 300");
    const isSubagent = ({ parentThreadId }) => parentThreadId !== undefined;
    model.scriptFor(isSubagent, run("sleep 300", { yieldMs: 250 }), hang("Going on"));
    model.script(call("spawn_agent", { message: "Work" }, { namespace: "multi_agent_v1" }), hang("Waiting"));
    const ended = session.prompt("Delegate");
    // Codex lists a command only a moment after its process has started.
    await expect.poll(() => model.requests.filter(isSubagent).length).toBe(2);
    await expect.poll(isSleeping).toBe(true);
    await session.until((view) => view.answer === "Waiting");
    session.cancel();
    expect((await ended).stopReason).toBe("cancelled");
    expect(session.view.warnings).toMatch(/did not confirm that the work has stopped.*Will not/s);
    await expect.poll(isSleeping).toBe(false);
  });

  test("narrowing the sandbox ends the commands that earlier turns have left running", async () => {
    const session = await shared.session();
    const isSleeping = () => descendantsOf(shared.agent.child.pid).some(({ command }) => command === "sleep 301");
    shared.model.script(run("sleep 301", { yieldMs: 250 }), say("Started"));
    await session.prompt("Go");
    await expect.poll(isSleeping).toBe(true);
    await session.set("approval_policy", "untrusted");
    expect(isSleeping()).toBe(true);
    await session.set("mode", "read-only");
    await expect.poll(isSleeping).toBe(false);
    expect(await writesIn(session, session.cwd)).toEqual([false]);
    expect(session.view.warnings).toContain("more rights than the session now has");
  });

  test("a narrowing stays when Codex refuses to stop the turn, and the user is told", async () => {
    const answer = { "turn/interrupt": { error: { code: -32603, message: "Will not" } } };
    const { agent, model } = await startMeddledAgent(version, { answer }, { config: WRITABLE });
    const [session, finish] = [await agent.newSession(), deferred()];
    model.script(waitFor(finish.promise), say("Done"));
    session.prompt("Go");
    await expect.poll(() => model.requests).toHaveLength(1);
    await session.set("mode", "read-only");
    expect(session.values.mode).toBe("read-only");
    finish.resolve();
    expect(await writesIn(session, session.cwd)).toEqual([false]);
    expect(session.view.warnings).toContain("may still have more rights");
  });

  test("a client may stop reading a replay for longer than the request timeout", async () => {
    const { agent, model } = await startAgent(version, IMPATIENT);
    const session = await agent.newSession();
    // Three pages, each above what the agent holds back.
    const texts = Array.from({ length: 250 }, (_, index) => `${index}`.padEnd(45_000, "."));
    model.script(...texts.map((text) => say(text, { commentary: true })), say("End"));
    await session.prompt("Go");
    agent.child.stdout.pause();
    const replayed = agent.resume(session, { replay: true });
    await sleep((TIMEOUT_SECONDS + 2) * 1000);
    agent.child.stdout.resume();
    expect((await replayed).view.texts("agent").length).toBe(texts.length + 1);
  });

  test.each(["", "{", "null", '{"version":2,"sandbox":7}'])(
    "a session with the record %j says what to do, and can be deleted",
    async (content) => {
      const session = await shared.session();
      await session.request("session/set_title", { title: "Damaged" });
      await session.close();
      writeFileSync(recordOf(session), content);
      const { message } = await session.refusal("session/resume", { cwd: session.cwd });
      expect(message).toContain(recordOf(session));
      expect(message).toMatch(
        /: (it is not JSON|it has no format version|its field "sandbox" is damaged)\. Delete the session, or/,
      );
      await session.request("session/delete");
      expect((await session.refusal("session/resume", { cwd: session.cwd })).code).toBe(-32002);
    },
  );

  test.each(["Go", "/review", "/compact", "/goal Tidy up"])(
    "%s says that the session's folder is gone, until it is back",
    async (text) => {
      const session = await shared.session();
      renameSync(session.cwd, `${session.cwd} renamed`);
      expect((await session.prompt(text)).error.message).toContain(`folder ${JSON.stringify(session.cwd)} is gone`);
      expect(shared.model.requests).toEqual([]);
      renameSync(`${session.cwd} renamed`, session.cwd);
      await writesIn(session, session.cwd);
      expect(readdirSync(session.cwd)).toEqual(["probe"]);
    },
  );
});
