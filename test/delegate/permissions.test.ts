import { existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { configureFakeAgents, createBench, entry, FULL_ACCESS, sandbox } from "./support/direct.js";
import { createRepository } from "./support/repository.js";
import { jobIdIn } from "./support/text.js";

const workspaceWrite = (root) => sandbox(entry(root, "write"));

let bench;
beforeAll(async () => {
  bench = await createBench();
});
beforeEach(() => bench.forget());
afterAll(() => bench.close());

test("every tool refuses a call whose metadata is missing or not understood", async () => {
  const { server, meta } = bench.session();
  const state = meta["codex/sandbox-state"];
  const faulty = [
    undefined,
    ...Object.keys(meta).map((key) => ({ ...meta, [key]: undefined })),
    { ...meta, "codex/sandbox-state": { ...state, permissionProfile: { type: "invented-later" } } },
    { ...meta, "codex/sandbox-state": { ...state, permissionProfile: sandbox(entry("/", "append")) } },
  ];
  for (const tool of [
    "review",
    "adversarial_review",
    "rescue",
    "transfer",
    "status",
    "result",
    "cancel",
    "undo",
    "setup",
  ]) {
    for (const metadata of faulty) {
      const args = tool === "rescue" ? { task: "Work", agent: "fake" } : {};
      expect(await server.call(tool, args, metadata).text).toMatch(/^ERROR Refused: Codex's call metadata/);
    }
  }
  expect(await server.call("stopping", { turn: "t", continued: false }, meta).text).toContain("Only Codex's hooks");
  expect(bench.heard("initialize")).toEqual([]);
});

test("a job has the narrower of the permissions that Codex sends and the turn's sandbox mode", async () => {
  const inMode = (sandbox_mode, permissions, tool, args) => {
    const { server, meta } = bench.session({ permissions });
    return server.call(tool, { agent: "fake", ...args }, { ...meta, "x-codex-turn-metadata": { sandbox_mode } }).text;
  };
  expect(await inMode("read-only", workspaceWrite, "setup")).toContain("Ready: fake");
  const write = (mode, permissions, path) => inMode(mode, permissions, "rescue", { task: `WRITE:$CWD/${path}` });
  const outcomes = await Promise.all([
    write("read-only", workspaceWrite, "made"),
    write("read-only", FULL_ACCESS, "made"),
    ...["made", "../outside", ".git/hook"].map((path) => write("workspace-write", FULL_ACCESS, path)),
  ]);
  expect(outcomes.map((text) => text.split(" ").at(-1)).join()).toBe("denied,denied,done,denied,denied");
  expect(await write("workspace-write", sandbox(), "made")).toMatch(/read-only.*earlier, narrower.*write denied$/s);
});

test("a job does not depend on the temporary files of the Codex that started it", async () => {
  const { server, meta } = bench.session({ permissions: workspaceWrite });
  meta["codex/sandbox-state"].codexLinuxSandboxExe = join(bench.profile.root, "deleted", "codex-linux-sandbox");
  expect(await server.call("rescue", { agent: "fake", task: "WRITE:$CWD/made" }, meta).text).toMatch(/write done$/);
});

test("no argument supplies a command, an environment, an owner or a permission", async () => {
  const { server, rescue, meta } = bench.session({ permissions: sandbox() });
  const { tools } = await server.request("tools/list", {});
  expect(tools.map(({ inputSchema }) => inputSchema.additionalProperties)).toEqual(Array(12).fill(false));
  expect([...new Set(tools.flatMap(({ inputSchema }) => Object.keys(inputSchema.properties)))].sort().join(" ")).toBe(
    "agent aliases all arguments background base continued effort focus fresh job model read_only redo resume " +
      "review_gate scope source task timeout_ms tool turn wait worktree",
  );
  expect(await rescue("Work", { _meta: meta })).toMatch(/^ERROR .*_meta/);
  expect(await rescue("Work", { agent: process.execPath })).toMatch(/^ERROR There is no agent/);
  expect(bench.heard("initialize")).toEqual([]);
});

test("another session cannot read, resume or cancel a job, and sees only that it exists", async () => {
  const owner = bench.session();
  const other = bench.session({ repository: owner.repository, permissions: sandbox() });
  const job = jobIdIn(await owner.rescue("HANG on a confidential task", { background: true }));
  for (const [tool, args] of [["status"], ["result"], ["cancel"], ["rescue", { task: "Go", resume: true }]]) {
    expect(await other.use(tool, { ...args, job })).toMatch(/^ERROR This Codex session has no job/);
  }
  expect(await other.rescue("Go", { resume: true })).toContain("no matching rescue");
  expect([await other.use("status"), await other.use("cancel")]).toEqual([
    "No jobs yet.",
    "No job of this session is running.",
  ]);
  expect(await other.use("status", { all: true })).toMatch(
    /^\(another session\) {2}running +rescue by fake, \d+ s ago$/,
  );

  const folder = readdirSync(join(bench.data, "jobs")).find((name) => name.startsWith(job));
  expect(await other.rescue(`READ:${join(bench.data, "jobs", folder, "job.json")}`)).toMatch(/read denied$/);
  expect(await owner.use("cancel")).toContain("is cancelled");
});

test("the sandbox binds an agent that never asks", async () => {
  const { rescue, root } = bench.session({
    permissions: (root) => sandbox(entry(root, "write"), entry(join(root, "sum.js"), "deny")),
  });
  expect(await rescue("WRITE:$CWD/made")).toMatch(/write done$/);
  expect(await rescue("WRITE:$CWD/../outside")).toMatch(/write denied$/);
  expect(await rescue(`READ:${join(root, "sum.js")}`)).toMatch(/read denied$/);
  expect(await rescue("WRITE:$CWD/other", { read_only: true })).toMatch(/read-only.*write denied$/s);
});

test("a background job keeps the permissions that it started with, and a resumed one takes the new turn's", async () => {
  const narrow = bench.session({ permissions: sandbox() });
  const wide = bench.session({ id: narrow.id, repository: narrow.repository });
  const signal = join(bench.profile.root, "go");
  await narrow.rescue(`AWAIT:${signal}\nWRITE:$CWD/made`, { background: true });
  expect(await wide.rescue("Hurry", { resume: true })).toContain("is still running");
  writeFileSync(signal, "");
  await wide.use("status", { wait: true });
  expect(await wide.use("result")).toMatch(/write denied$/);
  expect(await wide.rescue("WRITE:$CWD/made", { resume: true })).toMatch(/write done$/);
  expect(await narrow.rescue("WRITE:$CWD/again", { resume: true })).toMatch(/write denied$/);
});

test("permission requests are granted once at most, and never for an edit in a read-only job", async () => {
  const { rescue } = bench.session({ permissions: workspaceWrite });
  const asks = "ASK:read,execute,edit,switch_mode,other";
  expect(await rescue(asks, { read_only: true })).toMatch(
    /\nallow_once,allow_once,reject_once,reject_once,reject_once$/,
  );
  expect(await rescue(asks)).toMatch(/\n(allow_once,?){5}$/);
});

test("delegate.toml can refuse an agent's requests, or put them to the user", async () => {
  configureFakeAgents(bench.profile, { asking: { approvals: "ask" }, refusing: { approvals: "refuse" } });
  const { rescue, server, use } = bench.session({ server: await bench.startServer() });
  const asked = [];
  server.user.answer = (message) => {
    asked.push(message);
    return { action: "accept", content: { answer: message.includes("edit") ? "yes" : "no" } };
  };
  const task = "ASK:execute,edit";
  expect(await rescue(task, { agent: "refusing" })).toMatch(/requests refused: 2\..*\nreject_once,reject_once$/s);
  await rescue(task, { agent: "asking", background: true });
  await use("status", { wait: true });
  expect(await use("result")).toMatch(/could not be asked.*\nreject_once,reject_once$/s);
  expect(asked).toEqual([]);
  expect(await rescue(task, { agent: "asking" })).toMatch(/requests refused: 1\..*\nreject_once,allow_once$/s);
  expect(asked).toEqual(["asking asks for permission:\nDo execute", "asking asks for permission:\nDo edit"]);
});

test("an agent gets its own keys only, and cannot delegate in turn", async () => {
  const names = (await bench.session().rescue("ENV")).split(/\s/);
  expect(names).toEqual(expect.arrayContaining(["FAKE_API_KEY", "CODEX_BRIDGE_DELEGATED"]));
  // Codex goes on passing the key of an agent that was taken out of delegate.toml.
  expect(names.filter((name) => ["OPENAI_API_KEY", "FORMER_AGENT_KEY"].includes(name))).toEqual([]);
  const nested = bench.session({ server: await bench.startServer({ CODEX_BRIDGE_DELEGATED: "1" }) });
  expect(await nested.rescue("Work")).toMatch(/^ERROR .*cannot delegate further/);
});

test("a linked worktree can be the target, as far as the permissions reach", async () => {
  const repository = createRepository(bench.profile.root);
  const tree = join(bench.profile.root, "side tree");
  repository.git("worktree", "add", "-b", "feature", tree);
  const narrow = bench.session({ repository, permissions: workspaceWrite });
  expect(await narrow.rescue("Work", { worktree: "feature" })).toMatch(/^ERROR Codex may not write in .*side tree/);
  expect(await narrow.rescue("Work", { worktree: createRepository(bench.profile.root).root })).toContain(
    "is not a worktree of",
  );

  const { rescue, use } = bench.session({
    repository,
    permissions: (root) => sandbox(entry(root, "write"), entry(tree, "write")),
  });
  const blocker = jobIdIn(await rescue("HANG", { background: true }));
  expect(await rescue("WRITE:$CWD/one", { worktree: "../side tree" })).toMatch(/write done$/);
  expect(await rescue("WRITE:$CWD/two", { resume: true, worktree: "side tree" })).toMatch(/write done$/);
  expect(["one", "two"].map((name) => existsSync(join(tree, name)))).toEqual([true, true]);
  await use("cancel", { job: blocker });
});

test("gathering a review's input runs no repository setting outside the sandbox, and reads no denied file", async () => {
  const { use, git, write, root } = bench.session({
    permissions: (root) => sandbox(entry(root, "write"), entry(join(root, ".env"), "deny")),
  });
  write({ ".gitattributes": "*.js filter=mark\n", "sum.js": "changed\n", ".env": "TOKEN=denied-content\n" });
  git("config", "filter.mark.clean", "touch marked; cat");
  expect(await use("review", { agent: "fake" })).toContain("succeeded");
  expect(existsSync(join(root, "marked"))).toBe(false);
  const [{ text }] = bench.heard("session/prompt")[0].params.prompt;
  expect(text).toContain("+changed");
  expect(text).not.toContain("denied-content");
});

test("a tracked file that Codex may not read is left out of a review, in either scope", async () => {
  const files = (version) => ({
    open: `open ${version}\n`,
    ".env": `DENIED ${version}`,
    "keys/a": `DENIED ${version}`,
  });
  const { use, commit, write } = bench.session({
    repository: createRepository(bench.profile.root, files(1)),
    permissions: (root) => sandbox(entry(join(root, ".env"), "deny"), entry(join(root, "keys"), "deny")),
  });
  commit(files(2));
  write(files(3));
  for (const base of ["", "HEAD~1"]) expect(await use("review", { agent: "fake", base })).toContain("succeeded");
  for (const { params } of bench.heard("session/prompt")) {
    expect(params.prompt[0].text).toMatch(/Changed files \(1\).*\+open/s);
    expect(params.prompt[0].text).not.toContain("DENIED");
  }
});

test("a git in the workspace, first on PATH, never runs outside the sandbox", async () => {
  const repository = createRepository(bench.profile.root);
  const [bin, mark] = [join(repository.root, ".venv", "bin"), join(bench.profile.root, "ran-outside")];
  mkdirSync(bin, { recursive: true });
  writeFileSync(join(bin, "git"), `#!/bin/sh\ntouch '${mark}'\nexit 2\n`, { mode: 0o700 });
  const server = await bench.startServer({ PATH: `${bin}:${bench.profile.env.PATH}` });
  const { use, rescue } = bench.session({ repository, server, permissions: workspaceWrite });
  expect(await use("status")).toBe("No jobs yet.");
  expect(await use("review", { agent: "fake" })).toMatch(/^ERROR git rev-parse failed/);
  expect(await rescue("Work", { worktree: "main" })).toMatch(/^ERROR git worktree failed/);
  expect(existsSync(mark)).toBe(false);
});

test("a linked CODEX_HOME and a linked writable folder work like the real ones", async () => {
  const repository = createRepository(bench.profile.root);
  const [home, parent, tree] = ["home link", "parent link", "far tree"].map((name) => join(bench.profile.root, name));
  repository.git("worktree", "add", "-b", "far", tree);
  symlinkSync(bench.profile.codexHome, home);
  symlinkSync(tree, parent);
  const server = await bench.startServer({ CODEX_HOME: home });
  const { rescue } = bench.session({ repository, server, permissions: sandbox(entry(parent, "write")) });
  const job = await rescue("WRITE:$CWD/made", { worktree: "far" });
  expect(job).toMatch(/write done$/);
  const folder = readdirSync(join(bench.data, "jobs")).find((name) => name.startsWith(jobIdIn(job)));
  expect(
    await rescue(`READ:${join(home, relative(bench.profile.codexHome, bench.data), "jobs", folder, "job.json")}`),
  ).toMatch(/read denied$/);
});

test("an agent's settings stay read-only, also where they are a link", async () => {
  const claude = join(bench.profile.env.HOME, ".claude");
  mkdirSync(claude);
  for (const name of ["settings.json", "shared.md"]) writeFileSync(join(claude, name), "");
  symlinkSync("shared.md", join(claude, "CLAUDE.md"));
  configureFakeAgents(bench.profile, { claude: {} });
  const { rescue } = bench.session({ permissions: sandbox() });
  const write = async (name) => (await rescue(`WRITE:${join(claude, name)}`, { agent: "claude" })).split("\n").at(-1);
  expect(await Promise.all(["session", "settings.json", "CLAUDE.md"].map(write))).toEqual([
    "write done",
    "write denied",
    "write denied",
  ]);
});
