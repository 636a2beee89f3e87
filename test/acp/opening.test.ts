import { expect, test } from "vitest";
import { startMeddledAgent } from "./harness/index.js";

const watch = ["config/read", "fs/getMetadata", "thread/start", "thread/resume", "thread/read"];
const methodsOf = (frames) => frames.map(({ method }) => method);

test("opening a session reads the configuration once, and asks for nothing that Codex has deprecated", async () => {
  const { agent, recorded } = await startMeddledAgent(2, { watch });
  const session = await agent.newSession();
  await session.close();
  expect(methodsOf(recorded()).slice(0, 3)).toEqual(["config/read", "fs/getMetadata", "thread/start"]);

  await agent.resume(session);
  expect(methodsOf(recorded()).filter((method) => method === "config/read")).toHaveLength(2);
  expect(recorded().filter(({ params }) => params.includeTurns)).toEqual([]);
  expect(JSON.stringify(agent.frames)).not.toMatch(/deprecated/i);
});

test("the folder is checked without waiting for the configuration", async () => {
  const { agent, recorded } = await startMeddledAgent(2, { answer: { "config/read": {} } });
  await expect(agent.newSession({ cwd: "/no/such/folder" })).rejects.toThrow("does not exist");
  expect(methodsOf(recorded())).toEqual(["config/read"]);
});
