import { call, hang, patch, run, say } from "codex-bridge/testing";
import { expect, test } from "vitest";
import {
  codexPid,
  inBothVersions,
  MCP_SERVER,
  sharedAgent,
  startAgent,
  startMeddledAgent,
  stdioServer,
  WRITABLE,
  ZED,
} from "./harness/index.js";

inBothVersions("rare but real", (version) => {
  const shared = sharedAgent(version, { capabilities: ZED });

  test("output too long for Codex to keep has its first and last line, and counts what Codex has skipped", async () => {
    const session = await shared.session();
    shared.model.script(run("echo HEAD; sleep .5; seq 1 300000; echo TAIL"), say("Done"));
    await session.prompt("Go");
    const shown = session.view.outputOf(session.view.toolList[0]).split("\u001bc").at(-1);
    const numbers = Array.from({ length: 300_000 }, (_, index) => index + 1).join("\n");
    // If the stream has brought less than Codex keeps, Codex's own account is shown, with its count in the middle.
    const count = /\n(?:\[Codex did not pass on|\.\.\.) (\d+) bytes (?:of this output\.\]|omitted \.\.\.)\n/;
    const [text, skippedBytes] = [shown.replace(count, ""), count.exec(shown)?.[1] ?? 0];
    expect([text.slice(0, 7), text.slice(-12)]).toEqual(["HEAD\n1\n", "300000\nTAIL\n"]);
    expect(text.length + Number(skippedBytes)).toBe(`HEAD\n${numbers}\nTAIL\n`.length);
  });

  test("audio for an unlisted model is refused, since Codex would drop it", async () => {
    const session = await shared.session();
    await session.set("model", "my-own");
    const { error } = await session.prompt([{ type: "audio", mimeType: "audio/wav", data: "AA==" }]);
    expect(error.message).toContain("my-own does not take audio");
  });

  test("resuming a running session without replay shows nothing twice", async () => {
    const session = await shared.session();
    shared.model.script(hang("Half"));
    void session.prompt("Go");
    await session.until((view) => view.answer);
    await shared.agent.resume(session);
    expect(session.view.answer).toBe("Half");
  });

  test("a client's MCP tool is not offered a lasting grant that Codex could not store", async () => {
    const session = await shared.session({ mcpServers: [stdioServer(version, "tools")] });
    shared.agent.choose("decline");
    shared.model.script(call("change", {}, { namespace: "mcp__tools" }), say("Done"));
    await session.prompt("Go");
    const offered = shared.agent.asked[0].params.options.map(({ optionId }) => optionId);
    expect(offered).toEqual(["allow_once", "allow_session", "decline", "cancel"]);
  });

  test("an error names its field, and a path that an MCP server was given is no secret", async () => {
    const { cwd } = await shared.session({
      mcpServers: [stdioServer(version, "a", { env: { ROOT: shared.profile.workspace } })],
    });
    await expect(shared.agent.newSession({ cwd: `${cwd}/nope` })).rejects.toThrow(`${cwd}/nope`);
    await expect(shared.agent.newSession({ cwd: 7 })).rejects.toThrow(/params\.cwd: .*string/);
  });

  test("a refreshed session outlives a crash after the user has deleted a server", async () => {
    const config = { mcp_servers: { own: { command: process.execPath, args: [MCP_SERVER] } } };
    const { agent, profile, model } = await startAgent(version, { config });
    const session = await agent.newSession();
    await session.request("_codex/refresh_session", { mcpServers: [] });
    await profile.configure({});
    process.kill(codexPid(agent), "SIGKILL");
    await expect.poll(() => agent.stderr).toContain("SIGKILL");
    model.script(say("Done"));
    expect((await session.prompt("Go")).stopReason).toBe("end_turn");
  });

  test("a prompt and an edit whose news a cancel has swallowed are shown all the same", async () => {
    const rules = { swallow: ["userMessage", "fileChange"] };
    const { agent, model } = await startMeddledAgent(version, rules, { config: WRITABLE });
    const session = await agent.newSession();
    model.script(patch("*** Add File: made\n+x"), hang("Half"));
    const ended = session.prompt("Go");
    await session.until((view) => view.answer);
    session.cancel();
    expect(await ended).toMatchObject({ stopReason: "cancelled" });
    expect(session.view.toolList).toMatchObject([{ status: "completed" }]);
    expect(session.view.texts("user")).toEqual(version === 2 ? ["Go"] : []);
  });

  const amendment = (action) => ({
    applyNetworkPolicyAmendment: { network_policy_amendment: { host: "example.invalid", action } },
  });
  const network = {
    networkApprovalContext: { host: "example.invalid", protocol: "https" },
    availableDecisions: ["accept", amendment("allow"), amendment("deny")],
  };

  test.each([
    ["Allow network access to example.invalid?", network, "allow_host_1", amendment("allow")],
    ["Allow network access to example.invalid?", network, "block_host_2", amendment("deny")],
    ["Send this input?", { kind: "writeStdin" }, "allow_once", "accept"],
  ])("%s is asked, and the choice reaches Codex", async (title, fields, optionId, decision) => {
    const params = { threadId: "$thread", turnId: "$turn", itemId: "item", ...fields };
    const after = { "turn/started": [{ id: "asked", method: "item/commandExecution/requestApproval", params }] };
    const { agent, model, recorded } = await startMeddledAgent(version, { after });
    agent.choose(optionId);
    model.script(hang());
    void (await agent.newSession()).prompt("Go");
    await expect.poll(recorded).toEqual([{ id: "asked", result: { decision } }]);
    expect(agent.asked[0].toolCall.title).toBe(title);
  });

  const edit = { threadId: "$thread", turnId: "$turn" };
  const changes = [{ path: "/made", kind: { type: "add" }, diff: "x" }];
  const editItem = (status) => ({ ...edit, item: { type: "fileChange", id: "item", changes, status } });
  const editStarted = { method: "item/started", params: editItem("inProgress") };
  const editAsked = { id: "asked", method: "item/fileChange/requestApproval", params: { ...edit, itemId: "item" } };

  test("an approval that arrives after its turn was stopped is refused without asking", async () => {
    const after = { "turn/started": [editStarted], "turn/completed": [editAsked] };
    const { agent, model, recorded } = await startMeddledAgent(version, { after });
    agent.choose("allow_once");
    model.script(hang("Half"));
    const session = await agent.newSession();
    const ended = session.prompt("Go");
    await session.until((view) => view.answer);
    session.cancel();
    await ended;
    await expect.poll(recorded).toEqual([{ id: "asked", result: { decision: "decline" } }]);
    expect(agent.asked).toEqual([]);
    expect(session.view.toolList).toHaveLength(1);
  });

  test("an approval for an item that has ended does not reopen its tool call", async () => {
    const after = {
      "turn/started": [editStarted, { method: "item/completed", params: editItem("failed") }, editAsked],
    };
    const { agent, model, recorded } = await startMeddledAgent(version, { after });
    agent.choose("allow_once");
    model.script(hang());
    const session = await agent.newSession();
    void session.prompt("Go");
    await expect.poll(recorded).toEqual([{ id: "asked", result: { decision: "accept" } }]);
    await expect.poll(() => session.view.toolList.map(({ status }) => status)).toEqual(["failed", "completed"]);
  });

  test.each([true, false])("a token refresh reaches the client only with host authority: %s", async (isAllowed) => {
    const refresh = { id: "asked", method: "account/chatgptAuthTokens/refresh", params: { reason: "unauthorized" } };
    const { agent, recorded } = await startMeddledAgent(
      version,
      { after: { "thread/started": [refresh] } },
      {
        args: isAllowed ? ["--allow-host-methods"] : [],
        capabilities: { _meta: { codex: { version: 1, serverRequests: true } } },
      },
    );
    const tokens = { accessToken: "dummy", chatgptAccountId: "account", chatgptPlanType: null };
    agent.handlers["_codex/serverRequest"] = () => tokens;
    await agent.newSession();
    await expect.poll(recorded).toMatchObject([isAllowed ? { result: tokens } : { error: expect.anything() }]);
    expect(agent.asked).toHaveLength(isAllowed ? 1 : 0);
  });
});
