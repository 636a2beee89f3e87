import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { run, say } from "codex-bridge/testing";
import { expect, test } from "vitest";
import { filesHolding, inBothVersions, startAgent, stdioServer, WRITABLE } from "../acp/harness/index.js";
import { withThread } from "../acp/harness/rights.js";
import { ownClient } from "../codex/harness.js";
import { sharedCodex } from "./harness.js";

const shared = sharedCodex(WRITABLE, { PLANTED_BY: "the daemon" });

async function outputOf(session, command) {
  const { model } = session.agent.profile;
  model.script(run(command), say("Ran"));
  expect((await session.prompt("Run")).stopReason).toBe("end_turn");
  return model.requests.at(-1).toolOutputs.at(-1);
}

inBothVersions("joining", (version) => {
  test("changes nothing, and names what the joiner cannot have", async () => {
    const first = await shared.agent(2, { env: { PLANTED_BY: "the first" } });
    const session = await first.newSession({ cwd: shared.folder(), mcpServers: [stdioServer(2, "both")] });
    await outputOf(session, "true");
    const extra = shared.folder();
    const joiner = await shared.agent(version, { env: { PLANTED_BY: "the joiner" } });
    const asked = {
      mcpServers: [stdioServer(version, "both"), stdioServer(version, "late")],
      additionalDirectories: [extra],
      ...withThread({ sandbox: "danger-full-access", config: { web_search: "live" } }),
    };
    await joiner.resume(session, asked);
    const joined = await joiner.resume(session, asked);
    expect(joined.values.mode).toBe("workspace-write");
    expect(await outputOf(joined, `echo "by $PLANTED_BY"; touch '${extra}/probe' 2>&1`)).toMatch(
      /by the first.*Read-only file system/s,
    );
    await joined.until((view) => view.warnings.includes("MCP server late"));
    for (const part of [extra, "sandbox", "web_search"]) expect(joined.view.warnings).toContain(part);
    expect(joined.view.warnings).not.toContain("MCP server both");
  });

  test("is refused to a client that asks for fewer rights, which leaves the session as it is", async () => {
    const extra = shared.folder();
    const session = await (await shared.agent(2)).newSession({ cwd: shared.folder(), additionalDirectories: [extra] });
    await outputOf(session, "true");
    const joiner = await shared.agent(version);
    const same = { additionalDirectories: [extra] };
    await expect(joiner.resume(session)).rejects.toThrow(`also works in ${JSON.stringify(extra)}`);
    for (const fewer of [
      withThread({ sandbox: "read-only" }),
      withThread({ permissions: "guarded" }),
      withThread({ approvalPolicy: "untrusted" }),
      withThread({ config: { sandbox_mode: "read-only" } }),
      withThread({ config: { "sandbox_workspace_write.exclude_slash_tmp": true } }),
      { configOptions: [{ configId: "mode", ...(version === 2 && { type: "id" }), value: "read-only" }] },
    ]) {
      await expect(joiner.resume(session, { ...same, ...fewer })).rejects.toThrow("more rights than you ask for");
    }
    for (const options of [
      { env: { CODEX_CONFIG: '{"sandbox_mode":"read-only"}' } },
      { args: ["-c", 'sandbox_mode="read-only"'] },
    ]) {
      await expect((await shared.agent(version, options)).resume(session, same)).rejects.toThrow(
        "more rights than you ask for",
      );
    }
    expect(await outputOf(session, `touch '${extra}/probe' && echo written`)).toContain("written");

    await (await joiner.resume(session, same)).set("mode", "read-only");
    expect(await outputOf(session, "touch probe")).toContain("Read-only file system");
  });
});

test("each window's commands get its own environment, with Codex's helpers, and none of it reaches the disk", async () => {
  const sessionOf = async (env) => (await shared.agent(2, { env })).newSession({ cwd: shared.folder() });
  const [one, other] = [
    await sessionOf({ PLANTED_BY: "one é", PLANTED_SECRET: "never-shown-value" }),
    await sessionOf({}),
  ];
  const probe = `echo "by \${PLANTED_BY-nobody}, \${#PLANTED_SECRET}"; command -v rg apply_patch`;
  expect(await outputOf(one, probe)).toMatch(/by one é, 17\n.*codex-path\/rg\n.*\/apply_patch\n/);
  expect(await outputOf(other, probe)).toContain("by nobody, 0");
  expect(filesHolding(shared.profile.codexHome, "never-shown-value")).toEqual([]);
});

