import { existsSync } from "node:fs";
import { join } from "node:path";
import { hang, run, say } from "codex-bridge/testing";
import { describe, expect, test } from "vitest";
import { withThread } from "../acp/harness/rights.js";
import { answerDialog } from "../support/codex-terminal.js";
import { answer } from "./harness.js";
import { realDaemon } from "./real-daemon.js";

describe("Codex's real daemon", { tags: ["loopback-namespace"] }, () => {
  const daemon = realDaemon({ sandbox_mode: "read-only", approval_policy: "on-request" });

  test("is started by the agent, and has the terminal UI, v1 and v2 on one thread", { tags: ["tmux"] }, async () => {
    const { model, profile } = daemon;
    const [one, two] = [await daemon.agent(1), await daemon.agent(2)];
    const inTwo = await two.newSession();
    model.script(say("Ready"));
    await inTwo.prompt("Begin");
    // Otherwise the terminal UI asks the model for a title.
    await inTwo.request("session/set_title", { title: "Three clients" });
    const inOne = await one.resume(inTwo, { replay: true });
    const terminal = await daemon.terminal(profile.workspace, "resume", inTwo.id);
    await terminal.see("Ready");

    const clients = {
      v1: { prompt: (text) => void inOne.prompt(text), approve: () => answer(one, one.asked.at(-1), "allow_once") },
      v2: { prompt: (text) => void inTwo.prompt(text), approve: () => answer(two, two.asked.at(-1), "allow_once") },
      terminal: {
        async prompt(text) {
          await terminal.type(text);
          await terminal.see(text);
          await terminal.press("Enter");
        },
        approve: () => answerDialog(terminal, "Yes, proceed", "y"),
      },
    };
    const rounds = [
      ["v1", "terminal"],
      ["v2", "v1"],
      ["terminal", "v2"],
    ];
    for (const [index, [prompter, approver]] of rounds.entries()) {
      model.script(run(`touch by-${prompter}`, { escalate: `Reason of ${prompter}` }), say(`Made for ${prompter}`));
      await clients[prompter].prompt(`Task of ${prompter}`);
      await Promise.all([one, two].map((agent) => agent.until(() => agent.asked[index])));
      await terminal.see("Yes, proceed");
      await clients[approver].approve();
      await terminal.see(`Made for ${prompter}`);
      await inOne.until((view) => view.answer.includes(`Made for ${prompter}`));
      await inTwo.until((view) => view.answer.endsWith(`Made for ${prompter}`) && view.state.state === "idle");
      expect(existsSync(join(profile.workspace, `by-${prompter}`))).toBe(true);
      expect([one.asked[index].withdrawn, two.asked[index].withdrawn]).toEqual([approver !== "v1", approver !== "v2"]);
    }
    expect(inTwo.view.texts("user")).toEqual(["Begin", "Task of v1", "Task of v2", "Task of terminal"]);
    expect(inOne.view.texts("user")).toEqual(["Begin", "Task of v2", "Task of terminal"]);
    for (const text of ["Task of v1", "Task of v2"]) await terminal.see(text);
  });

  test("runs no work without the session's configuration after a restart, and the user is told", async () => {
    const { model } = daemon;
    const agent = await daemon.agent(2, { env: { PLANTED_SHOWN: "shown", PLANTED_HIDDEN: "hidden" } });
    const config = { shell_environment_policy: { exclude: ["PLANTED_HIDDEN"] }, developer_instructions: "Own rule" };
    const session = await agent.newSession({ cwd: daemon.folder(), ...withThread({ config }) });
    model.script(hang("Half"), hang("Recovering"));
    const ended = session.prompt("Go");
    await session.until((view) => view.answer === "Half");

    await daemon.manage("restart");
    await ended;
    await session.until((view) => view.warnings.includes("was restarted") && view.state.state === "idle");
    expect(session.view.warnings).toContain("loaded again");
    const turns = await session.request("_codex/request", {
      version: 1,
      method: "thread/turns/list",
      params: { threadId: session.id },
    });
    expect(turns.data.map(({ status }) => status)).not.toContain("inProgress");

    model.reset();
    model.script(run("env | grep PLANTED"), say("Ran"));
    expect((await session.prompt("Again")).stopReason).toBe("end_turn");
    expect(
      model.requests
        .at(-1)
        .toolOutputs.at(-1)
        .match(/PLANTED\w+/g),
    ).toEqual(["PLANTED_SHOWN"]);
  });

  test("has its recovery turn stopped by an agent that comes back only after the restart", async () => {
    const { model } = daemon;
    const env = { PLANTED_SHOWN: "shown" };
    const first = await daemon.agent(2, { env });
    const session = await first.newSession({ cwd: daemon.folder() });
    model.script(hang("Half"), run("touch made", { escalate: "Needed" }));
    void session.prompt("Go");
    await session.until((view) => view.answer === "Half");
    await first.stop();
    await daemon.manage("restart");
    await expect.poll(() => model.requests.length).toBe(2);

    const agent = await daemon.agent(1, { env });
    const loaded = await agent.resume(session, { replay: true });
    model.reset();
    model.script(run("env | grep PLANTED"), say("Ran"));
    expect((await loaded.prompt("Again")).stopReason).toBe("end_turn");
    expect(model.requests.at(-1).toolOutputs.at(-1)).toContain("PLANTED_SHOWN");
    expect([agent.asked, loaded.view.warnings]).toEqual([[], expect.stringContaining("was restarted")]);
  });

  test("is started again when it has been stopped and the user goes on", async () => {
    const session = await (await daemon.agent(1)).newSession({ cwd: daemon.folder() });
    daemon.model.script(say("One"), say("Two"));
    await session.prompt("First");
    await daemon.manage("stop");
    expect((await session.prompt("Second")).stopReason).toBe("end_turn");
    expect(session.view.answer).toContain("Two");
  });
});
