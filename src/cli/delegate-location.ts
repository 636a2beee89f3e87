import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { isSea } from "node:sea";
import type { CommandLine } from "../delegate/places.js";
import { findExecutable } from "../workspace/executable.js";
import { ownInvocation } from "./invocation.js";

const BUNDLE = "delegate.mjs";

export function codexHome(): string {
  return resolve(process.env.CODEX_HOME || join(homedir(), ".codex"));
}

/** How Codex starts the installed plugin. A bare `node` survives an upgrade of Node, as its real path would not. */
export function launchCommand(): CommandLine {
  return isSea() ? [process.execPath] : [findExecutable("node") ? "node" : process.execPath, `./${BUNDLE}`];
}

export function selfCommand(): CommandLine {
  const { command, args } = ownInvocation();
  return [command, ...args];
}
