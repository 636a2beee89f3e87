import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { configureFakeAgents, createBench, SECRET } from "./support/direct.js";
import { jobIdIn } from "./support/text.js";

let bench;
beforeAll(async () => {
  bench = await createBench();
});
beforeEach(() => {
  configureFakeAgents(bench.profile);
  bench.forget();
});
afterAll(() => bench.close());

test.each(["fake", "v2"])("%s: a resumed session keeps its id, model and effort", async (agent) => {
  const { rescue } = bench.session();
  expect(await rescue("SAY:One", { agent, model: "Large", effort: "HIGH" })).toMatch(
    /acme\/large, effort high.*\n\nOne$/s,
  );
  expect(await rescue("SAY:Two", { resume: true })).toMatch(/acme\/large, effort high.*\n\nTwo$/s);
  expect(new Set(bench.heard("session/prompt").map(({ params }) => params.sessionId)).size).toBe(1);
  const failure = await rescue("QUOTA", { resume: true });
  expect(failure).toMatch(/^ERROR .*Out of quota for \[redacted\]/s);
  expect(failure).not.toContain(SECRET);
});

test("resuming refuses to guess, and never starts afresh instead", async () => {
  const { rescue } = bench.session();
  expect(await rescue("Go", { resume: true })).toMatch(/^ERROR .*no matching rescue/);
  expect(await rescue("Go", { resume: true, fresh: true })).toMatch(/^ERROR Choose either/);
  const [first, second] = [jobIdIn(await rescue("First")), jobIdIn(await rescue("Second", { fresh: true }))];
  expect(await rescue("Go", { resume: true })).toMatch(
    new RegExp(`^ERROR --resume is ambiguous.*${second}.*${first}`, "s"),
  );
  expect(await rescue("Go", { resume: true, job: first })).toContain("succeeded");
  const [a, b, c] = bench.heard("session/prompt").map(({ params }) => params.sessionId);
  expect([a === b, a === c]).toEqual([false, true]);

  configureFakeAgents(bench.profile, { fake: { args: ["forgetful"] } });
  expect(await rescue("Go", { resume: true, job: second })).toMatch(/^ERROR .*No such session/s);
  expect([bench.heard("session/new").length, bench.heard("session/prompt").length]).toEqual([2, 3]);
});

test.each([
  [{ model: "huge" }, /does not offer the model "huge"\. Choose from: acme\/small, acme\/large/],
  [{ model: "small" }, /"small" is ambiguous\. Choose from: acme\/small, other\/small/],
  [{ effort: "xhigh" }, /does not offer the effort "xhigh"/],
  [{ agent: "liar", model: "large" }, /asked for the model "acme\/large", but chose "acme\/small"/],
  [{ agent: "fickle", model: "large", effort: "high" }, /asked for the model "acme\/large", but chose "acme\/small"/],
  [{ agent: "legacy", effort: "high" }, /offers no choice of effort/],
  [{ agent: "signed-out" }, /signed-out is signed out \(Authentication required\)\. Sign in/],
  [{ agent: "broken" }, /exited with code 2 while starting: Unknown flag --acp, key \[redacted\]/],
])("%j is an error, and nothing is sent", async (args, error) => {
  expect(await bench.session().rescue("Work", args)).toMatch(error);
  expect(bench.heard("session/prompt")).toEqual([]);
});

test("an agent from before session options still takes a model, and leaves nothing to resume", async () => {
  const { rescue } = bench.session();
  const text = await rescue("Work", { agent: "Legacy", model: "large", effort: "" });
  expect(text).toMatch(/acme\/large.*succeeded/);
  expect(bench.heard("session/set_model")).toMatchObject([{ params: { modelId: "acme/large" } }]);
  expect(await rescue("Go", { resume: true, job: jobIdIn(text) })).toContain("left no session to resume");
});

test("a turn that stops early, or says too much, is a failure", async () => {
  expect(await bench.session().rescue("FLOOD")).toMatch(/^ERROR .*longer than 4000000 characters/s);
  expect(await bench.session().rescue("TOO-LONG")).toMatch(/^ERROR .*stopped early \(max_tokens\)/s);
});

