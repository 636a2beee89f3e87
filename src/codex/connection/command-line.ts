import { CodexError } from "../../rpc/errors.js";
import { bundledCodexPath } from "../binary.js";

export interface LaunchOptions {
  /** A Codex CLI to run instead of the bundled one. */
  codexPath?: string | undefined;
  /** A standalone app-server to run instead. */
  appServerPath?: string | undefined;
  /** Arguments that go before `app-server`, such as `["-c", 'model="gpt-5.5"']`. */
  args?: string[];
  /** Codex's whole environment. Defaults to this process's. */
  env?: NodeJS.ProcessEnv;
  /** Receives each line of Codex's stderr, without colours or recognisable secrets. */
  onStderr?: (line: string) => void;
}

/** What runs an app-server on stdio. */
export function commandLine({ codexPath, appServerPath, args = [] }: LaunchOptions): {
  program: string;
  args: string[];
} {
  if (codexPath && appServerPath) {
    throw new CodexError("invalidOption", "Name either a Codex CLI or a standalone app-server, not both.");
  }
  if (appServerPath) return { program: appServerPath, args: [...args, "--listen", "stdio://"] };
  return { program: codexPath ?? bundledCodexPath(), args: [...args, "app-server"] };
}
