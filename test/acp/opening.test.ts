import { say } from "codex-bridge/testing";
import { expect, test } from "vitest";
import { startMeddledAgent } from "./harness/index.js";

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
  const lookUps = ["skills/list", "model/list", "thread/turns/list", "thread/items/list"];
  const { agent, recorded, model } = await startMeddledAgent(2, { watch: [...watch, "thread/goal/get", ...lookUps] });
  const session = await agent.newSession();
  model.script(say("Hello"));
  await session.prompt("Hi");
  await session.close();
  const before = recorded().length;

  expect((await agent.resume(session, { replay: true })).view.answer).toBe("Hello");
  const methods = methodsOf(recorded()).slice(before);
  expect(methods.slice(0, 4)).toEqual(["config/read", "thread/goal/get", "thread/read", "thread/resume"]);
  // The blank thread that shows the configured mode is the start. The skills may have been listed again by now.
  expect(methods.slice(4, 9).sort()).toEqual([...lookUps, "thread/start"].sort());
  expect(methods.slice(9).filter((method) => method !== "skills/list")).toEqual([]);
});

test("the folder is checked without waiting for the configuration", async () => {
  const { agent, recorded } = await startMeddledAgent(2, { answer: { "config/read": {} } });
  await expect(agent.newSession({ cwd: "/no/such/folder" })).rejects.toThrow("does not exist");
  expect(methodsOf(recorded())).toEqual(["config/read"]);
});