test("a review without a verdict is asked for one, once, and then fails", async () => {
  const { use, write } = bench.session();
  write({ changed: "x" });
  expect(await use("review", { agent: "curt" })).toMatch(/succeeded\n\nVerdict: approve/);
  expect(await use("review", { agent: "mute" })).toMatch(/^ERROR .*gave no verdict.*It said:\nI will read the diff/s);
  expect(bench.heard("session/prompt")).toHaveLength(4);
});

test("several agents review together, and one that fails is named", async () => {
  const { use, write, root } = bench.session();
  write({ changed: "x" });
  expect(await use("review", { agent: "fake,absent" })).toMatch(/^ERROR There is no agent "absent"/);
  expect(await use("review", { agent: "fake,v2", model: "large" })).toMatch(/^ERROR --model is for one agent/);
  expect(bench.heard("initialize")).toEqual([]);

  await use("review", { agent: "Fake, v2,broken,fake", background: true });
  expect((await use("status", { wait: true })).match(/^Job /gm)).toHaveLength(3);
  const merged = /lacks the opinion of broken\.\n\nVerdict: needs-attention\nfake: approve.*No test \(only v2\)/s;
  expect(await use("result")).toMatch(/^Job .*Error: broken exited/s);
  expect(await use("result")).toMatch(merged);
  expect(await bench.cli(["jobs", "follow"], root)).toMatchObject({ code: 1, stdout: expect.stringMatching(merged) });
  expect(await use("review", { agent: "broken,signed-out" })).toMatch(/^ERROR /);

  await use("adversarial_review", { agent: "fake,v2", focus: "HANG", background: true });
  expect((await use("cancel")).match(/is cancelled/g)).toHaveLength(2);
});

test("setup stores a repository's agent, model and aliases", async () => {
  const { use, repository } = bench.session();
  const report = await use("setup", { agent: "FAKE", model: "deep", aliases: [{ name: "Deep", model: "acme/large" }] });
  expect(report).toMatch(
    /^Default agent: fake\nReady: fake 1\.9\.0 .* with acme\/large\.\n.*set: FAKE_API_KEY.*granted without asking you.*Aliases: deep = acme\/large\nReview gate: off/s,
  );
  expect(bench.heard("session/prompt")).toEqual([]);
  const later = bench.session({ repository });
  expect(await later.use("rescue", { task: "Work" })).toContain("rescue by fake (acme/large");
  expect(await later.use("rescue", { task: "Work", agent: "v2" })).toContain("rescue by v2 (acme/small");
  expect(await use("setup", { model: "default", aliases: [{ name: "deep", model: "" }] })).toMatch(
    /model: the agent's own\nAliases: none/,
  );
});

test.each([
  [{ command: "no-such-agent" }, /Not ready: fake is not installed: no-such-agent was not found\. Check its command/],
  [{ min_version: "1.10.0" }, /Not ready: .*version 1\.9\.0 is outdated: 1\.10\.0 or newer/],
  [{ args: ["signed-out"] }, /Not ready: fake is signed out/],
])("setup diagnoses %j", async (fake, diagnosis) => {
  configureFakeAgents(bench.profile, { fake });
  expect(await bench.session().use("setup", { agent: "fake" })).toMatch(diagnosis);
});

test.each([
  ['\ufeff[agents.Mine]\r\ncommand = "absent"\r\n', /Mine is not installed/],
  ["[agents.mine]\nargs = []", /agents\.mine needs a command/],
  ['[agents.mine]\ncommand = "./in-the-workspace"', /agents\.mine\.command: use a name or an absolute path/],
  ['[agents.mine]\ncomand = "x"', /Unrecognized key: "comand"/],
  [`[agents.mine]\nenv = { KEY = "${SECRET} }`, /delegate\.toml: line 2 is not valid TOML\.$/],
  [Buffer.from('[agents.mine]\ncommand = "café"', "latin1"), /delegate\.toml: it is not UTF-8 text/],
  [Buffer.from('\ufeff[agents.mine]\ncommand = "x"', "utf16le"), /delegate\.toml: it is not UTF-8 text/],
])("delegate.toml with %j", async (content, message) => {
  writeFileSync(join(bench.profile.codexHome, "delegate.toml"), content);
  expect(await bench.session().rescue("Work", { agent: "mine" })).toMatch(message);
});
