import { once } from "node:events";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { connect } from "codex-bridge";
import { hang, run, say } from "codex-bridge/testing";
import { expect, test, vi } from "vitest";
import { descendantsOf, initGit, read } from "../acp/harness/index.js";
import { answer, sharedCodex } from "../shared/harness.js";
import { startServer } from "./harness.js";

const shared = sharedCodex({ sandbox_mode: "workspace-write", approval_policy: "on-request" });
const ASK = run("touch approved", { escalate: "Needed" });

test("a client whose socket drops in a turn leaves no socket open, and no lock that keeps the next from undoing", async () => {
  const report = join(shared.folder(), "report.json");
  const env = { NODE_OPTIONS: `--report-on-signal --report-filename=${JSON.stringify(report)}` };
  const server = await startServer(shared, ["--log-level", "info"], { env });
  const agent = await server.agent(2);
  const cwd = shared.folder();
  initGit(cwd);
  // This makes the server listen on a second port, for Codex.
  const mcpServers = [{ type: "acp", name: "phone", serverId: "phone" }];
  agent.handlers["mcp/message"] = () => ({ result: { tools: [] } });
  const session = await agent.newSession({ cwd, mcpServers });
  shared.model.script(run("touch early"), ASK, say("Done"));
  session.prompt("Go");
  await agent.until(() => agent.asked.find(({ method }) => method === "session/request_permission"));
  agent.child.kill("SIGKILL");
  await server.logs("has left");
  const openPorts = async () => {
    rmSync(report, { force: true });
    server.child.kill("SIGUSR2");
    const { libuv } = await vi.waitFor(() => JSON.parse(read(report)), { timeout: 30_000 });
    return libuv.filter(({ type }) => type === "tcp").map(({ localEndpoint }) => String(localEndpoint?.port));
  };
  await expect.poll(openPorts).toEqual([new URL(server.url).port]);

  const next = await server.agent(2);
  next.choose("allow_once");
  const back = await next.resume(session, { replay: true });
  await back.until((view) => view.state.stopReason === "end_turn");
  expect(existsSync(join(cwd, "approved"))).toBe(true);
  await back.prompt("/undo");
  expect(existsSync(join(cwd, "early")), back.view.answer + back.view.warnings).toBe(false);
});

test.each([
  ["session/cancel", (session) => session.cancel()],
  ["session/close", (session) => session.close()],
])("%s just before the socket closes still stops the turn and its command", async (_, stop) => {
  const server = await startServer(shared, ["--log-level", "info"]);
  const agent = await server.agent(2);
  const session = await agent.newSession({ cwd: shared.folder() });
  shared.model.script(run("sleep 987", { yieldMs: 250 }), hang("Half"));
  session.prompt("Go");
  await session.until((view) => view.answer === "Half");
  // Otherwise the thread would unload, which also ends its commands.
  await using other = await connect({ url: shared.url });
  await other.request("thread/resume", { threadId: session.id });
  const commands = () => descendantsOf(process.pid).filter(({ command }) => command === "sleep 987");
  expect(commands()).toHaveLength(1);
  stop(session);
  await agent.stop();
  await server.logs("has left");
  const { stdout } = await shared.cli(session.cwd, "sessions", "--json");
  expect(JSON.parse(stdout)).toMatchObject([{ state: "idle" }]);
  await expect.poll(commands).toEqual([]);
});

test("stopping the server closes its sockets, and an approval waits for another client", async () => {
  const server = await startServer(shared);
  const agent = await server.agent(1);
  const session = await agent.newSession({ cwd: shared.folder() });
  shared.model.script(ASK, say("Done"));
  const ended = session.prompt("Go");
  await agent.until(() => agent.asked[0]);
  const closed = once(await server.socket(), "close");
  server.child.kill("SIGINT");
  expect([(await closed)[0], await server.exited]).toEqual([1001, [0, null]]);
  expect((await ended).error.message, "the prompt gets no response").toContain("The agent exited");

  const editor = await shared.agent(1);
  const back = await editor.resume(session, { replay: true });
  answer(editor, await editor.until(() => editor.asked[0]), "allow_once");
  await back.until((view) => view.answer.includes("Done"));
  expect(existsSync(join(session.cwd, "approved"))).toBe(true);
});
