import { chmod, rm, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { inspect } from "node:util";
import { connect, defineTool } from "codex-bridge";
import { call, hang, say } from "codex-bridge/testing";
import { describe, expect, test } from "vitest";
import { bundledCodexPath } from "../../src/codex/binary.js";
import { OLDEST_CODEX_VERSION } from "../../src/codex/version.js";
import {
  mcpServer,
  mcpServersOf,
  nextEvent,
  ownClient,
  ownProfile,
  recordEvents,
  signallableCodex,
} from "./harness.js";

describe("when Codex is killed", () => {
  test("the turn fails, and every thread comes back with its settings, configuration and tools", async () => {
    const profile = await ownProfile({ config: { sandbox_mode: "danger-full-access" } });
    const { codex, signal } = await signallableCodex(profile, { recover: true });
    const tools = [defineTool({ name: "ping", description: "", schema: { type: "object" }, handler: () => "pong" })];
    const used = await codex.startThread({ cwd: profile.workspace, config: mcpServer("first"), tools });
    const unused = await codex.startThread({ cwd: profile.workspace, sandbox: "read-only" });
    const ephemeral = await codex.startThread({ cwd: profile.workspace, ephemeral: true });
    await used.updateSettings({ effort: "high", permissions: ":workspace" });
    await unused.updateSettings({ model: "other", approvalPolicy: "untrusted" });
    // Forking waits until Codex has stored the thread.
    await (await unused.fork()).close();
    const events = recordEvents(codex, "sdk/");
    profile.model.script(hang("Half"), call("ping"), say("Back"), say("Here"));
    const result = used.run("First");
    await nextEvent(used, "item/agentMessage/delta");
    signal("SIGKILL");

    await expect(result).rejects.toMatchObject({
      code: "turnFailed",
      info: "connectionLost",
      message: expect.stringMatching(/SIGKILL/),
    });
    expect((await used.run("Second")).text).toBe("Back");
    expect((await unused.run("Third")).text).toBe("Here");
    const [, , second, third] = profile.model.requests;
    expect(second.userTexts.filter((text) => text === "First")).toHaveLength(1);
    expect([second.body.reasoning.effort, second.toolOutputs, third.body.model]).toEqual(["high", ["pong"], "other"]);
    expect(used.settings.sandboxPolicy.type).toBe("workspaceWrite");
    expect(unused.settings).toMatchObject({ approvalPolicy: "untrusted", sandboxPolicy: { type: "readOnly" } });
    expect(await mcpServersOf(codex, used)).toEqual(["first"]);
    expect(events.map(({ method }) => method.slice(4)).join(" ")).toBe(
      "connectionLost turnSettled reconnectStarted sessionBackfilled sessionBackfilled sessionRecovered reconnectSucceeded",
    );
    expect(events.at(-2).params.threadsResumed.sort()).toEqual([used.id, unused.id].sort());
    expect(events.at(-2).params.threadsFailed).toMatchObject([{ threadId: ephemeral.id }]);
  });

  test("without recovery, everything that waits ends with the cause", async () => {
    const profile = await ownProfile();
    const { codex, signal } = await signallableCodex(profile);
    const thread = await codex.startThread({ cwd: profile.workspace });
    const events = thread.events();
    signal("SIGKILL");
    expect(await events.closed).toMatchObject({ code: "connectionLost" });
    await expect(thread.run("Go")).rejects.toThrow(/SIGKILL/);
    await expect(codex.request("model/list", {})).rejects.toThrow(/SIGKILL/);
    await thread.close();
  });

  test("and cannot start again, requests say why, until it can", async () => {
    const profile = await ownProfile();
    const codexPath = join(profile.root, "my codex");
    await symlink(bundledCodexPath(), codexPath);
    const { codex, signal } = await signallableCodex(profile, { codexPath, recover: true });
    const thread = await codex.startThread({ cwd: profile.workspace });
    profile.model.script(say("Hello"));
    await thread.run("Hi");
    await rm(codexPath);
    signal("SIGKILL");
    await nextEvent(codex, "sdk/connectionLost");
    await expect(thread.run("Go")).rejects.toMatchObject({
      code: "launchFailed",
      message: expect.stringMatching(/my codex \(ENOENT\)/),
    });
    await symlink(bundledCodexPath(), codexPath);
    profile.model.script(say("Back"));
    await nextEvent(codex, "sdk/reconnectSucceeded");
    expect((await thread.run("Go")).text).toBe("Back");
  });

  test("the wait before each further start doubles", async () => {
    const profile = await ownProfile();
    const codexPath = join(profile.root, "linked-codex");
    await symlink(bundledCodexPath(), codexPath);
    const { codex, signal } = await signallableCodex(profile, { codexPath, recover: true });
    const times = [];
    codex.on(({ method }) => /connectionLost|reconnectStarted/.test(method) && times.push(performance.now()));
    await rm(codexPath);
    signal("SIGKILL");
    await nextEvent(codex, "sdk/reconnectFailed", ({ attempt }) => attempt === 4);
    // A slow machine only waits longer.
    for (const [index, least] of [90, 190, 390, 790].entries())
      expect(times[index + 1] - times[index]).toBeGreaterThan(least);
  });
});

test("a restart applies new arguments to open threads, and drops those that Codex cannot start with", async () => {
  const profile = await ownProfile();
  const codex = await ownClient({ env: profile.env, recover: true });
  const thread = await codex.startThread({ cwd: profile.workspace });
  await codex.restart({ args: ["-c", 'model_providers.mock.http_headers.x-test="restarted"'] });
  await expect(codex.restart({ args: ["--no-such-flag"] })).rejects.toMatchObject({ code: "launchFailed" });
  profile.model.script(say("Back"));
  await thread.run("Go");
  expect(profile.model.requests[0].headers["x-test"]).toBe("restarted");
});

describe("starting", () => {
  async function script(profile, body) {
    const path = join(profile.root, "codex.sh");
    await writeFile(path, `#!/bin/sh\n${body}\n`);
    await chmod(path, 0o755);
    return path;
  }

  test("a broken config.toml is named with its line, and without its values", async () => {
    const profile = await ownProfile();
    // Broken from the start, it would send Codex to its default, online, provider.
    const codex = await ownClient({ env: profile.env });
    for (const text of ['[mcp_servers.a]\nenv = "hunter2"\n', '\ntoken = "hunter2" oops\n']) {
      await writeFile(join(profile.codexHome, "config.toml"), text);
      const error = await codex.startThread({ cwd: profile.workspace }).catch((failure) => failure);
      expect(error.message).toContain(`${join(profile.codexHome, "config.toml")}:2:`);
      expect(inspect(error)).not.toContain("hunter2");
    }
  });

  test("a missing CODEX_HOME gives Codex's reason, in plain text", async () => {
    const profile = await ownProfile();
    const env = { ...profile.env, CODEX_HOME: join(profile.root, "nowhere") };
    const error = await connect({ env }).catch((failure) => failure);
    expect(error).toMatchObject({
      code: "launchFailed",
      message: expect.stringMatching(/exited with code 1.*nowhere/),
    });
    expect(error.message).not.toContain("\u001b");
  });

  test.each(["missing", "codex/config.toml", "codex/config.toml/codex"])("a codexPath of %s is named", async (name) => {
    const profile = await ownProfile();
    const codexPath = join(profile.root, name);
    const error = await connect({ codexPath, args: ["-c", "key=hunter2"] }).catch((failure) => failure);
    expect(error).toMatchObject({ code: "launchFailed", message: expect.stringContaining(codexPath) });
    expect(inspect(error)).not.toContain("hunter2");
  });

  test("an old Codex is refused with both versions", async () => {
    const reply = `read _; echo '{"id":1,"result":{"userAgent":"codex-bridge/0.99.0 (Linux)"}}'; cat >/dev/null`;
    await expect(connect({ codexPath: await script(await ownProfile(), reply) })).rejects.toMatchObject({
      code: "unsupportedVersion",
      message: expect.stringContaining(`0.99.0 is too old: ${OLDEST_CODEX_VERSION}`),
    });
  });

  test("a Codex that never answers can be given up", async () => {
    const codexPath = await script(await ownProfile(), "cat >/dev/null");
    await expect(connect({ codexPath, requestTimeoutMs: 50 })).rejects.toMatchObject({ code: "timeout" });
    await expect(connect({ codexPath, signal: AbortSignal.timeout(50) })).rejects.toThrow(/aborted/);
  });

  test("early warnings reach onEvent, without the values that they quote", async () => {
    const details = 'config.toml:3:5: invalid type: string "hunter2", expected a map';
    const warning = JSON.stringify({ method: "configWarning", params: { summary: "Invalid", details } });
    const reply = `read _; printf '%s\\n' '{"id":1,"result":{"userAgent":"a/9.0.0"}}' '${warning}'; cat >/dev/null`;
    const events = [];
    await ownClient({ codexPath: await script(await ownProfile(), reply), onEvent: (event) => events.push(event) });
    await expect.poll(() => events[0]?.params.details).toBe(details.replace("hunter2", "[redacted]"));
  });

  test.each([
    [{ url: "unix:///nonexistent", codexPath: "codex" }, /`url` and `codexPath`/],
    [{ token: "a-token" }, /`token` needs a `url`/],
    [{ codexPath: undefined, streams: { stdout: null, stdin: null } }, /`streams` needs/],
    [{ requestTimeoutMs: -1 }, /requestTimeoutMs.*not -1/],
    [{ handlerTimeoutMs: Number.NaN }, /handlerTimeoutMs/],
    [{ recover: { backfillTurns: 1.5 } }, /backfillTurns/],
  ])("%j is refused", async (options, message) => {
    const error = await connect({ codexPath: "/nonexistent", ...options }).catch((failure) => failure);
    expect([error.code, error.message]).toEqual(["invalidOption", expect.stringMatching(message)]);
  });
});