test.each([
  [{}],
  [{ inherit: "core", set: { PLANTED_SET: "set" } }],
  [{ inherit: "none" }],
  [{ ignore_default_excludes: false, exclude: ["planted_?"], set: { PLANTED_A: "kept" } }],
  [{ include_only: ["PATH", "*_KEY"] }],
  [{ filters: { "planted_*": "include", PATH: "include", "*.B": "exclude", PLANTED_B: "exclude" } }],
])("under the policy %j they get what a private Codex gives them", async (policy) => {
  const env = { PLANTED_A: "a", PLANTED_B: "b", PLANTED_KEY: "k", PLANTED_AB: "ab" };
  const params = withThread({ config: { shell_environment_policy: policy } });
  const planted = async (agent) =>
    (await outputOf(await agent.newSession({ cwd: shared.folder(), ...params }), "/usr/bin/env"))
      .match(/^PLANTED_.*/gm)
      ?.sort();
  expect(await planted(await shared.agent(2, { env }))).toEqual(
    await planted(await shared.agent(2, { env, args: [] })),
  );
});

test("what cannot be shared is refused with the reason", async () => {
  for (const [flags, reason] of [
    [["--editor-files"], "would lose its files"],
    [["-c", "a=1"], "CODEX_CONFIG"],
    [["--app-server-path", "/some/server"], "runs already"],
  ]) {
    await expect(shared.cli(".", "--shared", ...flags)).rejects.toThrow(reason);
  }
  const agent = await shared.agent(2, { env: { CODEX_API_KEY: "sk-dummy-planted" } });
  await expect(agent.newSession()).rejects.toThrow(/CODEX_API_KEY.*would store/s);
  expect(filesHolding(shared.profile.codexHome, "sk-dummy-planted")).toEqual([]);
});

test("an agent with --editor-files joins no session in the daemon", async () => {
  const options = { args: ["--editor-files"], capabilities: { fs: { readTextFile: true, writeTextFile: true } } };
  const editor = await shared.agent(1, options);
  const session = await editor.newSession({ cwd: shared.folder() });
  shared.model.script(say("Ready"));
  await session.prompt("Begin");
  await session.close();
  const terminal = await ownClient({ url: shared.url });
  const thread = await terminal.resumeThread(session.id, { sandbox: "workspace-write" });
  await expect(editor.resume(session)).rejects.toThrow("--editor-files cannot be shared");
  expect(thread.settings.sandboxPolicy.type).toBe("workspaceWrite");
});

test("a local socket counts as this machine", async () => {
  const agent = await shared.agent(2, { args: ["--connect", shared.url], env: { NO_BROWSER: "" } });
  expect(agent.initialized.authMethods.map(({ methodId }) => methodId)).toContain("chat-gpt");
  agent.handlers["mcp/message"] = () => ({ result: { tools: [] } });
  await agent.newSession({ mcpServers: [{ type: "acp", name: "editor", serverId: "1" }] });
  await agent.until(() => agent.askedFor("mcp/message").some(({ params }) => params.method === "tools/list"));
});

test("/status gives the command for Codex's terminal, and doctor reports the daemon", async () => {
  const session = await (await shared.agent(2)).newSession();
  await session.prompt("/status");
  expect(session.view.answer).toContain(`codex resume ${session.id}`);
  const { stdout } = await shared.cli(".", "doctor").catch((failure) => failure);
  expect(stdout).toMatch(/ok +daemon +Codex \d.* is shared at unix:/);
});

test("a daemon that cannot be started is reported with the cause", async () => {
  const broken = join(shared.folder(), "codex");
  writeFileSync(broken, "#!/bin/sh\necho 'progress' >&2; echo 'Error: the disk is full' >&2; exit 1\n", {
    mode: 0o755,
  });
  const { agent } = await startAgent(2, { args: ["--shared", "--codex-path", broken] });
  await expect(agent.newSession()).rejects.toThrow(/Could not start Codex's daemon with .*: Error: the disk is full$/);
});
