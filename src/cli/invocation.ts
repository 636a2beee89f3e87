import { realpathSync } from "node:fs";
import { isSea } from "node:sea";

/** How to start this program again, from any folder and without relying on PATH. */
export function ownInvocation(): { command: string; args: string[] } {
  return { command: process.execPath, args: isSea() ? [] : [realpathSync(process.argv[1] as string)] };
}
