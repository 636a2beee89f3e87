import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createBench, entry, sandbox } from "./support/direct.js";
import { createRepository } from "./support/repository.js";
import { jobIdIn } from "./support/text.js";

const workspaceWrite = (root) => sandbox(entry(root, "write"));

let bench;
beforeAll(async () => {
  bench = await createBench();
});
afterAll(() => bench.close());

test("a result lists what really changed, and undo takes it back job by job", async () => {
  const repository = createRepository(bench.profile.root, { kept: "1", edited: "1", removed: "1" });
  const { rescue, use, write, git, root } = bench.session({ repository, permissions: workspaceWrite });
  write({ edited: "by the user" });
  const first = await rescue("SHELL:echo 2 > edited; rm removed; echo 2 > añadido");
  expect(first).toContain(
    `Changed files: 3. $delegate:undo ${jobIdIn(first)} takes them back.\n- added añadido\n- modified edited\n- deleted removed\n\n`,
  );
  expect(await rescue("SHELL:echo 2 > kept\nCRASH")).toMatch(/^ERROR .*\n- modified kept\n/s);
  expect(await rescue("SAY:Fixed")).toMatch(/succeeded\nChanged files: none\.\n\nFixed$/);

  expect(await use("undo")).toContain("Restored kept.");
  expect(await use("undo")).toContain("Restored edited.\nBrought back removed.\nRemoved añadido.");
  expect([git("status", "--porcelain"), readFileSync(join(root, "edited"), "utf8")]).toEqual([
    " M edited\n",
    "by the user",
  ]);
  expect(await use("undo")).toBe("No job of this session has changes to undo.");
  expect(await use("undo", { job: jobIdIn(first), redo: true })).toContain("Brought back añadido.");
});

test("undo is bound by the calling turn, its session, a running job and later edits", async () => {
  const repository = createRepository(bench.profile.root, { "src/a": "1", "docs/b": "1" });
  const wide = bench.session({ repository });
  const contents = () => ["src/a", "docs/b"].map((name) => readFileSync(join(wide.root, name), "utf8")).join();
  const turn = (permissions) => bench.session({ repository, id: wide.id, permissions });
  const job = jobIdIn(await wide.rescue("SHELL:printf 2 | tee src/a docs/b"));
  expect(await bench.session({ repository }).use("undo", { job })).toMatch(/^ERROR This Codex session has no job/);
  expect(await turn(sandbox()).use("undo")).toMatch(/^ERROR This turn is read-only/);
  await wide.rescue("HANG", { background: true });
  expect(await wide.use("undo")).toMatch(/^ERROR Another job is writing/);
  await wide.use("cancel");
  expect(contents()).toBe("2,2");

  expect(await turn((root) => workspaceWrite(join(root, "docs"))).use("undo")).toMatch(/^ERROR .*Failed: src\/a/s);
  expect(contents()).toBe("2,1");
  wide.write({ "src/a": "by the user" });
  expect(await wide.use("undo")).toMatch(/Conflict, left alone: src\/a has changed since/);
  expect(contents()).toBe("by the user,1");
});

test("a file that Codex may not read is copied into no snapshot", async () => {
  const { rescue, write } = bench.session({
    permissions: (root) => sandbox(entry(root, "write"), entry(join(root, "secret"), "deny")),
  });
  write({ secret: "DENIED content", open: "OPEN content" });
  expect(await rescue("SHELL:echo x > open")).toContain("Changed files: 1.");
  const stored = readdirSync(join(bench.data, "jobs", "snapshots"), { recursive: true, withFileTypes: true })
    .filter((file) => file.isFile())
    .map((file) => readFileSync(join(file.parentPath, file.name), "latin1"))
    .join();
  expect([stored.includes("OPEN content"), stored.includes("DENIED content")]).toEqual([true, false]);
});

test("outside Git, the result says that the changes are unknown", async () => {
  const root = join(bench.profile.root, "plain");
  mkdirSync(root);
  const { rescue, use } = bench.session({ repository: { root } });
  const text = await rescue("WRITE:$CWD/made");
  expect(text).toMatch(/succeeded\nChanged files: unknown\. .* is not in a Git repository\.\n\nwrite done$/);
  expect(await use("undo", { job: jobIdIn(text) })).toMatch(/^ERROR .*cannot be undone/);
});
