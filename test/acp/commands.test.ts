import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { call, hang, say } from "codex-bridge/testing";
import { expect, test } from "vitest";
import { inBothVersions, initGit, sharedAgent, startAgent, stdioServer } from "./harness/index.js";

const verdict = {
  findings: [],
  overall_correctness: "correct",
  overall_explanation: "Looks right",
  overall_confidence_score: 1,
};
const completeGoal = call("update_goal", { status: "complete" }, { namespace: "goals" });

function addSkill(cwd) {
  const folder = join(cwd, ".agents", "skills", "greet");
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "SKILL.md"), "---\nname: greet\ndescription: Greets\n---\nskill-body-text\n");
  return cwd;
}

inBothVersions("slash commands", (version) => {
  const shared = sharedAgent(version);
  const states = (session) => session.view.of("state_update").map(({ state, stopReason }) => stopReason ?? state);
  const inV2 = (expected) => (version === 2 ? expected : []);

  test("local commands answer without the model, between a running and an idle", async () => {
    const session = await shared.session({
      cwd: addSkill(shared.folder()),
      mcpServers: [stdioServer(version, "docs")],
    });
    for (const command of ["/status", "/skills", "/mcp reconnect", "/mcp", " /Rename  My title\n", "/plan", "/goal"]) {
      expect((await session.prompt(command)).stopReason).toBe("end_turn");
    }
    expect(session.view.texts("agent")).toEqual([
      expect.stringContaining("- **Model:** gpt-5.5"),
      expect.stringContaining("- $greet: Greets"),
      expect.stringMatching(/- docs.*whoami/),
      expect.stringMatching(/- docs.*whoami/),
      "This session is now called My title.",
      "Plan mode is on.",
      "This session has no goal.",
    ]);
    expect(session.view.of("session_info_update")).toMatchObject([{ title: "My title" }]);
    expect(session.view.of("config_option_update")).toHaveLength(1);
    expect(states(session)).toEqual(inV2(Array(7).fill(["running", "end_turn"]).flat()));
    expect(shared.model.requests).toEqual([]);
  });

  test.each([
    ["/review-branch", "Usage: /review-branch <branch>"],
    ["/compact and then more", "takes no argument"],
  ])("%s is refused", async (command, reason) => {
    expect((await (await shared.session()).prompt(command)).error).toMatchObject({
      code: -32602,
      message: expect.stringContaining(reason),
    });
  });

  test.each([
    ["/usr/bin is a folder", "/usr/bin is a folder"],
    ["/constructor", "/constructor"],
    ["/init", "AGENTS.md"],
    ["/$greet warmly", "skill-body-text"],
    ["$greet warmly", "skill-body-text"],
  ])("%s reaches the model", async (text, sent) => {
    const session = await shared.session({ cwd: addSkill(shared.folder()) });
    shared.model.script(say("Done"));
    await session.prompt(text);
    expect(shared.model.requests[0].userTexts.at(-1)).toContain(sent);
  });

  test.each([
    ["/review", "current code changes"],
    ["/review the parser", "the parser"],
    ["/review-branch trunk", "trunk"],
    ["/review-commit abc123", "abc123"],
  ])("%s gives its findings once, live and in replay", async (command, sent) => {
    const session = await shared.session();
    initGit(session.cwd);
    execFileSync(
      "git",
      ["-c", "user.name=t", "-c", "user.email=t@example.invalid", "commit", "-qm", "x", "--allow-empty"],
      { cwd: session.cwd },
    );
    shared.model.script(say(JSON.stringify(verdict)));
    expect((await session.prompt(command)).stopReason).toBe("end_turn");
    expect(shared.model.requests[0].userTexts.at(-1)).toContain(sent);
    expect([session.view.answer, session.view.texts("user"), states(session)]).toEqual([
      "Looks right",
      inV2([command]),
      inV2(["running", "end_turn"]),
    ]);
    await shared.agent.resume(session, { replay: true });
    expect([session.view.answer, session.view.texts("user")]).toEqual(["Looks right", []]);
  });

  test.each(["/review it", "/compact", "/goal Tidy up"])("%s can be cancelled", async (command) => {
    const session = await shared.session();
    shared.model.script(say("First"), hang(), say("Next"));
    await session.prompt("Start");
    const ended = session.prompt(command);
    await expect.poll(() => shared.model.requests).toHaveLength(2);
    session.cancel();
    expect((await ended).stopReason).toBe("cancelled");

    // A goal left active would start again here.
    await session.close();
    await shared.agent.resume(session);
    await session.prompt("Next");
    expect(shared.model.requests.map(({ userTexts }) => userTexts.at(-1)).slice(2)).toEqual(["Next"]);
    expect(session.view.texts("agent").at(-1)).toBe("Next");
  });

  test("a goal runs turn after turn until it is met", async () => {
    const session = await shared.session();
    shared.model.script(say("Step one"), completeGoal, say("Step two"));
    await session.prompt("/goal Tidy up");
    if (version === 2) await session.until((view) => view.state.state === "idle" && view.answer.includes("Goal"));
    expect(session.view.answer).toBe("Step one|Step two|Goal (complete): Tidy up");
    expect(states(session)).toEqual(inV2(["running", "end_turn", "running", "end_turn"]));
    await session.prompt("/goal clear");
    expect(session.view.texts("agent").at(-1)).toBe("This session has no goal.");
  });
});

test("a v2 client that knows skills gets them as such, and invokes them by block", async () => {
  const { agent, profile, model } = await startAgent(2, { capabilities: { session: { commands: { skill: {} } } } });
  const session = await agent.newSession({ cwd: addSkill(profile.workspace) });
  expect(session.response.availableCommands).toContainEqual({
    type: "skill",
    name: "$greet",
    description: "Greets",
    path: expect.stringContaining("SKILL.md"),
  });
  model.script(say("Done"));
  await session.prompt([
    { type: "text", text: "Please" },
    { type: "skill", name: "$greet" },
  ]);
  expect(model.requests[0].userTexts.at(-1)).toContain("skill-body-text");
  expect((await session.prompt([{ type: "skill", name: "$nope" }])).error.code).toBe(-32602);
});
