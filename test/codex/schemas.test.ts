import { say } from "codex-bridge/testing";
import { expect, test } from "vitest";
import { z } from "zod";
import { answerFormat } from "../../src/codex/answer-format.js";
import { schemaRefusal } from "../../src/testing/strict-schema.js";
import { sharedCodex } from "./harness.js";

const shared = sharedCodex({ strict: true });

const Verdict = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("fixed"), note: z.string().optional() }),
  z.object({ kind: z.literal("skipped"), note: z.string().nullable() }),
]);
const Chain = z.object({
  get next() {
    return Chain.describe("The rest").optional();
  },
});
const Tree = z.array(z.lazy(() => z.union([z.number(), Tree])));
const draft7 = {
  properties: { level: { enum: ["low", "high"] }, owner: { $ref: "#/definitions/a~1b" } },
  definitions: { "a/b": { type: "object", properties: { name: { type: "string" } }, required: ["name"] } },
  required: ["level"],
};

test.each([
  ["a union at the top", Verdict, { value: { kind: "fixed", note: null } }, { kind: "fixed" }],
  ["a null that is a value", z.object({ a: Verdict }), { a: { kind: "skipped", note: null } }],
  ["an array at the top", z.array(z.string()), { value: ["a"] }, ["a"]],
  ["a bare array from another provider", z.array(z.string()), ["a"]],
  ["a scalar", z.enum(["yes", "no"]), { value: "no" }, "no"],
  ["an object with a property named value", z.object({ value: z.number() }), { value: 1 }],
  ["a recursive object", Chain, { next: { next: null } }, { next: {} }],
  ["a recursive array", Tree, { value: [1, [2]] }, [1, [2]]],
  ["an open object", z.looseObject({ a: z.literal([1, "a"]) }), { a: 1 }],
  [
    "checks that OpenAI lacks",
    z.object({ a: z.url(), b: z.string().startsWith("a").endsWith("b") }),
    { a: "x:y", b: "ab" },
  ],
  ["a hand-written schema", draft7, { level: "low", owner: null }, { level: "low" }],
])("%s is sent in strict form and read back", async (_, schema, written, expected = written) => {
  const format = answerFormat(schema);
  expect(schemaRefusal({ text: { format: { strict: true, schema: format.outputSchema } } })).toBeUndefined();
  expect(await format.parse([JSON.stringify(written)])).toEqual(expected);
});

test("a check that OpenAI lacks is described to the model, and still enforced", async () => {
  const format = answerFormat(z.object({ link: z.url().describe("Where") }));
  expect(format.outputSchema.properties.link.description).toMatch(/^Where\n.*"format":"uri"/);
  await expect(format.parse(['{"link":"nowhere"}'])).rejects.toThrow(/link: Invalid URL/);
});

const nested = (depth) => z.object({ a: depth > 1 ? nested(depth - 1) : z.string() });
test.each([
  [
    z.object({ files: z.array(z.object({ counts: z.record(z.string(), z.number()) })) }),
    "`files[].counts` is a record",
  ],
  [z.record(z.string(), z.number()), "The answer is a record"],
  [{ type: "object" }, "The answer is a record"],
  [z.object({ pair: z.tuple([z.string(), z.number()]) }), "`pair` is a tuple"],
  [z.object({ anything: z.unknown() }), "`anything` has no type"],
  [{ properties: { both: { allOf: [draft7, draft7] } } }, "`both` is an intersection"],
  [{ properties: { a: { $ref: "other.json" } } }, "`a` refers to other.json"],
  [nested(11), "more than 10 objects"],
  [z.enum(Array.from({ length: 1_001 }, (_, index) => `v${index}`)), "more than 1000 enum values"],
])("case %# fails at once, and names the part", (schema, reason) => expect(() => answerFormat(schema)).toThrow(reason));

test("the strict model takes a union and an array, and never hears of a record", async () => {
  const thread = await shared.startThread();
  shared.model.script(say('{"value":[{"kind":"fixed","note":null}]}'));
  expect((await thread.run("Go", { schema: z.array(Verdict) })).output).toEqual([{ kind: "fixed" }]);
  const schema = z.record(z.string(), z.string());
  await expect(thread.startTurn("Go", { schema })).rejects.toMatchObject({ code: "invalidOption" });
  expect(shared.model.requests).toHaveLength(1);
});
