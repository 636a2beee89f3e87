import fs from "node:fs";
import { join } from "node:path";
import { call, fail, hang, patch, run, say, waitFor } from "codex-bridge/testing";
import { describe, expect, test } from "vitest";
import { deferred } from "../../src/base/waiting.js";
import { inBothVersions, sharedAgent, startAgent, WRITABLE } from "../acp/harness/index.js";
import { cli } from "../cli/program.js";
import { project } from "./project.js";

const EDIT = patch("*** Update File: a.txt\n@@\n-one\n+two");
const rows = ({ view }) =>
  view.toolList.filter(({ toolCallId }) => toolCallId.startsWith("changes:")).map(({ title }) => title);
const inputOf = (model) => JSON.stringify(model.requests.at(-1).body.input);

/** Sends a slash command, and returns its answer. */
async function send(session, command) {
  const before = session.view.texts("agent").length;
  const { stopReason, error } = await session.prompt(command);
  expect([stopReason, error]).toEqual(["end_turn", undefined]);
  return session.view.texts("agent").slice(before).join("");
}

inBothVersions("/diff, /undo and /redo", (version) => {
  const shared = sharedAgent(version, { config: WRITABLE, capabilities: { session: { cursors: {} } } });

  test("take back a patch and a command, after asking once, and tell the model", async () => {
    const work = project({ "a.txt": "one\n", ".gitignore": "*.log\n" });
    const session = await shared.session({ cwd: work.root });
    shared.model.script(EDIT, patch("*** Add File: x.log\n+x"), run("echo made > b.txt"), say("Done."));
    await session.prompt("First");
    shared.model.script(run("echo again > b.txt"), say("Done."), say("Nothing to do."));
    await session.prompt("Second");
    await session.prompt("Third");
    expect(rows(session)).toEqual(["Changed a.txt, b.txt · /undo takes it back", "Changed b.txt"]);
    expect(session.view.warnings).toContain("x.log (ignored by Git)");

    const shownDiff = async (command) => {
      await send(session, command);
      return JSON.stringify(session.view.toolList.at(-1));
    };
    expect(await shownDiff("/diff")).toMatch(/Second.*made.*again/);
    expect(await shownDiff("/diff Session")).toMatch(/this session.*one.*two.*again/);

    shared.agent.choose("decline");
    expect([await send(session, "/undo"), work.read("b.txt")]).toEqual(["Nothing was changed.", "again\n"]);
    expect(JSON.stringify(shared.agent.asked[0].toolCall)).toMatch(/again.*made/);
    shared.agent.choose("allow_once");
    await send(session, "/undo");
    work.write("a.txt", "mine\n");
    expect(await send(session, "/undo")).toMatch(/Removed `b.txt`[\s\S]*left alone: `a.txt` has changed since/);
    expect([work.read("a.txt"), work.exists("b.txt"), shared.agent.asked.length]).toEqual(["mine\n", false, 3]);
    expect(await send(session, "/undo")).toBe("There is nothing to undo.");
    await send(session, "/redo");
    expect(work.read("b.txt")).toBe("made\n");

    shared.model.script(say("I see."));
    await session.prompt("Fourth");
    expect(inputOf(shared.model)).toMatch(/First.*undid.*Second.*undid.*First.*redid.*First.*Fourth/);
    const replayed = await shared.agent.resume(session, { replay: true });
    expect(replayed.view.texts("user")).toEqual(["First", "Second", "Third", "Fourth"]);
  });

  test("_session/rewind drops history, and leaves the files", async () => {
    const work = project({ "a.txt": "one\n" });
    const session = await shared.session({ cwd: work.root });
    shared.model.script(say("Hello."), EDIT, say("Done."), say("Again."));
    await session.prompt("Kept");
    await session.prompt("Dropped");
    const cursorId = session.view.of("cursor_update").at(-1).cursorId;
    expect(await session.refusal("_session/rewind", { cursorId: "unknown" })).toMatchObject({ code: -32602 });
    expect(await session.request("_session/rewind", { cursorId })).toEqual({ rewound: true });
    await session.prompt("Next");
    expect([/Kept/, /Dropped/].map((text) => text.test(inputOf(shared.model)))).toEqual([true, false]);
    expect(work.read("a.txt")).toBe("two\n");
  });
});

