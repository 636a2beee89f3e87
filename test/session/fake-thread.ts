import { setImmediate } from "node:timers/promises";
import { abortable, deferred, Serial } from "../../src/base/waiting.js";
import { CodexError, RpcError } from "../../src/rpc/errors.js";

const SANDBOXES = {
  ":read-only": { type: "readOnly", networkAccess: false },
  ":workspace": { type: "workspaceWrite", networkAccess: false, writableRoots: [] },
  ":danger-full-access": { type: "dangerFullAccess" },
};
export const PROFILES = Object.keys(SANDBOXES);

// Errors are made once, since their stacks would be most of the test's time.
const REFUSED = new RpcError({ code: -32600, message: "Refused" });
const TIMEOUT = new CodexError("timeout", "No answer");
const LOST = new CodexError("connectionLost", "Lost");
const TURN_ACTIVE = new CodexError("turnActive", "Busy");

export function settingsFor(profile) {
  return {
    cwd: "/project",
    model: "model",
    effort: null,
    approvalPolicy: "on-request",
    approvalsReviewer: "user",
    sandboxPolicy: SANDBOXES[profile],
    activePermissionProfile: { id: profile },
  };
}

/**
 * A `Thread` and the Codex behind it, with nothing happening until one of `moves` is made. Codex takes requests in
 * order and sends events in order. Its replies come in any order, after their caller has given up, or never.
 */
export class FakeThread {
  intendedSettings;
  /** What is really in effect. `turn` has the settings and directories that it began with, and its prompts. */
  codex;
  /** Told of each prompt as it is sent, and of the settings that a turn started for it will have. */
  onSent = (_messageId) => {};
  #listeners = [];
  #requests = [];
  #replies = [];
  #events = [];
  #unanswered = new Set();
  #timeouts = [];
  #turns = new Map();
  #starting;
  #announced;
  #reconnected;
  #changes = new Serial();

  constructor(profile) {
    this.intendedSettings = settingsFor(profile);
    this.codex = { settings: this.intendedSettings, directories: [], turn: undefined, turns: 0 };
  }

