import { isSea } from "node:sea";
import type { CommandLine } from "../../delegate/installation.js";
import { findExecutable } from "../../workspace/executable.js";
import { ownInvocation } from "../invocation.js";

const BUNDLE = "delegate.mjs";

/** How Codex starts the installed plugin. A bare `node` survives an upgrade of Node, as its real path would not. */
export function launchCommand(): CommandLine {
  return isSea() ? [process.execPath] : [findExecutable("node") ? "node" : process.execPath, `./${BUNDLE}`];
}

export function selfCommand(): CommandLine {
  const { command, args } = ownInvocation();
  return [command, ...args];
}