describe("what can be undone", () => {
  const shared = sharedAgent(2, { model: "gpt-5.5", config: WRITABLE });
  const open = async () => {
    const work = project({ "a.txt": "one\n" });
    shared.agent.choose("allow_once");
    return { work, session: await shared.session({ cwd: work.root }) };
  };

  test("a failed turn, a cancelled one, and a command that the sandbox stopped half way", async () => {
    const { work, session } = await open();
    shared.model.script(run("touch failed"), fail(400));
    expect((await session.prompt("1")).stopReason).toBe("error");
    shared.model.script(run("touch cancelled; sleep 300"));
    const cancelled = session.prompt("2");
    await expect.poll(() => work.exists("cancelled")).toBe(true);
    session.cancel();
    expect((await cancelled).stopReason).toBe("cancelled");
    expect(rows(session)).toHaveLength(2);
    shared.model.script(run("touch half; touch .git/denied"), say("Denied."));
    await session.prompt("3");
    for (const name of ["half", "cancelled", "failed"])
      expect(await send(session, "/undo")).toContain(`Removed \`${name}\`.`);
  });

  test("a subagent's work, also when it outlives the turn", async () => {
    const { work, session } = await open();
    const [started, goOn] = [deferred(), deferred()];
    const first = () => {
      started.resolve();
      return waitFor(goOn.promise);
    };
    shared.model.scriptFor(
      ({ parentThreadId }) => parentThreadId !== undefined,
      first,
      run("touch by-child"),
      say("Child done"),
    );
    const spawn = call("spawn_agent", { message: "Do the part" }, { namespace: "multi_agent_v1" });
    shared.model.script(EDIT, spawn, waitFor(started.promise), say("Root done"));
    await session.prompt("Delegate");
    expect((await session.prompt("/undo")).error.message).toMatch(/subagent, is still running/);
    goOn.resolve();
    await session.until(() => rows(session).length > 0);
    await send(session, "/undo");
    expect([work.read("a.txt"), work.exists("by-child")]).toEqual(["one\n", false]);
  });

  test("a goal's turns, together", async () => {
    const { work, session } = await open();
    shared.model.script(
      run("touch first"),
      say("More to do."),
      run("touch second"),
      call("update_goal", { status: "complete" }),
      say("Met."),
    );
    await session.prompt("/goal Make two files");
    await session.until((view) => rows(session).length > 0 && view.state.state === "idle");
    await send(session, "/undo");
    expect(["first", "second"].map(work.exists)).toEqual([false, false]);
  });

  test("not the user's edits during a turn that ran no tool", async () => {
    const { work, session } = await open();
    shared.model.script(() => {
      work.write("a.txt", "mine\n");
      return say("Just talk.");
    });
    await session.prompt("Talk");
    expect([rows(session), await send(session, "/undo")]).toEqual([[], "There is nothing to undo."]);
  });

  test("not a turn whose snapshot failed, which is said once", async () => {
    const { work, session } = await open();
    shared.model.script(run("touch older"), say("Done."));
    await session.prompt("1");
    const store = join(shared.profile.codexHome, "codex-bridge/undo/trees");
    const breakStore = () => {
      fs.rmSync(store, { recursive: true });
      return say("Done.");
    };
    shared.model.script(EDIT, breakStore);
    await session.prompt("2");
    expect(session.view.warnings.match(/No undo for this turn/g)).toHaveLength(1);
    expect(await send(session, "/undo")).toMatch(/Nothing was restored/);
    expect([work.read("a.txt"), work.exists("older")]).toEqual(["two\n", true]);
  });

  test("a turn that was passed over for a conflict, once that is gone", async () => {
    const work = project({ "a.txt": "one\n" });
    const session = await shared.session({ cwd: work.root });
    shared.model.script(EDIT, say("Done."));
    await session.prompt("Go");
    shared.agent.choose("allow_once");
    work.write("a.txt", "mine\n");
    expect(await send(session, "/undo")).toContain("first pass back over it with `/redo`");
    work.write("a.txt", "two\n");
    await send(session, "/redo");
    await send(session, "/undo");
    expect(work.read("a.txt")).toBe("one\n");
  });

  test("the latest turn, and not one whose redo was passed over", async () => {
    const work = project({ "a.txt": "one\n" });
    const session = await shared.session({ cwd: work.root });
    shared.agent.choose("allow_once");
    shared.model.script(EDIT, say("Done."), patch("*** Update File: a.txt\n@@\n-one\n+three"), say("Done."));
    await session.prompt("First");
    await send(session, "/undo");
    await session.prompt("Second");
    expect(await send(session, "/redo")).toContain("The turn stays undone");
    await send(session, "/diff");
    expect(session.view.toolList.at(-1).title).toContain("Second");
    await send(session, "/undo");
    expect(work.read("a.txt")).toBe("one\n");

    // Each comes round again.
    work.write("a.txt", "mine\n");
    await send(session, "/redo");
    work.write("a.txt", "one\n");
    await send(session, "/redo");
    expect(work.read("a.txt")).toBe("two\n");
  });

  test("nothing outside Git, nor of a deleted session", async () => {
    expect(await send(await shared.session(), "/undo")).toMatch(/Git work trees/);
    const { session } = await open();
    shared.model.script(EDIT, say("Done."));
    await session.prompt("Go");
    const folder = join(shared.profile.codexHome, "codex-bridge/undo/sessions", session.id);
    expect(fs.existsSync(folder)).toBe(true);
    await session.request("session/delete");
    expect(fs.existsSync(folder)).toBe(false);
  });

  test.each(["run --no-undo Go", "--no-undo run Go"])("not the turn of `%s`", async (line) => {
    const work = project({ "a.txt": "one\n" });
    const options = { cwd: work.root, env: shared.profile.env };
    shared.model.script(EDIT, say("Done."));
    expect((await cli(line.split(" "), options)).status).toBe(0);
    expect([(await cli(["undo", "--yes"], options)).status, work.read("a.txt")]).toEqual([1, "two\n"]);
  });

  test("the turn of `run`, from a terminal", async () => {
    const work = project({ "a.txt": "one\n" });
    const options = { cwd: work.root, env: shared.profile.env };
    shared.model.script(EDIT, say("Done."));
    expect((await cli(["run", "Go"], options)).stderr).toContain("Changed a.txt · `codex-bridge undo` takes it back");
    expect((await cli(["undo", "--yes"], options)).status).toBe(0);
    expect(work.read("a.txt")).toBe("one\n");
  });
});

