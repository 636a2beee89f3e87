// Stands between an editor and an agent, and logs each frame: node tap.mjs LOG COMMAND...
import { spawn } from "node:child_process";
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";

const [log, command, ...args] = process.argv.slice(2);
const agent = spawn(command, args, { stdio: ["pipe", "pipe", "inherit"] });

function relay(from, input, output) {
  createInterface({ input }).on("line", (line) => {
    if (line.trim()) appendFileSync(log, `${JSON.stringify({ from, pid: agent.pid, ...JSON.parse(line) })}\n`);
  });
  input.pipe(output).on("error", () => {});
}

relay("editor", process.stdin, agent.stdin);
relay("agent", agent.stdout, process.stdout);
process.on("SIGTERM", () => agent.kill());
agent.on("close", (code) => process.exit(code ?? 1));
