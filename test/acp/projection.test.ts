import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { call, emit, patch, run, say, think } from "codex-bridge/testing";
import { describe, expect, test } from "vitest";
import { ACCOUNT, inBothVersions, read, sharedAgent, startAgent, stdioServer, WRITABLE, ZED } from "./harness/index.js";

const CODEX_COUNTS = { cachedInputTokens: 0, cacheWriteInputTokens: 0, reasoningOutputTokens: 0 };

const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
const TWO_LINES = "echo first; sleep .5; echo second";

const config = {
  ...WRITABLE,
  tools: { update_plan: { enabled: true } },
  // Codex offers its image tool only with this header, or with an account.
  model_providers: ACCOUNT ? {} : { mock: { http_headers: { "x-openai-actor-authorization": "dummy" } } },
};

/** What a live client and a replaying one must agree on. */
function transcript(view) {
  const tools = view.toolList.map((tool) => [
    tool.toolCallId,
    tool.title,
    tool.kind,
    tool.status,
    tool.locations,
    view.outputOf(tool),
  ]);
  return { agent: view.texts("agent"), thoughts: view.texts("thought"), tools };
}

inBothVersions("projection", (version) => {
  const shared = sharedAgent(version, { config, capabilities: version === 1 ? ZED : {} });

  test("a first prompt makes one model request, streams its answer, and gives the title and usage", async () => {
    const session = await shared.session();
    shared.model.script(think("Pondering"), say(["Hel", "lo ", "👋"]));
    const outcome = await session.prompt("  Greet me\nplease");

    expect(outcome).toMatchObject({
      stopReason: "end_turn",
      usage: { totalTokens: 110, inputTokens: 100, outputTokens: 10 },
    });
    expect(session.view.answer).toBe("Hello 👋");
    expect(session.view.texts("thought")).toEqual(["Pondering"]);
    expect(session.view.of("session_info_update")).toMatchObject([{ title: "Greet me" }]);
    expect(session.view.of("usage_update").at(-1)).toMatchObject({ used: 110, size: expect.any(Number) });
    expect(session.view.texts("user")).toEqual(version === 2 ? ["  Greet me\nplease"] : []);
    if (version === 1) expect(outcome._meta.quota.token_count).toEqual({ ...outcome.usage, ...CODEX_COUNTS });
    await session.close();
    expect(shared.model.requests).toHaveLength(1);
  });

  test("a prompt's usage is the sum of its model requests, and not of earlier prompts'", async () => {
    const session = await shared.session();
    shared.model.script(say("First"), run("true"), run("true"), say("Second"));
    await session.prompt("First");
    const { usage, _meta } = await session.prompt("Second");
    expect(usage).toMatchObject({ totalTokens: 330, inputTokens: 300, outputTokens: 30 });
    if (version === 1)
      expect(_meta.quota.model_usage).toEqual([{ model: "gpt-5.5", token_count: { ...usage, ...CODEX_COUNTS } }]);
  });

  test("a command's terminal has all its output in order, and its exit code", async () => {
    const session = await shared.session();
    shared.model.script(run(`${TWO_LINES}; exit 3`), say("Done"));
    await session.prompt("Go");

    const [tool] = session.view.toolList;
    expect(tool).toMatchObject({
      kind: "execute",
      title: `${TWO_LINES}; exit 3`,
      status: "failed",
      rawInput: { cwd: session.cwd },
    });
    expect(session.view.terminals.get(tool.toolCallId)).toMatchObject({
      output: "first\nsecond\n",
      exitStatus: { exitCode: 3 },
    });
  });

  test("a long command streams before it ends, and is whole afterwards", async () => {
    const session = await shared.session();
    shared.model.script(
      run("echo first; sleep .5; echo second; until [ -e go ]; do sleep .05; done; echo third"),
      say("Done"),
    );
    const ended = session.prompt("Go");
    await session.until((view) => [...view.terminals.values()][0]?.output.includes("second"));
    writeFileSync(join(session.cwd, "go"), "");
    await ended;
    // A v1 terminal is cleared before output is written again.
    const onScreen = session.view.outputOf(session.view.toolList[0]).split("\u001bc").at(-1);
    expect(onScreen).toBe("first\nsecond\nthird\n");
  });

  test("reading a file has its location and its text", async () => {
    const session = await shared.session();
    writeFileSync(join(session.cwd, "notes.txt"), "noted\n");
    shared.model.script(run("cat notes.txt"), say("Done"));
    await session.prompt("Go");
    const [tool] = session.view.toolList;
    expect(tool).toMatchObject({
      kind: "read",
      title: "Read notes.txt",
      locations: [{ path: join(session.cwd, "notes.txt") }],
    });
    expect(session.view.outputOf(tool)).toContain("noted\n");
  });

  test("file changes have diffs, lines and names", async () => {
    const session = await shared.session();
    const path = (name) => join(session.cwd, name);
    writeFileSync(path("edited"), "1\n2\n3\n4\n");
    writeFileSync(path("gone"), "bye\n");
    writeFileSync(path("old"), "a\n");
    const body = "*** Add File: added\n+new\n*** Update File: edited\n@@\n 2\n-3\n+three\n*** Delete File: gone\n";
    shared.model.script(patch(`${body}*** Update File: old\n*** Move to: moved\n@@\n-a\n+b`), say("Done"));
    await session.prompt("Go");

    const [tool] = session.view.toolList;
    expect(tool).toMatchObject({
      kind: "edit",
      status: "completed",
      title: "Create added; Edit edited; Delete gone; Move old → moved",
    });
    expect(tool.locations).toEqual(
      [
        ["added", 1],
        ["edited", 3],
        ["gone", 1],
        ["moved", 1],
      ].map(([name, line]) => ({ path: path(name), line })),
    );
    expect(read(path("moved"))).toBe("b\n");
    if (version === 1) {
      expect(tool.content).toMatchObject([
        { content: { text: "**Create** `added`, **Edit** `edited`, **Delete** `gone`, **Move** `old → moved`" } },
        { type: "diff", path: path("added"), oldText: null, newText: "new\n", _meta: { kind: "add" } },
        { path: path("edited"), oldText: "2\n3\n4\n", newText: "2\nthree\n4\n", _meta: { kind: "update" } },
        { path: path("gone"), oldText: "bye\n", newText: "", _meta: { kind: "delete" } },
        { path: path("moved"), oldText: "a\n", newText: "b\n", _meta: { movedFrom: path("old") } },
      ]);
    } else {
      const [{ changes, patch }] = tool.content;
      expect(changes.map(({ operation }) => operation)).toEqual(["add", "modify", "delete", "move"]);
      expect(patch.text).toMatch(/^diff --git /);
      expect(patch.text).toContain(`--- /dev/null\n+++ ${path("added")}\n@@ -0,0 +1,1 @@\n+new\n`);
      expect(patch.text).toContain(`rename from ${path("old")}\nrename to ${path("moved")}\n`);
      expect(patch.text).not.toContain("Moved to");
    }
  });

  test("checklists and proposed plans", async () => {
    const session = await shared.session();
    const plan = [
      { step: "Look", status: "completed" },
      { step: "Fix", status: "in_progress" },
    ];
    shared.model.script(
      call("update_plan", { plan }),
      say("Listed"),
      say(["<proposed_plan>\n", "# Plan\n", "Do it\n", "</proposed_plan>"]),
    );
    await session.prompt("Go");
    await session.set("collaboration_mode", "plan");
    await session.prompt("Plan");

    const entries = plan.map(({ step, status }) => ({ content: step, status }));
    if (version === 1) {
      expect(session.view.of("plan")).toMatchObject([{ entries }]);
      expect(session.view.answer).toBe("Listed|# Plan\nDo it\n");
    } else {
      const plans = session.view.of("plan_update").map(({ plan }) => plan);
      expect([plans[0], plans.at(-1)]).toMatchObject([
        { type: "items", entries },
        { type: "markdown", content: "# Plan\nDo it\n" },
      ]);
    }
  });

  test("searches, images and MCP results are renderable, and replay shows the same without a model request", async () => {
    const mcpServers = [stdioServer(version, "docs")];
    const session = await shared.session({ mcpServers });
    writeFileSync(join(session.cwd, "dot.png"), Buffer.from(PNG, "base64"));
    const blocks = [
      { type: "text", text: "caption" },
      { type: "image", data: PNG, mimeType: "image/png" },
      { type: "resource_link", uri: "file:///x", name: "x" },
    ];
    shared.model.script(
      think("Looking"),
      emit({
        type: "web_search_call",
        id: `ws_${session.id}`,
        status: "completed",
        action: { type: "search", query: "acp" },
      }),
      call("view_image", { path: "dot.png" }),
      call("imagegen", { prompt: "a dot" }, { namespace: "image_gen" }),
      call("respond", { content: blocks }, { namespace: "mcp__docs" }),
      call("respond", { content: [], structuredContent: { n: 1 }, isError: true }, { namespace: "mcp__docs" }),
      run(TWO_LINES),
      patch("*** Add File: a\n+a"),
      say("Done"),
    );
    await session.prompt("Go");

    const [search, viewed, generated, rich, failed] = session.view.toolList;
    expect(search).toMatchObject({ kind: "fetch", title: "Search the web: acp", status: "completed" });
    expect(viewed).toMatchObject({
      kind: "read",
      title: "View dot.png",
      locations: [{ path: join(session.cwd, "dot.png") }],
    });
    expect(generated.content.at(-1).content).toEqual({ type: "image", mimeType: "image/png", data: PNG });
    expect(rich).toMatchObject({
      title: "docs: respond",
      rawInput: { server: "docs", tool: "respond" },
      _meta: { is_mcp_tool_call: true },
    });
    expect(rich.content.map(({ content }) => content)).toEqual(blocks);
    expect(failed).toMatchObject({ status: "failed", rawOutput: { result: { structuredContent: { n: 1 } } } });
    expect(session.view.outputOf(failed)).toContain('"n": 1');

    const live = transcript(session.view);
    const requests = shared.model.requests.length;
    await shared.agent.resume(session, { replay: true, mcpServers });
    expect(transcript(session.view)).toEqual(live);
    expect(session.view.texts("user")).toEqual(["Go"]);
    expect(shared.model.requests).toHaveLength(requests);
  });

  test("compaction is shown, live and in replay", async () => {
    const session = await shared.session();
    shared.model.script(say("One"), say("A summary"));
    await session.prompt("Go");
    expect((await session.prompt("/compact")).stopReason).toBe("end_turn");
    const statuses = () =>
      (version === 2 ? session.view.of("compaction_update") : session.view.toolList).map(({ status }) => status);
    expect(statuses().at(-1)).toBe("completed");
    expect(session.view.answer).toBe("One");
    await shared.agent.resume(session, { replay: true });
    expect(statuses()).toEqual(["completed"]);
    expect(session.view.answer).toBe("One");
  });

  test("the default model's commands and patches, which it makes from JavaScript, look the same", async () => {
    const session = await shared.session();
    await session.set("model", "gpt-6.3-astra");
    shared.model.script(run(TWO_LINES), patch("*** Add File: a\n+a"), say("Done"));
    await session.prompt("Go");
    const { view } = session;
    expect(shared.model.requests[0].codeMode).toBe(true);
    expect(view.toolList.map(({ title, status }) => [title, status])).toEqual([
      [TWO_LINES, "completed"],
      ["Create a", "completed"],
    ]);
    expect(view.outputOf(view.toolList[0])).toBe("first\nsecond\n");
  });
});