  /** Each tells whether it was possible. `pick(n)` chooses one of n. */
  moves = {
    process: () => this.#next(this.#requests, 0, false),
    refuse: () => this.#next(this.#requests, 0, true),
    reply: (pick) => this.#next(this.#replies, pick(this.#replies.length)),
    deliver: () => this.#next(this.#events, 0),
    timeOut: (pick) => this.#next(this.#timeouts, pick(this.#timeouts.length)),
    announce: () => this.#announceTurn(),
    finishTurn: () => this.#endTurn("completed"),
    // As a goal or another client does.
    startOwnTurn: () => !this.codex.turn && this.#beginTurn() && this.#announceTurn(),
    // The client replaces a Codex that never answers, and brings back the settings that it knows of.
    crash: () => {
      for (const queue of [this.#requests, this.#replies, this.#events]) queue.length = 0;
      Object.assign(this.codex, { settings: this.intendedSettings, turn: undefined });
      for (const waiting of [...this.#unanswered, this.#announced]) waiting?.reject(LOST);
      this.#unanswered.clear();
      while (this.activeTurn)
        this.#emit("sdk/turnSettled", { turn: { id: this.activeTurn.id, status: "interrupted" } });
      // The client reconnects once those that waited have learnt of the loss.
      this.#reconnected = setImmediate().then(() => this.#emit("sdk/reconnectSucceeded", {}));
      return true;
    },
  };

  get activeTurn() {
    return [...this.#turns.values()]
      .filter(({ hasEnded }) => !hasEnded)
      .sort((a, b) => a.id - b.id)
      .at(-1);
  }

  on(listener) {
    this.#listeners.push(listener);
  }

  async startTurn(_input, { clientUserMessageId, signal }) {
    signal.throwIfAborted();
    if (this.#starting || this.activeTurn) throw TURN_ACTIVE;
    this.onSent(clientUserMessageId);
    const start = () => {
      // Codex takes a start during a turn for steering.
      const turn = this.codex.turn ?? this.#beginTurn();
      turn.waiting.push(clientUserMessageId);
      return turn.id;
    };
    this.#starting = this.#send(start)
      .then((id) => this.#track(id))
      .finally(() => {
        this.#starting = undefined;
      });
    return abortable(this.#starting, signal);
  }

  async steer(_input, { clientUserMessageId, signal }) {
    signal?.throwIfAborted();
    const expected = this.activeTurn?.id;
    if (!expected) return "noActiveTurn";
    this.onSent(clientUserMessageId);
    const steer = () =>
      this.codex.turn?.id === expected && this.codex.turn.waiting.push(clientUserMessageId)
        ? "steered"
        : "noActiveTurn";
    return abortable(this.#send(steer), signal);
  }

  async interrupt() {
    if (this.#starting) await Promise.allSettled([this.#starting]);
    const turn = this.activeTurn;
    if (!turn) return;
    await this.#send(() => this.#endTurn("interrupted"), { mayBeRefused: false });
    await turn.ended;
  }

  updateSettings({ permissions }) {
    const timedOut = deferred();
    const changed = this.#changes.run(async () => {
      if (!permissions) return;
      this.#timeouts.push(() => timedOut.reject(TIMEOUT));
      this.#announced = deferred();
      const isNews = await this.#send(() => {
        if (this.codex.settings.activePermissionProfile.id === permissions) return false;
        this.codex.settings = settingsFor(permissions);
        return this.#queueEvent("thread/settings/updated", { threadSettings: this.codex.settings });
      });
      if (isNews) await this.#announced.promise;
    });
    return Promise.race([changed, timedOut.promise]);
  }

  settled() {
    return this.#changes.run(() => this.#reconnected);
  }

  reload(directories) {
    return this.#changes.run(async () => {
      if (this.#starting || this.activeTurn) throw TURN_ACTIVE;
      const before = this.codex.directories;
      const reload = () => {
        if (this.codex.turn) throw TURN_ACTIVE;
        this.codex.directories = directories;
      };
      await this.#send(reload).catch((error) => {
        this.codex.directories = before;
        throw error;
      });
    });
  }

  #next(queue, index, ...args) {
    const [action] = queue.splice(index, 1);
    action?.(...args);
    return action !== undefined;
  }

  #send(perform, { mayBeRefused = true } = {}) {
    const reply = deferred();
    this.#unanswered.add(reply);
    this.#requests.push((isRefused) => {
      try {
        if (isRefused && mayBeRefused) throw REFUSED;
        const result = perform();
        this.#replies.push(() => reply.resolve(result));
      } catch (error) {
        this.#replies.push(() => reply.reject(error));
      }
    });
    return reply.promise;
  }

  #beginTurn() {
    const { settings, directories } = this.codex;
    this.codex.turn = { id: ++this.codex.turns, settings, directories, waiting: [], prompts: [] };
    return this.codex.turn;
  }

  /** Codex announces a turn some time after it has taken the start, and inserts prompts later still. */
  #announceTurn() {
    const { turn } = this.codex;
    if (!turn) return false;
    if (!turn.isAnnounced) {
      turn.isAnnounced = true;
      return this.#queueEvent("turn/started", { turn: { id: turn.id } });
    }
    const clientId = turn.waiting.shift();
    if (!clientId) return false;
    turn.prompts.push(clientId);
    return this.#queueEvent("item/completed", { item: { type: "userMessage", clientId } });
  }

  #endTurn(status) {
    const { turn } = this.codex;
    if (!turn) return false;
    while (status === "completed" && this.#announceTurn());
    this.codex.turn = undefined;
    return this.#queueEvent("turn/completed", { turn: { id: turn.id, status } });
  }

  #queueEvent(method, params) {
    return this.#events.push(() => this.#emit(method, params)) > 0;
  }

  #emit(method, params) {
    if (method === "turn/started") this.#track(params.turn.id);
    else if (params.turn) {
      const turn = this.#track(params.turn.id);
      turn.hasEnded = true;
      turn.end(params.turn);
    } else if (params.threadSettings) {
      this.intendedSettings = params.threadSettings;
      this.#announced?.resolve();
    }
    for (const listener of this.#listeners) listener({ method, params });
  }

  #track(id) {
    if (!this.#turns.has(id)) {
      const { promise: ended, resolve: end } = deferred();
      this.#turns.set(id, { id, ended, end });
    }
    return this.#turns.get(id);
  }
}
