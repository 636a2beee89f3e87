import { getEventListeners } from "node:events";
import { inspect } from "node:util";
import { EventsLostError, TurnFailedError } from "codex-bridge";
import { fail, hang, say } from "codex-bridge/testing";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { z as mini } from "zod/mini";
import { z as zod3 } from "zod/v3";
import { nextEvent, recordEvents, sharedCodex } from "./harness.js";

const shared = sharedCodex();
const pieces = (count) => Array.from({ length: count }, (_, index) => `${index} `);

describe("run", () => {
  test("counts only its own turn's items and usage", async () => {
    const thread = await shared.startThread();
    shared.model.script(say("One"), say("Two"));
    await thread.run("First");
    const second = await thread.run([{ type: "text", text: "Second" }]);
    expect(second).toMatchObject({ status: "completed", text: "Two", usage: { totalTokens: 110, outputTokens: 10 } });
    expect(second.items).toHaveLength(2);
  });

  const json = { type: "object", properties: { n: { type: "number" } }, required: ["n"], additionalProperties: false };
  test.each([
    ["zod", z.object({ n: z.number() })],
    ["JSON", json],
  ])("parses and validates against a %s schema", async (_, schema) => {
    const thread = await shared.startThread();
    shared.model.script(say('{"n":42}'), say('{"n":"many"}'), say("Sorry"));
    expect((await thread.run("Count", { schema })).output).toEqual({ n: 42 });
    expect(shared.model.requests[0].body.text.format.schema).toEqual(json);
    await expect(thread.run("Count", { schema })).rejects.toThrow(/does not match the schema.*number/);
    await expect(thread.run("Count", { schema })).rejects.toMatchObject({
      code: "invalidOutput",
      cause: { text: "Sorry" },
    });
  });

  test("asks for what a schema's transforms take, in closed objects with every property required", async () => {
    const thread = await shared.startThread();
    const entry = z.object({ day: z.string().transform((text) => new Date(text)), type: z.string().default("note") });
    shared.model.script(say('{"properties":[{"day":"2030-01-02","type":"task"}]}'));
    const { output } = await thread.run("List", { schema: z.object({ properties: z.array(entry) }) });
    expect(output).toEqual({ properties: [{ day: new Date("2030-01-02"), type: "task" }] });
    expect(shared.model.requests[0].body.text.format.schema.properties.properties.items).toEqual({
      type: "object",
      properties: { day: { type: "string" }, type: { type: "string", default: "note" } },
      required: ["day", "type"],
      additionalProperties: false,
    });
  });

  test("refuses a schema that the model cannot be given, as startThread does for a tool", async () => {
    const thread = await shared.startThread();
    for (const schema of [zod3.object({}), mini.object({}), z.object({ day: z.date() }), "object"]) {
      const refusal = { code: "invalidOption", message: expect.stringMatching(/zod 4\.2|Date/) };
      await expect(thread.run("Go", { schema })).rejects.toMatchObject(refusal);
      await expect(shared.startThread({ tools: [{ name: "tool", schema }] })).rejects.toMatchObject(refusal);
    }
    expect(shared.model.requests).toEqual([]);
  });

  test("keeps a key that the provider quotes out of the whole error", async () => {
    const thread = await shared.startThread();
    shared.model.script(fail(401, "Incorrect API key sk-hunter2hunter2"));
    const logged = inspect(await thread.run("Go").catch((failure) => failure), { depth: null });
    expect(logged).toContain("Incorrect API key");
    expect(logged).not.toContain("hunter2");
  });

  test("throws Codex's cause when the turn fails, and the thread goes on", async () => {
    const thread = await shared.startThread();
    shared.model.script(fail(429, "Limit", { type: "usage_limit_reached" }), say("Back"));
    const error = await thread.run("Go").catch((failure) => failure);
    expect(error).toBeInstanceOf(TurnFailedError);
    expect([error.info, error.cause.codexErrorInfo]).toEqual(["usageLimitExceeded", "usageLimitExceeded"]);
    expect((await thread.run("Go")).text).toBe("Back");
  });

  test("refuses a second turn without disturbing the first, which can be steered", async () => {
    const thread = await shared.startThread();
    expect(await thread.steer("Early")).toBe("noActiveTurn");
    shared.model.script(hang("Half"), ({ userTexts }) => say(`You said ${userTexts.at(-1)}`));
    const first = thread.run("Go");
    await nextEvent(thread, "item/agentMessage/delta");
    await expect(thread.run("Again")).rejects.toMatchObject({ code: "turnActive" });
    await expect(thread.stream("Again").next()).rejects.toMatchObject({ code: "turnActive" });
    const controller = new AbortController();
    const withdrawn = Promise.allSettled([thread.run("Again", controller), thread.stream("Again", controller).next()]);
    controller.abort();
    await withdrawn;
    expect(await thread.steer("left")).toBe("steered");
    expect((await first).text).toBe("You said left");
  });

  test("also covers a review, under one turn id, and a compaction", async () => {
    const thread = await shared.startThread();
    const turnEvents = recordEvents(thread, "turn/");
    shared.model.script(say("Looks fine"), say("A summary"));
    const { text, turnId } = await thread.review({ type: "custom", instructions: "Look" });
    expect(text).toContain("Looks fine");
    expect(turnEvents.map(({ params }) => params.turn.id)).toEqual([turnId, turnId]);
    expect(await thread.compact()).toMatchObject({ status: "completed", items: [{ type: "contextCompaction" }] });
  });
});

