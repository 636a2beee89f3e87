import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createTestProfile } from "codex-bridge/testing";
import { quote } from "shell-quote";
import { Frames } from "./frames.mjs";

const CLI = resolve(import.meta.dirname, "../../../dist/cli.cjs");

/**
 * What every editor is opened on: a throwaway profile, a Git repository that holds `files`, and the snippet that
 * `config` prints for it, changed only so that frames are logged.
 * `args` are added to the agent's. `agent` is another command to run in its place.
 */
export async function createProject(editor, { files = {}, config, model, args = [], agent, env } = {}) {
  if (Object.keys(networkInterfaces()).some((name) => name !== "lo")) {
    throw new Error("Editors contact outside hosts. Run this through test/editors/isolated.sh.");
  }
  const profile = await createTestProfile({ config, model });
  const cwd = join(profile.workspace, "shop");
  mkdirSync(cwd);
  const write = (path, text) => {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text);
  };
  for (const [path, text] of Object.entries(files)) write(path, text);
  const git = (...words) => execFileSync("git", words, { cwd, env: profile.env });
  git("init", "--quiet", "--initial-branch=main");
  git("add", ".");
  git("-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--quiet", "--allow-empty", "-m", "Start");

  const [log, launcher] = [join(profile.root, "frames.jsonl"), join(profile.root, "agent")];
  const tap = quote([process.execPath, join(import.meta.dirname, "tap.mjs"), log]);
  const command = agent ? quote(agent) : `${quote([process.execPath])} "$@" ${quote(args)}`;
  writeFileSync(log, "");
  writeFileSync(launcher, `#!/bin/sh\nexec ${tap} ${command}\n`, { mode: 0o755 });
  // Without a PATH there is no other name for Node than its own.
  const printed = execFileSync(process.execPath, [CLI, "config", editor], { env: {}, stdio: "pipe" });

  return {
    profile,
    model: profile.model,
    cwd,
    env: { ...profile.env, ...env },
    frames: new Frames(log),
    snippet: String(printed).replace(JSON.stringify(process.execPath), JSON.stringify(launcher)),
    read: (path) => readFileSync(join(cwd, path), "utf8"),
    write,
  };
}
