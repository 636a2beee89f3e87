import { statSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { isAbsolute, posix, resolve } from "node:path";
import { isDisconnection, RpcError } from "../../rpc/errors.js";
import type { CodexClient } from "../codex-client.js";
import { invalidParams, invalidRequest, quote } from "../errors.js";

const OVERLOADED = -32001;
const MAX_ADDITIONAL_DIRECTORIES = 256;

/** Codex accepts a directory that does not exist. It is the one to ask, since it may run on another machine. */
async function problemWith(
  codex: CodexClient,
  path: string,
  isLocal = false,
  signal?: AbortSignal,
): Promise<string | undefined> {
  if (isLocal && isFolderHere(path)) return undefined;
  try {
    return (await codex.request("fs/getMetadata", { path }, { signal })).isDirectory ? undefined : "is not a directory";
  } catch (error) {
    if (error instanceof RpcError && error.rpc.code !== OVERLOADED) return "does not exist or cannot be read";
    throw error;
  }
}

/** Saves asking a Codex on this machine. */
function isFolderHere(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

export async function checkDirectories(
  codex: CodexClient,
  cwd: string,
  additional: string[] = [],
  isLocal = false,
): Promise<void> {
  if (additional.length > MAX_ADDITIONAL_DIRECTORIES) {
    throw invalidParams(`A session can have at most ${MAX_ADDITIONAL_DIRECTORIES} additional directories.`);
  }
  const check = async (path: string) => {
    const problem = isAbsolute(path) ? await problemWith(codex, path, isLocal) : "must be an absolute path";
    if (problem) throw invalidParams(`The directory ${quote(path)} ${problem}.`);
  };
  await Promise.all([cwd, ...additional].map(check));
}

/** Without its folder, a turn would run, and each of its commands would fail without saying why. */
export async function checkFolderExists(
  codex: CodexClient,
  cwd: string,
  signal: AbortSignal,
  isLocal = false,
): Promise<void> {
  // Starting the turn deals with a lost connection.
  const problem = await problemWith(codex, cwd, isLocal, signal).catch((error) =>
    isDisconnection(error) ? undefined : Promise.reject(error),
  );
  if (!problem) return;
  throw invalidRequest(
    `This session's folder ${quote(cwd)} is gone. If it was renamed or moved, open its new place and load the session there.`,
  );
}

/** An absolute path in its plain form. One from a remote Codex's POSIX machine gets no drive letter on Windows. */
export function normalized(path: string): string {
  return /^\/(?!\/)/.test(path) ? posix.resolve(path) : resolve(path);
}

/** Another folder would move what the session may write to, so that is taken only when its own is gone. */
export async function folderToResumeIn(codex: CodexClient, given: string, own: string): Promise<string> {
  if (normalized(given) === normalized(own)) return own;
  const [first, second] = await Promise.all([given, own].map((path) => realpath(path).catch(() => path)));
  if (first === second) return own;
  if (await problemWith(codex, own)) return normalized(given);
  throw invalidParams(`This session belongs to ${quote(own)}, not ${quote(given)}. Open that folder to go on with it.`);
}
