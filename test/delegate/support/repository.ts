import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const env = { ...process.env, GIT_CONFIG_GLOBAL: "/dev/null" };
const IDENTITY = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"];

/** A new Git repository with `files` committed, or without any commit. */
export function createRepository(parent, files = { "sum.js": "export const sum = (a, b) => a + b;\n" }) {
  const root = mkdtempSync(join(parent, "dépôt "));
  const git = (...args) =>
    execFileSync("git", [...IDENTITY, ...args], { cwd: root, env, encoding: "utf8", stdio: "pipe" });
  const write = (contents) => {
    for (const [name, content] of Object.entries(contents)) {
      mkdirSync(dirname(join(root, name)), { recursive: true });
      writeFileSync(join(root, name), content);
    }
  };
  const commit = (contents) => {
    write(contents);
    git("add", "-A");
    git("commit", "-qm", "Change");
  };
  git("init", "-qb", "main");
  if (files) commit(files);
  return { root, git, write, commit };
}
