import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inspect } from "node:util";
import { emit, fail, hang, patch, run, say, waitFor } from "codex-bridge/testing";
import { describe, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { answerOf } from "../../src/codex/items/answer.js";
import { gate, nextEvent, ownClient, sharedCodex } from "./harness.js";
import { listeningCodex } from "./remote.js";

const shared = sharedCodex({ config: { sandbox_mode: "workspace-write" } });
const message = (phase, text) =>
  emit({ type: "message", role: "assistant", id: `msg_${text}`, phase, content: [{ type: "output_text", text }] });
const typesOf = (items) => items.map(({ type }) => type);

async function read(events) {
  const all = [];
  for await (const event of events) all.push(event);
  return all;
}

describe("text", () => {
  test("joins a partial answer to the final one, without commentary", async () => {
    const thread = await shared.startThread();
    shared.model.script(
      message("partial_answer", "First"),
      say("Hm", { commentary: true }),
      run("true"),
      say("Second"),
    );
    expect((await thread.run("Go")).text).toBe("First\n\nSecond");
    expect((await thread.history())[0].text).toBe("First\n\nSecond");
  });

  test("is the plan after a turn that only proposes one", async () => {
    const thread = await shared.startThread();
    const settings = { model: "gpt-5.5", reasoning_effort: null, developer_instructions: null };
    shared.model.script(say("<proposed_plan>\n1. Look\n</proposed_plan>"));
    expect((await thread.run("Go", { collaborationMode: { mode: "plan", settings } })).text).toBe("1. Look\n");
  });

  const said = (text, phase = null, delivery = null) => ({ type: "agentMessage", text, phase, delivery });
  const [command, input] = [{ type: "commandExecution" }, { type: "userMessage" }];
  test.each([
    [[said("Looking"), command, said("A"), said("B")], "A\n\nB"],
    [[said("A"), command], "A"],
    [[said("Which?", "final_answer", "async"), said("A", "final_answer")], "A"],
    [[said("A", "final_answer"), input, said("B", "final_answer")], "B"],
    [[said("A", "final_answer"), command, said("B", "final_answer")], "A\n\nB"],
    [[said("Only this", "commentary")], "Only this"],
    [[command], ""],
  ])("case %#", (items, text) => expect(answerOf(items, true)).toBe(text));
});

describe("a turn that does not complete", () => {
  test("leaves its items and usage on the error, out of logs, and in the thread's total", async () => {
    const thread = await shared.startThread();
    expect(thread.usage).toBeNull();
    shared.model.script(say("One"), patch("*** Add File: before-failing\n+private"), fail(500));
    await thread.run("First");
    const error = await thread.run("Second").catch((failure) => failure);
    expect(error.partial).toMatchObject({ status: "failed", usage: { totalTokens: 110 }, patches: [{ kind: "add" }] });
    expect(inspect(error, { depth: null })).not.toContain("private");
    expect(thread.usage.totalTokens).toBe(220);

    await thread.close();
    await using resumed = await shared.codex.resumeThread(thread.id);
    await expect.poll(() => resumed.usage?.totalTokens).toBe(220);
  });

  test("can be read after an abort, and is not mistaken for a later turn that never started", async () => {
    const [thread, controller] = [await shared.startThread(), new AbortController()];
    shared.model.script(say("Looking", { commentary: true }), run("true"), hang("Half"));
    void nextEvent(thread, "item/agentMessage/delta", ({ delta }) => delta === "Half").then(() =>
      controller.abort("Late"),
    );
    await expect(thread.run("Go", controller)).rejects.toBe("Late");
    const { partial } = thread.latestTurn;
    expect(partial).toMatchObject({ status: "interrupted", text: "", usage: { totalTokens: 110 } });
    expect(typesOf(partial.items)).toEqual(["userMessage", "agentMessage", "commandExecution"]);
    await expect(thread.run("Again", controller)).rejects.toBe("Late");
    expect(thread.latestTurn).toBeUndefined();
  });
});

describe("a turn's handle", () => {
  test("gives events and a typed result, to its starter and to a caller that joins late", async () => {
    const [thread, rest] = [await shared.startThread(), gate()];
    shared.model.script(say(["Let ", "me ", "see"], { commentary: true }), waitFor(rest.opened), say(['{"n":', "1}"]));
    const turn = await thread.startTurn("Go", { schema: z.object({ n: z.number() }) });
    const whole = read(turn.events());
    await expect.poll(() => turn.partial.items.length).toBe(2);

    await using visitor = await shared.codex.resumeThread(thread.id);
    for await (const _ of visitor.activeTurn.events()) break;
    await expect(visitor.activeTurn.result({ signal: AbortSignal.timeout(1) })).rejects.toThrow(/timeout/);
    const joined = visitor.activeTurn;
    const late = read(joined.events());
    rest.open();

    const deltas = (events) => events.flatMap(({ params }) => params.delta ?? []);
    expect(deltas(await late)).toEqual(["Let me see", '{"n":', "1}"]);
    expect(deltas(await whole).join("")).toBe('Let me see{"n":1}');
    for (const events of [await whole, await late, await read(turn.events())]) {
      expect([events[0].method, events.at(-1).method]).toEqual(["turn/started", "turn/completed"]);
    }
    expect((await turn.result()).output).toEqual({ n: 1 });
    expect((await joined.result({ schema: z.object({ n: z.number().transform(String) }) })).output).toEqual({ n: "1" });
  });

  test("stops its own turn, and never a later one", async () => {
    const thread = await shared.startThread();
    shared.model.script(say("One"), hang("Half"));
    const first = await thread.startTurn("Go");
    await first.ended;
    const second = await thread.startTurn("Again");
    await first.interrupt();
    expect(thread.activeTurn).toBe(second);
    await second.interrupt();
    expect([(await first.result()).text, (await second.result()).status]).toEqual(["One", "interrupted"]);
  });

  test("can be had from another client of a shared server, which cannot harm the turn by accident", async () => {
    const [server, rest] = [await listeningCodex(shared.profile), gate()];
    onTestFinished(server.close);
    const [owner, visitor] = [await ownClient({ url: server.url }), await ownClient({ url: server.url })];
    const thread = await owner.startThread({ cwd: shared.profile.workspace });
    shared.model.script(run("true"), waitFor(rest.opened), say("Done"));
    const result = thread.run("Go");
    await expect.poll(() => shared.model.requests.length).toBe(2);

    await expect(visitor.resumeThread(thread.id, { sandbox: "read-only" })).rejects.toThrow(
      /another client.*`sandbox`/,
    );
    await expect(visitor.resumeThread(thread.id, { config: { sandbox_mode: "read-only" } })).rejects.toThrow(
      "Codex ignores `config`",
    );
    await (await visitor.resumeThread(thread.id)).close();
    const turn = (await visitor.resumeThread(thread.id, { cwd: shared.profile.workspace })).activeTurn;
    rest.open();
    const completed = (await read(turn.events())).filter(({ method }) => method === "item/completed");
    const expected = ["userMessage", "commandExecution", "agentMessage"];
    expect(completed.map(({ params }) => params.item.type)).toEqual(expected);
    expect(typesOf((await turn.result()).items)).toEqual(expected);
    expect((await result).text).toBe("Done");
  });
});

test("git apply takes the patches of a turn that overwrites a file by adding it again", async () => {
  const [cwd, copy] = ["overwritten", "its copy"].map((name) => join(shared.profile.root, name));
  mkdirSync(cwd);
  execFileSync("git", ["init", "-q"], { cwd });
  for (const name of ["old é", "again"]) writeFileSync(join(cwd, name), "one\ntwo");
  cpSync(cwd, copy, { recursive: true });
  const edits = [
    "*** Add File: old é\n+one\n+three\n*** Add File: new\n+x",
    "*** Update File: old é\n@@\n-one\n+four\n*** Delete File: again",
    "*** Add File: again\n+back",
  ];
  shared.model.script(...edits.map(patch), say("Done"));
  const { patches } = await (await shared.startThread({ cwd })).run("Go");
  for (const { patch } of patches) execFileSync("git", ["apply"], { cwd: copy, input: patch });
  const texts = ["old é", "new", "again"].map((name) => readFileSync(join(copy, name), "utf8"));
  expect(texts).toEqual(["four\nthree\n", "x\n", "back\n"]);
});

describe("history", () => {
  test("is empty at first, then has every turn whole and oldest first, even for another process", async () => {
    const thread = await shared.startThread();
    expect(await thread.history()).toEqual([]);
    const answers = ["1", "2", "3", "4", "5", "6"];
    shared.model.script(run("echo hello"), ...answers.map((text) => say(text)));
    for (const _ of answers) await thread.run("Go");
    const history = await thread.history();
    expect(history.map(({ text }) => text)).toEqual(answers);
    expect(history[0].items[1]).toMatchObject({ type: "commandExecution", aggregatedOutput: "hello\n" });
    expect(await (await ownClient({ env: shared.profile.env })).history(thread.id)).toEqual(history);
  });

  test("has patches with which git apply repeats the edits, from a folder below the top", async () => {
    const [repository, copy] = ["repository", "copy"].map((name) => join(shared.profile.root, name));
    const cwd = join(repository, "the app");
    mkdirSync(cwd, { recursive: true });
    const git = (folder, args, input) => execFileSync("git", args, { cwd: folder, input, encoding: "utf8" });
    git(repository, ["init", "-q"]);
    const long = Array.from({ length: 30 }, (_, line) => `line ${line}\n`).join("");
    const files = { crlf: "1\r\n2\r\n3", "with space": "x\n", gone: "x\n-- y", empty: "", long, bom: "\ufeffa\nb\n" };
    for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
    cpSync(repository, copy, { recursive: true });
    const edits = [
      "*** Update File: crlf\n@@\n-2\n+two\n*** Delete File: gone\n*** Delete File: empty\n*** Update File: bom\n@@\n-b\n+c",
      "*** Update File: with space\n*** Move to: new place/é\n@@\n x",
      "*** Update File: long\n*** Move to: longer\n@@\n-line 0\n+first\n@@\n-line 20\n+later",
      '*** Add File: "quoted\\" name\n+++ a\n+\n*** Add File: brief life\n+x\n*** Add File: nothing in it',
      "*** Delete File: brief life",
    ];
    shared.model.script(...edits.map(patch), say("Done"));
    const thread = await shared.startThread({ cwd });
    const { patches } = await thread.run("Go");
    expect(patches).toHaveLength(10);
    expect((await shared.codex.history(thread.id))[0].patches).toEqual(patches);
    for (const { patch } of patches) git(join(copy, "the app"), ["apply", "--whitespace=nowarn"], patch);
    const treeOf = (folder) => git(folder, ["add", "--all"]) + git(folder, ["write-tree"]);
    expect(treeOf(copy)).toBe(treeOf(repository));
  });
});
