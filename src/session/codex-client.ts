import type { Codex } from "../codex/client.js";
import type { Method } from "../codex/protocol.js";

/** Sessions need Codex's experimental methods too. */
export type CodexClient = Codex<Method>;

/** Adds a note for the model to the thread, which the user does not see. A running turn reads it at its next step. */
export async function tellModel(codex: CodexClient, threadId: string, text: string): Promise<void> {
  const message = { type: "message", role: "developer", content: [{ type: "input_text", text }] };
  await codex.request("thread/inject_items", { threadId, items: [message] });
}
