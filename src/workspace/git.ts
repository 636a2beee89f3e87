import { execFile } from "node:child_process";
import { devNull } from "node:os";
import { findExecutable } from "./executable.js";

const DEFAULT_TIMEOUT_MS = 60_000;
/** Enough for the names of about half a million files. */
const DEFAULT_MAX_OUTPUT_BYTES = 64 * 1024 * 1024;
const SETTINGS = [`core.hooksPath=${devNull}`, "core.fsmonitor=false", "core.quotePath=false"];
/** A partial clone would otherwise go to the network for a missing object, by a program that its settings name. */
const OFFLINE = { GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: "none" };
/** Git sets these for an editor that it starts. They would overrule the folder that a caller names. */
const OTHER_REPOSITORY = /^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|PREFIX|CONFIG)$/;

export interface GitOptions {
  /** Added to this process's environment. */
  env?: NodeJS.ProcessEnv;
  /** Git's stdin. */
  input?: string | Uint8Array;
  /** Each as `name=value`. */
  settings?: string[];
  maxOutputBytes?: number;
  timeoutMs?: number;
  signal?: AbortSignal;
  /** Lets content filters run, which may be any program. Only for a caller inside a sandbox. */
  runsFilters?: boolean;
}

export class GitError extends Error {
  override name = "GitError";

  constructor(
    readonly reason: "notInstalled" | "timeout" | "tooMuchOutput" | "failed",
    message: string,
    readonly exitCode?: number,
  ) {
    super(message);
  }
}

/**
 * Runs Git with no hook, file monitor, content filter or network. Two things are left to the caller: `diff` needs
 * `--no-ext-diff --no-textconv`, and commands that look into a submodule's files (`status`, `diff`, `add`) run that
 * submodule's own filters unless they are kept out of it.
 */
export async function gitBytes(cwd: string, args: string[], options: GitOptions = {}): Promise<Buffer> {
  const label = `git ${args[0]}`;
  const againstFilters = options.runsFilters ? [] : await settingsAgainstFilters(label, cwd, options);
  return execute(label, cwd, args, { ...options, settings: [...(options.settings ?? []), ...againstFilters] });
}

export async function git(cwd: string, args: string[], options?: GitOptions): Promise<string> {
  return (await gitBytes(cwd, args, options)).toString();
}

/** Git's answer without its last line break, or `undefined` where it has none. An unusable repository is an error. */
export function askGit(cwd: string, args: string[], options?: GitOptions): Promise<string | undefined> {
  return git(cwd, args, options).then((output) => output.replace(/\n$/, ""), unlessNoAnswer);
}

export function commitOf(cwd: string, name: string, options?: GitOptions): Promise<string | undefined> {
  return askGit(cwd, ["rev-parse", "--verify", "--quiet", "--end-of-options", `${name}^{commit}`], options);
}

/** The fields that `-z` separates. */
export function fields(output: string): string[] {
  return output.split("\0").filter(Boolean);
}

function unlessNoAnswer(error: unknown): undefined {
  if (error instanceof GitError && error.exitCode === 1) return undefined;
  throw error;
}

/** Git has no switch for all filters, so each configured one is emptied by name. */
async function settingsAgainstFilters(label: string, cwd: string, options: GitOptions): Promise<string[]> {
  const { env, signal, timeoutMs } = options;
  const listing = ["config", "-z", "--name-only", "--get-regexp", "^filter\\."];
  const output = await execute(label, cwd, listing, { env, signal, timeoutMs }).catch(unlessNoAnswer);
  const names = fields(output?.toString() ?? "");
  // `-c` cannot spell a name with an equals sign, or one that is not UTF-8.
  const unspellable = names.find((name) => /[=\ufffd]/.test(name));
  if (unspellable) throw new GitError("failed", `The Git setting ${unspellable} cannot be turned off. Rename it.`);
  return names.map((name) => `${name}=`);
}

async function execute(label: string, cwd: string, args: string[], options: GitOptions): Promise<Buffer> {
  // By bare name, Windows would first look for it in the workspace.
  const program = findExecutable("git", { PATH: options.env?.PATH ?? process.env.PATH });
  if (!program) throw new GitError("notInstalled", "Git is not on PATH. Install it.");
  const { input, signal, timeoutMs = DEFAULT_TIMEOUT_MS, maxOutputBytes = DEFAULT_MAX_OUTPUT_BYTES } = options;
  const settings = [...SETTINGS, ...(options.settings ?? [])];
  const flags = ["--no-optional-locks", ...settings.flatMap((setting) => ["-c", setting])];
  const inherited = Object.entries(process.env).filter(([name]) => !OTHER_REPOSITORY.test(name));
  const env = { ...Object.fromEntries(inherited), ...OFFLINE, ...options.env };
  const limits = { signal, timeout: timeoutMs, maxBuffer: maxOutputBytes };

  return new Promise((resolve, reject) => {
    const how = { cwd, env, ...limits, encoding: "buffer", windowsHide: true } as const;
    const { stdin } = execFile(program, [...flags, ...args], how, (error, stdout, stderr) => {
      const fail = (reason: GitError["reason"], what: string) =>
        reject(new GitError(reason, `${label} ${what}`, typeof error?.code === "number" ? error.code : undefined));
      if (signal?.aborted) reject(signal.reason);
      else if (error?.code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER") fail("tooMuchOutput", "printed too much.");
      else if (error?.killed) fail("timeout", `did not finish within ${timeoutMs / 1000} s in ${cwd}.`);
      else if (error) fail("failed", `failed in ${cwd}: ${stderr.toString().trim() || error.code || error.signal}`);
      else resolve(stdout);
    });
    // Ending a pipe takes a socket call, which Codex's sandbox denies. Destroying it does not.
    stdin?.on("error", () => {}).write(input ?? "", () => stdin.destroy());
  });
}
