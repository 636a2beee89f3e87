import { findExecutable } from "./executable.js";

/** How this user runs Codex's CLI. Someone who has only an editor's Codex, or ours, has no `codex`. */
export function codexCommand(): string {
  return findExecutable("codex") ? "codex" : "codex-bridge cli";
}
