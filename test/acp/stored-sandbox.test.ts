import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { connect } from "codex-bridge";
import { run, say } from "codex-bridge/testing";
import { expect, test } from "vitest";
import { inBothVersions, startAgent, WRITABLE } from "./harness/index.js";

const capabilities = { _meta: { codex: { version: 1 } } };
const FULL_ACCESS = { sandbox_mode: "danger-full-access" };
const READ_ONLY = { sandbox_mode: "read-only" };
const writable = (details) => ({ ...WRITABLE, sandbox_workspace_write: details });
const withSandbox = (sandbox) => ({ _meta: { codex: { thread: { sandbox } } } });

function setPolicy(session, sandboxPolicy) {
  const params = { threadId: session.id, sandboxPolicy };
  return session.request("_codex/request", { version: 1, method: "thread/settings/update", params });
}

/** What a command can really do: reach the test's model server, and write in each of the folders. */
async function rightsOf(session) {
  const { model, root } = session.agent.profile;
  const folders = { workspace: session.cwd, tmp: "/tmp", own: join(root, "own"), added: join(root, "added") };
  const writes = Object.entries(folders).map(
    ([name, path]) => `f=$(mktemp -p '${path}' 2>/dev/null) && rm "$f" && echo may:${name}`,
  );
  const connects = `(exec 3<>/dev/tcp/127.0.0.1/${new URL(model.url).port}) 2>/dev/null && echo may:network`;
  model.script(run([...writes, connects, "true"].join("; ")), say("Tried"));
  expect((await session.prompt("Try")).stopReason).toBe("end_turn");
  const output = model.requests.at(-1).toolOutputs.at(-1);
  return [...output.matchAll(/may:(\w+)/g)].map(([, right]) => right).join(" ");
}

