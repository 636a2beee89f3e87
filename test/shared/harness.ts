import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { createTestProfile } from "codex-bridge/testing";
import { afterAll, afterEach, beforeAll } from "vitest";
import { daemonUrl } from "../../src/codex/connection/daemon.js";
import { CLI, startAgent } from "../acp/harness/index.js";
import { listeningCodex } from "../codex/remote.js";

export const capabilities = { subagents: {}, _meta: { codex: { version: 1 }, terminal_output: true } };

/**
 * A Codex on the daemon's socket, for a group of tests. It is the program that the daemon runs, without the updater,
 * which would contact outside hosts.
 */
export function sharedCodex(config = {}, env = {}) {
  const shared = {
    folder: () => mkdtempSync(join(shared.profile.workspace, "project é-")),
    /** An agent with `--shared`, unless `args` says otherwise, that lasts for this test. */
    agent: async (version, options = {}) =>
      (await startAgent(version, { profile: shared.profile, capabilities, args: ["--shared"], ...options })).agent,
    cli: (cwd, ...args) => promisify(execFile)(process.execPath, [CLI, ...args], { cwd, env: shared.profile.env }),
  };
  beforeAll(async () => {
    const profile = await createTestProfile({ config });
    mkdirSync(join(profile.codexHome, "app-server-control"), { mode: 0o700 });
    const url = daemonUrl(profile);
    const server = await listeningCodex({ env: { ...profile.env, ...env } }, url);
    Object.assign(shared, { profile, model: profile.model, url, server });
  });
  afterEach(() => shared.model.reset());
  afterAll(async () => {
    await shared.server.close();
    await shared.profile.close();
  });
  return shared;
}

export function answer(agent, request, optionId) {
  agent.write({ id: request.id, result: { outcome: { outcome: "selected", optionId } } });
}
