import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { connect } from "codex-bridge";
import { say } from "codex-bridge/testing";
import { describe, expect, onTestFinished, test } from "vitest";
import { MCP_SERVER, profileFor, startAgent } from "./harness/index.js";
import { capabilities, withThread } from "./harness/rights.js";

async function closedSession(agent, params = {}) {
  const session = await agent.newSession(params);
  agent.profile.model.script(say("Done"));
  await session.prompt("Go");
  await session.close();
  return session;
}

/** Previews and resumes the session, and runs a turn so that what a blank thread has set off has time to show. */
async function reopen(agent, session, params = {}) {
  await agent.request("session/options", { cwd: session.cwd, sessionId: session.id });
  const resumed = await agent.resume(session, params);
  agent.profile.model.script(say("Again"));
  await resumed.prompt("Go on");
  await resumed.close();
}

describe("looking up the configuration for a stored session", () => {
  test("runs none of the user's hooks", async () => {
    const profile = await profileFor();
    const log = join(profile.root, "ended");
    const hooks = { SessionEnd: [{ hooks: [{ type: "command", command: `cat >> '${log}'` }] }] };
    await profile.configure({ hooks });
    const codex = await connect({ env: profile.env });
    const [{ key, currentHash }] = (await codex.request("hooks/list", { cwds: [profile.workspace] })).data[0].hooks;
    await codex.close();
    await profile.configure({ hooks: { ...hooks, state: { [key]: { trusted_hash: currentHash } } } });
    const { agent } = await startAgent(2, { profile });
    const session = await closedSession(agent);
    await reopen(agent, session);
    await agent.stop();
    const ended = [...readFileSync(log, "utf8").matchAll(/"session_id":"(.*?)"/g)].map(([, id]) => id);
    expect(ended).toEqual([session.id, session.id]);
  });

  test("does not start the MCP servers in the request's config", async () => {
    const { agent, profile } = await startAgent(2, { capabilities });
    const log = join(profile.root, "started");
    const script = `echo started >> '${log}'; exec '${process.execPath}' '${MCP_SERVER}'`;
    const config = { mcp_servers: { docs: { command: "sh", args: ["-c", script], required: true } } };
    await reopen(agent, await closedSession(agent), withThread({ config }));
    expect(readFileSync(log, "utf8")).toBe("started\n");
  });

  test("does not reach a default provider that the session does not use", async () => {
    let connections = 0;
    const server = createServer((_, response) => response.writeHead(404).end()).listen(0, "127.0.0.1");
    onTestFinished(() => void server.close());
    await once(server, "listening");
    server.on("upgrade", (_, socket) => {
      connections++;
      socket.destroy();
    });
    const { agent, profile } = await startAgent(2);
    const session = await closedSession(agent);
    const other = {
      name: "other",
      base_url: `http://127.0.0.1:${server.address().port}/v1`,
      supports_websockets: true,
    };
    await profile.configure({ model_provider: "other", model_providers: { other } });
    for (let round = 0; round < 5; round++) await reopen(agent, session);
    expect(connections).toBe(0);
    await agent.newSession();
    await expect.poll(() => connections).toBeGreaterThan(0);
  });

  test("does not repeat a deprecation notice to the other sessions", async () => {
    const { agent } = await startAgent(2, { config: { features: { web_search_request: true } } });
    const open = await agent.newSession();
    await reopen(agent, await closedSession(agent));
    expect(open.view.updates.filter((update) => JSON.stringify(update).includes("deprecated"))).toHaveLength(1);
  });
});
