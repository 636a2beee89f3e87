import { connect } from "codex-bridge";
import { createTestProfile, run, ScriptedModel, say, think } from "codex-bridge/testing";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";

let profile, codex;
beforeAll(async () => {
  profile = await createTestProfile({ strict: true });
  codex = await connect({ env: profile.env });
});
beforeEach(() => profile.model.reset());
afterAll(async () => {
  await codex.close();
  await profile.close();
});

const object = (properties, rest = {}) => ({
  type: "object",
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
  ...rest,
});
const text = { type: "string" };
const nested = (depth) => (depth === 0 ? text : object({ inner: nested(depth - 1) }));

async function errorFor(schema, model = profile.model, strict = true) {
  model.script(say("{}"));
  const format = { type: "json_schema", name: "answer", strict, schema };
  const body = JSON.stringify({ model: "m", input: [], text: { format } });
  const response = await fetch(`${model.url}/responses`, { method: "POST", body });
  return response.ok ? void (await response.text()) : (await response.json()).error.message;
}

test.each([
  ["none", []],
  ["auto", ["Thinking"]],
])("with the summary %s, reasoning holds %j", async (model_reasoning_summary, summary) => {
  await using thread = await codex.startThread({ cwd: profile.workspace, config: { model_reasoning_summary } });
  profile.model.script(think("Thinking"), say("Done"));
  expect((await thread.run("Go")).items[1]).toMatchObject({ type: "reasoning", summary });
});

test.each([
  ["must be a JSON Schema of", { type: "array", items: text }],
  ["must be a JSON Schema of", { anyOf: [object({})] }],
  ["In context=('properties', 'a'), 'oneOf' is not permitted", object({ a: { oneOf: [text] } })],
  ["'propertyNames' is not permitted", object({ a: object({}, { propertyNames: text }) })],
  ["'items'), 'additionalProperties' is required", object({ a: { type: "array", items: { type: "object" } } })],
  ["Missing 'a'", object({ a: text }, { required: [] })],
  ["Extra required key 'b'", object({}, { required: ["b"] })],
  ["'anyOf', '1'), schema must have a 'type' key", object({ a: { anyOf: [text, {}] } })],
  ["array schema missing items", object({ a: { type: "array", prefixItems: [text] } })],
  ["'uri' is not a valid format", object({ a: { ...text, format: "uri" } })],
  ["$ref cannot have keywords", object({ a: { $ref: "#", description: "Again" } })],
  ["'$defs', 'd'), 'not' is not permitted", object({}, { $defs: { d: { not: text } } })],
  ["levels of nesting", nested(11)],
  ["enum values", object({ a: { type: "number", enum: [...Array(1001).keys()] } })],
])("a schema is refused with: %s", async (problem, schema) => {
  expect(await errorFor(schema)).toContain(problem);
  expect(() => profile.model.assertAllStepsUsed()).toThrow();
});

test("what OpenAI accepts is accepted, and so is anything where strictness is off", async () => {
  const properties = { oneOf: { anyOf: [{ $ref: "#/$defs/d" }, { type: "null" }] }, deep: nested(9) };
  expect(await errorFor(object(properties, { $defs: { d: { ...text, format: "uuid" } } }))).toBeUndefined();
  expect(await errorFor({ type: "array" }, profile.model, false)).toBeUndefined();
  const lenient = await ScriptedModel.start();
  onTestFinished(() => lenient.close());
  expect(await errorFor({ type: "array" }, lenient)).toBeUndefined();
});

test("the refusal fails Codex's turn", async () => {
  await using thread = await codex.startThread({ cwd: profile.workspace });
  const completed = new Promise((resolve) => thread.on((event) => event.method === "turn/completed" && resolve(event)));
  const input = [{ type: "text", text: "Go", text_elements: [] }];
  await codex.request("turn/start", { threadId: thread.id, input, outputSchema: { type: "string" } });
  expect((await completed).params.turn.error.message).toContain("invalid_json_schema");
});

test("steps that were not used are named", async () => {
  await using thread = await codex.startThread({ cwd: profile.workspace });
  profile.model.script(say("Used"));
  await thread.run("Go");
  profile.model.assertAllStepsUsed();
  profile.model.scriptFor(() => false, run("ls"));
  profile.model.script(say("Left"), () => say(""));
  expect(() => profile.model.assertAllStepsUsed()).toThrow('call exec_command {"cmd":"ls"}, say "Left", a function.');
});
