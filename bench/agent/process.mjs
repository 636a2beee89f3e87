import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

/** A child that speaks JSON-RPC in lines, with its memory and CPU time as Linux reports them. */
export class RpcProcess {
  onNotification = () => {};
  lingers = false;
  #pending = new Map();
  #nextId = 1;

  constructor(command, args, env) {
    this.child = spawn(command, args, { env, stdio: ["pipe", "pipe", "ignore"] });
    this.exited = once(this.child, "exit");
    let rest = "";
    this.child.stdout.setEncoding("utf8").on("data", (chunk) => {
      const lines = chunk.split("\n");
      lines[0] = rest + lines[0];
      rest = lines.pop();
      for (const line of lines) this.#receive(JSON.parse(line));
    });
  }

  send(message) {
    this.child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }

  request(method, params) {
    const id = this.#nextId++;
    this.send({ id, method, params });
    return new Promise((resolve, reject) => this.#pending.set(id, { method, resolve, reject }));
  }

  /** This process alone, without its children, in MB. */
  memory(field = "VmRSS") {
    const status = readFileSync(`/proc/${this.child.pid}/status`, "utf8");
    return Number(new RegExp(`${field}:\\s+(\\d+)`).exec(status)[1]) / 1024;
  }

  peakMemory() {
    return this.memory("VmHWM");
  }

  resetPeakMemory() {
    writeFileSync(`/proc/${this.child.pid}/clear_refs`, "5");
  }

  cpuMs() {
    const tasks = `/proc/${this.child.pid}/task`;
    const nanoseconds = readdirSync(tasks).map((id) => {
      try {
        return Number.parseInt(readFileSync(`${tasks}/${id}/schedstat`, "utf8"), 10);
      } catch {
        // The thread has just ended. Codex's do, while Node's last.
        return 0;
      }
    });
    return nanoseconds.reduce((sum, value) => sum + value) / 1e6;
  }

  childPid() {
    return Number.parseInt(readFileSync(`/proc/${this.child.pid}/task/${this.child.pid}/children`, "utf8"), 10);
  }

  /** The official adapter would stay for two seconds after its Codex has left. */
  async stop() {
    const codex = this.lingers && `/proc/${this.childPid()}`;
    this.child.stdin.end();
    if (codex) {
      while (existsSync(codex)) await sleep(10);
      this.child.kill();
    }
    await this.exited;
  }

  #receive(message) {
    if (message.method) return this.onNotification(message);
    const request = this.#pending.get(message.id);
    this.#pending.delete(message.id);
    if (message.error) request?.reject(new Error(`${request.method}: ${message.error.message}`));
    else request?.resolve(message.result);
  }
}
