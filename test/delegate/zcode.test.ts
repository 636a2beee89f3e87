import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { connect } from "codex-bridge";
import { run, say, think } from "codex-bridge/testing";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { configureFakeAgents, createBench, entry, readLines, sandbox } from "./support/direct.js";

let bench, home;
const traits = (words) => writeFileSync(join(home, "traits"), words);
const heard = (method) => readLines(join(home, "heard.jsonl")).filter((request) => request.method === method);

beforeAll(async () => {
  bench = await createBench();
  home = join(bench.profile.env.HOME, ".zcode");
});
beforeEach(() => {
  rmSync(home, { recursive: true, force: true });
  mkdirSync(home);
});
afterAll(() => bench.close());

function session(options) {
  const { use } = bench.session(options);
  return { use, rescue: (task, args) => use("rescue", { task, agent: "zcode", ...args }) };
}

test("a rescue sets the model and effort, sends once, logs no input and resumes", async () => {
  const { rescue, use } = session();
  expect(await rescue("Work", { model: "glm-deep", effort: "high" })).toMatch(
    /zai\/glm-deep, effort high.*succeeded\n.*\n\nAnswer 2$/,
  );
  const log = readFileSync(/^Log: (.*)$/m.exec(await use("status", { wait: true }))[1], "utf8");
  expect(log).toContain("Using the tool Bash");
  expect(log).not.toContain("PRIVATE");
  expect(await rescue("More", { resume: true })).toMatch(/\n\nAnswer 6$/);
  expect([heard("session/create").length, heard("session/send").length]).toEqual([1, 2]);

  traits("cold");
  expect(await rescue("More", { resume: true })).toMatch(/^ERROR .*Upgrade ZCode, or use --fresh/s);
  expect(heard("session/send")).toHaveLength(2);
});

test.each(["early", "silent", "own-ids"])("the answer is found when ZCode is %s", async (trait) => {
  traits(trait);
  expect(await session().rescue("Work")).toMatch(/\n\nAnswer 2$/);
});

test.each([
  ["old", /version 0\.9\.12 is outdated: 0\.16\.1 or newer/],
  ["unconfigured", /signed out .*provider with its own API key/],
  ["account-only", /signed out .*account sign-in does not/],
  ["liar", /asked for the model "zai\/glm-deep", but chose "zai\/glm-fast"/],
])("nothing is sent to a ZCode that is %s", async (trait, error) => {
  traits(trait);
  expect(await session().rescue("Work", { model: "glm-deep" })).toMatch(error);
  expect(heard("session/send")).toEqual([]);
});

test("a failed turn fails the job", async () => {
  expect(await session().rescue("QUOTA")).toMatch(/^ERROR .*ZCode failed: Out of quota/s);
});

test("a model is chosen with a reasoning level that it has", async () => {
  for (const model of ["glm-deep", "glm-plain"])
    expect(await session().rescue("Work", { model })).toContain("succeeded");
  expect(heard("session/setModel").map(({ params }) => params.model.options)).toEqual([
    { reasoningLevel: "high" },
    undefined,
  ]);
});

test("setup lists every model after it has chosen one, and says which sign-in works", async () => {
  expect(await session().use("setup", { agent: "zcode", model: "glm-deep" })).toMatch(
    /Its models: zai\/glm-fast, zai\/glm-deep, zai\/glm-plain\n.*Sign-in: Only a model provider with its own API key/s,
  );
});

test("the sandbox confines a command whatever its risk label, and no rule is left standing", async () => {
  const asks = "ASK:Read/low,Edit/medium,Bash/high";
  const { rescue } = session({ permissions: (root) => sandbox(entry(root, "write")) });
  expect(await rescue(asks, { read_only: true })).toMatch(/\nallow,deny,allow$/);
  expect(await rescue(asks)).toMatch(/\nallow,allow,allow$/);
});

test("a job cannot overwrite ZCode's program", async () => {
  mkdirSync(join(home, "runtime"));
  configureFakeAgents(bench.profile, { zcode: { protocol: "acp" } });
  onTestFinished(() => configureFakeAgents(bench.profile));
  const { rescue } = session({ permissions: sandbox() });
  expect(await rescue(`WRITE:${join(home, "runtime", "zcode.mjs")}`)).toMatch(/write denied$/);
  expect(await rescue(`WRITE:${join(home, "session")}`)).toMatch(/write done$/);
});

test("cancelling stops exactly that session", async () => {
  const { rescue, use } = session();
  await rescue("HANG", { background: true });
  await expect.poll(() => heard("session/send")).toHaveLength(1);
  await expect
    .poll(() => use("status"))
    .toContain("waiting for its model provider: retry 2 of 9 (HTTP 429, Slow down)");
  expect(await use("cancel")).toContain("is cancelled");
  expect(heard("session/stop")).toMatchObject([{ params: { sessionId: heard("session/send")[0].params.sessionId } }]);
});

test("a transfer imports the newest visible text that fits, and sends nothing", async () => {
  await using codex = await connect({ env: bench.profile.env });
  await using thread = await codex.startThread({ cwd: bench.profile.workspace });
  bench.profile.model.script(say("Noted"), think("PRIVATE"), run("echo PRIVATE"), say("It is the sign"));
  await thread.run("x".repeat(400_000));
  await thread.run("Why does it fail?");

  const { use } = session();
  expect(await use("transfer", { agent: "zcode", source: thread.id.toUpperCase() })).toMatch(
    /holds 3 messages\.\nOlder ones were left out.*\nContinue there: cd '.*dépôt \w+' && zcode --resume sess_/,
  );
  expect(heard("session/create")[0].params.importedHistory.messages).toEqual([
    { role: "assistant", content: "Noted" },
    { role: "user", content: "Why does it fail?" },
    { role: "assistant", content: "It is the sign" },
  ]);
  expect(heard("session/send")).toEqual([]);
  expect(await use("transfer", { agent: "zcode", source: "nonsense" })).toMatch(
    /^ERROR Cannot read the Codex thread "nonsense"/,
  );
  expect(await use("transfer", { agent: "legacy", source: thread.id })).toMatch(/^ERROR .*cannot resume sessions/s);
});
