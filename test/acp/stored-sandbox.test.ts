import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { connect } from "codex-bridge";
import { expect, test } from "vitest";
import { inBothVersions, startAgent, WRITABLE } from "./harness/index.js";
import {
  capabilities,
  FULL_ACCESS,
  READ_ONLY,
  rightsOf,
  setPolicy,
  startWithFolders,
  WITH_NETWORK,
  withThread,
  writable,
} from "./harness/rights.js";

const withSandbox = (sandbox) => withThread({ sandbox });

inBothVersions("a closed session's sandbox", (version) => {
  const start = (config) => startWithFolders(version, config);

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
    ["network access", WITH_NETWORK, WITH_NETWORK, "workspace tmp network"],
    ["no network access", WRITABLE, WITH_NETWORK, "workspace tmp"],
    ["a closed /tmp", writable({ exclude_slash_tmp: true, exclude_tmpdir_env_var: true }), WRITABLE, "workspace"],
    ["its details under full access", WITH_NETWORK, FULL_ACCESS, "workspace tmp network"],
    ["no right that was taken back", WITH_NETWORK, WRITABLE, "workspace tmp"],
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
    [{ type: "readOnly", networkAccess: true }, WITH_NETWORK, "network"],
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
    const later = await expectBack(session, WITH_NETWORK, "workspace tmp");
    const resumed = await later.resume(session);
    await resumed.set("mode", "configured");
    expect(await rightsOf(resumed)).toBe("workspace tmp network");
    await expectBack(resumed, WRITABLE, "workspace tmp");
  });

  test("that equals no mode is the mode `custom`, beside the configured one", async () => {
    const neverAsking = (details) => ({ ...writable(details), approval_policy: "never" });
    const session = await (await start(neverAsking({}))).agent.newSession();
    await rightsOf(session);
    const later = await expectBack(session, neverAsking({ network_access: true }), "workspace tmp");
    const resumed = await later.resume(session);
    for (const reopened of [await later.fork(resumed), resumed]) {
      expect(reopened.values.mode).toBe("custom");
      for (const [mode, rights] of [
        ["configured", "workspace tmp network"],
        ["custom", "workspace tmp"],
      ]) {
        await reopened.set("mode", mode);
        expect([reopened.values.mode, await rightsOf(reopened)]).toEqual([mode, rights]);
      }
    }
  });

  test("is read-only where it would otherwise lift a profile's protection", async () => {
    const session = await (await start(WRITABLE)).agent.newSession();
    await rightsOf(session);
    const filesystem = { [join(session.cwd, "keep")]: "read" };
    const guarded = { extends: ":workspace", filesystem, network: { enabled: true } };
    await expectBack(session, { default_permissions: "guarded", permissions: { guarded } }, "");
  });

  test("that has fallen back to read-only goes on shrinking with the configuration", async () => {
    const { agent, own } = await start(WITH_NETWORK);
    const session = await agent.newSession();
    await rightsOf(session);
    const wider = { extends: ":workspace", filesystem: { [own]: "write" }, network: { enabled: true } };
    const later = await expectBack(session, { default_permissions: "wider", permissions: { wider } }, "network");
    await expectBack(await later.resume(session), READ_ONLY, "");
  });

  test("that was named stays when the request repeats its configuration", async () => {
    const { agent } = await start({});
    const config = { "sandbox_workspace_write.network_access": true };
    const session = await agent.newSession(withThread({ sandbox: "workspace-write", config }));
    await rightsOf(session);
    expect(await rightsOf(await agent.resume(session, withThread({ config })))).toBe("workspace tmp network");
    await session.close();
    expect(await rightsOf(await agent.resume(session, withThread({ config })))).toBe("workspace tmp network");
  });

  test("that was chosen yields to the request's configuration", async () => {
    const { agent } = await start(WITH_NETWORK);
    const session = await agent.newSession(withSandbox("workspace-write"));
    await rightsOf(session);
    for (const [config, rights] of [
      [{ "sandbox_workspace_write.network_access": false }, "workspace tmp"],
      [READ_ONLY, ""],
    ]) {
      await session.close();
      expect(await rightsOf(await agent.resume(session, withThread({ config })))).toBe(rights);
    }
  });

  test.each([
    [{ permissions: ":read-only" }, ""],
    [{ sandboxPolicy: { type: "readOnly" } }, ""],
    [{ permissions: ":workspace" }, "workspace tmp"],
  ])("that was chosen yields to another client's %j", async (change, rights) => {
    const config = WITH_NETWORK;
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
    const config = WITH_NETWORK;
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
