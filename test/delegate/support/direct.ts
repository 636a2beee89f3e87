import { execFile, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { createTestProfile } from "codex-bridge/testing";
import { stringify } from "smol-toml";
import { bundledCodexPath } from "../../../src/codex/binary.js";
import { createRepository } from "./repository.js";

const TRAITS = ["v2", "legacy", "liar", "fickle", "stubborn", "signed-out", "broken", "slow", "curt", "mute"];
const ROOT_READ = { path: { type: "special", value: { kind: "root" } }, access: "read" };

export const SECRET = "hunter2-hunter2";
export const FULL_ACCESS = { type: "disabled" };
export const entry = (path, access) => ({ path: { type: "path", path }, access });
export const sandbox = (...entries) => ({
  type: "managed",
  network: "restricted",
  file_system: { type: "restricted", entries: [ROOT_READ, ...entries] },
});

export function readLines(path) {
  return existsSync(path)
    ? readFileSync(path, "utf8")
        .split("\n")
        .slice(0, -1)
        .map((line) => JSON.parse(line))
    : [];
}

/** Writes a delegate.toml with the agent `fake`, and one more for each of its traits. */
export function configureFakeAgents(profile, changes = {}) {
  const state = join(profile.root, "fake-state");
  mkdirSync(state, { recursive: true });
  const agent = (...args) => ({
    command: join(import.meta.dirname, "fake-acp-agent.mjs"),
    args,
    env: { FAKE_STATE: state },
    env_vars: ["FAKE_API_KEY"],
    state_folders: [state],
  });
  const agents = { fake: agent(), ...Object.fromEntries(TRAITS.map((trait) => [trait, agent(trait)])) };
  for (const [name, change] of Object.entries(changes)) agents[name] = { ...agent(), ...change };
  writeFileSync(join(profile.codexHome, "delegate.toml"), stringify({ agents }));
  return join(state, "heard.jsonl");
}

/** The built plugin's server, called as Codex calls it, so that a test can stage any caller and any crash. */
export async function createBench() {
  const profile = await createTestProfile();
  const heard = configureFakeAgents(profile);
  const { HOME, CODEX_HOME, PATH } = profile.env;
  const ZCODE_PATH = join(import.meta.dirname, "fake-zcode.mjs");
  const keys = { FAKE_API_KEY: SECRET, OPENAI_API_KEY: "for-another-agent", FORMER_AGENT_KEY: "for-no-agent" };
  const env = { HOME, CODEX_HOME, PATH, ZCODE_PATH, ...keys };
  const servers = [];
  const start = async (extraEnv) => servers[servers.push(await startServer({ ...env, ...extraEnv })) - 1];
  const shared = await start();
  return {
    profile,
    data: join(CODEX_HOME, "plugins", "data", "delegate-codex-bridge"),
    startServer: start,
    heard: (method) => readLines(heard).filter((message) => message.method === method),
    forget: () => rmSync(heard, { force: true }),
    /** A Codex session, by default with full access in a new repository. */
    session({
      repository = createRepository(profile.root),
      permissions = FULL_ACCESS,
      id = randomUUID(),
      server = shared,
    } = {}) {
      const meta = metadata(
        id,
        repository.root,
        typeof permissions === "function" ? permissions(repository.root) : permissions,
      );
      const use = async (tool, args = {}) => server.call(tool, args, meta).text;
      return {
        ...repository,
        repository,
        id,
        meta,
        server,
        use,
        rescue: (task, args) => use("rescue", { task, ...(!args?.resume && { agent: "fake" }), ...args }),
      };
    },
    cli: (args, cwd) =>
      new Promise((done) => {
        execFile(process.execPath, [resolve("dist/cli.cjs"), ...args], { env, cwd }, (error, stdout, stderr) =>
          done({ code: error?.code ?? 0, stdout, stderr }),
        );
      }),
    async close() {
      await Promise.all(servers.map((server) => server.close()));
      await profile.close();
    },
  };
}

function metadata(id, cwd, permissionProfile) {
  const writes = permissionProfile.file_system?.entries.some(({ access }) => access === "write");
  const sandboxed = writes ? "workspace-write" : "read-only";
  return {
    "x-codex-turn-metadata": { sandbox_mode: permissionProfile === FULL_ACCESS ? "danger-full-access" : sandboxed },
    sessionId: id,
    threadId: id,
    "codex/sandbox-launcher": { codexExecutable: bundledCodexPath() },
    "codex/sandbox-state": { sandboxCwd: pathToFileURL(cwd).href, permissionProfile },
  };
}

async function startServer(env) {
  const child = spawn(process.execPath, [resolve("dist/plugin/delegate.mjs"), "plugin", "run", "server"], {
    env,
    stdio: ["pipe", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  const pending = [];
  const user = { answer: () => ({ action: "decline" }) };
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const request = (method, params) => new Promise((done) => send({ id: pending.push(done), method, params }));
  createInterface(child.stdout).on("line", (line) => {
    const { id, method, params, result, error } = JSON.parse(line);
    if (method === "elicitation/create") return send({ id, result: user.answer(params.message) });
    pending[id - 1]?.(result ?? { isError: true, content: [{ text: error.message }] });
  });
  await request("initialize", {
    protocolVersion: "2025-06-18",
    capabilities: { elicitation: { form: {} } },
    clientInfo: { name: "test", version: "0" },
  });
  send({ method: "notifications/initialized" });
  return {
    request,
    user,
    /** The text of a failed call starts with "ERROR". */
    call(name, args, _meta) {
      const answer = request("tools/call", { name, arguments: args, _meta });
      const requestId = pending.length;
      return {
        text: answer.then(({ isError, content }) => (isError ? "ERROR " : "") + content[0].text),
        interrupt: () => send({ method: "notifications/cancelled", params: { requestId } }),
      };
    },
    close() {
      child.stdin.end();
      return exited;
    },
  };
}
