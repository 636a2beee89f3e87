import { existsSync } from "node:fs";
import { join } from "node:path";
import { client } from "@agentclientprotocol/sdk";
import { createWebSocketStream } from "@agentclientprotocol/sdk/experimental/ws-client";
import { run, say } from "codex-bridge/testing";
import { createElement } from "react";
import { create } from "react-test-renderer";
import { useAcpClient } from "use-acp";
import { expect, onTestFinished, test, vi } from "vitest";
import { WebSocket } from "ws";
import { cuttingProxy } from "../codex/remote.js";
import { sharedCodex } from "../shared/harness.js";
import { startServer } from "./harness.js";

const shared = sharedCodex({ sandbox_mode: "read-only", approval_policy: "on-request" });
const prompt = [{ type: "text", text: "Go" }];

/** A server behind a network that can be cut, and a turn that needs an approval. */
async function scene(args = []) {
  const server = await startServer(shared, args);
  const network = await cuttingProxy(server.url);
  onTestFinished(() => network.close());
  shared.model.script(say("Looking. ", { commentary: true }), run("touch made", { escalate: "Needed" }), say("Done."));
  const setup = { cwd: shared.folder(), mcpServers: [] };
  return { server, network, setup, url: network.url + new URL(server.url).pathname };
}

function allowing({ options }) {
  return { outcome: { outcome: "selected", optionId: options.find(({ kind }) => kind === "allow_once").optionId } };
}

function transcriptOf(notifications) {
  const chunks = notifications.filter(({ update }) => update?.sessionUpdate.endsWith("message_chunk"));
  return chunks.map(({ update }) => update.content.text).join("");
}

test("the SDK's WebSocket client completes a turn with an approval, across a dropped socket", async () => {
  const { server, network, setup, url } = await scene();
  const connect = async (onApproval) => {
    const notifications = [];
    const { agent } = client()
      .onRequest("session/request_permission", ({ params }) => onApproval(params))
      .onNotification("session/update", ({ params }) => void notifications.push(params))
      .connect(createWebSocketStream(url, { WebSocket, headers: server.headers }));
    await agent.request("initialize", { protocolVersion: 1 });
    return { agent, notifications };
  };

  const first = await connect(() => new Promise(() => network.cut()));
  const { sessionId } = await first.agent.request("session/new", setup);
  await expect(first.agent.request("session/prompt", { sessionId, prompt })).rejects.toThrow();
  expect(existsSync(join(setup.cwd, "made"))).toBe(false);

  const second = await connect(allowing);
  await second.agent.request("session/load", { sessionId, ...setup });
  await expect.poll(() => transcriptOf(second.notifications)).toMatch(/^GoLooking\.\s+Done\.$/);
  expect(existsSync(join(setup.cwd, "made"))).toBe(true);
});

test("use-acp completes a turn with an approval, across a dropped socket", async () => {
  // It can send no token, so it needs the flags that marimo does.
  const origin = "http://localhost:2718";
  const { network, setup, url } = await scene(["--no-token", "--allow-origin", origin, "--path", "/message"]);
  class PageSocket extends WebSocket {
    constructor(address) {
      super(address, { origin });
    }
  }
  vi.stubGlobal("WebSocket", PageSocket);
  // It logs every response, and React says that its test renderer is deprecated.
  for (const method of ["log", "error"]) vi.spyOn(console, method).mockImplementation(() => {});
  let acp;
  function Page() {
    acp = useAcpClient({ wsUrl: url });
    return null;
  }
  const page = create(createElement(Page));
  onTestFinished(() => {
    page.unmount();
    vi.unstubAllGlobals();
    vi.restoreAllMocks();
  });
  const until = (condition) => vi.waitUntil(condition, { timeout: 60_000, interval: 25 });

  const first = await until(() => acp?.agent);
  await first.initialize({ protocolVersion: 1 });
  const { sessionId } = await first.newSession(setup);
  first.prompt({ sessionId, prompt }).catch(() => {});
  const unanswered = await until(() => acp.pendingPermission);
  network.cut();

  acp.disconnect();
  acp.clearNotifications(sessionId);
  await acp.connect();
  const second = await until(() => acp.agent !== first && acp.agent);
  await second.initialize({ protocolVersion: 1 });
  await second.loadSession({ sessionId, ...setup });
  const request = await until(() => acp.pendingPermission !== unanswered && acp.pendingPermission);
  expect(existsSync(join(setup.cwd, "made"))).toBe(false);
  acp.resolvePermission(allowing(request));
  await expect.poll(() => transcriptOf(acp.notifications.map(({ data }) => data))).toMatch(/^GoLooking\.\s+Done\.$/);
  expect(existsSync(join(setup.cwd, "made"))).toBe(true);
});
