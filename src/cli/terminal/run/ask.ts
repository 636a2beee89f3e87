import { createInterface } from "node:readline/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type * as acp from "@agentclientprotocol/sdk/experimental/v2/unstable";
import type { Screen } from "../screen.js";

/** Keys typed before a question appeared arrive within this time, and must not answer it. */
const TYPE_AHEAD_MS = 100;

export function canAsk(): boolean {
  return process.stdin.isTTY && process.stderr.isTTY && process.stdin.readable;
}

/** The option that the user chooses on the terminal, if any. `onEnter` says what comes of choosing none. */
export async function ask(
  screen: Screen,
  options: acp.PermissionOption[],
  onEnter: string,
  signal: AbortSignal,
  interrupt: () => void,
): Promise<acp.PermissionOption | undefined> {
  for (const [index, { name }] of options.entries()) screen.line(`  ${index + 1}. ${name}`);
  const terminal = createInterface({ input: process.stdin, output: process.stderr }).on("SIGINT", interrupt);
  const inputEnded = new AbortController();
  terminal.on("close", () => inputEnded.abort());
  try {
    await sleep(TYPE_AHEAD_MS);
    terminal.write(null, { ctrl: true, name: "u" });
    for (;;) {
      const answer = await terminal.question(`  Number, or Enter to ${onEnter}: `, {
        signal: AbortSignal.any([signal, inputEnded.signal]),
      });
      const chosen = options[Number(answer) - 1];
      if (chosen || !answer.trim()) return chosen;
    }
  } catch {
    return undefined;
  } finally {
    terminal.close();
  }
}
