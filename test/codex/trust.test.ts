import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { say } from "codex-bridge/testing";
import { describe, expect, test } from "vitest";
import { ownClient, sharedCodex } from "./harness.js";

const shared = sharedCodex();
const configText = () => readFileSync(join(shared.profile.codexHome, "config.toml"), "utf8");
const writable = { sandbox_mode: "workspace-write" };

function repository({ hasConfig }) {
  const root = mkdtempSync(join(shared.profile.root, "repo é."));
  execFileSync("git", ["init", "-q", root]);
  mkdirSync(join(root, "sub"));
  writeFileSync(join(root, "AGENTS.md"), "Be kind to the reader.");
  if (hasConfig) {
    mkdirSync(join(root, ".codex"));
    writeFileSync(join(root, ".codex", "config.toml"), 'model = "from-project"\n');
  }
  return root;
}

function rightsOf({ approvalPolicy, sandbox, sandboxPolicy = sandbox, activePermissionProfile }) {
  return { approvalPolicy, sandboxPolicy, profile: activePermissionProfile?.id };
}

describe.each([
  ["a plain repository", false, ""],
  ["a repository with its own configuration", true, "/"],
  ["a subfolder of that", true, "/sub"],
])("starting in %s of unknown trust", (_, hasConfig, below) => {
  test.each([
    ["nothing chosen", () => [{}, {}]],
    ["full access", () => [{ sandbox_mode: "danger-full-access" }, {}]],
    ["a default profile", () => [{ sandbox_mode: "read-only", default_permissions: ":workspace" }, {}]],
    ["a read-only default profile", () => [{ ...writable, default_permissions: ":read-only" }, {}]],
    ["a requested profile", ({ workspace }) => [{}, { permissions: ":workspace", runtimeWorkspaceRoots: [workspace] }]],
    ["an ephemeral thread", () => [{}, { sandbox: "workspace-write", ephemeral: true }]],
    [
      "the thread's configuration",
      () => [{}, { config: { ...writable, "sandbox_workspace_write.network_access": true } }],
    ],
    [
      "further roots",
      ({ root, workspace }) => [
        { ...writable, sandbox_workspace_write: { writable_roots: [join(root, "home")], exclude_slash_tmp: true } },
        { runtimeWorkspaceRoots: [workspace] },
      ],
    ],
  ])("with %s gives Codex's own rights, and trusts nothing", async (_, choose) => {
    const cwd = repository({ hasConfig }) + below;
    const [config, options] = choose(shared.profile);
    options.runtimeWorkspaceRoots?.unshift(cwd);
    await shared.profile.configure(config);
    const before = configText();
    const thread = await shared.startThread({ ...options, cwd });
    expect(configText()).toBe(before);
    expect(thread.settings.model).toBe("gpt-5.5");

    const bare = await shared.codex.request("thread/start", { ...options, cwd });
    expect(rightsOf(thread.settings)).toEqual(rightsOf(bare));
  });
});

test.each([
  ["trusted", true, { model: "from-project", approvalPolicy: "on-request" }],
  ["untrusted", true, { model: "gpt-5.5", approvalPolicy: "untrusted" }],
  ["untrusted", false, { model: "gpt-5.5", approvalPolicy: "untrusted" }],
])("a project marked %s stays so in its subfolders", async (trust_level, hasConfig, expected) => {
  const root = repository({ hasConfig });
  await shared.profile.configure({ ...writable, projects: { [root]: { trust_level } } });
  const { settings } = await shared.startThread({ cwd: join(root, "sub") });
  expect(settings).toMatchObject({ ...expected, sandboxPolicy: { type: "workspaceWrite" } });
});

test.each([
  [writable, {}],
  [{}, { permissions: ":workspace" }],
])("rights from %j and %j hold in the turn and in another process, with AGENTS.md", async (config, options) => {
  await shared.profile.configure(config);
  const before = configText();
  const thread = await shared.startThread({ ...options, cwd: repository({ hasConfig: true }) });
  shared.model.script(say("Done"));
  await thread.run("Go");
  await thread.close();
  expect(JSON.stringify(shared.model.requests[0].body.input)).toMatch(/`workspace-write`.*Be kind to the reader/);
  const resumed = await (await ownClient({ env: shared.profile.env })).resumeThread(thread.id);
  expect(rightsOf(resumed.settings)).toEqual(rightsOf(thread.settings));
  expect(configText()).toBe(before);
});

test("a configuration that was read a while ago does not decide what is trusted", async () => {
  const cwd = repository({ hasConfig: false });
  const { codex } = shared;
  const read = await codex.request("config/read", { cwd, includeLayers: true });
  mkdirSync(join(cwd, ".codex"));
  writeFileSync(join(cwd, ".codex", "config.toml"), 'model = "from-project"\n');
  const known = { read, readAt: performance.now() - 2_000 };
  await using thread = await codex.startThreadFrom(known, { cwd, sandbox: "workspace-write" });
  expect(thread.settings.model).not.toBe("from-project");
});
