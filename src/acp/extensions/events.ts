import type { CodexEvent } from "../../codex/events.js";
import type { Context } from "../context.js";
import { selects } from "./negotiation.js";

/** The events without a thread that tell nothing of the account, the host's files or its processes. */
const GLOBAL_EVENTS = new Set(["warning", "configWarning", "deprecationNotice", "skills/changed", "app/list/updated"]);

/** Passes a notification on as `_codex/event`, if the client has subscribed to it and may see it. */
export function forwardEvent(context: Context, owner: string | null, event: CodexEvent): void {
  const subscribed = context.client.features.codex?.events;
  const { method, params } = event;
  if (!subscribed || method.startsWith("sdk/") || !selects(subscribed, method)) return;
  const isStream = event.method === "mcpServer/event/stream/notification";
  const sessionId = isStream ? context.eventStreams.get(event.params.subscriptionId) : owner;
  if (sessionId === undefined) return;
  if (sessionId === null && !GLOBAL_EVENTS.has(method) && !context.flags.allowHostMethods) return;
  context.client.notify("_codex/event", { version: 1, sessionId, method, params });
}
