// How fast the plugin's server answers `status` with 1,000 stored jobs, against the same server with one.
import { execFileSync, spawn } from "node:child_process";
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const STORED_JOBS = 1_000;
const ROUNDS = 25;
const TARGET_MS = 200;

const home = realpathSync(mkdtempSync(join(tmpdir(), "delegate-bench-")));
const workspace = join(home, "workspace");
mkdirSync(workspace);
execFileSync("git", ["init", "-q", workspace]);
const agent = JSON.stringify(resolve("test/delegate/support/fake-acp-agent.mjs"));
writeFileSync(join(home, "delegate.toml"), `[agents.fake]\ncommand = ${agent}\n`);

const launched = performance.now();
const server = spawn(process.execPath, [resolve("dist/plugin/delegate.mjs"), "plugin", "run", "server"], {
  env: { PATH: process.env.PATH, CODEX_HOME: home, FAKE_STATE: home },
  stdio: ["pipe", "pipe", "inherit"],
});
const replies = createInterface(server.stdout)[Symbol.asyncIterator]();
let nextId = 1;

async function request(method, params) {
  server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: nextId++, method, params })}\n`);
  return JSON.parse((await replies.next()).value).result;
}

async function use(name, args, sessionId = "owner") {
  const _meta = {
    sessionId,
    threadId: sessionId,
    "x-codex-turn-metadata": { sandbox_mode: "danger-full-access" },
    "codex/sandbox-launcher": { codexExecutable: "unused" },
    "codex/sandbox-state": { sandboxCwd: pathToFileURL(workspace).href, permissionProfile: { type: "disabled" } },
  };
  const { content, isError } = await request("tools/call", { name, arguments: args, _meta });
  if (isError) throw new Error(content[0].text);
  return content[0].text;
}

async function measure(args, sessionId) {
  const times = [];
  for (let round = 0; round < ROUNDS; round++) {
    const start = performance.now();
    await use("status", args, sessionId);
    times.push(performance.now() - start);
  }
  times.sort((a, b) => a - b);
  return { median: times[ROUNDS >> 1], slowest: times.at(-1) };
}

try {
  await request("initialize", {
    protocolVersion: "2025-06-18",
    capabilities: {},
    clientInfo: { name: "bench", version: "0" },
  });
  console.log(`The server answers initialize ${Math.round(performance.now() - launched)} ms after its launch.`);
  await use("rescue", { agent: "fake", task: "Work" });
  const jobs = join(home, "plugins", "data", "delegate-codex-bridge", "jobs");
  const [folder] = readdirSync(jobs);
  const job = JSON.parse(readFileSync(join(jobs, folder, "job.json"), "utf8"));

  const cases = [
    ["status", {}],
    ["status JOB", { job: job.id }],
    ["status --all, another session", { all: true }, "other"],
  ];
  const alone = [];
  for (const [, args, sessionId] of cases) alone.push(await measure(args, sessionId));

  for (let copy = 1; copy < STORED_JOBS; copy++) {
    const id = `${(Date.now() + copy).toString(36)}-${copy.toString(16)}`;
    const target = join(jobs, folder.replace(job.id, id));
    cpSync(join(jobs, folder), target, { recursive: true });
    writeFileSync(join(target, "job.json"), JSON.stringify({ ...job, id }));
  }
  if ((await use("status", {})).split("\n").length < 20) throw new Error("The server does not see the copied jobs.");

  console.log(`\n| Call | 1 job | ${STORED_JOBS} jobs | Ratio | Slowest of ${ROUNDS} |\n|---|---|---|---|---|`);
  for (const [index, [name, args, sessionId]] of cases.entries()) {
    const { median, slowest } = await measure(args, sessionId);
    const base = alone[index].median;
    console.log(
      `| ${name} | ${base.toFixed(1)} ms | ${median.toFixed(1)} ms | ${(median / base).toFixed(1)} | ${slowest.toFixed(1)} ms |`,
    );
    if (median >= TARGET_MS) {
      console.error(`${name} misses its target of ${TARGET_MS} ms.`);
      process.exitCode = 1;
    }
  }
} finally {
  server.stdin.end();
  rmSync(home, { recursive: true, force: true });
}
