import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { createTestProfile } from "codex-bridge/testing";
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished } from "vitest";
import { bundledCodexPath } from "../../../src/codex/binary.js";
import { descendantsOf, isAlive } from "../../support/processes.js";
import { TestAgent } from "./agent.js";

export { CLI, TestAgent } from "./agent.js";

export const inBothVersions = (name, body) => describe.each([1, 2])(`${name}, in v%i`, body);

export const ZED = { _meta: { terminal_output: true } };
export const WRITABLE = { sandbox_mode: "workspace-write" };

/** `TEST_ACCOUNT=chatgpt` runs the tests on Codex's built-in provider, as `npm run test:account` does. */
export const ACCOUNT = process.env.TEST_ACCOUNT;
const createProfile = (options) => createTestProfile({ strict: true, account: ACCOUNT, ...options });

/** A profile that lasts for this test. */
export async function profileFor(options = {}) {
  const profile = await createProfile(options);
  onTestFinished(() => profile.close());
  return profile;
}

/** An agent that lasts for this test, which fails if the agent has broken the protocol. */
export function spawnAgent(version, profile, options = {}) {
  const agent = new TestAgent(version, profile, options);
  onTestFinished(async () => {
    await agent.stop();
    expect(agent.problems).toEqual([]);
  });
  return agent;
}

export async function startAgent(version, { profile, model, config, capabilities, clientName, ...options } = {}) {
  const own = profile ?? (await profileFor({ model, config }));
  const agent = await spawnAgent(version, own, options).initialize(capabilities, clientName);
  return { agent, profile: own, model: own.model };
}

/** One agent for a group of tests. Each `session()` works in a new folder, and is closed after its test. */
export function sharedAgent(version, { model, config, account, capabilities, clientName, ...options } = {}) {
  const shared = {
    folder: () => mkdtempSync(join(shared.profile.workspace, "project é-")),
    async session(params = {}) {
      const session = await shared.agent.newSession({ cwd: shared.folder(), ...params });
      onTestFinished(() => session.close());
      return session;
    },
  };
  beforeAll(async () => {
    shared.profile = await createProfile({ model, config, ...(account && { account }) });
    shared.model = shared.profile.model;
    shared.agent = await new TestAgent(version, shared.profile, options).initialize(capabilities, clientName);
  });
  afterEach(() => {
    shared.model.reset();
    shared.agent.handlers = {};
    shared.agent.asked = [];
    expect(shared.agent.problems.splice(0)).toEqual([]);
  });
  afterAll(async () => {
    await shared.agent.stop();
    await shared.profile.close();
    expect(shared.agent.problems).toEqual([]);
  });
  return shared;
}

export function initGit(cwd) {
  execFileSync("git", ["init", "-q"], { cwd });
}

export const read = (...path) => readFileSync(join(...path), "utf8");

/** A declaration of the test MCP server. Its `whoami` tool answers with the label. */
export function stdioServer(version, name, { label = name, args = [], env = {}, ...rest } = {}) {
  return {
    ...(version === 2 && { type: "stdio" }),
    name,
    command: process.execPath,
    args: [MCP_SERVER, ...args],
    env: Object.entries({ LABEL: label, ...env }).map(([name, value]) => ({ name, value })),
    // Without this, a turn would go on without a server that a busy machine is slow to start.
    _meta: { startup_timeout_sec: 60 },
    ...rest,
  };
}

export const MCP_SERVER = resolve("test/acp/harness/mcp-server.mjs");

export { descendantsOf, isAlive };

export function codexPid(agent) {
  return descendantsOf(agent.child.pid).find(({ command }) => command.endsWith("app-server")).pid;
}

export function untilCodexIsUp(agent) {
  return expect.poll(() => agent.request("auth/status")).toEqual({ state: "not_required" });
}

/** An agent whose Codex is meddled with as `rules` say. `recorded()` gives the frames that were kept from Codex. */
export async function startMeddledAgent(version, rules, { config, args = [], env = {}, ...options } = {}) {
  const profile = options.profile ?? (await profileFor({ config }));
  const record = join(profile.root, "recorded");
  writeFileSync(record, "");
  const started = await startAgent(version, {
    ...options,
    profile,
    args: ["--app-server-path", resolve("test/acp/harness/meddling-codex.mjs"), ...args],
    env: { ...env, MEDDLING: JSON.stringify({ codex: bundledCodexPath(), record, ...rules }) },
  });
  return {
    ...started,
    recorded: () =>
      read(record)
        .split("\n")
        .filter(Boolean)
        .map((line) => JSON.parse(line)),
  };
}

/** The files below a folder that hold the text. */
export function filesHolding(folder, text) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    try {
      if (entry.isDirectory()) return filesHolding(path, text);
      return entry.isFile() && readFileSync(path).includes(text) ? [path] : [];
    } catch (error) {
      // A running Codex removes its locks and temporary folders at any moment.
      if (error.code === "ENOENT") return [];
      throw error;
    }
  });
}
