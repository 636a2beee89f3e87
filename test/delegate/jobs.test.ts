import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { changeSettings } from "../../src/delegate/settings.js";
import { acquireLease, isLeaseHeld } from "../../src/storage/lease.js";
import { identify } from "../../src/storage/process-identity.js";
import { locateRepository } from "../../src/workspace/repository.js";
import { createBench, entry, sandbox } from "./support/direct.js";
import { processesIn } from "./support/processes.js";
import { jobIdIn } from "./support/text.js";

let bench;
beforeAll(async () => {
  bench = await createBench();
});
beforeEach(() => bench.forget());
afterAll(() => bench.close());

async function promptedAgent() {
  await expect.poll(() => bench.heard("session/prompt")).toHaveLength(1);
  return bench.heard("session/prompt")[0].pid;
}

function workerOf(id) {
  const lease = join(
    bench.data,
    "workers",
    readdirSync(join(bench.data, "workers")).find((name) => name.startsWith(id)),
  );
  return { lease, pid: Number(readdirSync(lease)[0].split("-")[1]) };
}

async function kill(worker) {
  process.kill(worker.pid, "SIGKILL");
  await expect.poll(() => isLeaseHeld(worker.lease)).toBe(false);
}

test("a background job shows its progress, keeps private files and ends with a result", async () => {
  const { rescue, use, root, git } = bench.session();
  expect([await use("status"), await use("result"), await use("cancel")].join()).toMatch(/No jobs.*No job .*No job /);
  const signal = join(bench.profile.root, "go");
  const id = jobIdIn(await rescue(`Mend the unique-task-words\nAWAIT:${signal}`, { background: true }));
  const agent = await promptedAgent();
  if (process.platform === "linux") {
    for (const pid of [agent, workerOf(id).pid]) {
      expect(readFileSync(`/proc/${pid}/cmdline`) + readFileSync(`/proc/${pid}/environ`)).not.toContain(
        "unique-task-words",
      );
    }
  }
  await expect
    .poll(() => use("status", { job: ` ${id.toUpperCase()} ` }))
    .toMatch(
      /running\n.*Phase: working\nLast activity: \d+ s ago .*\nProgress:\n- Reading c\n- Reading d\n- Reading e\n- Running a command\nLog: /s,
    );
  expect(await use("status", { wait: true, timeout_ms: 10 })).toContain("Still running after 10 ms");
  expect(await use("result", { job: id })).toMatch(/^Job .* running\n/);

  const following = bench.cli(["jobs", "follow"], root);
  writeFileSync(signal, "");
  const status = await use("status", { job: id, wait: true });
  expect(await use("result")).toBe(
    `Job ${id}: rescue by fake (acme/small, may write), succeeded\nChanged files: none.\n\nFinished`,
  );
  expect(await use("cancel", { job: id })).toBe(`Job ${id} had already succeeded.`);
  expect((await following).stdout).toMatch(/Starting fake\n.*Reading a\n.*Job succeeded\n.*\n\nFinished\n$/s);

  const folder = dirname(/^Log: (.*)$/m.exec(status)[1]);
  expect(statSync(folder).mode & 0o777).toBe(0o700);
  expect(readdirSync(folder).sort()).toEqual(["job.json", "log.txt", "result.json", "tell-model", "tell-user"]);
  for (const name of readdirSync(folder)) {
    expect(statSync(join(folder, name)).mode & 0o777).toBe(0o600);
    expect(readFileSync(join(folder, name), "utf8")).not.toContain("PRIVATE");
  }
  expect(git("status", "--porcelain", "--ignored")).toBe("");
});

test("a foreground job outlives its server", async () => {
  const first = bench.session({ server: await bench.startServer() });
  const signal = join(bench.profile.root, "go-on");
  void first.rescue(`AWAIT:${signal}`);
  await promptedAgent();
  await first.server.close();
  const { use } = bench.session({ id: first.id, repository: first.repository });
  expect(await use("status", { wait: true, timeout_ms: 300 })).toContain("Phase: working");
  writeFileSync(signal, "");
  expect(await use("status", { wait: true })).toMatch(/^Job .* succeeded/);
});

