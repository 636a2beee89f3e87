import type { ThreadItem } from "../generated/protocol.js";

/** Items that say nothing about whether the message before them was a remark on the way. */
const NO_ACTION = new Set<ThreadItem["type"]>(["agentMessage", "reasoning", "plan", "contextCompaction"]);

/** A turn's answer: its messages other than commentary, and then its proposed plan. */
export function answerOf(items: readonly ThreadItem[], isCompleted: boolean): string {
  const parts = answerParts(items, isCompleted);
  return parts.map((part, index) => (index < parts.length - 1 ? part.trimEnd() : part)).join("\n\n");
}

export function answerParts(items: readonly ThreadItem[], isCompleted: boolean): string[] {
  const lastMessage = items.findLastIndex((item) => item.type === "agentMessage" && item.delivery !== "async");
  const before = items.slice(0, Math.max(0, lastMessage));
  const lastInput = before.findLastIndex(({ type }) => type === "userMessage" || type === "hookPrompt");
  const lastAction = before.findLastIndex(({ type }) => !NO_ACTION.has(type));
  const messages = items.flatMap((item, index) => {
    if (item.type !== "agentMessage" || item.delivery === "async" || item.phase === "commentary") return [];
    if (item.phase === "partial_answer") return item.text;
    // Further input makes the model answer anew. Without a phase, a message is a remark if the model went on to act.
    return index > (item.phase === "final_answer" ? lastInput : lastAction) ? item.text : [];
  });
  const plan = items.findLast((item) => item.type === "plan");
  const parts = [...messages, plan?.text ?? ""].filter((text) => text.trim());
  if (parts.length > 0 || !isCompleted) return parts;
  // The model has ended its turn, so whatever it said last is all the answer there is.
  return items.flatMap((item) => (item.type === "agentMessage" ? item.text : [])).slice(-1);
}
