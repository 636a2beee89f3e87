import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import { RpcProcess } from "./process.mjs";

const OFFICIAL_VERSION = "2.13.0";
const OURS = resolve("dist/cli.cjs");
const CLIENT = { name: "bench", version: "1" };
/** Our agent does the most for Zed, such as rewriting links as an answer streams. */
const EDITOR = { name: "zed", version: "1" };

const vendor = resolve(`node_modules/@openai/codex-${process.platform}-${process.arch}/vendor`);
export const CODEX = join(vendor, readdirSync(vendor)[0], "bin", "codex");

/** Installs it if need be, and returns its script. */
export function officialAdapter() {
  const prefix = resolve(".cache", `official-adapter-${OFFICIAL_VERSION}`);
  const bin = join(prefix, "node_modules", ".bin", "codex-acp");
  if (!existsSync(bin)) {
    mkdirSync(prefix, { recursive: true });
    // Its own copy of Codex is optional, and CODEX_PATH takes its place.
    const flags = ["--prefix", prefix, "--omit=optional", "--ignore-scripts"];
    execFileSync("npm", ["install", ...flags, `@agentclientprotocol/codex-acp@${OFFICIAL_VERSION}`], {
      stdio: "ignore",
    });
  }
  return realpathSync(bin);
}

/** The bare app-server: what the work costs with no adapter at all. */
class Floor {
  #turns = new Map();

  constructor(profile) {
    this.cwd = profile.workspace;
    this.process = new RpcProcess(CODEX, ["app-server"], profile.env);
    this.process.onNotification = ({ method, params }) => {
      if (method === "item/agentMessage/delta") this.#turns.get(params.threadId).onText(params.delta);
      else if (method === "turn/completed") this.#turns.get(params.threadId).resolve();
    };
  }

  async initialize() {
    await this.process.request("initialize", { clientInfo: CLIENT, capabilities: { experimentalApi: true } });
    this.process.send({ method: "initialized" });
  }

  async newSession() {
    return (await this.process.request("thread/start", { cwd: this.cwd })).thread.id;
  }

  prompt(threadId, text, onText) {
    return new Promise((resolve, reject) => {
      this.#turns.set(threadId, { onText, resolve });
      this.process.request("turn/start", { threadId, input: [{ type: "text", text }] }).catch(reject);
    });
  }

  async replay(threadId, onText) {
    await this.process.request("thread/resume", { threadId, excludeTurns: true });
    let cursor;
    do {
      const page = await this.process.request("thread/items/list", { threadId, cursor, limit: 100 });
      for (const { item } of page.data) if (item.type === "agentMessage") onText(item.text);
      cursor = page.nextCursor;
    } while (cursor);
  }
}

class Adapter {
  #sessions = new Map();

  constructor(profile, args, version) {
    this.cwd = profile.workspace;
    this.version = version;
    this.process = new RpcProcess(process.execPath, args, { ...profile.env, CODEX_PATH: CODEX });
    this.process.lingers = args[0] !== OURS;
    this.process.onNotification = ({ params: { sessionId, update } = {} }) => {
      const session = this.#sessions.get(sessionId);
      if (update?.sessionUpdate === "agent_message_chunk") session?.onText(update.content.text);
      else if (update?.sessionUpdate === "agent_message" && session?.isReplay)
        for (const { text } of update.content ?? []) session.onText(text);
      else if (update?.stopReason) session?.resolve?.();
    };
  }

  initialize() {
    const body =
      this.version === 1 ? { clientInfo: EDITOR, clientCapabilities: {} } : { info: EDITOR, capabilities: {} };
    return this.process.request("initialize", { protocolVersion: this.version, ...body });
  }

  async newSession() {
    return (await this.process.request("session/new", { cwd: this.cwd, mcpServers: [] })).sessionId;
  }

  prompt(sessionId, text, onText) {
    return new Promise((resolve, reject) => {
      this.#sessions.set(sessionId, { onText, resolve });
      const response = this.process.request("session/prompt", { sessionId, prompt: [{ type: "text", text }] });
      response.then(() => this.version === 1 && resolve(), reject);
    });
  }

  replay(sessionId, onText) {
    this.#sessions.set(sessionId, { onText, isReplay: true });
    const params = { sessionId, cwd: this.cwd, mcpServers: [] };
    if (this.version === 1) return this.process.request("session/load", params);
    return this.process.request("session/resume", { ...params, replayFrom: { type: "start" } });
  }
}

/** By name, what starts each runner on a profile. */
export function runners(ourFlags = []) {
  const programs = { official: [officialAdapter()], ours: [OURS, ...ourFlags] };
  const adapters = [1, 2].flatMap((version) =>
    Object.entries(programs).map(([name, args]) => [
      `${name} v${version}`,
      (profile) => new Adapter(profile, args, version),
    ]),
  );
  return { floor: (profile) => new Floor(profile), ...Object.fromEntries(adapters) };
}