test("a killed worker's job has failed at the next look, its agent is gone and the workspace is free", async () => {
  const { rescue, use } = bench.session();
  const id = jobIdIn(await rescue("HANG", { agent: "stubborn", background: true }));
  const agent = await promptedAgent();
  expect(await rescue("Another")).toMatch(/^ERROR Another job is already writing in /);
  await kill(workerOf(id));

  expect(await use("status", { job: id })).toMatch(/failed\n.*worker died\. The task may be partly done/s);
  expect(identify(agent)).toBeUndefined();
  expect(await use("result")).toMatch(/^ERROR .*worker died/s);
  expect(bench.heard("session/prompt")).toHaveLength(1);
  expect(await rescue("Another")).toContain("succeeded");
});

test.runIf(process.platform === "linux")(
  "the next writer ends a dead worker's confined agent, though nobody has looked",
  async () => {
    const { rescue, root, use } = bench.session({ permissions: (root) => sandbox(entry(root, "write")) });
    const id = jobIdIn(await rescue("HANG", { agent: "stubborn", background: true }));
    await promptedAgent();
    const inWorkspace = () => processesIn(root);
    expect(inWorkspace()).not.toEqual([]);
    await kill(workerOf(id));
    expect(await rescue("Another")).toContain("succeeded");
    await expect.poll(inWorkspace).toEqual([]);
    expect(await use("status")).toMatch(/succeeded.*\n.*failed/);
  },
);

test.runIf(process.platform === "linux")("a killed worker leaves no command running, though nobody looks", async () => {
  const { rescue, root } = bench.session();
  const id = jobIdIn(await rescue("COMMAND HANG", { background: true }));
  await expect.poll(() => processesIn(root).join()).toContain("sleep");
  await kill(workerOf(id));
  await expect.poll(() => processesIn(root)).toEqual([]);
});

test("a session keeps its jobs through `git init`, and when it moves to another repository", async () => {
  const root = mkdtempSync(join(tmpdir(), "plain-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const before = bench.session({ repository: { root } });
  expect(await before.rescue("Work")).toContain("succeeded");
  execFileSync("git", ["init", "-q", root]);
  const job = jobIdIn(await before.rescue("HANG", { resume: true, background: true }));
  expect(await bench.session({ id: before.id }).use("cancel")).toContain(`Job ${job} is cancelled`);
});

test("an agent that crashes fails the job, and is not asked again", async () => {
  const text = await bench.session().rescue("CRASH");
  expect(text).toMatch(/^ERROR .*fake exited with code 3 before it finished/s);
  expect(text).not.toContain("PRIVATE");
  expect(bench.heard("session/prompt")).toHaveLength(1);
});

test("a job is cancelled only once even a stubborn agent is gone", async () => {
  const { rescue, use } = bench.session();
  const id = jobIdIn(await rescue("HANG", { agent: "stubborn", background: true }));
  const agent = await promptedAgent();
  const cancelling = use("cancel");
  await expect.poll(() => bench.heard("session/cancel")).toHaveLength(1);
  expect(await use("status", { job: id })).toMatch(/running\n.*Phase: stopping/s);
  expect(await cancelling).toBe(`Job ${id} is cancelled.\nChanged files: none.`);
  expect(identify(agent)).toBeUndefined();
});

test.runIf(process.platform === "linux")(
  "a confined agent that is killed leaves nothing in the workspace",
  async () => {
    // The sandbox keeps a placeholder where a protected path is missing, and removes it as it ends.
    const permissions = (root) => sandbox(entry(root, "write"), entry(join(root, ".env"), "deny"));
    const { rescue, root } = bench.session({ permissions });
    expect(await rescue("Work", { agent: "stubborn" })).toContain("succeeded");
    expect([readdirSync(root).sort(), processesIn(root)]).toEqual([[".git", "sum.js"], []]);
  },
);

test("an interrupt while the agent starts cancels the job before anything is sent", async () => {
  const { server, meta, use } = bench.session();
  const call = server.call("rescue", { task: "Work", agent: "slow" }, meta);
  await expect.poll(() => bench.heard("session/new")).toHaveLength(1);
  call.interrupt();
  expect(await use("status", { wait: true })).toMatch(/^Job .* cancelled/);
  expect(bench.heard("session/prompt")).toEqual([]);
});

test("of concurrent starts one writes, and concurrent reads and cancels all see a whole job", async () => {
  const one = bench.session();
  const two = bench.session({ id: one.id, repository: one.repository, server: await bench.startServer() });
  const both = [one, two, one, two];
  const starts = await Promise.all(both.map(({ rescue }) => rescue("HANG", { background: true })));
  expect(starts.filter((text) => text.startsWith("ERROR Another job is already writing"))).toHaveLength(3);
  const job = starts.map(jobIdIn).find(Boolean);
  await promptedAgent();

  const read = async ({ use }) => {
    const seen = new Set();
    while (!seen.has("cancelled")) seen.add(/^Job .*, (running|cancelled)\n/.exec(await use("status", { job }))[1]);
  };
  const [cancels] = await Promise.all([Promise.all(both.map(({ use }) => use("cancel", { job }))), ...both.map(read)]);
  for (const text of cancels) expect(text).toContain("is cancelled");
  expect((await one.use("status")).split("\n")).toHaveLength(1);
});

test("the terminal lists and cancels any session's job, and Codex will not guess among several", async () => {
  const { rescue, use, root } = bench.session();
  const start = async (task) => jobIdIn(await rescue(task, { background: true, read_only: true }));
  const [first, second] = [await start("HANG \u001b[31mred"), await start("HANG")];
  expect(await use("cancel")).toMatch(new RegExp(`^ERROR Several jobs are running.*${second}.*${first}`, "s"));

  const { stdout } = await bench.cli(["jobs"], root);
  expect(stdout).toMatch(
    new RegExp(`^${second}  running .*\n${first}  running    rescue by fake, \\d+ s ago  HANG \\[31mred\n$`),
  );
  expect((await bench.cli(["jobs"], bench.profile.workspace)).stdout).toContain("No jobs in this repository");
  expect((await bench.cli(["jobs", "--all"], bench.profile.workspace)).stdout).toContain(first);
  expect(JSON.parse((await bench.cli(["jobs", "--json"], root)).stdout)).toMatchObject(
    [second, first].map((id) => ({ id, kind: "rescue", agent: "fake", status: "running", writes: false })),
  );
  expect(await bench.cli(["jobs", "folow"], root)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Did you mean follow?"),
  });
  expect(await bench.cli(["jobs", "cancel", first], root)).toMatchObject({
    code: 0,
    stdout: `Job ${first} is cancelled.\n`,
  });
  expect(await bench.cli(["jobs", "follow", first], root)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("Job cancelled"),
  });
  expect(await bench.cli(["jobs", "cancel", "../x"], root)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('no job "../x"'),
  });
  await use("cancel");
  await expect
    .poll(() => existsSync(join(bench.data, "workers")) && readdirSync(join(bench.data, "workers")))
    .toEqual([]);
});

