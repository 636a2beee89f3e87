import { randomUUID } from "node:crypto";
import { type ToolCall, textContent, type Update } from "../../session/updates.js";
import type { Outlet } from "../client.js";

/** Where a thread appears to the client. */
export interface Placement {
  /** The ACP session that carries the thread's updates and requests. */
  sessionId: string;
  outlet: Outlet;
  /** A tool call as the client knows it, when that differs from how the thread does. */
  present?(call: ToolCall): ToolCall;
}

/** Gives a subagent a session of its own. */
export function childPlacement(outlet: Outlet, threadId: string, parentId: string): Placement {
  const send = (update: Update) => {
    // What a subagent is told comes from its parent, not from the user. It cannot be forked either.
    if (update.type === "message" && update.role === "user") {
      outlet.send({ type: "instruction", id: update.id, from: parentId, content: update.content });
    } else if (update.type !== "cursor") outlet.send(update);
  };
  return { sessionId: threadId, outlet: { send, flush: () => outlet.flush(), close: () => outlet.close() } };
}

/**
 * Places a subagent inside its root session, for a client without child sessions. Each of its turns is a tool call
 * that ends with its answer, and its own tool calls carry its name.
 */
export function foldedPlacement(root: Placement, threadId: string, name: string): Placement {
  const scoped = (id: string) => `${threadId}:${id}`;
  const present = (call: ToolCall): ToolCall => ({
    ...call,
    id: scoped(call.id),
    title: call.title && `${name}: ${call.title}`,
    content: call.content?.map((part) =>
      part.type === "terminal" ? { ...part, terminalId: scoped(part.terminalId) } : part,
    ),
  });
  let turn: { id: string; messageId?: string; answer: string } | undefined;

  const open = () => {
    if (turn) return turn;
    turn = { id: scoped(randomUUID()), answer: "" };
    root.outlet.send({ type: "tool", id: turn.id, title: `Subagent ${name}`, kind: "think", status: "in_progress" });
    return turn;
  };
  const finish = (status: "completed" | "failed", problem?: string) => {
    if (!turn) return;
    const content = [turn.answer, problem ?? ""].filter(Boolean).map(textContent);
    root.outlet.send({ type: "tool", id: turn.id, status, content });
    turn = undefined;
  };
  const say = (messageId: string, text: string, replaces: boolean) => {
    const current = open();
    current.answer = replaces || current.messageId !== messageId ? text : current.answer + text;
    current.messageId = messageId;
  };

  const send = (update: Update) => {
    switch (update.type) {
      case "tool":
        return root.outlet.send(present(update));
      case "terminal":
        return root.outlet.send({ ...update, id: scoped(update.id) });
      case "append":
        if (update.to === "terminal") root.outlet.send({ ...update, id: scoped(update.id) });
        else if (update.to === "agent") say(update.id, update.text, false);
        return;
      case "message":
        if (update.role === "agent" && update.content[0]?.type === "text") say(update.id, update.content[0].text, true);
        return;
      case "notice":
        return root.outlet.send({ ...update, title: `${name}: ${update.title}` });
      case "state": {
        const { state } = update;
        if (state.state === "running") open();
        else if (state.state === "unknown") finish("failed", "The connection to this subagent was lost.");
        else if (state.stopReason === "error") finish("failed", state.error.message);
        else if (state.stopReason) finish(state.stopReason === "end_turn" ? "completed" : "failed");
        return;
      }
      case "replayEnded":
        return finish(update.isComplete ? "completed" : "failed");
    }
  };
  const outlet: Outlet = { send, flush: () => root.outlet.flush(), close() {} };
  return { sessionId: root.sessionId, outlet, present };
}
