import { readFileSync } from "node:fs";
import { until } from "./until.mjs";

/** The frames between an editor and its agents. Each also has `from` ("editor" or "agent") and the agent's `pid`. */
export class Frames {
  #log;
  /** For each method, how many of its frames `next` has returned. */
  #taken = new Map();

  constructor(log) {
    this.#log = log;
  }

  all() {
    const lines = readFileSync(this.#log, "utf8").split("\n").slice(0, -1);
    return lines.map((line) => JSON.parse(line));
  }

  of(method) {
    return this.all().filter((frame) => frame.method === method);
  }

  updates() {
    return this.of("session/update").map(({ params }) => params.update);
  }

  /** Waits for the first frame of this method that no earlier call has returned. */
  next(method) {
    const index = this.#taken.get(method) ?? 0;
    this.#taken.set(method, index + 1);
    return this.until(() => this.of(method)[index], method);
  }

  responseTo({ id, from, pid, method }) {
    const isResponse = (frame) => !frame.method && frame.id === id && frame.pid === pid && frame.from !== from;
    return this.until(() => this.all().find(isResponse), `the response to ${method}`);
  }

  until(condition, subject = String(condition)) {
    const latest = () => this.all().slice(-5);
    return until(condition, () => `${subject}. The last frames: ${JSON.stringify(latest()).slice(-2000)}`);
  }
}