test("a seventeenth running job is refused", async () => {
  const claims = await Promise.all(
    Array.from({ length: 16 }, (_, index) => acquireLease(join(bench.data, "workers", `a-${index}_0_0`))),
  );
  expect(await bench.session().rescue("Work")).toBe("ERROR 16 jobs are already running.");
  await Promise.all(claims.map((claim) => claim.release()));
});

test("a long answer is cut for Codex, and whole in the terminal", async () => {
  const { rescue, root } = bench.session();
  const text = await rescue("SAY:LONG end");
  expect(text).toContain(`\`codex-bridge jobs follow ${jobIdIn(text)}\` prints all of it`);
  expect((await bench.cli(["jobs", "follow", jobIdIn(text)], root)).stdout).toContain(
    `${"0123456789".repeat(15_000)} end`,
  );
  expect(JSON.parse((await bench.cli(["jobs", "follow", "--json"], root)).stdout)).toMatchObject({
    status: "succeeded",
    answer: `${"0123456789".repeat(15_000)} end`,
    changes: { count: 0 },
  });
});

test("the gate cuts a long objection, and an interrupt cancels its review", async () => {
  const { server, meta, root, write, use } = bench.session();
  await changeSettings(bench.profile.codexHome, await locateRepository(root), (settings) =>
    Object.assign(settings, { agent: "fake", reviewGate: true }),
  );
  const hook = { ...meta, sessionId: undefined, "x-codex-turn-metadata": undefined };
  const stopAfter = async (turn, change) => {
    await server.call("prompt_submitted", { turn }, hook).text;
    write({ change });
    return server.call("stopping", { turn, continued: false }, hook);
  };
  const { reason } = JSON.parse(
    await (await stopAfter("1", 'SAY:{"verdict": "needs-attention", "summary": "LONG end"}\n')).text,
  );
  expect(reason.slice(100_000)).toMatch(/^.{0,500}\n\n\[Cut after 100000 characters/);

  bench.forget();
  const stopping = await stopAfter("2", "HANG");
  await promptedAgent();
  stopping.interrupt();
  expect(await use("status", { wait: true })).toMatch(/^Job .* gate .* cancelled\n/);
});
