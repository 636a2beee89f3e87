import { execFileSync } from "node:child_process";
import { request } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { McpBridge } from "../../src/acp/mcp/bridge.js";
import { McpRelay } from "../../src/acp/mcp/relay.js";
import { startAgent } from "./harness/index.js";

// The listener's address and token go to Codex alone, so its guards are tested on the class itself.
async function listener(answer = async () => ({ result: { tools: [] } })) {
  const relay = new McpRelay({ request: answer }, async () => undefined);
  const bridge = await McpBridge.start(relay, { hide() {} });
  onTestFinished(() => bridge.close());
  const { url, http_headers } = bridge.expose("server-1");
  return ({ headers = {}, path = "", body = '{"id":1,"method":"tools/list"}', method = "POST" } = {}) =>
    new Promise((resolve, reject) => {
      const options = { method, headers: { ...http_headers, "content-length": body.length, ...headers } };
      request(url + path, options, ({ statusCode }) => resolve(statusCode))
        .on("error", reject)
        .end(body);
    });
}

test.each([
  ["Codex's own request", {}, 200],
  ["a wrong token", { headers: { Authorization: "Bearer guess" } }, 401],
  ["an Origin", { headers: { origin: "https://example.invalid" } }, 403],
  ["another Host", { headers: { host: "example.invalid" } }, 403],
  ["another server", { path: "1" }, 404],
  ["GET", { method: "GET" }, 405],
  ["a body above the limit", { headers: { "content-length": 17 << 20 } }, 413],
  ["a body that is not JSON", { body: "{" }, 400],
])("%s is answered with its status", async (_, options, status) => {
  expect(await (await listener())(options)).toBe(status);
});

test("a server's notification goes out on its request's own stream, before the result", async () => {
  let notifyAgain;
  const answer = async (_, { serverId, requestId }) => {
    notifyAgain = () => relay.notify({ serverId, requestId, method: "notifications/progress" });
    notifyAgain();
    return { result: { tools: [] } };
  };
  const relay = new McpRelay({ request: answer }, async () => undefined);
  const bridge = await McpBridge.start(relay, { hide() {} });
  onTestFinished(() => bridge.close());
  const { url, http_headers: headers } = bridge.expose("server-1");
  const response = await fetch(url, { method: "POST", headers, body: '{"id":1,"method":"tools/list"}' });
  const events = (await response.text()).match(/(?<=^data: ).*/gm).map((data) => JSON.parse(data));
  expect(events).toMatchObject([{ method: "notifications/progress" }, { id: 1, result: { tools: [] } }]);

  const notify = vi.fn();
  await relay.answer({ serverId: "server-1", method: "tools/list", params: {}, notify });
  notifyAgain();
  expect(notify).toHaveBeenCalledOnce();
});

test("the 65th request at once is refused", async () => {
  const post = await listener(() => new Promise(() => {}));
  expect(new Set(await Promise.all(Array.from({ length: 64 }, () => post())))).toEqual(new Set([200]));
  expect(await post()).toBe(429);
});

test("the listener is released on close and after a failed setup", { tags: ["ss"] }, async () => {
  const { agent } = await startAgent(2, { capabilities: { _meta: { codex: { version: 1 } } } });
  const listeners = () =>
    execFileSync("ss", ["-ltnpH"], { encoding: "utf8" })
      .split("\n")
      .filter((line) => line.includes(`pid=${agent.child.pid},`));
  agent.handlers["mcp/message"] = () => ({ result: { tools: [] } });
  const mcpServers = [{ type: "acp", name: "editor", serverId: "1" }];
  const session = await agent.newSession({ mcpServers });
  expect(listeners()).toEqual([expect.stringContaining("127.0.0.1:")]);
  await session.close();
  await expect(
    agent.newSession({ mcpServers, _meta: { codex: { thread: { modelProvider: "missing" } } } }),
  ).rejects.toThrow("missing");
  expect(listeners()).toEqual([]);
});
