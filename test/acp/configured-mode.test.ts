import { connect } from "codex-bridge";
import { expect, test } from "vitest";
import { inBothVersions, WRITABLE } from "./harness/index.js";
import {
  READ_ONLY,
  rightsOf,
  setPolicy,
  startWithFolders,
  WITH_NETWORK,
  withThread,
  writable,
} from "./harness/rights.js";

inBothVersions("the mode `configured`", (version) => {
  async function expectConfigured(session, rights = "workspace tmp network") {
    await session.set("mode", "configured");
    expect(session.values).toMatchObject({ mode: "configured", approval_policy: "on-request" });
    expect(await rightsOf(session)).toBe(rights);
  }

  test("follows the session's directories, as `custom` does", async () => {
    const { agent, added } = await startWithFolders(version, WITH_NETWORK);
    const session = await agent.newSession({ additionalDirectories: [added] });
    await session.set("approval_policy", "never");
    await session.set("mode", "read-only");
    const resumed = await agent.resume(session);
    await resumed.set("mode", "custom");
    expect(await rightsOf(resumed)).toBe("workspace tmp network");
    await expectConfigured(resumed);
    await resumed.set("mode", "read-only");
    await expectConfigured(
      await agent.resume(session, { additionalDirectories: [added] }),
      "workspace tmp added network",
    );
  });

  test("is not replaced by other settings that equal no mode", async () => {
    const session = await (await startWithFolders(version, WITH_NETWORK)).agent.newSession();
    await session.set("mode", "agent-full-access");
    await session.set("approval_policy", "on-request");
    expect(session.values.mode).toBe("custom");
    await expectConfigured(session);
  });

  test.each([[{ sandbox: "read-only" }], [{ approvalPolicy: "never" }]])(
    "is there after a start with %j",
    async (thread) => {
      await expectConfigured(
        await (await startWithFolders(version, WITH_NETWORK)).agent.newSession(withThread(thread)),
      );
    },
  );

  test("is not what another client has left", async () => {
    const { agent, profile } = await startWithFolders(version, WITH_NETWORK);
    const session = await agent.newSession();
    await rightsOf(session);
    await session.close();
    const codex = await connect({ env: profile.env });
    const change = { permissions: ":danger-full-access", approvalPolicy: "never" };
    await (await codex.resumeThread(session.id)).updateSettings(change);
    await codex.close();
    await expectConfigured(await agent.resume(session));
  });

  test("gives back what a read-only configuration has taken", async () => {
    const { agent, profile } = await startWithFolders(version, WITH_NETWORK);
    const session = await agent.newSession();
    await rightsOf(session);
    await session.close();
    await profile.configure(READ_ONLY);
    await (await agent.resume(session)).close();
    await profile.configure(WITH_NETWORK);
    const resumed = await agent.resume(session);
    expect(resumed.values.mode).toBe("read-only");
    await expectConfigured(resumed);
  });

  test("does not name a policy that the client has set", async () => {
    const { agent } = await startWithFolders(version, READ_ONLY);
    const session = await agent.newSession();
    await setPolicy(session, { type: "externalSandbox", networkAccess: "restricted" });
    await rightsOf(session);
    await session.close();
    const resumed = await agent.resume(session);
    expect(resumed.values.mode).toBe("custom");
    await expect(resumed.set("mode", "configured")).rejects.toThrow("not a valid mode");
  });
});

inBothVersions("a request's config", (version) => {
  test("replaces the user's writable roots", async () => {
    const { agent, profile, own } = await startWithFolders(version, WRITABLE);
    await profile.configure(writable({ writable_roots: [own] }));
    const session = await agent.newSession();
    expect([session.values.mode, await rightsOf(session)]).toEqual(["workspace-write", "workspace tmp own"]);
    await session.close();
    const rootless = withThread({ config: { "sandbox_workspace_write.writable_roots": [] } });
    for (const opened of [await agent.newSession(rootless), await agent.resume(session, rootless)])
      expect(await rightsOf(opened)).toBe("workspace tmp");
  });

  test("cannot change the sandbox of an open session, and says so", async () => {
    const { agent } = await startWithFolders(version, WRITABLE);
    const session = await agent.newSession();
    for (const reopen of ["resume", "fork"])
      await expect(agent[reopen](session, withThread({ config: READ_ONLY }))).rejects.toThrow("Close it first");
    expect(await rightsOf(await agent.resume(session, withThread({ config: WRITABLE })))).toBe("workspace tmp");
    expect(await rightsOf(await agent.fork(session, withThread({ config: READ_ONLY, sandbox: "read-only" })))).toBe("");
  });
});
