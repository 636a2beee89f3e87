import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { fail, hang, run, say, think } from "codex-bridge/testing";
import { describe, expect, test } from "vitest";
import { CLIENT_PROFILES } from "../../../src/acp/client-profiles.js";
import { NoticeRows } from "../../../src/acp/v1/notice-rows.js";
import { toToolCall } from "../../../src/acp/v1/tool-calls.js";
import { initGit, sharedAgent, startAgent, stdioServer, WRITABLE, ZED } from "../harness/index.js";

describe("in Zed", () => {
  const config = { model_providers: { mock: { stream_max_retries: 2 } } };
  const shared = sharedAgent(1, { config, capabilities: ZED, clientName: "zed" });
  const streamed = ({ view }, type = "agent_message_chunk") =>
    view
      .of(type)
      .map(({ content }) => content.text)
      .join("");

  test("retries share a row, a failure leaves one that a replay has too, and the error has no data", async () => {
    const session = await shared.session();
    shared.model.script(fail(500), fail(500), fail(400, "No such thing"));
    const { error } = await session.prompt("Go");
    expect(error).toEqual({ code: -32603, message: expect.stringMatching(/^No such thing\. /), data: undefined });
    const failure = { status: "failed", title: expect.stringMatching(/^The turn failed: .*No such thing/) };
    expect(session.view.rows).toMatchObject([
      { title: expect.stringMatching(/^Warning: Reconnecting.*2\/2/) },
      failure,
    ]);
    expect(session.view.of("tool_call")).toHaveLength(2);

    const again = await shared.agent.resume(session, { replay: true });
    expect(again.view.rows).toMatchObject([failure]);
    await again.until((view) => view.of("available_commands_update").length >= 2);
  });

  test("messages are kept apart, commentary is marked, and links open at their line", async () => {
    const session = await shared.session();
    shared.model.script(say("Looking.", { commentary: true }), say(["See [it](ca", "rt.js:6) or a[0]"]));
    await session.prompt("Go");
    expect(streamed(session)).toBe(`Looking.\n\nSee [it](${pathToFileURL(session.cwd)}/cart.js#L6:6) or a[0]`);
    const chunks = session.view.of("agent_message_chunk");
    expect([chunks[0]._meta, chunks.at(-1)._meta]).toEqual([{ codex: { phase: "commentary" } }, undefined]);
  });

  test("two thoughts in a row are kept apart, and so are two prompts in a replay", async () => {
    const session = await shared.session();
    shared.model.script(hang(), think("First"), think("Second"), say("Done"), say("Done"));
    const unanswered = session.prompt("Wait");
    await expect.poll(() => shared.model.requests).toHaveLength(1);
    session.cancel();
    await unanswered;
    await session.prompt("Think");
    await session.prompt("Again");
    expect(streamed(session, "agent_thought_chunk")).toBe("First\n\nSecond");

    const again = await shared.agent.resume(session, { replay: true });
    expect(streamed(again, "agent_thought_chunk")).toBe("First\n\nSecond");
    // An answer stands between the last two.
    expect(streamed(again, "user_message_chunk")).toBe("Wait\n\nThinkAgain");
  });

  test("reads, searches and listings are rows without a terminal", async () => {
    const session = await shared.session();
    writeFileSync(join(session.cwd, "a.txt"), "needle\n");
    shared.model.script(run("cat a.txt"), run("grep -rn needle ."), run("ls"), say("Done"));
    await session.prompt("Go");
    const { toolList, terminals } = session.view;
    expect(toolList.map(({ title }) => title)).toEqual(["Read a.txt", String.raw`Search for \"needle\"`, "List files"]);
    expect(terminals.size).toBe(0);
    expect(session.view.outputOf(toolList[1])).toContain("a.txt:1:needle");
  });

  test("a stopped command keeps its output", async () => {
    const session = await shared.session();
    await session.set("mode", "workspace-write");
    execFileSync("mkfifo", ["started"], { cwd: session.cwd });
    shared.model.script(run("echo early; echo > started; sleep 600"), hang());
    const prompt = session.prompt("Go");
    await readFile(join(session.cwd, "started"));
    await session.until((view) => view.toolList[0]);
    session.cancel();
    await prompt;
    expect(session.view.outputOf(session.view.toolList[0])).toContain("early");
  });

  test("a background command streams between prompts, and /ps and /stop keep its number", async () => {
    const session = await shared.session();
    const watch = "until [ -e go ]; do sleep 0.1; done; echo later; sleep 600";
    shared.model.script(run("sleep 601", { yieldMs: 250 }), run(watch, { yieldMs: 250 }), say("Started"));
    await session.prompt("Go");
    writeFileSync(join(session.cwd, "go"), "");
    await session.until((view) => view.outputOf(view.toolList[1]).includes("later"));

    const answerTo = async (text) => (await session.prompt(text)).error?.message ?? session.view.texts("agent").at(-1);
    const [first, second] = (await answerTo("/ps")).split("\n");
    expect([first, second].sort()).toEqual([expect.stringMatching(/^- 1: /), expect.stringMatching(/^- 2: /)]);
    expect(await answerTo("/stop 1")).toBe(`Stopped:\n${first}`);
    expect(await answerTo("/stop 1")).toContain('No background command has the number "1"');
    expect(await answerTo("/stop")).toBe(`Stopped:\n${second}`);
    await session.until((view) => view.toolList.every(({ status }) => status !== "in_progress"));
    expect(await answerTo("/ps")).toContain("No command is running");
  });

  test("a stuck MCP server is shown, passed over once, and known to /mcp", async () => {
    const stuck = stdioServer(1, "stuck", { args: ["--delay", "600000"], _meta: undefined });
    const session = await shared.session({ mcpServers: [stuck, stdioServer(1, "fine")] });
    shared.model.fallback = say("Done");
    expect((await session.prompt("Go")).stopReason).toBe("end_turn");
    await session.prompt("Again");
    const about = session.view.updates.filter(({ title }) => title?.includes("stuck"));
    expect(about.map(({ title }) => title)).toEqual([
      "Waiting for the MCP server stuck to start",
      String.raw`Warning: Going on without the MCP server stuck. It is configured in Zed\'s settings`,
    ]);
    expect(about[1].toolCallId).toBe(about[0].toolCallId);
    await session.prompt("/mcp");
    expect(session.view.texts("agent").at(-1)).toMatch(/^- fine \((connected|ready)\).*\n- stuck \(starting\)$/);
  });

  test("/mcp says why a server has failed, without its secrets, and what to do", async () => {
    const refuse = `readline.createInterface(process.stdin).on("line", (line) => {
      const { id, method, params } = JSON.parse(line);
      const result = { ...params, capabilities: { tools: {} }, serverInfo: { name: "broken", version: "1" } };
      const error = { code: -32601, message: "Nobody knows " + process.env.TOKEN };
      if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...(method === "initialize" ? { result } : { error }) }));
    })`;
    const server = { ...stdioServer(1, "broken", { env: { TOKEN: "planted-secret" } }), args: ["-e", refuse] };
    const session = await shared.session({ mcpServers: [server] });
    shared.model.script(say("Done"));
    await session.prompt("Go");
    await session.prompt("/mcp");
    expect(session.view.texts("agent").at(-1)).toMatch(
      /^- broken \(failed\): `.*Nobody knows \[redacted\].*`\. It is configured in Zed's settings\n\n`\/mcp reconnect`/,
    );
  });

  test("each picker and each value has a description, and no name is long or bare", async () => {
    const { options } = await shared.session();
    for (const { name, description } of options.flatMap((option) => [option, ...option.options])) {
      expect(description, name).toBeTruthy();
    }
    for (const { name } of options.flatMap((option) => option.options)) {
      expect(name).toMatch(/^(?!(Off|On|Default)$).{1,13}$/);
    }
  });
});

