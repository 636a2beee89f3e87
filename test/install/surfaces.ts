import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { createTestProfile, patch, say } from "codex-bridge/testing";
import { expect, onTestFinished, test } from "vitest";
import { execute } from "../cli/program.js";
import { createSite } from "../delegate/support/installed.js";
import { createRepository } from "../delegate/support/repository.js";

/** Runs a program that must succeed, and returns its output. */
export async function succeed(command, args, options = {}) {
  const { status, stdout, stderr } = await execute(command, args, options);
  expect(status, `${command} ${args.join(" ")}\n${stdout}\n${stderr}`).toBe(0);
  return stdout;
}

export async function profileFor(options = {}) {
  const profile = await createTestProfile(options);
  onTestFinished(() => profile.close());
  return profile;
}

/** What every kind of installation must do. */
export function testSurfaces(installed) {
  const within = (profile) => ({ env: { ...profile.env, ...installed.env }, cwd: profile.workspace });

  test("runs the demo", async () => {
    const output = await succeed(installed.command, ["demo"], within(await profileFor()));
    expect(output).toMatch(/FAIL: 2 \+ 3.*ok: 2 \+ 3 = 5.*I changed - to \+/s);
  });

  test("serves an ACP client that was set up with `config`", async () => {
    const profile = await profileFor();
    mkdirSync(join(profile.env.HOME, ".acpx"));
    const snippet = await succeed(installed.command, ["config", "acpx"], within(profile));
    writeFileSync(join(profile.env.HOME, ".acpx", "config.json"), snippet);
    profile.model.script(say("Hello from Codex."));
    const acpx = [resolve("node_modules/acpx/dist/cli.js"), "--format", "quiet", "codex-bridge", "exec", "hi"];
    expect(await succeed(process.execPath, acpx, within(profile))).toContain("Hello from Codex.");
  });

  test("answers in a Neovim that was set up with `config`", async () => {
    const profile = await profileFor();
    const init = join(profile.root, "init.lua");
    writeFileSync(init, await succeed(installed.command, ["config", "neovim"], within(profile)));
    profile.model.script(say("Hello from Codex."));
    const args = ["-i", "NONE", "-u", init, "-l", resolve("test/install/fixtures/ask.lua")];
    expect(await succeed("nvim", args, within(profile))).toContain("Hello from Codex.");
  });

  test("installs the plugin, which doctor accepts and Codex delegates through", async () => {
    const site = await createSite({}, () => installed.env);
    onTestFinished(() => site.close());
    const offline = (...args) => succeed("unshare", ["-rn", installed.command, ...args], within(site.profile));
    await offline("plugin", "install");
    const { findings } = JSON.parse(await offline("doctor", "--json"));
    expect(findings.filter(({ status }) => status !== "ok")).toMatchObject([{ check: "daemon", status: "skipped" }]);

    const { root } = createRepository(site.profile.root);
    const thread = await (await site.startCodex()).startThread({ cwd: root, sandbox: "workspace-write" });
    site.model.script(patch("*** Add File: delegated\n+done"), say("Written"));
    expect(await site.use(thread, "rescue", { agent: "codex", task: "Write it" })).toContain("succeeded");
    expect(readFileSync(join(root, "delegated"), "utf8")).toBe("done\n");
  });
}
