import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { connect } from "codex-bridge";
import { call, createTestProfile, run } from "codex-bridge/testing";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished } from "vitest";
import { isAlive, ownAppServers } from "../support/processes.js";

export const MODELS = [
  ["gpt-5.5", "gpt-5.5"],
  ["the default model", null],
];

/** One Codex for all the tests of a file or a `describe`. */
export function sharedCodex(profileOptions = {}, connectOptions = {}) {
  const shared = { profile: undefined, codex: undefined, model: undefined, startThread };
  async function startThread(options = {}) {
    const thread = await shared.codex.startThread({ cwd: shared.profile.workspace, ...options });
    onTestFinished(() => thread.close());
    return thread;
  }
  beforeAll(async () => {
    shared.profile = await createTestProfile(profileOptions);
    shared.model = shared.profile.model;
    shared.codex = await connect({ env: shared.profile.env, experimental: true, ...connectOptions });
  });
  beforeEach(() => shared.model.reset());
  afterAll(async () => {
    await shared.codex.close();
    await shared.profile.close();
  });
  return shared;
}

export async function ownProfile(options = {}) {
  const profile = await createTestProfile(options);
  onTestFinished(() => profile.close());
  return profile;
}

export async function ownClient(options) {
  const codex = await connect(options);
  onTestFinished(() => codex.close());
  return codex;
}

/** A client whose Codex the test can signal. */
export async function signallableCodex(profile, options = {}) {
  const before = ownAppServers();
  const codex = await ownClient({ env: profile.env, experimental: true, ...options });
  const signal = (name) => {
    const [pid, ...others] = ownAppServers().filter((candidate) => !before.includes(candidate));
    expect(others).toEqual([]);
    process.kill(pid, name);
  };
  return { codex, signal };
}

/** The next event with this method that passes the test. */
export function nextEvent(source, method, matches = (_params) => true) {
  return new Promise((resolve) => {
    const stop = source.on((event) => {
      if (event.method !== method || !matches(event.params)) return;
      stop();
      resolve(event.params);
    });
  });
}

export function recordEvents(source, prefix = "") {
  const events = [];
  source.on((event) => event.method.startsWith(prefix) && events.push(event));
  return events;
}

/** A promise and the function that resolves it. */
export function gate() {
  let open;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { opened, open };
}

let subagents = 0;

/** A step that spawns a subagent, with either family of models. */
export function spawnSubagent({ codeMode }) {
  if (!codeMode) return call("spawn_agent", { message: "Help" }, { namespace: "multi_agent_v1" });
  const task = { task_name: `help_${subagents++}`, message: "Help", fork_turns: "none" };
  return call("spawn_agent", task, { namespace: "collaboration", direct: true });
}

let commands = 0;

/** An unsandboxed command that runs until it is killed. */
export function endlessCommand(profile, options = {}) {
  const file = join(profile.workspace, `pid-${commands++}`);
  const pid = () => (existsSync(file) ? Number(readFileSync(file, "utf8")) : 0);
  return {
    step: run(`echo $$ > ${file}; exec sleep 600`, options),
    started: () => expect.poll(pid).toBeGreaterThan(0),
    isRunning: () => pid() > 0 && isAlive(pid()),
  };
}

/** Configuration for an MCP server whose tool `whoami` answers with the name. */
export function mcpServer(name) {
  const script = fileURLToPath(new URL("fixtures/mcp-server.mjs", import.meta.url));
  const server = { command: process.execPath, args: [script, name], required: true };
  return { mcp_servers: { [name]: { ...server, default_tools_approval_mode: "approve" } } };
}

export async function mcpServersOf(codex, thread) {
  const { data } = await codex.request("mcpServerStatus/list", { threadId: thread.id });
  return data.map(({ name }) => name);
}
