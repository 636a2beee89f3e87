import { readFileSync } from "node:fs";
import { messageOf } from "../../base/errors.js";

const READ_FAILURES: Record<string, string> = {
  ENOENT: "does not exist",
  EISDIR: "is a folder",
  EACCES: "may not be read by this user",
};

/** Whoever names a token file means to send a token, so going on without one would hide the mistake. */
export function readTokenFile(path: string): string {
  if (!path.trim()) throw new Error("--token-file was given an empty name. Name the file that holds the token.");
  const refusal = (problem: string) => new Error(`--token-file ${JSON.stringify(path)} ${problem}.`);
  let token: string;
  try {
    // This also trims a byte order mark.
    token = readFileSync(path, "utf8").trim();
  } catch (error) {
    const { code = "" } = error as NodeJS.ErrnoException;
    throw refusal(READ_FAILURES[code] ?? `cannot be read (${messageOf(error)})`);
  }
  if (!token) throw refusal("is empty. Write the token into it");
  if (!/^[ -~]+$/.test(token)) throw refusal("must hold only the token: one line of ASCII text, saved as UTF-8");
  return token;
}
