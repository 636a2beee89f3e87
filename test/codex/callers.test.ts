import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { allow, connect } from "codex-bridge";
import { call, hang, patch, say, waitFor } from "codex-bridge/testing";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { gate, ownClient, sharedCodex } from "./harness.js";

const shared = sharedCodex();
const tool = (name) => ({ name, description: "", schema: { type: "object" }, handler: () => `I am ${name}` });
const invalid = (message) => ({ code: "invalidOption", message: expect.stringMatching(message) });

async function usedThread(options) {
  const thread = await shared.startThread(options);
  shared.model.script(say("Done"));
  await thread.run("Go");
  return thread;
}

test("a refusal's reason tells a malformed, unknown, held and archived thread apart", async () => {
  const [thread, other] = [await usedThread(), await ownClient({ env: shared.profile.env })];
  const reasonOf = (promise) => promise.catch(({ code, reason }) => `${code} ${reason}`);
  for (const method of ["resumeThread", "forkThread", "history"]) {
    expect(await reasonOf(other[method]("active writer"))).toBe("requestFailed invalidThreadId");
    expect(await reasonOf(other[method](randomUUID()))).toBe("requestFailed unknownThread");
  }
  expect(await reasonOf(other.resumeThread(thread.id))).toBe("requestFailed threadLocked");
  await thread.close();
  await other.request("thread/archive", { threadId: thread.id });
  expect(await reasonOf(other.resumeThread(thread.id))).toBe("requestFailed threadArchived");
  expect(await reasonOf(other.request("fs/readFile", { path: "/absent" }))).toBe("requestFailed other");
});

describe("several callers of one thread", () => {
  test("closing ends only the caller's own hold and listeners, and the last frees the thread", async () => {
    const [thread, rest, other] = [await usedThread(), gate(), await ownClient({ env: shared.profile.env })];
    const visitors = await Promise.all([thread.id, thread.id.toUpperCase()].map((id) => shared.codex.resumeThread(id)));
    shared.model.script(waitFor(rest.opened), say("Finished"));
    const turn = await visitors[0].startTurn("Go");
    const [heard, events] = [[], thread.events()];
    thread.on(({ method }) => heard.push(method));
    await Promise.all([thread.close(), thread.close(), visitors[1].close()]);
    await thread.interrupt();
    expect([await thread.steer("No"), await events.closed]).toEqual(["noActiveTurn", undefined]);
    rest.open();
    expect((await turn.result()).text).toBe("Finished");
    expect(heard).not.toContain("turn/completed");

    await expect(thread.run("More")).rejects.toMatchObject({ code: "closed" });
    await expect(other.resumeThread(thread.id)).rejects.toMatchObject({ reason: "threadLocked" });
    await visitors[0].close();
    await other.resumeThread(thread.id);
  });

  test("closing stops the caller's own turn, even while it starts", async () => {
    const thread = await usedThread();
    const visitor = await shared.codex.resumeThread(thread.id);
    shared.model.script(hang());
    const result = visitor.run("Go");
    await visitor.close();
    expect([(await result).status, thread.activeTurn]).toEqual(["interrupted", undefined]);
  });

  test("a turn is answered by the handlers of the caller that started it", async () => {
    for (const name of ["first", "second"]) mkdirSync(join(shared.profile.workspace, name));
    const first = await usedThread({ handlers: allow({ paths: ["first"] }) });
    await using second = await shared.codex.resumeThread(first.id, { handlers: allow({ paths: ["second"] }) });
    await using third = await shared.codex.resumeThread(first.id);
    const editedBy = async (caller) => {
      shared.model.script(
        ...["first", "second"].map((name) => patch(`*** Add File: ${name}/${randomUUID()}\n+x`)),
        say("Done"),
      );
      return (await caller.run("Go")).patches.map(({ path }) => path.split("/").at(-2));
    };
    expect([await editedBy(second), await editedBy(first), await editedBy(third)]).toEqual([
      ["second"],
      ["first"],
      ["first"],
    ]);
    await first.close();
    expect(await editedBy(third)).toEqual([]);
  });
});

