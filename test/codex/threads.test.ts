import { existsSync } from "node:fs";
import { join } from "node:path";
import { call, hang, patch, run, say, waitFor } from "codex-bridge/testing";
import { describe, expect, test } from "vitest";
import { gate, mcpServer, mcpServersOf, ownClient, sharedCodex } from "./harness.js";

const shared = sharedCodex({ config: { sandbox_mode: "workspace-write" } });
const plan = { mode: "plan", settings: { model: "gpt-5.5", reasoning_effort: "high", developer_instructions: null } };
const chosen = { collaborationMode: plan, permissions: ":read-only", approvalPolicy: "untrusted", serviceTier: "flex" };
const chosenInEffect = {
  collaborationMode: { mode: "plan" },
  effort: "high",
  activePermissionProfile: { id: ":read-only" },
  sandboxPolicy: { type: "readOnly" },
  approvalPolicy: "untrusted",
  serviceTier: "flex",
};
const granular = { granular: { sandbox_approval: true, rules: true, mcp_elicitations: true } };

describe("updateSettings", () => {
  test.each([
    [{ effort: "high" }, { effort: "high" }],
    [{ model: "gpt-5.5" }, { model: "gpt-5.5" }],
    [{ serviceTier: "fast" }, { serviceTier: "priority" }],
    [{ approvalPolicy: granular }, { approvalPolicy: granular }],
    [{ collaborationMode: plan, effort: "low" }, { effort: "high" }],
    [chosen, chosenInEffect],
  ])("%j is in effect on return, and settles when repeated", async (change, expected) => {
    const thread = await shared.startThread();
    expect(await thread.updateSettings(change)).toMatchObject(expected);
    expect(await thread.updateSettings(change)).toMatchObject(expected);
  });

  test("tells a change from a no-op where only a detail differs", async () => {
    const thread = await shared.startThread();
    await thread.updateSettings(chosen);
    const custom = { ...plan, settings: { ...plan.settings, developer_instructions: "Be brief" } };
    expect((await thread.updateSettings({ collaborationMode: custom })).collaborationMode).toEqual(custom);
    const { sandboxPolicy } = thread.settings;
    expect((await thread.updateSettings({ sandboxPolicy })).activePermissionProfile).toBeNull();
    expect((await thread.updateSettings({ serviceTier: null })).serviceTier).toBe("default");
  });

  test("leaves a running turn its rights, and applies to the next", async () => {
    const [thread, changed] = [await shared.startThread(), gate()];
    const add = (name) => patch(`*** Add File: ${name}\n+x`);
    shared.model.script(waitFor(changed.opened), add("during"), say("Done"), add("after"), say("Done"));
    const first = thread.run("Go");
    await expect.poll(() => shared.model.requests.length).toBe(1);
    await thread.updateSettings({ permissions: ":read-only" });
    changed.open();
    await first;
    await thread.run("Again");
    expect(["during", "after"].filter((name) => existsSync(join(shared.profile.workspace, name)))).toEqual(["during"]);
  });

  test("reaches a turn that is started without waiting for it", async () => {
    const thread = await shared.startThread();
    shared.model.script(say("Done"));
    await Promise.all([thread.updateSettings({ effort: "low" }), thread.run("Go")]);
    expect(shared.model.requests[0].body.reasoning.effort).toBe("low");
  });
});

