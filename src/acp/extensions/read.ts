import type { Log } from "../../base/log.js";
import type { Thread as ThreadInfo } from "../../codex/generated/protocol.js";
import type { CodexClient } from "../../session/codex-client.js";
import { storedUpdates } from "../../session/threads/history.js";
import { SessionThread } from "../../session/threads/session-thread.js";
import { readStoredHistory } from "../../session/threads/stored-history.js";
import { titleOf } from "../../session/title.js";
import type { Update } from "../../session/updates.js";
import type { Client } from "../client.js";

/** Replays a session without opening it, so another process may have it open. Its subagents are left out. */
export async function replayStored(codex: CodexClient, info: ThreadInfo, client: Client, log: Log): Promise<void> {
  const outlet = client.outlet(info.id, info.cwd);
  const thread = new SessionThread(info, undefined, { cwd: info.cwd }, log, () => {});
  let isComplete = false;
  outlet.send({ type: "replayStarted" });
  try {
    for await (const updates of storedUpdates(thread, readStoredHistory(codex, info.id))) {
      for (const update of updates) outlet.send(withoutSubagents(update));
      await client.written();
    }
    outlet.send({ type: "title", title: titleOf(info) });
    isComplete = true;
  } finally {
    outlet.send({ type: "replayEnded", isComplete });
    outlet.close();
  }
}

function withoutSubagents(update: Update): Update {
  if (update.type !== "tool" || !update.content) return update;
  return { ...update, content: update.content.filter(({ type }) => type !== "session") };
}