describe("stream", () => {
  test("yields every delta in order, and ends with the turn", async () => {
    const thread = await shared.startThread();
    shared.model.script(say(pieces(2_000)));
    const events = [];
    for await (const event of thread.stream("Go")) events.push(event);
    expect(events.flatMap(({ params }) => params.delta ?? [])).toEqual(pieces(2_000));
    expect(events.at(-1).method).toBe("turn/completed");
  });

  test.each(["break", "abort"])("stops the turn and lets go of the signal on %s", async (how) => {
    const thread = await shared.startThread();
    const controller = new AbortController();
    const completed = nextEvent(thread, "turn/completed");
    shared.model.script(hang("Half"));
    const read = async () => {
      for await (const { method } of thread.stream("Go", controller)) {
        if (method !== "item/agentMessage/delta") continue;
        if (how === "break") return "left";
        controller.abort("aborted");
      }
    };
    expect(await read().catch((reason) => reason)).toBe(how === "break" ? "left" : "aborted");
    expect(thread.activeTurn).toBeUndefined();
    expect((await completed).turn.status).toBe("interrupted");
    expect(getEventListeners(controller.signal, "abort")).toEqual([]);
  });

  test("throws when the turn fails", async () => {
    const thread = await shared.startThread();
    shared.model.script(fail(500));
    const read = async () => {
      for await (const _ of thread.stream("Go"));
    };
    await expect(read()).rejects.toMatchObject({ info: "internalServerError" });
  });
});

describe("subscriptions", () => {
  test("one that falls behind ends with a count, unread, and holds up nobody", async () => {
    const thread = await shared.startThread();
    const slow = thread.events({ maxBufferedEvents: 10 });
    const patient = thread.events();
    shared.model.script(say(pieces(100)));
    expect((await thread.run("Go")).text).toBe(pieces(100).join(""));

    expect(slow.error).toBeInstanceOf(EventsLostError);
    expect(await slow.closed).toMatchObject({ lost: 11 });
    await expect(slow[Symbol.asyncIterator]().next()).rejects.toBe(slow.error);
    await thread.close();
    const deltas = [];
    for await (const { params } of patient) if (params.delta) deltas.push(params.delta);
    expect([deltas, patient.error]).toEqual([pieces(100), undefined]);
  });

  test("closing wakes a waiting reader, and can be repeated", async () => {
    const events = (await shared.startThread()).events();
    const next = events[Symbol.asyncIterator]().next();
    events.close();
    events.close();
    expect(await next).toMatchObject({ done: true });
  });
});

describe("requests", () => {
  test("2,000 at once are all answered, under one signal and without a warning", async () => {
    const warnings = [];
    const warned = (warning) => warnings.push(warning);
    process.on("warning", warned);
    const { signal } = new AbortController();
    const ask = () => shared.codex.request("thread/loaded/list", {}, { signal });
    const replies = await Promise.all(Array.from({ length: 2_000 }, ask));
    process.off("warning", warned);
    expect(replies.filter(({ data }) => Array.isArray(data))).toHaveLength(2_000);
    expect([warnings, getEventListeners(signal, "abort")]).toEqual([[], []]);
  });

  test("list goes through every page", async () => {
    expect((await shared.codex.list("model/list").next()).value).toHaveProperty("id");
    const ids = [];
    for await (const { id } of shared.codex.list("model/list", { limit: 1, includeHidden: true })) ids.push(id);
    const { data } = await shared.codex.request("model/list", { includeHidden: true });
    expect(ids.length).toBeGreaterThan(2);
    expect(ids).toEqual(data.map(({ id }) => id));
  });

  test("nothing is sent under a signal that has aborted", async () => {
    const { codex } = shared;
    const thread = await shared.startThread();
    const options = { signal: AbortSignal.abort("aborted") };
    const outcomes = await Promise.allSettled([
      codex.request("model/list", {}, options),
      codex.list("model/list", {}, options).next(),
      codex.startThread(options),
      codex.resumeThread(thread.id, options),
      codex.forkThread(thread.id, options),
      thread.run("Go", options),
      thread.stream("Go", options).next(),
      thread.startTurn("Go", options),
      thread.steer("Go", options),
      thread.review({ type: "uncommittedChanges" }, options),
      thread.compact(options),
      thread.updateSettings({ effort: "high" }, options),
      thread.reload(options),
      thread.fork(options),
    ]);
    expect(outcomes.map(({ reason }) => reason)).toEqual(outcomes.map(() => "aborted"));
    expect([thread.activeTurn, thread.settings.effort]).toEqual([undefined, null]);
  });
});
