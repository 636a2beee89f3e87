import { cpSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { loadAgents } from "../../src/delegate/agents/catalog.js";
import { describeResult } from "../../src/delegate/jobs/describe.js";
import { JobStore } from "../../src/delegate/jobs/store.js";
import { readSettings, resolveModel } from "../../src/delegate/settings.js";

// Folder names are part of the format, so they are spelled out.
const REPOSITORY = "bd6be8aa4365aa87";
const JOB = `mjk0000a-1a2b3c_84097828fc31a8c8_${REPOSITORY}`;

let home, data;
const place = (fixture, path) => cpSync(join(import.meta.dirname, "fixtures", "v1", fixture), path);
beforeEach(() => {
  home = mkdtempSync(join(tmpdir(), "formats-"));
  data = join(home, "plugins", "data", "delegate-codex-bridge");
  for (const name of ["job.json", "result.json"]) place(name, join(data, "jobs", JOB, name));
});
afterEach(() => rmSync(home, { recursive: true }));

test("a job and its result", async () => {
  const store = new JobStore(home);
  expect(await describeResult(await store.first({ owner: "session-1", repository: "/project/.git" }), store)).toBe(
    "Job mjk0000a-1a2b3c: review by opencode (acme/large, effort high, read-only), succeeded\n\n" +
      "Verdict: approve\nLooks right.\n\nNo findings.",
  );
});

test("a job of version 2", async () => {
  cpSync(join(import.meta.dirname, "fixtures", "v2", "job.json"), join(data, "jobs", JOB, "job.json"));
  const store = new JobStore(home);
  expect(await describeResult(await store.first({ owner: "session-1" }), store)).toContain(
    "succeeded\nPermission requests refused: 1.\nChanged files: 2. $delegate:undo mjk0000a-1a2b3c takes them back.\n" +
      "- modified sum.js\n- and 1 more\nNot covered by undo: dist (ignored by Git).\n\n",
  );
});

test("settings", async () => {
  place("settings.json", join(data, "settings", `${REPOSITORY}.json`));
  const settings = await readSettings(home, { key: "/project/.git" });
  expect([settings.agent, settings.reviewGate, resolveModel(settings, "opencode")]).toEqual([
    "opencode",
    true,
    "acme/large",
  ]);
});

test("the user's agents", async () => {
  place("delegate.toml", join(home, "delegate.toml"));
  const agents = await loadAgents(home);
  expect(agents.at(-1)).toMatchObject({ name: "qwen", programs: ["qwen"], stateFolders: [join(homedir(), ".qwen")] });
  expect(agents[0]).toMatchObject({
    args: ["acp"],
    envVars: expect.arrayContaining(["OPENAI_API_KEY", "GROQ_API_KEY"]),
  });
});

test("a damaged job is an error by id, and hides no other job", async () => {
  const damaged = join(data, "jobs", JOB.replace("0a-", "0b-"));
  mkdirSync(damaged);
  writeFileSync(join(damaged, "job.json"), "{");
  const store = new JobStore(home);
  await expect(store.first({ id: "mjk0000b-1a2b3c" })).rejects.toThrow("it is not JSON");
  expect(await store.overview({}, 20)).toMatchObject([{ id: "mjk0000a-1a2b3c" }]);
});

test("the oldest job makes room once 10,000 are stored", async () => {
  for (let index = 1; index < 10_000; index++) mkdirSync(join(data, "jobs", `n${index}-0_0_0`));
  await new JobStore(home).tidy();
  const kept = readdirSync(join(data, "jobs"));
  expect([kept.length, kept.includes(JOB)]).toEqual([9_999, false]);
});
