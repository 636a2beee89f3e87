// What `serve` costs for each idle client, and whether a client that has stopped reading delays the others.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createTestProfile, say } from "codex-bridge/testing";
import { WebSocket } from "ws";
import { CODEX } from "../agent/runners.mjs";
import { median } from "../agent/workloads.mjs";

const CLIENTS = 50;
const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 7);
const DELTAS = 200;
const DELTA_INTERVAL_MS = 20;
/** More than the kernel's buffers and the server's backlog hold, so that the stall reaches back to Codex. */
const FLOOD = Array(200).fill("x".repeat(100_000));
const SETTLE_MS = 2000;
const TARGETS = { latencyRatio: 2, idleMegabytes: 2 };

class Client {
  onText = () => {};
  #pending = new Map();
  #nextId = 1;

  static async connect({ url, token }) {
    const client = new Client(new WebSocket(url, [`bearer.${token}`]));
    await once(client.socket, "open");
    await client.request("initialize", { protocolVersion: 1 });
    return client;
  }

  constructor(socket) {
    this.socket = socket.on("message", (data) => {
      const { id, result, error, params } = JSON.parse(data);
      if (params?.update?.sessionUpdate === "agent_message_chunk")
        this.onText(params.update.content.text, params.sessionId);
      else if (error) this.#pending.get(id).reject(new Error(error.message));
      else if (result) this.#pending.get(id).resolve(result);
    });
  }

  request(method, params) {
    const id = this.#nextId++;
    this.socket.send(JSON.stringify({ jsonrpc: "2.0", id, method, params }));
    return new Promise((resolve, reject) => this.#pending.set(id, { resolve, reject }));
  }

  prompt(sessionId) {
    return this.request("session/prompt", { sessionId, prompt: [{ type: "text", text: "Go" }] });
  }
}

const profile = await createTestProfile();
const setup = { cwd: profile.workspace, mcpServers: [] };
const children = [];
try {
  await startCodex();
  const server = await startServer();
  const { clients, sessionId, memory } = await connectAll(server);
  const [stalling, ...others] = clients;
  const rounds = [];
  await latencies(others, sessionId);
  for (let round = 0; round < ROUNDS; round++) {
    const measure = () => latencies(others, sessionId);
    const before = round % 2 === 0 ? await measure() : undefined;
    const stalled = await whileStalled(stalling, measure);
    rounds.push({ stalled, free: before ?? (await measure()) });
  }
  report(memory, rounds);
} finally {
  for (const child of children.reverse()) {
    if (child.kill()) await once(child, "exit");
  }
  await profile.close();
}

/** The program that the daemon runs, on its socket. The daemon's updater would contact outside hosts. */
async function startCodex() {
  const socket = join(profile.codexHome, "app-server-control", "app-server-control.sock");
  mkdirSync(dirname(socket), { mode: 0o700 });
  const codex = spawn(CODEX, ["app-server", "--listen", `unix://${socket}`], { env: profile.env, stdio: "ignore" });
  children.push(codex);
  while (!existsSync(socket)) {
    if (codex.exitCode !== null) throw new Error("Codex did not start.");
    await sleep(50);
  }
}

async function startServer() {
  // The stalled client must stay for the whole of a round.
  const args = ["dist/cli.cjs", "serve", "--listen", "0", "--client-timeout-seconds", "600"];
  const child = spawn(process.execPath, args, { env: profile.env, stdio: ["ignore", "pipe", "inherit"] });
  children.push(child);
  const [printed] = await once(child.stdout, "data");
  return { url: /ws:\S+/.exec(printed)[0], token: /[0-9a-f]{32}/.exec(printed)[0] };
}

/** The resident memory of Codex and of the server, in MB. */
async function settledMemory() {
  await sleep(SETTLE_MS);
  const [codex, server] = children.map(
    ({ pid }) => Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024,
  );
  return { codex, server };
}

async function connectAll(server) {
  const first = await Client.connect(server);
  const { sessionId } = await first.request("session/new", setup);
  profile.model.script(say("Ready"));
  await first.prompt(sessionId);
  const alone = await settledMemory();
  const joiners = [];
  while (joiners.length < CLIENTS - 1) joiners.push(await Client.connect(server));
  const connected = await settledMemory();
  for (const client of joiners) await client.request("session/load", { sessionId, ...setup });
  return { clients: [first, ...joiners], sessionId, memory: { alone, connected, joined: await settledMemory() } };
}

/** One turn, with the time from the model's write of each delta to each client's read. */
async function latencies(clients, sessionId) {
  function* timestamps() {
    for (let index = 0; index < DELTAS; index++) yield `${performance.now()};`;
  }
  const delays = [];
  for (const client of clients) {
    client.onText = (text) => {
      for (const sent of text.split(";").slice(0, -1)) delays.push(performance.now() - Number(sent));
    };
  }
  profile.model.script(say(timestamps(), { intervalMs: DELTA_INTERVAL_MS }));
  await clients[0].prompt(sessionId);
  await sleep(SETTLE_MS);
  if (delays.length !== DELTAS * clients.length) throw new Error("A client did not get each delta once.");
  delays.sort((a, b) => a - b);
  return { p50: median(delays), p99: delays[Math.floor(delays.length * 0.99)] };
}

/** The client stops reading, and a second session of its own fills every buffer on the way to it. */
async function whileStalled(client, measure) {
  const { sessionId } = await client.request("session/new", setup);
  let received = 0;
  client.onText = (text, from) => {
    if (from === sessionId) received += text.length;
  };
  client.socket.pause();
  const sent = new Promise((resolve) => {
    function* flood() {
      yield* FLOOD;
      resolve();
    }
    profile.model.script(say(flood()));
  });
  const ended = client.prompt(sessionId);
  await sent;
  await sleep(2 * SETTLE_MS);
  const figures = await measure();
  if (received > 0) throw new Error("The stalled client went on reading.");
  client.socket.resume();
  await ended;
  if (received !== FLOOD.join("").length) throw new Error("The stalled client lost some of its answer.");
  await client.request("session/close", { sessionId });
  await sleep(SETTLE_MS);
  return figures;
}

function report({ alone, connected, joined }, rounds) {
  const rounded = (value) => Number(value.toFixed(2));
  const verdict = (value, target) => `${value <= target ? "meets" : "MISSES"} ${target}`;
  const latency = (key) => {
    const ratio = median(rounds.map(({ free, stalled }) => stalled[key] / free[key]));
    return {
      "none stalled, ms": rounded(median(rounds.map(({ free }) => free[key]))),
      "one stalled, ms": rounded(median(rounds.map(({ stalled }) => stalled[key]))),
      ratio: rounded(ratio),
      target: verdict(ratio, TARGETS.latencyRatio),
    };
  };
  const perClient = (memory) => {
    const [server, codex] = ["server", "codex"].map((key) => (memory[key] - alone[key]) / (CLIENTS - 1));
    const target = verdict(server + codex, TARGETS.idleMegabytes);
    return { "server, MB": rounded(server), "Codex, MB": rounded(codex), target };
  };
  console.log(`${CLIENTS} clients on one session. Medians of ${ROUNDS} rounds, and of the ratios within each round.`);
  console.table({ "delta latency, p50": latency("p50"), "delta latency, p99": latency("p99") });
  console.log(`The server takes ${Math.round(alone.server)} MB with one client. Each further idle client adds:`);
  console.table({ connected: perClient(connected), "with the session open": perClient(joined) });
}