describe("reload", () => {
  test("replaces an unused thread's MCP servers, keeps its settings, and holds back a turn meanwhile", async () => {
    const thread = await shared.startThread({ config: mcpServer("first") });
    await thread.updateSettings(chosen);
    shared.model.script(call("whoami", {}, { namespace: "mcp__second" }), say("Done"));
    await Promise.all([thread.reload({ config: mcpServer("second") }), thread.run("Go")]);

    expect(shared.model.requests.at(-1).toolOutputs.join()).toContain("I am second");
    expect(await mcpServersOf(shared.codex, thread)).toEqual(["second"]);
    expect(thread.settings).toMatchObject(chosenInEffect);
  });

  test("keeps the old configuration when the new one fails", async () => {
    const thread = await shared.startThread({ config: mcpServer("first") });
    const config = { mcp_servers: { broken: { command: join(shared.profile.root, "missing"), required: true } } };
    await expect(thread.reload({ config })).rejects.toThrow(/broken/);
    expect(await mcpServersOf(shared.codex, thread)).toEqual(["first"]);
  });

  test("takes away a workspace root that is dropped, and grants one that is added", async () => {
    const { workspace, root } = shared.profile;
    const extra = join(root, "home");
    const thread = await shared.startThread({ runtimeWorkspaceRoots: [workspace, extra] });
    const writes = async (name) => {
      shared.model.script(run(`touch ${join(extra, name)}`), say("Done"));
      await thread.run("Go");
      return existsSync(join(extra, name));
    };
    await thread.reload({ runtimeWorkspaceRoots: [workspace] });
    expect(await writes("dropped")).toBe(false);
    await thread.reload({ runtimeWorkspaceRoots: [workspace, extra] });
    expect(await writes("added")).toBe(true);
  });

  test("keeps a folder that was chosen after the start", async () => {
    const thread = await shared.startThread();
    const cwd = join(shared.profile.root, "home");
    await thread.updateSettings({ cwd });
    await thread.reload();
    expect(thread.settings).toMatchObject({ cwd, sandboxPolicy: { writableRoots: [] } });
  });

  test("is refused during a turn", async () => {
    const thread = await shared.startThread();
    shared.model.script(hang());
    const starting = thread.startTurn("Go");
    await expect(thread.reload()).rejects.toMatchObject({ code: "turnActive" });
    await starting;
  });
});

test.each([
  ["a read-only sandbox", { sandbox: "read-only" }],
  ["no environment", { environments: [] }],
])("a thread with %s cannot write after a reload, and nor can its fork", async (_, options) => {
  const thread = await shared.startThread(options);
  await thread.reload();
  await using fork = await thread.fork();
  for (const each of [thread, fork]) {
    shared.model.script(run("touch widened"), say("Done"));
    await each.run("Go");
  }
  expect(shared.model.requests).toHaveLength(4);
  expect(existsSync(join(shared.profile.workspace, "widened"))).toBe(false);
});

test("a fork has its parent's history, configuration and settings, except those overridden", async () => {
  const thread = await shared.startThread({ config: mcpServer("first") });
  await thread.updateSettings(chosen);
  shared.model.script(say("One"), say("Two"));
  await thread.run("Remember me");
  await using fork = await thread.fork();
  await fork.run("Go on");

  expect(fork.info.forkedFromId).toBe(thread.id);
  expect(fork.settings).toMatchObject(chosenInEffect);
  expect(shared.model.requests[1].userTexts).toContain("Remember me");
  expect(await mcpServersOf(shared.codex, fork)).toEqual(["first"]);
  await using other = await thread.fork({ config: {}, model: "other", approvalPolicy: "never" });
  expect(other.settings).toMatchObject({ ...chosenInEffect, model: "other", approvalPolicy: "never" });
});

describe("close", () => {
  test("frees the thread for another process at once", async () => {
    const second = await ownClient({ env: shared.profile.env });
    const thread = await shared.startThread();
    shared.model.script(say("One"), say("Two"));
    await thread.run("Go");
    await expect(second.resumeThread(thread.id)).rejects.toThrow(/active writer/);
    await thread.close();
    const { text, usage } = await (await second.resumeThread(thread.id)).run("Again");
    expect([text, usage.totalTokens]).toEqual(["Two", 110]);
  });

  test("ends the turn, refuses more, and lets a resume follow without waiting", async () => {
    const thread = await shared.startThread();
    shared.model.script(hang(), say("Back"));
    const result = thread.run("Go");
    await expect.poll(() => shared.model.requests.length).toBe(1);
    void thread.close();
    await expect(thread.run("More")).rejects.toMatchObject({ code: "closed" });
    await using resumed = await shared.codex.resumeThread(thread.id);
    expect((await result).status).toBe("interrupted");
    expect((await resumed.run("Again")).text).toBe("Back");
  });
});
