import { call, hang, say } from "codex-bridge/testing";
import { expect, test } from "vitest";
import { deferred } from "../../src/base/waiting.js";
import { questionForm, toForm } from "../../src/session/questions/forms.js";
import { inBothVersions, sharedAgent, startAgent, stdioServer } from "./harness/index.js";

const ELICIT = "elicitation/create";
const options = ["Red", "Blue"].map((label) => ({ label, description: `In ${label}` }));
const question = call("request_user_input", {
  questions: [{ id: "colour", header: "Colour", question: "Which colour?", options }],
});
const asyncQuestion = call(
  "request_user_input_async",
  { questions: [{ title: "Which port?", options: ["80", "443"] }] },
  { direct: true },
);
const ask = (params) => call("ask", params, { namespace: "mcp__forms" });
const ageForm = { type: "object", properties: { age: { type: "integer", minimum: 18 } }, required: ["age"] };
const askAge = ask({ mode: "form", message: "How old?", requestedSchema: ageForm });
const askLink = ask({ mode: "url", message: "Sign in", url: "https://example.invalid/login", elicitationId: "e1" });

inBothVersions("forms and links", (version) => {
  const shared = sharedAgent(version, { capabilities: { elicitation: { form: {}, url: {} } } });
  const lastOutput = () => shared.model.requests.at(-1).toolOutputs.at(-1);

  test.each([
    [{ colour: "Blue" }, ["Blue"]],
    [{ colour_other: "Green" }, ["Green"]],
  ])("the model's question is a form, and %j reaches the model", async (content, answers) => {
    const session = await shared.session();
    await session.set("collaboration_mode", "plan");
    shared.agent.handlers[ELICIT] = () => ({ action: "accept", content });
    shared.model.script(question, say("Done"));
    await session.prompt("Go");
    expect(shared.agent.asked[0].params).toMatchObject({
      mode: "form",
      sessionId: session.id,
      message: "Which colour?",
    });
    expect(JSON.parse(lastOutput())).toEqual({ answers: { colour: { answers } } });
  });

  test("an asynchronous question does not block, and its answer is a message", async () => {
    const session = await shared.session();
    await session.set("model", "gpt-6.3-astra");
    const answer = deferred();
    shared.agent.handlers[ELICIT] = () => answer.promise;
    shared.model.script(asyncQuestion, hang("Working"), say("Using 443"));
    const ended = session.prompt("Go");
    await session.until((view) => view.answer.endsWith("Working"));
    expect(session.view.state.state).not.toBe("requires_action");
    answer.resolve({ action: "accept", content: { question_1: "443" } });
    await ended;
    expect(session.view.answer).toMatch(/Which port.*Using 443/s);
    expect(shared.model.requests.at(-1).userTexts.at(-1)).toBe("Which port?\n443");
  });

  test("after the turn, its answer starts another in v2, and it is withdrawn in v1", async () => {
    const session = await shared.session();
    await session.set("model", "gpt-6.3-astra");
    shared.model.script(asyncQuestion, say("Done"), say("Using 443"));
    await session.prompt("Go");
    const [request] = shared.agent.asked;
    if (version === 1) await session.until(() => request.withdrawn);
    shared.agent.write({ id: request.id, result: { action: "accept", content: { question_1: "443" } } });
    if (version === 1) await session.prompt("Next");
    await session.until((view) => view.answer.endsWith("Using 443") && view.state.state === "idle");
    expect(shared.model.requests.at(-1).userTexts.includes("Which port?\n443")).toBe(version === 2);
  });

  test("an MCP server gets only answers that fit its form", async () => {
    const session = await shared.session({ mcpServers: [stdioServer(version, "forms")] });
    const outcomeOf = async (step, answer) => {
      shared.agent.handlers[ELICIT] = () => answer;
      shared.model.script(step, say("Done"));
      await session.prompt("Go");
      return JSON.parse(session.view.outputOf(session.view.toolList.findLast(({ title }) => title === "forms: ask")));
    };
    expect(await outcomeOf(askAge, { action: "accept", content: { age: 30 } })).toEqual({
      action: "accept",
      content: { age: 30 },
    });
    for (const content of [{ age: 3 }, { age: "30" }, {}, { age: 30, admin: true }]) {
      expect(await outcomeOf(askAge, { action: "accept", content })).toEqual({ action: "cancel" });
    }
    expect(session.view.warnings).toContain("does not fit the form");
    expect(await outcomeOf(askAge, { action: "decline" })).toEqual({ action: "decline" });
    expect(await outcomeOf(askAge, { action: "_maybe" })).toEqual({ action: "cancel" });
    expect(await outcomeOf(askLink, { action: "accept" })).toMatchObject({ action: "accept" });
    expect(shared.agent.asked.at(-1).params).toMatchObject({ mode: "url", url: "https://example.invalid/login" });
    expect(shared.agent.notifications("elicitation/complete")).toEqual([]);
  });

  test("a client that advertises neither is not asked, and the user is told", async () => {
    const { agent, model } = await startAgent(version);
    const session = await agent.newSession({ mcpServers: [stdioServer(version, "forms")] });
    await session.set("collaboration_mode", "plan");
    model.script(question, askAge, askLink, say("Done"));
    expect((await session.prompt("Go")).stopReason).toBe("end_turn");
    expect(agent.asked).toEqual([]);
    expect(session.view.warnings).toMatch(
      /cannot show the model's questions.*cannot show the form.*cannot open the link/s,
    );
    expect(model.requests.at(-1).toolOutputs.join()).not.toContain("accept");
  });
});

test.each([
  ["a pattern", { type: "string", pattern: "^a" }],
  ["an unknown format", { type: "string", format: "password" }],
  ["a nested object", { type: "object", properties: {} }],
  ["an exclusive bound", { type: "number", exclusiveMinimum: 0 }],
])("a form with %s cannot be shown faithfully", (_, field) => {
  expect(toForm({ type: "object", properties: { field } })).toBeUndefined();
});

test("labels of older MCP forms are kept, and a free answer never takes a question's place", () => {
  const field = { type: "string", enum: ["r"], enumNames: ["Red"] };
  expect(toForm({ type: "object", properties: { field } }).properties.field).toEqual({
    type: "string",
    oneOf: [{ const: "r", title: "Red" }],
  });
  const questions = ["a", "a_other"].map((id) => ({ id, header: id, question: id, isOther: true, options }));
  expect(Object.keys(questionForm(questions).form.properties)).toHaveLength(4);
});
