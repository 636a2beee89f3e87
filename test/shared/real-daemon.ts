import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { createTestProfile } from "codex-bridge/testing";
import { afterAll, afterEach, beforeAll, onTestFinished } from "vitest";
import { bundledCodexPath } from "../../src/codex/binary.js";
import { startAgent } from "../acp/harness/index.js";
import { isolate } from "../delegate/support/namespace.js";
import { openTerminal } from "../editors/support/terminal.mjs";
import { TYPING_FAST } from "../support/codex-terminal.js";
import { capabilities } from "./harness.js";

const exec = promisify(execFile);

/** Makes the daemon of this profile restart without the minute's wait, and start no updater. */
export function configureDaemon({ codexHome }) {
  const folder = join(codexHome, "app-server-daemon");
  mkdirSync(folder, { mode: 0o700 });
  const settings = { shutdownGraceSeconds: 1, updater: { autoUpdateEnabled: false } };
  writeFileSync(join(folder, "settings.json"), JSON.stringify(settings));
}

/** A profile whose daemon the first agent starts, in a namespace where only the scripted model can be reached. */
export function realDaemon(config) {
  let profile;
  let namespace;
  const inside = (cwd, ...command) => ["nsenter", ...namespace.enter(cwd), ...command];
  const daemon = {
    folder: () => mkdtempSync(join(profile.workspace, "project é-")),
    agent: async (version, options = {}) => {
      const launcher = inside(profile.workspace);
      return (await startAgent(version, { profile, capabilities, args: ["--shared"], launcher, ...options })).agent;
    },
    manage(action) {
      const [program, ...args] = inside(profile.workspace, bundledCodexPath(), "app-server", "daemon", action);
      return exec(program, args, { env: profile.env });
    },
    /** Codex's terminal UI in tmux, for this test. */
    async terminal(cwd, ...args) {
      const options = { socket: join(profile.root, "tmux"), cwd, env: profile.env, columns: 140, rows: 100 };
      const terminal = await openTerminal(inside(cwd, bundledCodexPath(), ...args), options);
      onTestFinished(terminal.close);
      return terminal;
    },
  };
  beforeAll(async () => {
    // With an older model, the terminal UI opens on an offer of a newer one.
    profile = await createTestProfile({ model: null });
    await profile.configure({
      ...TYPING_FAST,
      ...config,
      projects: { [profile.workspace]: { trust_level: "trusted" } },
    });
    configureDaemon(profile);
    namespace = await isolate(profile, profile.root);
    Object.assign(daemon, { profile, model: profile.model });
  });
  afterEach(() => profile.model.reset());
  afterAll(async () => {
    await daemon.manage("stop");
    namespace.close();
    await profile.close();
  });
  return daemon;
}
