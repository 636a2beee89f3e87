import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { connect } from "codex-bridge";
import { run, say, think } from "codex-bridge/testing";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { createBench, entry, readLines, sandbox } from "./support/direct.js";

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
    /zai\/glm-deep, effort high.*succeeded\n\nAnswer 2$/,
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
  ["unconfigured", /signed out .*Configure a model provider in ZCode's CLI/],
  ["liar", /asked for the model "zai\/glm-deep", but chose "zai\/glm-fast"/],
])("nothing is sent to a ZCode that is %s", async (trait, error) => {
  traits(trait);
  expect(await session().rescue("Work", { model: "glm-deep" })).toMatch(error);
  expect(heard("session/send")).toEqual([]);
});

test("a failed turn fails the job", async () => {
  expect(await session().rescue("QUOTA")).toMatch(/^ERROR .*ZCode failed: Out of quota/s);
});

test("high risk needs full access, unknown risk is refused, and no rule is left standing", async () => {
  const asks = "ASK:Read/low,Edit/medium,Bash/high,Bash/unheard-of";
  const { rescue } = session({ permissions: (root) => sandbox(entry(root, "write")) });
  expect(await rescue(asks, { read_only: true })).toMatch(/\nallow,deny,deny,deny$/);
  expect(await rescue(asks)).toMatch(/\nallow,allow,deny,deny$/);
  expect(await session().rescue(asks)).toMatch(/\nallow,allow,allow,deny$/);
});

test("cancelling stops exactly that session", async () => {
  const { rescue, use } = session();
  await rescue("HANG", { background: true });
  await expect.poll(() => heard("session/send")).toHaveLength(1);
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