inBothVersions("a closed session's sandbox", (version) => {
  async function start(config) {
    const started = await startAgent(version, { config, capabilities });
    const [own, added] = ["own", "added"].map((name) => join(started.profile.root, name));
    for (const folder of [own, added]) mkdirSync(folder);
    return { ...started, own, added };
  }

  /** Forks and resumes the session in a new process, each twice over, and expects these rights of all. */
  async function expectBack(session, laterConfig, rights) {
    const { profile } = session.agent;
    await session.agent.stop();
    await profile.configure(laterConfig);
    const { agent } = await startAgent(version, { profile, capabilities });
    const [fork, resumed] = [await agent.fork(session), await agent.resume(session)];
    const forkOfOpen = await agent.fork(resumed);
    for (const reopened of [fork, resumed, forkOfOpen]) {
      await reopened.close();
      expect(await rightsOf(await agent.resume(reopened))).toBe(rights);
    }
    return agent;
  }

  test.each([
    ["network access", writable({ network_access: true }), writable({ network_access: true }), "workspace tmp network"],
    ["no network access", WRITABLE, writable({ network_access: true }), "workspace tmp"],
    ["a closed /tmp", writable({ exclude_slash_tmp: true, exclude_tmpdir_env_var: true }), WRITABLE, "workspace"],
    ["its details under full access", writable({ network_access: true }), FULL_ACCESS, "workspace tmp network"],
    ["no right that was taken back", writable({ network_access: true }), WRITABLE, "workspace tmp"],
  ])("keeps %s", async (_, config, laterConfig, rights) => {
    const session = await (await start(config)).agent.newSession();
    await rightsOf(session);
    await expectBack(session, laterConfig, rights);
  });

  test("keeps a policy that the client has set, but not a directory that it has dropped", async () => {
    const { agent, own, added } = await start(READ_ONLY);
    const session = await agent.newSession({ additionalDirectories: [added] });
    const policy = { type: "workspaceWrite", writableRoots: [own], networkAccess: true };
    await setPolicy(session, policy);
    expect(await rightsOf(session)).toBe("workspace tmp own added network");
    // This changes nothing in the list of options.
    await setPolicy(session, { ...policy, excludeSlashTmp: true, excludeTmpdirEnvVar: true });
    await expectBack(session, READ_ONLY, "workspace own network");
  });

  test.each([
    [{ type: "readOnly", networkAccess: true }, writable({ network_access: true }), "network"],
    [{ type: "externalSandbox", networkAccess: "enabled" }, WRITABLE, "workspace tmp own added network"],
    [{ type: "dangerFullAccess" }, WRITABLE, "workspace tmp own added network"],
    [{ type: "workspaceWrite" }, FULL_ACCESS, "workspace tmp"],
  ])("keeps the policy %j", async (policy, config, rights) => {
    const session = await (await start(config)).agent.newSession();
    await setPolicy(session, policy);
    expect(await rightsOf(session)).toBe(rights);
    await expectBack(session, config, rights);
  });

  test("keeps a sandbox that the request has named", async () => {
    const session = await (await start({})).agent.newSession(withSandbox("workspace-write"));
    await rightsOf(session);
    await expectBack(session, {}, "workspace tmp");
  });

  test("gains a right from the configuration only when the configured mode is chosen", async () => {
    const session = await (await start(WRITABLE)).agent.newSession();
    await rightsOf(session);
    const later = await expectBack(session, writable({ network_access: true }), "workspace tmp");
    const resumed = await later.resume(session);
    await resumed.set("mode", "configured");
    expect(await rightsOf(resumed)).toBe("workspace tmp network");
    await expectBack(resumed, WRITABLE, "workspace tmp");
  });

  test("that equals no mode is the mode `restored`, beside the configured one", async () => {
    const neverAsking = (details) => ({ ...writable(details), approval_policy: "never" });
    const session = await (await start(neverAsking({}))).agent.newSession();
    await rightsOf(session);
    const later = await expectBack(session, neverAsking({ network_access: true }), "workspace tmp");
    const resumed = await later.resume(session);
    expect(resumed.values.mode).toBe("restored");
    for (const [mode, rights] of [
      ["configured", "workspace tmp network"],
      ["restored", "workspace tmp"],
    ]) {
      await resumed.set("mode", mode);
      expect([resumed.values.mode, await rightsOf(resumed)]).toEqual([mode, rights]);
    }
  });

  test("is read-only where it would otherwise lift a profile's protection", async () => {
    const session = await (await start(WRITABLE)).agent.newSession();
    await rightsOf(session);
    const filesystem = { [join(session.cwd, "keep")]: "read" };
    const guarded = { extends: ":workspace", filesystem, network: { enabled: true } };
    await expectBack(session, { default_permissions: "guarded", permissions: { guarded } }, "");
  });

  test("that was chosen yields to the request's configuration", async () => {
    const { agent } = await start(writable({ network_access: true }));
    const session = await agent.newSession(withSandbox("workspace-write"));
    await rightsOf(session);
    for (const [config, rights] of [
      [{ "sandbox_workspace_write.network_access": false }, "workspace tmp"],
      [READ_ONLY, ""],
    ]) {
      await session.close();
      expect(await rightsOf(await agent.resume(session, { _meta: { codex: { thread: { config } } } }))).toBe(rights);
    }
  });

  test.each([
    [{ permissions: ":read-only" }, ""],
    [{ sandboxPolicy: { type: "readOnly" } }, ""],
    [{ permissions: ":workspace" }, "workspace tmp"],
  ])("that was chosen yields to another client's %j", async (change, rights) => {
    const config = writable({ network_access: true });
    const { agent, profile } = await start(config);
    const session = await agent.newSession(withSandbox("workspace-write"));
    await rightsOf(session);
    await session.close();
    const codex = await connect({ env: profile.env });
    await (await codex.resumeThread(session.id)).updateSettings(change);
    await codex.close();
    await expectBack(session, config, rights);
  });

  test("from a record of format 1 takes its details from the configuration", async () => {
    const config = writable({ network_access: true });
    const { agent, profile } = await start(config);
    const session = await agent.newSession();
    await rightsOf(session);
    const record = join(profile.codexHome, "codex-bridge", "sessions", `${session.id}.json`);
    for (const [laterConfig, rights] of [
      [config, "workspace tmp network"],
      [FULL_ACCESS, "workspace tmp"],
    ]) {
      writeFileSync(record, JSON.stringify({ version: 1, sandbox: "workspace-write" }));
      await (await expectBack(session, laterConfig, rights)).stop();
    }
  });
});
