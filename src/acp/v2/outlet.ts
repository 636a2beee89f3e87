import type * as acp from "@agentclientprotocol/sdk/experimental/v2/unstable";
import type { Append, Update } from "../../session/updates.js";
import type { ClientFeatures, Outlet } from "../client.js";
import type { Output } from "../wire/output.js";
import { toCommands, toConfigOption, toState, toToolCall } from "./shapes.js";

const MESSAGE_UPDATES = { user: "user_message", agent: "agent_message", thought: "agent_thought" } as const;

const chunkWith = (_meta?: object) => (messageId: string, text: string) =>
  ({ sessionUpdate: "agent_message_chunk", messageId, content: { type: "text", text }, _meta }) as acp.SessionUpdate;
const plainChunk = chunkWith();
const metaOf = (phase: Append["phase"]) => phase && { codex: { phase } };

/** Makes the chunks of an agent message, which are alike in both versions of ACP. */
export function agentChunk(phase: Append["phase"]): (messageId: string, text: string) => acp.SessionUpdate {
  return phase ? chunkWith(metaOf(phase)) : plainChunk;
}

const CHUNKS: Record<"thought" | "terminal", (id: string, text: string) => acp.SessionUpdate> = {
  thought: (messageId, text) => ({ sessionUpdate: "agent_thought_chunk", messageId, content: { type: "text", text } }),
  terminal: (terminalId, text) => ({ sessionUpdate: "terminal_output_chunk", terminalId, data: base64(text) }),
};

export function v2Outlet(output: Output, sessionId: string, takesSkills: boolean, features: ClientFeatures): Outlet {
  return {
    send(update) {
      if (update.type === "append") {
        const { id, text, to, phase } = update;
        output.append(sessionId, id, text, to === "agent" ? agentChunk(phase) : CHUNKS[to]);
      } else if (update.type === "replayEnded" && !update.isComplete) return;
      else if (update.type !== "replayStarted")
        output.update(sessionId, translate(update, sessionId, takesSkills, features));
    },
    flush() {},
    close() {},
  };
}

function translate(
  update: Exclude<Update, { type: "append" | "replayStarted" }>,
  sessionId: string,
  takesSkills: boolean,
  { quota }: ClientFeatures,
): acp.SessionUpdate {
  switch (update.type) {
    case "message":
      return {
        sessionUpdate: MESSAGE_UPDATES[update.role],
        messageId: update.id,
        content: update.content,
        _meta: metaOf(update.phase),
      } as acp.SessionUpdate;
    case "tool":
      return { sessionUpdate: "tool_call_update", ...toToolCall(update) };
    case "terminal": {
      const { id, command, cwd, output, exit, cancellable } = update;
      return {
        sessionUpdate: "terminal_update",
        terminalId: id,
        command,
        cwd,
        output: output === undefined ? undefined : { data: base64(output) },
        exitStatus: exit && { exitCode: exit.code },
        capabilities: cancellable === undefined ? undefined : cancellable ? { cancel: {} } : null,
      };
    }
    case "checklist":
      return { sessionUpdate: "plan_update", plan: { type: "items", planId: "checklist", entries: update.entries } };
    case "plan":
      return { sessionUpdate: "plan_update", plan: { type: "markdown", planId: update.id, content: update.markdown } };
    case "cursor": {
      const anchor = { type: "user_message", messageId: update.beforeMessageId, position: "before" } as const;
      return { sessionUpdate: "cursor_update", cursorId: update.id, anchor, capabilities: { fork: {} } };
    }
    case "state":
      return { sessionUpdate: "state_update", ...toState(update.state, quota) };
    case "options":
      return { sessionUpdate: "config_option_update", configOptions: update.options.map(toConfigOption) };
    case "commands":
      return {
        sessionUpdate: "available_commands_update",
        availableCommands: toCommands(update.commands, takesSkills),
      };
    case "replayEnded":
      return { sessionUpdate: "replay_complete" };
    default:
      return translateAlike(update, sessionId);
  }
}

/** The updates that both versions of ACP write in the same way. */
export function translateAlike(
  update: Extract<Update, { type: "instruction" | "compaction" | "subagent" | "notice" | "usage" | "title" }>,
  sessionId: string,
): acp.SessionUpdate {
  switch (update.type) {
    case "instruction": {
      const { id: messageId, from: senderSessionId, content } = update;
      return { sessionUpdate: "session_message", messageId, senderSessionId, recipientSessionId: sessionId, content };
    }
    case "compaction":
      return { sessionUpdate: "compaction_update", compactionId: update.id, status: update.status };
    case "subagent": {
      const { type: _, state, ...subagent } = update;
      return {
        sessionUpdate: "subagent_update",
        ...subagent,
        state: state && toState(state),
        capabilities: { cancel: {} },
      };
    }
    case "notice":
      return {
        sessionUpdate: "notice",
        severity: update.severity,
        title: update.title,
        description: update.description,
      };
    case "usage":
      return { sessionUpdate: "usage_update", used: update.used, size: update.size };
    case "title":
      return { sessionUpdate: "session_info_update", title: update.title };
  }
}

function base64(text: string): string {
  return Buffer.from(text).toString("base64");
}
