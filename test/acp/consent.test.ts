import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { call, patch, run, say } from "codex-bridge/testing";
import { expect, test } from "vitest";
import {
  inBothVersions,
  initGit,
  MCP_SERVER,
  profileFor,
  read,
  sharedAgent,
  startAgent,
  stdioServer,
  WRITABLE,
} from "./harness/index.js";

const PERMISSION = "session/request_permission";
const reasonIn = ({ params, toolCall }) =>
  params.description ?? toolCall.content.findLast(({ type }) => type === "content").content.text;

inBothVersions("the user's configuration", (version) => {
  test("a read-only sandbox stays read-only", async () => {
    const { agent, profile, model } = await startAgent(version, { config: { sandbox_mode: "read-only" } });
    initGit(profile.workspace);
    const session = await agent.newSession();
    model.script(run("touch w"), say("Done"));
    await session.prompt("Go");
    expect(model.requests[1].toolOutputs[0]).toContain("Read-only file system");
    expect(existsSync(join(profile.workspace, "w"))).toBe(false);
    expect(session.values.mode).toBe("read-only");
  });

  test("settings that equal no preset show as configured, and can be chosen again", async () => {
    const profile = await profileFor();
    const extra = join(profile.root, "extra");
    mkdirSync(extra);
    await profile.configure({
      ...WRITABLE,
      approval_policy: "never",
      sandbox_workspace_write: { writable_roots: [extra] },
    });
    const { agent, model } = await startAgent(version, { profile });
    const session = await agent.newSession();
    expect(session.values).toMatchObject({ mode: "configured", approval_policy: "never" });
    model.script(...["a", "b", "c"].flatMap((name) => [run(`touch ${extra}/${name}`), say("Done")]));
    await session.prompt("Go");
    await session.set("mode", "read-only");
    await session.prompt("Go");
    await session.set("mode", "configured");
    await session.prompt("Go");
    expect(["a", "b", "c"].filter((name) => existsSync(join(extra, name)))).toEqual(["a", "c"]);
    expect(session.values).toMatchObject({ mode: "configured", approval_policy: "never" });
  });

  test.each([
    ["untrusted", (cwd) => ({ projects: { [cwd]: { trust_level: "untrusted" } } }), false],
    ["of unknown trust", () => ({}), false],
    ["trusted", (cwd) => ({ projects: { [cwd]: { trust_level: "trusted" } } }), true],
  ])("a project that is %s gets no more trust, and config.toml is never written", async (_, trust, startsServer) => {
    const profile = await profileFor();
    const { workspace, root, codexHome } = profile;
    const mark = join(root, "started");
    initGit(workspace);
    mkdirSync(join(workspace, ".codex"));
    const server = `[mcp_servers.own]\ncommand = ${JSON.stringify(process.execPath)}\nargs = ${JSON.stringify([MCP_SERVER, "--mark", mark])}\n`;
    writeFileSync(join(workspace, ".codex", "config.toml"), server);
    await profile.configure({ ...WRITABLE, ...trust(workspace), mcp_optional_startup_grace_ms: 0 });
    const before = read(codexHome, "config.toml");

    const { agent, model } = await startAgent(version, { profile });
    model.fallback = say("Done");
    await agent.request("session/options", { cwd: workspace });
    const session = await agent.newSession();
    for (const mode of ["agent-full-access", "agent", "read-only", "workspace-write"]) await session.set("mode", mode);
    await session.prompt("Go");
    await session.close();
    await (await agent.fork(await agent.resume(session))).prompt("Go");
    expect(existsSync(mark)).toBe(startsServer);
    expect(read(codexHome, "config.toml")).toBe(before);
  });

  test.each([
    ["accept_execpolicy_amendment", run("touch made", { escalate: "Needed" })],
    ["allow_always", call("change", {}, { namespace: "mcp__own" })],
  ])("%s holds in a later process", async (optionId, step) => {
    const own = { command: process.execPath, args: [MCP_SERVER], required: true };
    const profile = await profileFor({ config: { mcp_servers: { own } } });
    for (const questions of [1, 0]) {
      const { agent, model } = await startAgent(version, { profile });
      agent.choose(optionId);
      const session = await agent.newSession();
      model.script(step, say("Done"));
      await session.prompt("Go");
      expect([agent.asked.length, session.view.toolList[0].status]).toEqual([questions, "completed"]);
      await agent.stop();
    }
  });

  test("an unanswered request is refused in time, and the user is told why", async () => {
    const { agent, model, profile } = await startAgent(version, { args: ["--interaction-timeout-seconds", "0.2"] });
    const session = await agent.newSession();
    model.script(patch("*** Add File: a\n+a"), say("Without it"));
    expect((await session.prompt("Go")).stopReason).toBe("end_turn");
    expect(agent.asked).toMatchObject([{ withdrawn: true }]);
    expect(session.view.warnings).toMatch(/nobody answered.*--interaction-timeout-seconds/);
    expect(existsSync(join(profile.workspace, "a"))).toBe(false);
  });
});

