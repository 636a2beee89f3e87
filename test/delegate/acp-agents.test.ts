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
    /acme\/large, effort high.*\n\nOne$/,
  );
  expect(await rescue("SAY:Two", { resume: true })).toMatch(/acme\/large, effort high.*\n\nTwo$/);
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

test("setup stores a repository's agent, model and aliases", async () => {
  const { use, repository } = bench.session();
  const report = await use("setup", { agent: "FAKE", model: "deep", aliases: [{ name: "Deep", model: "acme/large" }] });
  expect(report).toMatch(
    /^Default agent: fake\nReady: fake 1\.9\.0 .* with acme\/large\.\n.*Aliases: deep = acme\/large\nReview gate: off/s,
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
])("delegate.toml with %j", async (content, message) => {
  writeFileSync(join(bench.profile.codexHome, "delegate.toml"), content);
  expect(await bench.session().rescue("Work", { agent: "mine" })).toMatch(message);
});
