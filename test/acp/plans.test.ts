import { call, hang, say } from "codex-bridge/testing";
import { expect, test } from "vitest";
import { inBothVersions, sharedAgent, startAgent } from "./harness/index.js";

const PERMISSION = "session/request_permission";
const plan = say("<proposed_plan>\n# Paint it\n</proposed_plan>");
const options = ["Red", "Blue"].map((label) => ({ label, description: `In ${label}` }));
const question = call("request_user_input", {
  questions: [{ id: "colour", header: "Colour", question: "Which colour?", options }],
});
const config = { model_reasoning_effort: "low", plan_mode_reasoning_effort: "xhigh" };

inBothVersions("plans, where a person answers", (version) => {
  const shared = sharedAgent(version, { config, args: ["--client", "editor"] });
  const sent = () => shared.model.requests.map(({ userTexts, body }) => [userTexts.at(-1), body.reasoning.effort]);
  const ends = (session, count) =>
    session.until((view) => version === 1 || view.of("state_update").filter((one) => one.stopReason).length === count);

  test("/plan TEXT plans with its own effort, and the plan is carried out with the earlier one", async () => {
    const session = await shared.session();
    await session.set("reasoning_effort", "high");
    shared.agent.choose("implement_plan");
    shared.model.script(plan, say("Painted"));
    const { stopReason, usage } = await session.prompt(" /Plan paint the shed");
    await ends(session, 2);
    expect([stopReason, usage.totalTokens]).toEqual(["end_turn", version === 1 ? 220 : 110]);
    expect(sent()).toEqual([
      ["paint the shed", "xhigh"],
      ["Carry out the plan.", "high"],
    ]);
    expect(session.view.answer).toMatch(/Painted$/);
    const { configOptions } = session.view.of("config_option_update").at(-1);
    expect(configOptions.find(({ category }) => category === "collaboration_mode").currentValue).toBe("default");
  });

  test.each(["revise_plan", "an option that was not offered"])("after %s, planning goes on", async (optionId) => {
    const session = await shared.session();
    shared.agent.choose(optionId);
    shared.model.script(plan, say("No new plan"));
    expect((await session.prompt("/plan paint")).stopReason).toBe("end_turn");
    await ends(session, 2);
    await session.prompt("Why?");
    expect([sent().at(-1), shared.agent.asked.length]).toEqual([["Why?", "xhigh"], 1]);
  });

  test.each(["a prompt", "a cancel"])("%s withdraws the offer", async (how) => {
    const session = await shared.session();
    shared.model.script(plan, say("Changed"));
    const planned = session.prompt("/plan paint");
    const offer = await session.until(() => shared.agent.askedFor(PERMISSION)[0]);
    if (how === "a cancel") session.cancel();
    else await session.prompt("Make it blue");
    await session.until(() => offer.withdrawn);
    expect((await planned).stopReason).toBe(how === "a cancel" && version === 1 ? "cancelled" : "end_turn");
    expect(sent().slice(1)).toEqual(how === "a cancel" ? [] : [["Make it blue", "xhigh"]]);
  });

  test("a cancel stops the plan's work", async () => {
    const session = await shared.session();
    shared.agent.choose("implement_plan");
    shared.model.script(plan, hang("Painting"));
    const planned = session.prompt("/plan paint");
    await session.until((view) => view.answer.endsWith("Painting"));
    session.cancel();
    await ends(session, 2);
    expect(version === 1 ? await planned : session.view.state).toMatchObject({ stopReason: "cancelled" });
  });

  test("without forms, a multiple-choice question is a permission request", async () => {
    const session = await shared.session();
    shared.agent.choose("choice_2");
    shared.model.script(question, say("Blue then"));
    await session.prompt("/plan paint");
    const [{ params, toolCall }] = shared.agent.asked;
    expect([toolCall.title, ...params.options.map(({ name }) => name)]).toEqual([
      "Which colour?",
      ...["Red", "Blue", "None of these"],
    ]);
    expect(JSON.parse(shared.model.requests.at(-1).toolOutputs[0]).answers.colour.answers).toEqual(["Blue"]);
  });
});

test("an editor that shows no labels is asked about one choice at a time", async () => {
  const { agent, model } = await startAgent(1, { args: ["--client", "avante"] });
  agent.handlers[PERMISSION] = ({ toolCall }) => ({
    outcome: { outcome: "selected", optionId: toolCall.title.endsWith("Blue") ? "choice_1" : "no" },
  });
  model.script(question, say("Blue then"));
  await (await agent.newSession()).prompt("/plan paint");
  expect(agent.asked.map(({ toolCall }) => toolCall.title)).toEqual([
    "Which colour? Choice 1 of 2: Red",
    "Which colour? Choice 2 of 2: Blue",
  ]);
  expect(JSON.parse(model.requests.at(-1).toolOutputs[0]).answers.colour.answers).toEqual(["Blue"]);
});

test("a harness that allows everything is asked neither, and is shown the question", async () => {
  const { agent, model } = await startAgent(1);
  agent.handlers[PERMISSION] = ({ options }) => ({ outcome: { outcome: "selected", optionId: options[0].optionId } });
  model.script(question, plan);
  const session = await agent.newSession();
  expect((await session.prompt("/plan paint")).stopReason).toBe("end_turn");
  expect([agent.asked, model.requests.length]).toEqual([[], 2]);
  expect(session.view.warnings).toContain("Which colour? (Red / Blue)");
});
