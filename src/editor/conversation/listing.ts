import { Log } from "../../base/log.js";
import { listSessions } from "../../session/listing.js";
import type { ConversationSummary } from "../api.js";
import type { Core } from "../core.js";
import { recordsOf } from "./opening.js";

const MAX_LISTED_CONVERSATIONS = 200;

export async function listConversations(core: Core, currentId: string | undefined): Promise<ConversationSummary[]> {
  const sources = { codex: await core.runtime.codex(), records: recordsOf(core), log: new Log("error") };
  const summaries: ConversationSummary[] = [];
  let cursor: string | undefined;
  do {
    const page = await listSessions(sources, { cwd: core.workspace.root, cursor });
    for (const { sessionId: id, title, updatedAt } of page.sessions) {
      // The first release put the editor's context before the user's words, so that became the title.
      const words = title?.replace(/^<editor_context>.*?(<\/editor_context>|$)/, "").trim();
      summaries.push({
        id,
        title: words || "Untitled",
        updatedAt: Date.parse(updatedAt ?? ""),
        isCurrent: id === currentId,
      });
    }
    cursor = page.nextCursor;
  } while (cursor && summaries.length < MAX_LISTED_CONVERSATIONS);
  return summaries;
}
