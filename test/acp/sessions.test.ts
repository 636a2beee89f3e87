import { cpSync, existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { hang, run, say } from "codex-bridge/testing";
import { expect, test } from "vitest";
import { inBothVersions, profileFor, read, sharedAgent, startAgent, WRITABLE } from "./harness/index.js";

const UNKNOWN = "01900000-0000-7000-8000-000000000000";
const prompt = (mode, text) => ({ systemPrompt: { mode, content: [{ type: "text", text }] } });
const CURSORS = { session: { cursors: {} } };

inBothVersions("sessions", (version) => {
  const config = { ...WRITABLE, developer_instructions: "from-config" };
  const shared = sharedAgent(version, { config, capabilities: version === 1 ? CURSORS : {} });
  const listed = async (params) => (await shared.agent.request("session/list", params)).sessions;
  const used = async (params?, text = "First") => {
    const session = await shared.session(params);
    shared.model.script(say(`Re: ${text}`));
    await session.prompt(text);
    return session;
  };
  const sentToModel = () => JSON.stringify(shared.model.requests.at(-1).body);

  test.each([
    ["a missing cwd", () => ({ cwd: "/no/such/place" }), '"/no/such/place" does not exist'],
    ["a relative cwd", () => ({ cwd: "here" }), '"here" must be an absolute path'],
    ["a file as cwd", () => ({ cwd: process.execPath }), "is not a directory"],
    ["a relative additional directory", () => ({ additionalDirectories: ["more"] }), '"more" must be an absolute path'],
    ["an unknown system prompt mode", () => prompt("_prepend", "x"), version === 2 ? "append or override" : ""],
    [
      "an image as system prompt",
      () => ({ systemPrompt: { mode: "append", content: [{ type: "image", data: "AA==", mimeType: "image/png" }] } }),
      "text blocks",
    ],
  ])("%s is refused", async (_, params, reason) => {
    const refusal = await shared.agent.refusal("session/new", {
      cwd: shared.profile.workspace,
      mcpServers: [],
      ...params(),
    });
    expect(refusal).toMatchObject({ code: -32602, message: expect.stringContaining(reason) });
  });

  test.each([UNKNOWN, "../../auth"])(
    "the unknown session %s is not found, except by close and delete",
    async (sessionId) => {
      const params = {
        sessionId,
        cwd: shared.profile.workspace,
        mcpServers: [],
        title: "x",
        prompt: [{ type: "text", text: "x" }],
      };
      for (const method of ["resume", "fork", "prompt", "archive", "unarchive", "status", "options", "set_title"]) {
        expect(await shared.agent.refusal(`session/${method}`, params)).toMatchObject({
          code: -32002,
          data: { sessionId },
        });
      }
      for (const method of ["close", "delete"])
        expect(await shared.agent.request(`session/${method}`, { sessionId })).toEqual({});
    },
  );

  test("the session id is the thread id, and commands come with or after the response", async () => {
    const session = await used();
    expect(shared.model.requests[0].threadId).toBe(session.id);
    const { availableCommands } = version === 2 ? session.response : session.view.of("available_commands_update")[0];
    const names = availableCommands.map(({ name }) => name);
    expect(names).toEqual(expect.arrayContaining(["review", "compact", "$skill-creator"]));
    expect(names.filter((name, index) => /^\/|\s/.test(name) || names.indexOf(name) !== index)).toEqual([]);
  });

  test("resume replays only when asked, in the prescribed order, and only in the same directory", async () => {
    const session = await used();
    await session.close();
    expect((await session.refusal("session/prompt", { prompt: [{ type: "text", text: "x" }] })).code).toBe(-32002);
    expect((await session.refusal("session/resume", { cwd: shared.profile.workspace })).message).toContain(
      "Open that folder",
    );
    const kinds = (start = 0) =>
      session.view.updates
        .slice(start)
        .map(({ sessionUpdate }) => sessionUpdate)
        .filter((kind) => !/notice|usage|commands/.test(kind));

    const before = session.view.updates.length;
    const link = `${session.cwd}-link`;
    symlinkSync(session.cwd, link);
    await shared.agent.resume({ id: session.id, cwd: link });
    expect(kinds(before)).toEqual(version === 2 ? ["session_info_update", "state_update"] : ["session_info_update"]);
    await session.close();
    await shared.agent.resume(session, { replay: true });
    expect(kinds()).toEqual(
      version === 2
        ? ["user_message", "cursor_update", "agent_message", "replay_complete", "session_info_update", "state_update"]
        : ["user_message_chunk", "agent_message_chunk", "session_info_update"],
    );
    if (version === 2)
      expect(
        (await session.refusal("session/resume", { cwd: session.cwd, replayFrom: { type: "_middle" } })).code,
      ).toBe(-32602);
  });

  test("a session that was never prompted resumes, open or closed", async () => {
    const session = await shared.session();
    await shared.agent.resume(session, { replay: true });
    await session.close();
    await shared.agent.resume(session, { replay: true });
    expect(session.view.of("replay_complete")).toHaveLength(version - 1);
  });

  test("a running session resumes with its history and its unfinished answer", async () => {
    const session = await used();
    shared.model.script(hang("Half"));
    session.request("session/prompt", { prompt: [{ type: "text", text: "Second" }] });
    await session.until((view) => view.answer.endsWith("Half"));
    await shared.agent.resume(session, { replay: true });
    expect([session.view.texts("user"), session.view.answer]).toEqual([["First", "Second"], "Re: First|Half"]);
    expect(await session.request("session/status")).toEqual({
      status: "open",
      state: version === 2 ? { state: "running", background: [] } : undefined,
    });
  });

  test("a history of several pages is replayed whole", async () => {
    const session = await shared.session();
    const remarks = Array.from({ length: 230 }, (_, index) => `Remark ${index}`);
    shared.model.script(...remarks.map((remark) => say(remark, { commentary: true })), say("End"));
    await session.prompt("Go");
    await session.close();
    await shared.agent.resume(session, { replay: true });
    expect(session.view.texts("agent")).toEqual([...remarks, "End"]);
  });

  test("a fork has the history up to its cursor, from an open or a closed source", async () => {
    const source = await used();
    shared.model.fallback = say("Fine");
    await source.prompt("Second");
    const { cursorId } = source.view.of("cursor_update").at(-1);
    const historyOf = async (params) => {
      const fork = await shared.agent.fork(source, params);
      await fork.prompt("Forked");
      await fork.close();
      return shared.model.requests.at(-1).userTexts.filter((text) => !text.startsWith("<"));
    };
    expect(await historyOf({})).toEqual(["First", "Second", "Forked"]);
    await source.close();
    expect(await historyOf({ cursorId })).toEqual(["First", "Forked"]);
    expect((await source.refusal("session/fork", { cwd: source.cwd, cursorId: UNKNOWN })).code).toBe(-32602);
    expect(await source.request("session/status")).toEqual({ status: "saved" });
  });

  test("a fork keeps its source's provider, open or closed", async () => {
    const profile = await profileFor();
    const other = { name: "other", base_url: profile.model.url, wire_api: "responses", http_headers: { via: "other" } };
    await profile.configure({ model_providers: { other } });
    const { agent, model } = await startAgent(version, { profile, capabilities: { _meta: { codex: { version: 1 } } } });
    model.fallback = say("Fine");
    const source = await agent.newSession({ _meta: { codex: { thread: { modelProvider: "other" } } } });
    await source.prompt("Go");
    await (await agent.fork(source)).prompt("Go");
    await source.close();
    await (await agent.fork(source)).prompt("Go");
    expect(model.requests.map(({ headers }) => headers.via)).toEqual(["other", "other", "other"]);
  });

  test("titles, archiving and deleting show in the list", async () => {
    const session = await used();
    const { cwd } = session;
    const states = async (archived) => (await listed({ cwd, archived })).map((info) => [info.title, info.archived]);
    expect(await listed({ cwd })).toMatchObject([{ sessionId: session.id, cwd, title: "First" }]);
    expect(await listed({ cwd: join(cwd, "..") })).toEqual([]);
    expect(await session.request("session/set_title", { title: " New\ntitle " })).toEqual({ title: "New title" });
    expect(session.view.of("session_info_update").map(({ title }) => title)).toEqual(["First", "New title"]);
    expect((await session.refusal("session/set_title", { title: " " })).code).toBe(-32602);

    await session.request("session/archive");
    await session.request("session/archive");
    await session.request("session/set_title", { title: "Shelved" });
    expect([await states("exclude"), await states("only"), await states("include")]).toEqual([
      [],
      [["Shelved", true]],
      [["Shelved", true]],
    ]);
    expect((await session.refusal("session/resume", { cwd })).message).toContain("Unarchive it first");
    await session.request("session/unarchive");
    await session.request("session/unarchive");
    expect(await states()).toEqual([["Shelved", false]]);
    await shared.agent.resume(session);

    await session.request("session/delete");
    await session.request("session/delete");
    expect([await states("exclude"), await states("only"), await states("include")]).toEqual([[], [], []]);
    for (const method of ["resume", "fork", "unarchive", "status"])
      expect((await session.refusal(`session/${method}`, { cwd })).code).toBe(-32002);
    expect(readdirSync(join(shared.profile.codexHome, "archived_sessions"))).toContainEqual(
      expect.stringContaining(session.id),
    );
  });

  test("additional directories are writable, listed, and complete each time", async () => {
    const extra = shared.folder();
    const session = await shared.session({ additionalDirectories: [extra] });
    const writes = async (name) => {
      shared.model.script(run(`touch '${extra}/${name}'`), say("Done"));
      await session.prompt("Go");
      return existsSync(join(extra, name));
    };
    expect(await writes("a")).toBe(true);
    expect(session.values.mode).toBe("workspace-write");
    expect(await listed({ cwd: session.cwd })).toMatchObject([{ additionalDirectories: [extra] }]);
    await shared.agent.resume(session);
    expect(await writes("b")).toBe(false);
    await shared.agent.resume(session, { additionalDirectories: [extra] });
    expect(await writes("c")).toBe(true);
    await session.close();
    await shared.agent.resume(session);
    expect(await writes("d")).toBe(false);
  });

  test("a system prompt adds to the user's instructions, and outlives a resume and a compaction", async () => {
    const session = await used(prompt("append", "first-rule"));
    const developerText = () =>
      JSON.stringify(shared.model.requests.at(-1).body.input.filter(({ role }) => role === "developer"));
    expect(developerText()).toMatch(/from-config.*first-rule/);
    shared.model.fallback = say("Fine");
    await session.close();
    await shared.agent.resume(session);
    await session.prompt("/compact");
    await session.prompt("Go");
    expect(developerText()).toContain("first-rule");
    await shared.agent.resume(session, prompt("append", "second-rule"));
    await session.prompt("Go");
    expect(developerText()).toContain("second-rule");
  });

  test.each([
    ["override", prompt("override", "only-rule"), true],
    ["acpx's string", { _meta: { systemPrompt: "only-rule" } }, true],
    ["acpx's append", { _meta: { systemPrompt: { append: "only-rule" } } }, false],
  ])("a system prompt given as %s reaches the model", async (_, params, replaces) => {
    await used(params);
    expect(sentToModel()).toContain("only-rule");
    expect(sentToModel().includes("You are Codex")).toBe(!replaces);
  });

  test("a session is locked against other processes until it is closed, and no longer", async () => {
    const session = await used();
    const { agent: other } = await startAgent(version, { profile: shared.profile });
    await expect(other.resume(session)).rejects.toMatchObject({
      code: -32600,
      data: { reason: "thread_active_writer" },
    });
    await session.close();
    expect((await other.resume(session, { replay: true })).view.answer).toBe("Re: First");
  });

  test("--max-sessions is enforced, also for requests in parallel", async () => {
    const { agent } = await startAgent(version, { profile: shared.profile, args: ["--max-sessions", "2"] });
    const opened = await Promise.allSettled([agent.newSession(), agent.newSession(), agent.newSession()]);
    expect(opened.map(({ reason }) => reason?.message)).toEqual([
      undefined,
      undefined,
      expect.stringContaining("--max-sessions"),
    ]);
    await opened[0].value.close();
    await agent.newSession();
  });

  test("listing pages through every filter and provider, and refuses cursors that it never issued", async () => {
    const profile = await profileFor();
    await profile.configure({
      model_providers: { other: { name: "other", base_url: profile.model.url, wire_api: "responses" } },
    });
    const { agent, model } = await startAgent(version, { profile, capabilities: { _meta: { codex: { version: 1 } } } });
    model.fallback = say("Fine");
    const create = async (_, index) => {
      const session = await agent.newSession(
        index % 2 ? { _meta: { codex: { thread: { modelProvider: "other" } } } } : {},
      );
      await session.prompt("Go");
      await session.request(index < 2 ? "session/delete" : index < 5 ? "session/archive" : "session/close");
      return session.id;
    };
    const ids = await Promise.all(Array.from({ length: 33 }, create));
    const all = async (archived, cursor?) => {
      const { sessions, nextCursor } = await agent.request("session/list", { archived, cursor });
      return [
        ...sessions.map(({ sessionId }) => sessionId),
        ...(nextCursor ? await all(archived, nextCursor) : []),
      ].sort();
    };
    expect(await all("exclude")).toEqual(ids.slice(5).sort());
    expect(await all("only")).toEqual(ids.slice(2, 5).sort());
    expect(await all("include")).toEqual(ids.slice(2).sort());
    const { nextCursor } = await agent.request("session/list");
    for (const params of [
      { cursor: "made-up" },
      { cursor: `x${nextCursor}` },
      { cursor: nextCursor, archived: "only" },
      { cwd: "here" },
      { archived: "_some" },
    ]) {
      expect((await agent.refusal("session/list", params)).code).toBe(-32602);
    }
  });
});

test.each([1, 2])("a session record of format %i opens whole, and a damaged one hides no other", async (format) => {
  const { agent, profile, model } = await startAgent(2, { config: WRITABLE });
  model.fallback = say("Fine");
  const session = await agent.newSession();
  // As the fixture says: on resume, the record follows Codex in these two.
  await session.set("collaboration_mode", "plan");
  await session.set("fast-mode", true);
  await session.prompt("Go");
  await session.close();
  const record = join(profile.codexHome, "codex-bridge", "sessions", `${session.id}.json`);
  mkdirSync(join(record, ".."), { recursive: true });
  cpSync(`test/acp/fixtures/session-record-v${format}.json`, record);

  expect((await agent.request("session/list")).sessions).toMatchObject([{ additionalDirectories: ["/srv/shared"] }]);
  const fork = await agent.fork(session);
  expect(fork.values).toMatchObject({ mode: "read-only", collaboration_mode: "plan", "fast-mode": true });
  await fork.prompt("Go");
  expect(model.requests.at(-1).body.input[0].content).toMatchObject([{ text: "Answer in French." }]);

  await agent.resume(session, { additionalDirectories: [profile.root] });
  await session.close();
  const fixture = JSON.parse(read(`test/acp/fixtures/session-record-v${format}.json`));
  expect(JSON.parse(read(record))).toMatchObject({
    ...fixture,
    version: 2,
    additionalDirectories: [profile.root],
    sandbox: { type: "readOnly" },
  });

  writeFileSync(record, "{");
  expect((await session.refusal("session/resume", { cwd: session.cwd })).message).toContain(record);
  expect((await agent.request("session/list")).sessions.map(({ sessionId }) => sessionId)).toContain(fork.id);
});
