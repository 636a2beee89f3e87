import { spawnSync } from "node:child_process";
import { messageOf } from "../../base/errors.js";
import { isOlder } from "../../codex/version.js";
import { findExecutable } from "../../workspace/executable.js";
import { packageFile } from "../invocation.js";
import { type Outcome, ok, skipped, warning } from "./finding.js";

const OLDEST_NEOVIM = "0.11";
const TIMEOUT_MS = 20_000;
const LOAD_PLUGIN = 'vim.opt.runtimepath:append(arg[1]) require("codex-bridge")';

/** The user's own Neovim configuration is not run: a plugin manager in it could go online. */
export function checkNeovim(): Outcome {
  const program = findExecutable("nvim");
  if (!program) return skipped("No nvim on PATH. Only its plugin needs it.");
  const neovim = (args: string[], input?: string) =>
    spawnSync(program, args, { input, encoding: "utf8", timeout: TIMEOUT_MS });
  const { stdout } = neovim(["--version"]);
  const version = /^NVIM v(\d+\.\d+\.\d+)/.exec(stdout ?? "")?.[1];
  if (!version || isOlder(version, OLDEST_NEOVIM)) {
    const problem = version ? `Neovim ${version} is too old for the plugin.` : "The nvim on PATH gives no version.";
    return warning(problem, `To use the Neovim plugin, install Neovim ${OLDEST_NEOVIM} or newer.`);
  }
  try {
    const { status, stderr } = neovim(["--clean", "-l", "-", packageFile("editors/nvim")], LOAD_PLUGIN);
    if (status !== 0) throw new Error(stderr.split("\n")[0]);
    return ok(`Neovim ${version} loads the plugin. To set it up: codex-bridge config neovim`);
  } catch (cause) {
    return warning(`Neovim ${version} cannot load the plugin: ${messageOf(cause)}`, "Install codex-bridge again.");
  }
}
