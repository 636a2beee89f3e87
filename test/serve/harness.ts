import { spawn } from "node:child_process";
import { on, once } from "node:events";
import { resolve } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";
import { WebSocket } from "ws";
import { CLI } from "../acp/harness/index.js";

const RELAY = resolve("test/serve/relay.mjs");

export const INITIALIZE = { jsonrpc: "2.0", id: 1, method: "initialize", params: { protocolVersion: 1 } };

/** `codex-bridge serve` on a free port, for this test. `shared` is from `sharedCodex`, so that no real daemon starts. */
export async function startServer(shared, args = [], { before = [], env = {} } = {}) {
  const command = [CLI, ...before, "serve", "--listen", "0", ...args];
  const child = spawn(process.execPath, command, { env: { ...shared.profile.env, ...env } });
  const server = { child, stdout: "", stderr: "", exited: once(child, "close") };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].on("data", (chunk) => {
      server[stream] += chunk;
    });
  }
  onTestFinished(async () => {
    child.kill();
    await server.exited;
  });
  await Promise.race([once(child.stdout, "data"), server.exited]);
  expect(server.stdout, server.stderr).toContain("Serving ACP");
  const [url] = /wss?:\S+/.exec(server.stdout);
  const token = /\b[0-9a-f]{32}\b/.exec(server.stdout)?.[0];
  const headers = token ? { authorization: `Bearer ${token}` } : {};
  return Object.assign(server, {
    url,
    token,
    headers,
    /** An open WebSocket that has sent the token. */
    socket: async (options = {}) => (await dial(url, { headers, ...options })).socket,
    /** A test agent whose frames go through the server. Killing its `child` drops the socket. */
    agent: (version) => shared.agent(version, { launcher: [process.execPath, RELAY, url, token] }),
    logs: (words) => expect.poll(() => server.stderr).toContain(words),
  });
}

/** Tries a handshake. It gives the `socket` if that succeeds, and the `reason` if not. */
export function dial(url, { protocols, ...options } = {}) {
  const socket = new WebSocket(url, protocols, options);
  onTestFinished(() => socket.terminate());
  return new Promise((resolve, reject) => {
    socket.on("error", reject);
    socket.on("upgrade", ({ headers }) => socket.on("open", () => resolve({ status: 101, headers, socket })));
    socket.on("unexpected-response", async (_, response) =>
      resolve({ status: response.statusCode, headers: response.headers, reason: await text(response) }),
    );
  });
}

/** Sends one message, and gives the next response that arrives. */
export async function exchange(socket, message = JSON.stringify(INITIALIZE)) {
  socket.send(message);
  for await (const [reply, isBinary] of on(socket, "message")) {
    expect(isBinary).toBe(false);
    const frame = JSON.parse(reply);
    if (!frame.method) return frame;
  }
}
