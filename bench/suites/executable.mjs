// The single executable's start against the npm package's. It measures the last `npm run build:executable`.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { createTestProfile } from "codex-bridge/testing";
import { EXECUTABLE } from "../../scripts/executable/name.mjs";

const ROUNDS = 21;
const TARGET = 1.3;

if (existsSync(EXECUTABLE)) {
  const profile = await createTestProfile();
  await measure(profile).finally(() => profile.close());
} else console.log("Skipped. First run: npm run build:executable");

async function measure(profile) {
  const cache = join(profile.root, "cache");
  const options = { env: { ...profile.env, CODEX_ACP_CACHE_DIR: cache }, cwd: profile.workspace };
  const starts = {
    npm: () => timeStart(process.execPath, [resolve("dist/cli.cjs")], options),
    executable: () => timeStart(resolve(EXECUTABLE), [], options),
  };

  // Codex's own first start in a profile is slower, and belongs to neither.
  await starts.npm();
  const first = await starts.executable();
  const runtime = join(cache, readdirSync(cache)[0]);
  rmSync(join(runtime, "stamps.json"));
  const hashing = await starts.executable();

  const times = { npm: [], executable: [] };
  for (let round = 0; round < ROUNDS; round++) {
    const order = round % 2 ? ["npm", "executable"] : ["executable", "npm"];
    for (const name of order) times[name].push(await starts[name]());
  }

  const [npm, executable] = [median(times.npm), median(times.executable)];
  const row = (ms) => ({ ms: Math.round(ms), "× npm": Number((ms / npm).toFixed(2)) });
  console.log(`From spawn to the answer of session/new. Warm starts are medians of ${ROUNDS}, taken in turns.`);
  console.table({
    "npm package": row(npm),
    "executable, warm": row(executable),
    "executable, hashing every file": row(hashing),
    "executable, first start": row(first),
  });
  const extracted = readdirSync(runtime, { recursive: true }).map((path) => join(runtime, path));
  console.log(`Executable: ${megabytes([EXECUTABLE])} MB. Cache: ${megabytes(extracted)} MB.`);
  console.log(`The warm start ${executable / npm <= TARGET ? "meets" : "MISSES"} its target of at most ${TARGET}×.`);
}

async function timeStart(command, args, options) {
  const started = performance.now();
  const agent = spawn(command, args, { ...options, stdio: ["pipe", "pipe", "inherit"] });
  const exited = once(agent, "exit");
  const send = (id, method, params) => agent.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
  try {
    send(1, "initialize", { protocolVersion: 1, clientCapabilities: {} });
    for await (const line of createInterface({ input: agent.stdout })) {
      const { id, error } = JSON.parse(line);
      if (error) throw new Error(error.message);
      if (id === 1) send(2, "session/new", { cwd: options.cwd, mcpServers: [] });
      if (id === 2) return performance.now() - started;
    }
    throw new Error(`${command} exited before it answered.`);
  } finally {
    agent.stdin.end();
    agent.stdout.resume();
    await exited;
  }
}

function median(values) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

function megabytes(paths) {
  return Math.round(paths.reduce((sum, path) => sum + statSync(path).size, 0) / 1e6);
}