test("a turn can be undone after its agent was killed, and not with --no-undo", async () => {
  const work = project({ "a.txt": "one\n" });
  const { agent, profile, model } = await startAgent(1, { config: WRITABLE });
  const session = await agent.newSession({ cwd: work.root });
  model.script(EDIT, hang("Thinking"));
  void session.prompt("Go");
  await session.until((view) => view.answer);
  agent.child.kill("SIGKILL");
  await agent.exited;

  const off = (await startAgent(1, { profile, args: ["--no-undo"] })).agent;
  const unrecorded = await off.newSession({ cwd: work.root });
  model.reset();
  model.script(run("true"), say("Done."));
  await unrecorded.prompt("Go");
  expect(await send(unrecorded, "/undo")).toMatch(/--no-undo/);
  expect(fs.readdirSync(join(profile.codexHome, "codex-bridge/undo/sessions")).join()).not.toContain(unrecorded.id);

  const next = (await startAgent(1, { profile })).agent;
  next.choose("allow_once");
  await send(await next.resume(session), "/undo");
  expect(work.read("a.txt")).toBe("one\n");
});

test("with --editor-files, a restore goes through the editor, and an unsaved buffer is a conflict", async () => {
  const work = project({ "a.txt": "one\n" });
  const capabilities = { fs: { readTextFile: true, writeTextFile: true } };
  const { agent, model } = await startAgent(1, { args: ["--editor-files"], capabilities, config: WRITABLE });
  const buffers = {};
  agent.handlers["fs/read_text_file"] = ({ path }) => ({ content: buffers[path] ?? fs.readFileSync(path, "utf8") });
  agent.handlers["fs/write_text_file"] = ({ path, content }) => {
    buffers[path] = content;
    fs.writeFileSync(path, content);
    return {};
  };
  agent.choose("allow_once");
  const session = await agent.newSession({ cwd: work.root });
  const create = (path) => call("write_file", { path, content: "made\n", revision: null });
  model.script(create("saved.txt"), create("typed.txt"), say("Done."));
  await session.prompt("Go");
  buffers[work.path("typed.txt")] += "and typed";

  expect(await send(session, "/undo")).toContain("`typed.txt` has unsaved changes in the editor");
  expect(["saved.txt", "typed.txt"].map(work.exists)).toEqual([false, true]);
  await send(session, "/redo");
  expect(agent.askedFor("fs/write_text_file").map(({ params }) => params.path)).toEqual(
    ["saved.txt", "typed.txt", "saved.txt"].map(work.path),
  );
});

test.each([
  ["LF", (text) => text],
  ["CRLF and a BOM", (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`],
])("an undo keeps the unsaved text that an editor saved along with the turn's edits: %s", async (_, asSaved) => {
  const work = project({ "a.txt": asSaved("one\n") });
  const capabilities = { fs: { readTextFile: true, writeTextFile: true } };
  const { agent, model } = await startAgent(1, { args: ["--editor-files"], capabilities, config: WRITABLE });
  let buffer = "one\ntyped\n";
  agent.handlers["fs/read_text_file"] = () => ({ content: buffer });
  agent.handlers["fs/write_text_file"] = ({ path, content }) => {
    buffer = content.replace(/[\ufeff\r]/g, "");
    fs.writeFileSync(path, asSaved(buffer));
    return {};
  };
  agent.choose("allow_once");
  const session = await agent.newSession({ cwd: work.root });
  const write =
    (content) =>
    ({ toolOutputs }) =>
      call("write_file", { path: "a.txt", content, revision: /"revision":"([^"]+)"/.exec(toolOutputs.at(-1))[1] });
  model.script(call("read_file", { path: "a.txt" }), write("two\ntyped\n"), write("three\ntyped\n"), say("Done."));
  await session.prompt("Go");
  const onDisk = () => fs.readFileSync(work.path("a.txt"), "utf8");
  expect(onDisk()).toBe(asSaved("three\ntyped\n"));

  await send(session, "/undo");
  expect([buffer, onDisk()]).toEqual(["one\ntyped\n", asSaved("one\ntyped\n")]);
  await send(session, "/redo");
  expect(onDisk()).toBe(asSaved("three\ntyped\n"));
});
