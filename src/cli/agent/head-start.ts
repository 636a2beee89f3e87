import { type HeadStart, spawnPiped } from "../../base/spawn.js";
import { argumentsForKey } from "../../codex/connection/api-key.js";
import { commandLine } from "../../codex/connection/command-line.js";
import { localOptions } from "./local-codex.js";

/** The agent's flags that leave its Codex as it is. Any other argument may ask for another Codex, or for none. */
const PLAIN_AGENT = /^(--client[ =][\w-]+ |--editor-files |--allow-sensitive-paths |--no-undo )*$/;

export function isPlainAgent(argv: string[]): boolean {
  return PLAIN_AGENT.test(argv.map((argument) => `${argument} `).join(""));
}

/** Starts the agent's Codex before the program has loaded, since each takes about as long to get ready as the other. */
export function startCodexAhead(argv: string[]): HeadStart | undefined {
  if (!isPlainAgent(argv)) return undefined;
  try {
    const { args = [], apiKey, ...options } = localOptions({});
    const request = {
      ...commandLine({ ...options, args: [...args, ...argumentsForKey(apiKey)] }),
      env: options.env,
    };
    return { request, child: spawnPiped(request).on("error", () => {}) };
  } catch {
    // The program meets the same failure, and explains it.
    return undefined;
  }
}
