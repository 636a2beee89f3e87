import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { resolve } from "node:path";
import { LineSplitter } from "../../../src/rpc/lines.js";
import { schemaProblem } from "./schema.js";
import { TestSession } from "./session.js";
import { View } from "./view.js";

export const CLI = resolve("dist/cli.cjs");

/** The built agent in a child process, with a client that checks every frame that it sends. */
export class TestAgent {
  frames = [];
  problems = [];
  stderr = "";
  /** What the agent has asked, as `{ id, method, params, withdrawn }`. */
  asked = [];
  /** By method. A request without a handler stays unanswered. */
  handlers = {};
  /** The method of each request that a test has written by hand, by its id. */
  methodsOfRawRequests = {};
  #views = new Map();
  #pending = new Map();
  #nextId = 1;
  #changes = new EventEmitter().setMaxListeners(0);

  constructor(
    readonly version,
    readonly profile,
    { args = [], env = {}, launcher = [] } = {},
  ) {
    // Set to try another Codex than the bundled one.
    const codex = { CODEX_PATH: process.env.CODEX_PATH };
    const [command, ...rest] = [...launcher, process.execPath, CLI, ...args];
    this.child = spawn(command, rest, { env: { ...profile.env, ...codex, ...env } });
    this.exited = once(this.child, "close").finally(() => {
      for (const { reject } of this.#pending.values()) reject(new Error(`The agent exited. ${this.stderr}`));
    });
    const lines = new LineSplitter({
      line: (text) => this.#receive(JSON.parse(text)),
      tooLong: () => this.problems.push("too long"),
    });
    this.child.stdout.on("data", (chunk) => lines.push(chunk));
    this.child.stderr.on("data", (chunk) => {
      this.stderr += chunk;
    });
    this.child.stdin.on("error", () => {});
  }

  async initialize(capabilities = {}, name = "test") {
    const info = { name, version: "1" };
    const body = this.version === 1 ? { clientInfo: info, clientCapabilities: capabilities } : { info, capabilities };
    this.initialized = await this.request("initialize", { protocolVersion: this.version, ...body });
    return this;
  }

  write(message) {
    this.child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }

  /** Rejects with an Error that has the response's `code` and `data`. */
  request(method, params = {}, onResponse?) {
    const id = this.#nextId++;
    const response = new Promise((resolve, reject) => this.#pending.set(id, { method, resolve, reject, onResponse }));
    response.catch(() => {});
    this.write({ id, method, params });
    return Object.assign(response, { id });
  }

  /** The error of a request that must fail. */
  async refusal(method, params = {}) {
    const outcome = await this.request(method, params).catch((error) => error);
    if (!(outcome instanceof Error)) throw new Error(`${method} succeeded with ${JSON.stringify(outcome)}`);
    return { code: outcome.code, message: outcome.message, data: outcome.data };
  }

  async newSession(params = {}) {
    const setup = { cwd: this.profile.workspace, mcpServers: [], ...params };
    const response = await this.request("session/new", setup);
    return new TestSession(this, response.sessionId, setup.cwd, response);
  }

  async resume({ id, cwd }, { replay = false, ...params } = {}) {
    this.#views.set(id, this.#newView(id, replay ? undefined : this.#views.get(id)));
    const method = replay && this.version === 1 ? "session/load" : "session/resume";
    const replayFrom = replay && this.version === 2 ? { type: "start" } : undefined;
    return new TestSession(
      this,
      id,
      cwd,
      await this.request(method, { sessionId: id, cwd, mcpServers: [], replayFrom, ...params }),
    );
  }

  /** The view that `_session/read` leaves. */
  async read({ id }) {
    this.#views.set(id, this.#newView(id));
    await this.request("_session/read", { sessionId: id });
    return this.viewOf(id);
  }

  async fork({ id, cwd }, params = {}) {
    const response = await this.request("session/fork", { sessionId: id, cwd, ...params });
    return new TestSession(this, response.sessionId, cwd, response);
  }

  /** Answers every permission request with this option. */
  choose(optionId) {
    this.handlers["session/request_permission"] = () => ({ outcome: { outcome: "selected", optionId } });
  }

  askedFor(method) {
    return this.asked.filter((request) => request.method === method);
  }

  notifications(method) {
    return this.frames.filter((frame) => frame.method === method).map(({ params }) => params);
  }

  viewOf(sessionId) {
    return this.#views.get(sessionId);
  }

  /** Resolves with the condition's value once that is truthy. It is tried after every frame. */
  async until(condition) {
    for (;;) {
      const value = condition();
      if (value) return value;
      await once(this.#changes, "frame");
    }
  }

  async stop() {
    this.child.stdin.end();
    this.child.stdout.resume();
    await this.exited;
  }

  #newView(sessionId, earlier?) {
    return earlier ?? new View(this.version, (problem) => this.problems.push(`${sessionId}: ${problem}`));
  }

  #receive(frame) {
    this.frames.push(frame);
    const request = frame.method ? undefined : this.#pending.get(frame.id);
    const method = frame.method ?? request?.method ?? this.methodsOfRawRequests[frame.id] ?? "initialize";
    const problem = schemaProblem(frame.result?.protocolVersion ?? this.version, frame, method);
    if (problem) this.problems.push(`${problem} in ${JSON.stringify(frame).slice(0, 500)}`);
    if (request) this.#respond(frame, request);
    else if (frame.method) this.#serve(frame);
    else if (typeof frame.id === "number") this.problems.push(`request ${frame.id} got a second response`);
    this.#changes.emit("frame");
  }

  #respond({ id, result, error }, { resolve, reject, onResponse, method }) {
    this.#pending.delete(id);
    if (result?.sessionId && !method.startsWith("_"))
      this.#views.set(result.sessionId, this.#newView(result.sessionId));
    onResponse?.();
    if (error) reject(Object.assign(new Error(error.message), error));
    else resolve(result);
  }

  async #serve({ id, method, params }) {
    const view = this.#views.get(params.sessionId);
    if (params.sessionId && !view) this.problems.push(`${method} names a session that was never announced`);
    if (method === "session/update") {
      const { update } = params;
      if (update.sessionUpdate === "subagent_update") {
        const isAnnouncement = !view.subagents.has(update.sessionId);
        this.#views.set(
          update.sessionId,
          this.#newView(update.sessionId, isAnnouncement ? undefined : this.#views.get(update.sessionId)),
        );
      }
      for (const { type, sessionId } of Array.isArray(update.content) ? update.content : []) {
        if (type === "session" && !this.#views.has(sessionId))
          this.problems.push("a tool call names an unknown session");
      }
      view?.apply(update);
    } else if (method === "$/cancel_request") {
      this.asked.find((request) => request.id === params.requestId).withdrawn = true;
    } else if (id !== undefined) {
      const toolCall = params.toolCall ?? params.subject?.toolCall;
      if (toolCall && !view.tools.has(toolCall.toolCallId))
        this.problems.push("a permission request names an unknown tool call");
      this.asked.push({ id, method, params, toolCall, withdrawn: false });
      if (!this.handlers[method]) return;
      try {
        this.write({ id, result: await this.handlers[method](params) });
      } catch ({ code = -32603, message, data }) {
        this.write({ id, error: { code, message, data } });
      }
    }
  }
}
