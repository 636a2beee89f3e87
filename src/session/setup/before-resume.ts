import { type KnownGoal, readGoal } from "../../codex/thread/load-requests.js";
import type { KnownConfig } from "../../codex/thread/project-trust.js";
import type { CodexClient } from "../codex-client.js";
import { normalized } from "./directories.js";
import { askForConfig } from "./user-config.js";

export interface AskedBeforeResume {
  cwd: string;
  config: Promise<KnownConfig>;
  goal: Promise<KnownGoal | undefined>;
}

/** Asks for what a resume needs, without waiting to learn whether the session exists and has this folder. */
export function askBeforeResume(codex: CodexClient, threadId: string, givenCwd: string): AskedBeforeResume {
  const cwd = normalized(givenCwd);
  const config = askForConfig(codex, cwd);
  return { cwd, config, goal: readGoal(codex.request.bind(codex), threadId).catch(() => undefined) };
}