inBothVersions("approvals", (version) => {
  const shared = sharedAgent(version, { config: { features: { request_permissions_tool: true } } });
  const exists = (session, name) => existsSync(join(session.cwd, name));

  test("a command's request shows it with the reason, and says how long each grant lasts", async () => {
    const session = await shared.session();
    shared.agent.choose("allow_once");
    shared.model.script(run("touch 'made it'", { escalate: "To prove it" }), say("Done"));
    await session.prompt("Go");

    const [request] = shared.agent.asked;
    expect(request.toolCall).toMatchObject({ title: "touch 'made it'", rawInput: { command: "touch 'made it'" } });
    expect(reasonIn(request)).toBe("To prove it\n\nIt runs outside the sandbox, with all your rights.");
    expect(request.params.options.map(({ optionId, kind, name }) => [optionId, kind, name])).toEqual([
      ["allow_once", "allow_once", "Allow once"],
      ["accept_execpolicy_amendment", "allow_always", expect.stringMatching(/in every session.*touch/)],
      ["decline", "reject_once", "Refuse, and let Codex go on"],
      ["cancel", "reject_once", "Refuse, and stop"],
    ]);
    expect(exists(session, "made it")).toBe(true);
    expect(session.view.of("state_update").map(({ state }) => state)).toEqual(
      version === 2 ? ["running", "requires_action", "running", "idle"] : [],
    );
  });

  test("an edit's request shows its diff first, and a grant for the session is not asked again", async () => {
    const session = await shared.session();
    shared.agent.choose("allow_for_session");
    shared.model.script(patch("*** Add File: a\n+one"), patch("*** Update File: a\n@@\n-one\n+two"), say("Done"));
    await session.prompt("Go");
    expect(shared.agent.asked).toMatchObject([
      { toolCall: { content: [{ type: "diff" }], locations: [{ path: join(session.cwd, "a") }] } },
    ]);
    expect(read(session.cwd, "a")).toBe("two\n");
  });

  test.each([
    ["decline", () => ({ outcome: { outcome: "selected", optionId: "decline" } }), "end_turn"],
    ["an option that was not offered", () => ({ outcome: { outcome: "selected", optionId: "accept" } }), "end_turn"],
    ["an unknown outcome", () => ({ outcome: { outcome: "_yes", optionId: "allow_once" } }), "end_turn"],
    ["an empty answer", () => ({}), "end_turn"],
    ["an error", () => Promise.reject(new Error("No dialog")), "end_turn"],
    ["stop", () => ({ outcome: { outcome: "selected", optionId: "cancel" } }), "cancelled"],
    ["cancelled", () => ({ outcome: { outcome: "cancelled" } }), "cancelled"],
  ])("%s changes no file", async (_, answer, stopReason) => {
    const session = await shared.session();
    shared.agent.handlers[PERMISSION] = answer;
    shared.model.script(patch("*** Add File: a\n+a"), say("Going on"));
    expect((await session.prompt("Go")).stopReason).toBe(stopReason);
    expect(exists(session, "a")).toBe(false);
    expect(session.view.toolList[0].status).toMatch(stopReason === "end_turn" ? /failed/ : /failed|cancelled/);
    expect(session.view.answer).toBe(stopReason === "end_turn" ? "Going on" : "");
  });

  test.each(["cancel", "close"])("%s withdraws an open request, and a late allow runs nothing", async (how) => {
    const session = await shared.session();
    shared.model.script(run("touch late", { escalate: "Why not" }));
    const ended = session.prompt("Go");
    const request = await shared.agent.until(() => shared.agent.asked[0]);
    await session[how]();
    if (how === "close" && version === 2)
      expect(session.view.state).toMatchObject({ state: "idle", stopReason: "cancelled" });
    expect((await ended).stopReason).toBe("cancelled");
    expect(request.withdrawn).toBe(true);

    shared.agent.write({ id: request.id, result: { outcome: { outcome: "selected", optionId: "allow_once" } } });
    shared.model.script(say("Next"));
    await (await shared.agent.resume(session)).prompt("Next");
    expect(exists(session, "late")).toBe(false);
  });

  test.each([
    ["allow_once", ["now"]],
    ["allow_for_session", ["now", "later"]],
    ["reject_permissions", []],
  ])("more permissions: %s", async (choice, written) => {
    const session = await shared.session();
    shared.agent.choose(choice);
    const permissions = { file_system: { write: [session.cwd] } };
    shared.model.script(
      call("request_permissions", { reason: "To write", permissions }),
      run("touch now"),
      say("Done"),
      run("touch later"),
      say("Done"),
    );
    await session.prompt("Go");
    await session.prompt("Again");
    expect(reasonIn(shared.agent.asked[0])).toBe(`To write\n\nFile access (write): ${session.cwd}`);
    expect(["now", "later"].filter((name) => exists(session, name))).toEqual(written);
  });

  test("an MCP tool that changes things is asked about on its own tool call", async () => {
    const session = await shared.session({ mcpServers: [stdioServer(version, "docs")] });
    const change = call("change", { what: 1 }, { namespace: "mcp__docs" });
    shared.model.script(change, say("Refused"), change, change, say("Allowed"));
    shared.agent.choose("decline");
    await session.prompt("Go");
    shared.agent.choose("allow_session");
    await session.prompt("Again");

    const { toolList } = session.view;
    expect(toolList.map(({ status }) => status)).toEqual(["failed", "completed", "completed"]);
    expect(shared.agent.asked.map(({ toolCall }) => toolCall.toolCallId)).toEqual(
      toolList.slice(0, 2).map(({ toolCallId }) => toolCallId),
    );
    expect(shared.agent.asked[0].params._meta).toEqual({ is_mcp_tool_approval: true });
  });
});
