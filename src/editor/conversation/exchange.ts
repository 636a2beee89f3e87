import { onAbort, settlesWithin } from "../../base/waiting.js";
import type { Thread } from "../../codex/thread/thread.js";
import { Answer } from "../answer.js";
import type { ModelChoice } from "../api.js";
import type { Core } from "../core.js";
import { tagged } from "../inline/prompt.js";
import { NO_ENVIRONMENT } from "../runtime.js";
import { actionOf, MAX_RECENT_ACTIONS } from "./activity.js";
import { MAX_SHOWN_ANSWER_BYTES, outcomeOf } from "./reconciling.js";
import type { Entry } from "./saved.js";

/** A busy editor costs the prompt its context, not its turn. */
const CONTEXT_WAIT_MS = 1_000;

interface Sending {
  /** What the thread has not seen of an archived conversation. */
  recap: string;
  choice: ModelChoice | undefined;
  signal: AbortSignal;
  onStarted(): void;
  onOperation(operation: string): void;
}

export function announce({ emit }: Core, { answer, cleared, ...exchange }: Entry, { withAnswer = false } = {}): void {
  if (!cleared) emit({ type: "exchange", exchange: structuredClone(withAnswer ? { ...exchange, answer } : exchange) });
}

/** Runs the entry's prompt as one turn, keeping the entry up to date, and returns how it ended. */
export async function runExchange(core: Core, thread: Thread, entry: Entry, sending: Sending) {
  const { recap, choice, signal, onOperation } = sending;
  const answer = new Answer(MAX_SHOWN_ANSWER_BYTES);
  const context = [recap && tagged("earlier_conversation", recap), await whereUserIs(core)].filter(Boolean).join("\n");
  const stopListening = thread.on((event) => {
    const change = answer.observe(event);
    entry.answer = answer.text;
    if (change === "replaced") announce(core, entry, { withAnswer: true });
    else if (change) core.emit({ type: "answer", exchange: entry.id, text: change.added });

    if (event.method === "error" && event.params.willRetry) onOperation("Reconnecting to the model");
    if (event.method !== "item/started" && event.method !== "item/completed") return;
    const { item } = event.params;
    const action = actionOf(core.workspace.root, item);
    if (event.method === "item/started")
      onOperation(action?.title ?? (item.type === "agentMessage" ? "Answering" : "Thinking"));
    else if (action) {
      const { actions, issues, recent } = entry.activity;
      entry.activity = {
        actions: actions + 1,
        issues: issues + Number(action.failed),
        recent: [...recent, action].slice(-MAX_RECENT_ACTIONS),
      };
      announce(core, entry);
      onOperation("Thinking");
    }
  });
  let stopWatching = () => {};
  try {
    signal.throwIfAborted();
    const input = [context, entry.prompt].filter(Boolean).map((text) => ({ type: "text" as const, text }));
    const { ended } = await thread.startTurn(input, { ...NO_ENVIRONMENT, ...choice, clientUserMessageId: entry.id });
    sending.onStarted();
    stopWatching = onAbort(signal, () => void thread.interrupt().catch(() => {}));
    return outcomeOf(await ended);
  } finally {
    stopWatching();
    stopListening();
  }
}

async function whereUserIs({ host, buffers }: Core): Promise<string> {
  const asking = host.state().catch(() => undefined);
  const active = (await settlesWithin(asking, CONTEXT_WAIT_MS)) ? (await asking)?.active : undefined;
  const path = active && (await buffers.admittedName(active.path));
  return path
    ? tagged("editor_context", JSON.stringify({ path, cursor: active.cursor, selection: active.selection }))
    : "";
}
