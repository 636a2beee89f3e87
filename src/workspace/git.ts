import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { sizeRefusal } from "./disk.js";
import { findExecutable } from "./executable.js";
import { Refusal } from "./refusal.js";
import { decodeText } from "./text.js";

const GIT_TIMEOUT_MS = 10_000;

/** The folder and those above it, nearest first. */
export function ancestry(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...ancestry(dirname(folder))];
}

export function repositoryOf(folder: string): string | undefined {
  return ancestry(folder).find((candidate) => existsSync(join(candidate, ".git")));
}

/** The ignore files that live outside the working tree, strongest first. */
export async function excludeFiles(root: string): Promise<string[]> {
  const ask = (...args: string[]) => git(root, args).then(line, () => undefined);
  const [local, global] = await Promise.all([
    ask("rev-parse", "--path-format=absolute", "--git-path", "info/exclude"),
    ask("config", "--global", "--path", "core.excludesFile"),
  ]);
  const fallback = join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "git", "ignore");
  return [...(local ? [local] : []), global ?? fallback];
}

/** A tracked file's text at HEAD. */
export async function committedText(root: string, path: string, maxBytes: number) {
  const commit = await git(root, ["rev-parse", "--verify", "HEAD^{commit}"]).then(line, () => {
    throw new Refusal("missing", "The workspace has no Git commit, or Git is not installed.");
  });
  const bytes = await git(root, ["cat-file", "blob", `${commit}:./${path}`], maxBytes).catch((error) => {
    if (error.code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER") throw sizeRefusal(`${path} at HEAD`, maxBytes);
    throw new Refusal("missing", `${path} is not tracked at HEAD (${commit}).`);
  });
  return { commit, text: decodeText(`${path} at HEAD`, bytes) };
}

async function git(cwd: string, args: string[], maxBuffer = 64 * 1024): Promise<Buffer> {
  // A partial clone would otherwise go to the network for a missing blob.
  const env = { ...process.env, GIT_NO_LAZY_FETCH: "1" };
  const options = { cwd, env, maxBuffer, encoding: "buffer", timeout: GIT_TIMEOUT_MS, windowsHide: true } as const;
  // By bare name, Windows would first look for it in the workspace.
  const program = findExecutable("git");
  if (!program) throw new Refusal("missing", "Git is not installed.");
  return (await promisify(execFile)(program, args, options)).stdout;
}

function line(output: Buffer): string {
  return output.toString().trimEnd();
}