describe("an option takes effect or throws", () => {
  test("those of the official SDK, and misspelt ones, are refused with what to write", async () => {
    const [thread, { codex }] = [await shared.startThread(), shared];
    const attempts = [
      [() => codex.startThread({ sandboxMode: "read-only" }), /"sandboxMode".*use `sandbox`/],
      [() => codex.resumeThread(thread.id, { workingDirectory: "." }), /use `cwd`/],
      [() => thread.fork({ sandbx: "read-only" }), /"sandbx".*It takes.* sandbox,/],
      [() => thread.run("Go", { sandbox: "read-only" }), /run has no option "sandbox"/],
      [() => thread.run("Go", { schema: { type: "string" }, outputSchema: {} }), /not both/],
      [() => thread.startTurn("Go", { modelReasoningEffort: "low" }), /`effort`/],
      [() => thread.stream("Go", { schema: {} }).next(), /"schema"/],
      [() => thread.review({ type: "uncommittedChanges" }, { model: "other" }), /"model"/],
      [() => thread.updateSettings({ sandbox: "read-only" }), /sandboxPolicy/],
      [() => thread.reload({ sandbox: "read-only" }), /"sandbox"/],
      [() => connect({ env: shared.profile.env, codexPathOverride: "codex" }), /`codexPath`/],
      [() => connect({ url: `unix://${shared.profile.root}/none`, args: ["-c", "sandbox_mode=read-only"] }), /`args`/],
      [
        () => connect({ env: shared.profile.env, handlers: { commands: ["ls"] } }),
        /`handlers` has no option "commands"/,
      ],
      [() => codex.startThread({ handlers: { "item/fileChange/approval": () => {} } }), /It takes: item/],
      [() => codex.startThread({ handlers: () => ({ decision: "accept" }) }), /must be an object/],
      [() => codex.startThread({ cwd: new URL("file:///") }), /as a string/],
      [() => thread.run("Go", { outputSchema: z.object({}) }), /as `schema`/],
      [() => thread.run("Go", { sandboxPolicy: { type: "workspaceWrite", exclude_slash_tmp: true } }), /SlashTmp/],
      [() => thread.history({ limit: 1 }), /"limit"/],
      [() => codex.history(thread.id, { limit: 1 }), /"limit"/],
    ];
    for (const [attempt, reason] of attempts) await expect(attempt()).rejects.toMatchObject(invalid(reason));
    expect(shared.model.requests).toEqual([]);
  });

  test("resuming an open thread can ask only for what is in effect", async () => {
    const options = { cwd: shared.profile.workspace, sandbox: "workspace-write", config: { web_search: "disabled" } };
    const thread = await usedThread(options);
    await (await shared.codex.resumeThread(thread.id, { ...options, model: "gpt-5.5", undo: false })).close();
    const others = {
      sandbox: "read-only",
      permissions: ":read-only",
      approvalPolicy: "untrusted",
      config: {},
      undo: true,
    };
    for (const [name, value] of Object.entries({
      ...others,
      cwd: shared.profile.root,
      developerInstructions: "Be brief",
    })) {
      await expect(shared.codex.resumeThread(thread.id, { [name]: value })).rejects.toMatchObject(
        invalid(`another \`${name}\``),
      );
    }
    await thread.close();
    await using narrowed = await shared.codex.resumeThread(thread.id, { sandbox: "read-only" });
    shared.model.script(patch("*** Add File: narrowed\n+x"), say("Done"));
    await narrowed.run("Go");
    expect(existsSync(join(shared.profile.workspace, "narrowed"))).toBe(false);
  });

  test("new instructions reach the model after a resume, a reload or a fork, and the same are not repeated", async () => {
    const heard = async (thread) => {
      shared.model.script(say("Done"));
      await thread.run("Go");
      return JSON.stringify(shared.model.requests.at(-1).body.input).match(/Rule \w/g);
    };
    const first = await usedThread({ developerInstructions: 'Rule A, "é"\n' });
    await first.close();
    const resumedWith = async (developerInstructions) => {
      await using thread = await shared.codex.resumeThread(first.id, { developerInstructions });
      return (await heard(thread)).join();
    };
    expect(await resumedWith('Rule A, "é"\n')).toBe("Rule A");
    expect(await resumedWith("Rule B")).toBe("Rule A,Rule B");
    expect(await resumedWith("Rule B")).toBe("Rule A,Rule B");
    expect(await resumedWith('Rule A, "é"\n')).toBe("Rule A,Rule B,Rule A");
    await using fork = await shared.codex.forkThread(first.id, { developerInstructions: "Rule C" });
    expect((await heard(fork)).at(-1)).toBe("Rule C");
    await fork.reload({ developerInstructions: "Rule D" });
    expect((await heard(fork)).at(-1)).toBe("Rule D");
  });

  test("a tool that the thread was not started with is refused, open or stored", async () => {
    const thread = await usedThread({ tools: [tool("old")] });
    const [tools, refusal] = [[tool("old"), tool("new")], invalid(/without the tool "new"/)];
    await expect(shared.codex.resumeThread(thread.id, { tools })).rejects.toMatchObject(refusal);
    await thread.close();
    await expect(shared.codex.resumeThread(thread.id, { tools })).rejects.toMatchObject(refusal);
    await expect(shared.codex.forkThread(thread.id, { tools })).rejects.toMatchObject(refusal);
    await using resumed = await shared.codex.resumeThread(thread.id, { tools: [tool("old")] });
    shared.model.script(call("old"), ({ toolOutputs }) => say(toolOutputs[0]));
    expect((await resumed.run("Go")).text).toBe("I am old");
  });

  test("a cwd that is missing or a file is refused wherever it is given, and so is a stored one that has gone", async () => {
    const cwd = join(shared.profile.root, "short-lived");
    mkdirSync(cwd);
    const stored = await usedThread({ cwd });
    await stored.close();
    rmSync(cwd, { recursive: true });
    const thread = await shared.startThread();
    await using resumed = await shared.codex.resumeThread(stored.id);
    const attempts = [
      () => shared.codex.startThread({ cwd }),
      () => shared.codex.startThread({ cwd: "package.json" }),
      () => shared.codex.startThread({ cwd: "" }),
      () => shared.codex.forkThread(stored.id, { cwd }),
      () => thread.run("Go", { cwd }),
      () => thread.updateSettings({ cwd }),
      () => thread.reload({ cwd }),
      () => resumed.run("Go"),
    ];
    for (const attempt of attempts) await expect(attempt()).rejects.toMatchObject(invalid(/is not a folder/));
    expect(shared.model.requests).toHaveLength(1);
  });
});
