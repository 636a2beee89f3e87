import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fail, say, waitFor } from "codex-bridge/testing";
import { expect, test } from "vitest";
import { deferred } from "../../src/base/waiting.js";
import { startAgent, startMeddledAgent } from "./harness/index.js";

const watch = ["config/read", "fs/getMetadata", "thread/start", "thread/resume", "thread/read"];
const methodsOf = (frames) => frames.map(({ method }) => method);

test("opening a session reads the configuration once, and asks for nothing that Codex has deprecated", async () => {
  const { agent, recorded } = await startMeddledAgent(2, { watch });
  const session = await agent.newSession();
  await session.close();
  expect(methodsOf(recorded()).slice(0, 2)).toEqual(["config/read", "thread/start"]);

  await agent.resume(session);
  expect(methodsOf(recorded()).filter((method) => method === "config/read")).toHaveLength(2);
  expect(recorded().filter(({ params }) => params.includeTurns)).toEqual([]);
  expect(JSON.stringify(agent.frames)).not.toMatch(/deprecated/i);
});

test("a replay asks for each thing once, and for the thread before the rest", async () => {
  const lookUps = ["model/list", "thread/turns/list", "thread/items/list"];
  const { agent, recorded, model } = await startMeddledAgent(2, { watch: [...watch, "thread/goal/get", ...lookUps] });
  const session = await agent.newSession();
  model.script(say("Hello"));
  await session.prompt("Hi");
  await session.close();
  const before = recorded().length;

  expect((await agent.resume(session, { replay: true })).view.answer).toBe("Hello");
  const methods = methodsOf(recorded()).slice(before);
  expect(methods.slice(0, 4)).toEqual(["config/read", "thread/goal/get", "thread/read", "thread/resume"]);
  // The start is of the blank thread that shows the configured mode. The newest item is asked for apart from the rest.
  expect(methods.slice(4).sort()).toEqual([...lookUps, "thread/items/list", "thread/start"].sort());
});

test("a replay has the turn that another process added while the session was loading", async () => {
  const { agent: other, profile, model } = await startAgent(2);
  const session = await other.newSession();
  model.script(say("First"), say("Second"));
  await session.prompt("One");
  const released = join(profile.root, "released");
  const rules = { watch: ["thread/items/list"], hold: { "thread/resume": released } };
  const { agent, recorded } = await startMeddledAgent(2, rules, { profile });

  const loading = agent.resume(session, { replay: true });
  await expect.poll(() => recorded().length, { timeout: 20_000 }).toBe(2);
  await session.prompt("Two");
  await session.close();
  writeFileSync(released, "");
  expect((await loading).view.answer).toBe("First|Second");
});

test("a replay shows the failure of a turn that ended in another process while the session was loading", async () => {
  const { agent: other, profile, model } = await startAgent(2);
  const session = await other.newSession();
  const refusal = deferred();
  model.script(waitFor(refusal.promise), fail(400, "Refused late"));
  const failing = session.prompt("One").catch(() => {});
  await expect.poll(() => model.requests).toHaveLength(1);
  const released = join(profile.root, "released");
  const rules = { watch: ["thread/turns/list"], hold: { "thread/resume": released } };
  const { agent, recorded } = await startMeddledAgent(2, rules, { profile });

  const loading = agent.resume(session, { replay: true });
  await expect.poll(recorded).toHaveLength(1);
  // Time for Codex to answer that list.
  await sleep(300);
  refusal.resolve();
  await failing;
  await session.close();
  writeFileSync(released, "");
  expect((await loading).view.warnings).toContain("Refused late");
});

test("a history that is longer than what is read ahead comes whole and in order", async () => {
  const { agent, model } = await startAgent(2);
  const session = await agent.newSession();
  const texts = Array.from({ length: 950 }, (_, index) => `${index}`);
  model.script(...texts.map((text, index) => say(text, { commentary: index < texts.length - 1 })));
  await session.prompt("Count");
  await session.close();
  expect((await agent.resume(session, { replay: true })).view.answer).toBe(texts.join("|"));
});

test("the folder is checked without waiting for the configuration", async () => {
  const { agent, recorded } = await startMeddledAgent(2, { answer: { "config/read": {} } });
  await expect(agent.newSession({ cwd: "/no/such/folder" })).rejects.toThrow("does not exist");
  expect(methodsOf(recorded())).toEqual(["config/read"]);
});
