import type * as acp from "@agentclientprotocol/sdk/experimental/v2/unstable";
import type { Command, Option, State, ToolCall } from "../../session/updates.js";
import { toRequestError } from "../errors.js";
import { toDiff } from "./diff.js";

export function toToolCall({ type: _, id, content, ...fields }: ToolCall): acp.ToolCallUpdate {
  return {
    toolCallId: id,
    ...fields,
    content: content?.map((part) => (part.type === "changes" ? { type: "diff", ...toDiff(part.changes) } : part)),
  };
}

export function toState(state: State, knowsQuota?: boolean): acp.StateUpdate {
  const error = state.stopReason === "error" ? toRequestError(state.error, knowsQuota).toErrorResponse() : undefined;
  return { ...state, error } as acp.StateUpdate;
}

export function toConfigOption(option: Option): acp.SessionConfigOption {
  const { id: configId, name, category, description } = option;
  return option.type === "boolean"
    ? { type: "boolean", configId, name, description, category, currentValue: option.value }
    : { type: "select", configId, name, description, category, currentValue: option.value, options: option.choices };
}

export function toCommands(commands: Command[], takesSkills: boolean): acp.AvailableCommand[] {
  return commands.map((command) => {
    const { description } = command;
    if (command.type === "command") {
      const input = command.hint ? ({ type: "text", hint: command.hint } as const) : undefined;
      return { type: "command", name: command.name, description, input };
    }
    const name = `$${command.name}`;
    if (takesSkills) return { type: "skill", name, description, path: command.path };
    return { type: "command", name, description, input: { type: "text", hint: "task" } };
  });
}
