import { CodexError } from "../../rpc/errors.js";
import { bundledCodexPath } from "../binary.js";

interface Choice {
  codexPath?: string | undefined;
  appServerPath?: string | undefined;
  args?: string[];
}

/** What runs an app-server on stdio. */
export function commandLine({ codexPath, appServerPath, args = [] }: Choice): {
  program: string;
  args: string[];
} {
  if (codexPath && appServerPath) {
    throw new CodexError("invalidOption", "Name either a Codex CLI or a standalone app-server, not both.");
  }
  if (appServerPath) return { program: appServerPath, args: [...args, "--listen", "stdio://"] };
  return { program: codexPath ?? bundledCodexPath(), args: [...args, "app-server"] };
}
