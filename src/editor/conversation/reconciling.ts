import type { Codex } from "../../codex/client.js";
import type { Turn } from "../../codex/generated/protocol.js";
import type { Method } from "../../codex/protocol.js";
import { describeTurnError } from "../../codex/thread/turn-result.js";
import { TRUNCATION_MARK } from "../answer.js";
import { abridge } from "../text/document.js";
import { actionOf } from "./activity.js";
import type { Entry } from "./saved.js";

export const MAX_ENTRIES = 200;
export const MAX_SHOWN_ANSWER_BYTES = 1024 * 1024;
/** Whole turns hold every tool result, so pages are kept small. */
const TURNS_PER_PAGE = 10;

/** The thread's latest turns as Codex has them, oldest first. */
export async function storedEntries(codex: Codex<Method>, threadId: string, root: string): Promise<Entry[]> {
  const entries: Entry[] = [];
  for await (const turn of codex.list("thread/turns/list", { threadId, itemsView: "full", limit: TURNS_PER_PAGE })) {
    const entry = entryOf(turn, root);
    if (entry) entries.unshift(entry);
    if (entries.length === MAX_ENTRIES) break;
  }
  return entries;
}

/** Codex's history decides what was said. Ours adds the prompts that never reached it, and what only we know. */
export function reconcile(ours: Entry[], theirs: Entry[]): Entry[] {
  const remaining = new Map(theirs.map((entry) => [entry.id, entry]));
  const entries: Entry[] = [];
  for (const entry of ours) {
    if (!remaining.has(entry.id)) {
      if (entry.archived || entry.state !== "completed") entries.push(entry);
      continue;
    }
    for (const [id, stored] of remaining) {
      remaining.delete(id);
      if (id !== entry.id) {
        entries.push(stored);
        continue;
      }
      // Codex calls a turn that it died in interrupted, and keeps none of its half-said answer.
      const outcome = stored.state === "completed" ? { state: stored.state, error: undefined } : {};
      const activity = entry.activity.actions >= stored.activity.actions ? entry.activity : stored.activity;
      entries.push(Object.assign(entry, outcome, { answer: stored.answer, activity }));
      break;
    }
  }
  return [...entries, ...remaining.values()].slice(-MAX_ENTRIES);
}

export function outcomeOf({ status, error }: Turn): Pick<Entry, "state" | "error"> {
  if (status === "failed") return { state: "failed", error: describeTurnError(error) };
  return { state: status === "completed" ? "completed" : "interrupted" };
}

function entryOf(turn: Turn, root: string): Entry | undefined {
  const message = turn.items.find((item) => item.type === "userMessage");
  if (!message) return undefined;
  const answer = turn.items.flatMap((item) => (item.type === "agentMessage" && item.text ? item.text : []));
  const actions = turn.items.flatMap((item) => actionOf(root, item) ?? []);
  return {
    id: message.clientId ?? turn.id,
    // The editor's context goes in a part of its own, before the user's words.
    prompt: message.content.findLast((part) => part.type === "text")?.text ?? "",
    answer: abridge(answer.join("\n\n"), MAX_SHOWN_ANSWER_BYTES, TRUNCATION_MARK),
    activity: { actions: actions.length, issues: actions.filter(({ failed }) => failed).length, recent: [] },
    durationMs: turn.durationMs ?? undefined,
    ...outcomeOf(turn),
  };
}