describe("command output in v1", () => {
  test.each([
    ["text content for a client without terminals", {}, "```\nfirst\nsecond\n```"],
    [
      "terminal_output_delta for a client that asks for it",
      { _meta: { terminal_output_delta: true } },
      "first\nsecond\n",
    ],
  ])("is %s", async (_, capabilities, output) => {
    const { agent, model } = await startAgent(1, { capabilities });
    const session = await agent.newSession();
    model.script(run(TWO_LINES), say("Done"));
    await session.prompt("Go");
    expect(session.view.outputOf(session.view.toolList[0])).toBe(output);
    expect(session.view.updates.filter(({ _meta }) => _meta?.terminal_output)).toEqual([]);
  });
});

test("v1 gets plans, compaction, notices and cursors in their own form only if it asks", async () => {
  const capabilities = { plan: {}, session: { compaction: {}, notices: {}, cursors: {} } };
  const kindsFor = async (options) => {
    const { agent, model } = await startAgent(1, options);
    const session = await agent.newSession({ mcpServers: [stdioServer(1, "broken", { command: "/bin/false" })] });
    model.script(say("<proposed_plan>\nDo it\n</proposed_plan>"), say("A summary"));
    await session.prompt("/plan");
    await session.prompt("Go");
    await session.prompt("/compact");
    const live = session.view.updates;
    await agent.resume(session, { replay: true });
    const kinds = [...live, ...session.view.updates].map(({ sessionUpdate }) => sessionUpdate);
    return ["plan_update", "compaction_update", "notice", "cursor_update"].filter((kind) => kinds.includes(kind));
  };
  expect(await kindsFor({ capabilities })).toHaveLength(4);
  expect(await kindsFor({})).toEqual([]);
});
