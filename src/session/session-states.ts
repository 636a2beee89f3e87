import { ignoring } from "../codex/errors.js";
import type { ThreadStatus } from "../codex/generated/protocol.js";
import { collect } from "../codex/paging.js";
import { isHeldElsewhere } from "../codex/thread/load-requests.js";
import type { CodexClient } from "./codex-client.js";
import { titleOf } from "./title.js";

/** Only its own process knows what a session is doing that is `elsewhere`: open in a Codex that is not shared. */
export type Activity = "waiting" | "running" | "idle" | "elsewhere";

export interface SessionSummary {
  sessionId: string;
  state: Activity;
  title: string | null;
  cwd: string;
  updatedAt: string;
}

/** The latest sessions of a folder, or of all folders, with what each is doing. Its subagents count as part of it. */
export async function summarizeSessions(
  codex: CodexClient,
  cwd: string | undefined,
  limit: number,
): Promise<SessionSummary[]> {
  const loadedIds = await collect(codex.list("thread/loaded/list", {}));
  const read = (threadId: string) => codex.request("thread/read", { threadId }).catch(ignoring("unknownThread"));
  const loaded = (await Promise.all(loadedIds.map(read))).flatMap((result) => result?.thread ?? []);
  const stateOf = async (threadId: string): Promise<Activity> => {
    const states = loaded
      .filter(({ id, sessionId }) => id === threadId || sessionId === threadId)
      .map(({ status }) => activityOf(status));
    if (states.length === 0 && (await isHeldElsewhere(codex.request.bind(codex), threadId))) return "elsewhere";
    return (["waiting", "running"] as const).find((state) => states.includes(state)) ?? "idle";
  };

  const summaries: SessionSummary[] = [];
  // An empty list of providers means all of them.
  for await (const thread of codex.list("thread/list", {
    cwd,
    sortKey: "updated_at",
    modelProviders: [],
    limit: Math.min(limit, 100),
  })) {
    const { id: sessionId, updatedAt } = thread;
    const state = await stateOf(sessionId);
    summaries.push({
      sessionId,
      state,
      title: titleOf(thread),
      cwd: thread.cwd,
      updatedAt: new Date(updatedAt * 1000).toISOString(),
    });
    if (summaries.length === limit) break;
  }
  return summaries;
}

function activityOf(status: ThreadStatus): Activity {
  if (status.type !== "active") return "idle";
  return status.activeFlags.length > 0 ? "waiting" : "running";
}
