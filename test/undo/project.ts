import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { devNull, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { UndoStore } from "../../src/undo/store.js";

const GIT_ENV = { ...process.env, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" };
const IDENTITY = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "core.safecrlf=false"];

export const gitIn = (cwd, ...args) =>
  execFileSync("git", [...IDENTITY, ...args], { cwd, env: GIT_ENV, encoding: "utf8", stdio: "pipe" });

/** Every entry below a folder, as text that tells kinds, modes and bytes apart. Names are Latin-1, a byte a character. */
export function listTree(root, { skip = [".git"], withTimes = false } = {}) {
  const found = {};
  const visit = (folder) => {
    for (const part of fs.readdirSync(Buffer.from(`${root}/${folder}`, "latin1"), "latin1")) {
      const name = folder + part;
      if (skip.includes(name)) continue;
      const path = Buffer.from(`${root}/${name}`, "latin1");
      const stats = fs.lstatSync(path);
      if (stats.isDirectory()) found[name] = "folder";
      else if (stats.isSymbolicLink()) found[name] = `link ${fs.readlinkSync(path, "latin1")}`;
      else found[name] = `file ${(stats.mode & 0o777).toString(8)} ${fs.readFileSync(path, "latin1")}`;
      if (withTimes) found[name] += ` ${stats.mtimeMs} ${stats.ctimeMs}`;
      if (stats.isDirectory()) visit(`${name}/`);
    }
  };
  visit("");
  return found;
}

/** A repository with these files committed, and a store beside it. */
export function project(files = {}, { init = [], config = {}, retention } = {}) {
  const base = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "undo-")));
  const [root, home] = [join(base, "work"), join(base, "home")];
  const store = new UndoStore(home, retention);
  onTestFinished(async () => {
    await store.idle();
    fs.rmSync(base, { recursive: true, force: true });
  });
  const path = (name) => join(root, name);
  const git = (...args) => gitIn(root, ...args);
  const write = (name, content) => {
    fs.mkdirSync(dirname(path(name)), { recursive: true });
    fs.writeFileSync(path(name), content);
  };
  const commit = () => {
    git("add", "--all");
    git("commit", "--quiet", "--allow-empty", "--message=Work");
  };
  fs.mkdirSync(root);
  git("init", "--quiet", ...init);
  for (const [key, value] of Object.entries(config)) git("config", key, value);
  for (const [name, content] of Object.entries(files)) write(name, content);
  if (Object.keys(files).length > 0) commit();

  const history = store.history("session");
  const restore = async (direction, host) => (await history.plan(direction, { host })).apply();
  return {
    ...{ base, root, home, store, history, path, git, write, commit },
    read: (name) => fs.readFileSync(path(name), "utf8"),
    exists: (name) => fs.existsSync(path(name)),
    remove: (name) => fs.rmSync(path(name), { recursive: true }),
    list: () => listTree(root),
    async turn(act, { written, on = history, ...options } = {}) {
      const turn = await on.begin(root, options);
      await act();
      return turn.end({ written });
    },
    undo: (host) => restore("undo", host),
    redo: (host) => restore("redo", host),
  };
}

export const named = ({ files }) => files.map(({ status, path }) => `${status} ${path}`);
