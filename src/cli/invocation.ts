import { realpathSync } from "node:fs";
import { dirname, join } from "node:path";

/** Where this program and its files are. */
export interface Installation {
  /** The arguments that make `process.execPath` run this program. */
  args(): string[];
  /** What another process must be told, to find the same files under another HOME. */
  env(): Record<string, string>;
  /** The folder that holds the package's files. */
  root(): string;
}

const ownScript = () => realpathSync(process.argv[1] as string);

let installation: Installation = {
  args: () => [ownScript()],
  env: () => ({}),
  root: () => dirname(dirname(ownScript())),
};

/** The single executable has no script and no package folder. */
export function useInstallation(other: Installation): void {
  installation = other;
}

/** How to start this program again, from any folder and without relying on PATH. */
export function ownInvocation(): { command: string; args: string[]; env: Record<string, string> } {
  return { command: process.execPath, args: installation.args(), env: installation.env() };
}

/** The absolute path of a file that the package ships, such as `editors/nvim`. */
export function packageFile(path: string): string {
  return join(installation.root(), path);
}