test("a warning too long for its row can be opened", () => {
  const contentFor = (title) => new NoticeRows().rowFor({ type: "notice", severity: "warning", title }).row.content;
  const long = "word ".repeat(30);
  expect([contentFor("Short"), contentFor(long)]).toMatchObject([[], [{ content: { text: long } }]]);
});

test.each(["codecompanion", "agent-shell"])(
  "%s, which hides a finished diff, gets /diff as a message",
  async (name) => {
    const { agent, model, profile } = await startAgent(1, { config: WRITABLE, args: ["--client", name] });
    initGit(profile.workspace);
    const session = await agent.newSession();
    model.script(run("echo new > a.txt"), say("Done"));
    await session.prompt("Go");
    await session.prompt("/diff");
    expect(session.view.texts("agent").at(-1)).toMatch(/Changes of.*\*\*Create\*\* `a.txt`\n```diff\n.*\+new/s);
  },
);

test("avante gets an update that ends each row, and the error on which it replaces a lost session", async () => {
  const { agent, model } = await startAgent(1, { args: ["--client", "avante"] });
  const session = await agent.newSession();
  model.script(fail(400));
  await session.prompt("Go");
  expect(session.view.of("tool_call_update")).toMatchObject([{ status: "failed" }]);
  const lost = await agent.refusal("session/prompt", { sessionId: "lost", prompt: [{ type: "text", text: "Go" }] });
  expect(lost).toMatchObject({ code: -32603, data: { details: "Session not found" } });
});

test("CodeCompanion gets titles as code, which it does not cut at a colon", () => {
  const call = { title: "npm run test:unit `x`", kind: "execute" };
  expect(toToolCall(call, CLIENT_PROFILES.codecompanion, false).title).toBe("`npm run test:unit 'x'`");
});
