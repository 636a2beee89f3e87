import type * as v1 from "@agentclientprotocol/sdk/unstable";
import type { FileUpdateChange, Model } from "../../codex/generated/protocol.js";
import { hunksOf, linesOf, movedTo } from "../../session/projection/file-changes.js";
import type { Command, Option, ToolCall, ToolContent } from "../../session/updates.js";

/** Stands for the unchanged lines between two hunks, on both sides. */
const GAP = "…\n";

/** A terminal is left out: how it is shown depends on the client, and on what it has been sent. */
export function toToolCall({ type: _, id, status, content, ...fields }: ToolCall, takesSessions: boolean) {
  const convert = (part: ToolContent): v1.ToolCallContent[] => {
    if (part.type === "changes") return part.changes.map(toDiff);
    if (part.type === "terminal" || (part.type === "session" && !takesSessions)) return [];
    return [part as v1.ToolCallContent];
  };
  return {
    toolCallId: id,
    ...fields,
    status: status === "cancelled" ? "failed" : status,
    content: content?.flatMap(convert),
  } satisfies v1.ToolCallUpdate;
}

/** One diff a file, not one a hunk: some editors preview only the first when they ask for approval. */
function toDiff(change: FileUpdateChange): v1.ToolCallContent {
  const { path, kind, diff } = change;
  const _meta = { kind: kind.type };
  if (kind.type === "add") return { type: "diff", path, oldText: null, newText: diff, _meta };
  if (kind.type === "delete") return { type: "diff", path, oldText: diff, newText: "", _meta };
  const target = movedTo(change);
  const lines = linesOf(hunksOf(change));
  const texts = { oldText: sideOf(lines, "-"), newText: sideOf(lines, "+") };
  return { type: "diff", path: target ?? path, ...texts, _meta: target ? { ..._meta, movedFrom: path } : _meta };
}

function sideOf(lines: string[], sign: "+" | "-"): string {
  const kept = lines.map((line, index) => {
    if (line.startsWith("@@")) return index === 0 ? "" : GAP;
    if (line[0] !== sign && line[0] !== " ") return "";
    const lacksNewline = lines[index + 1]?.startsWith("\\");
    return line.slice(1, lacksNewline ? -1 : undefined);
  });
  return kept.join("");
}

export function toConfigOption(option: Option, takesBooleans: boolean): v1.SessionConfigOption {
  const { id, name, category } = option;
  if (option.type === "select") {
    return { type: "select", id, name, category, currentValue: option.value, options: option.choices };
  }
  if (takesBooleans) return { type: "boolean", id, name, category, currentValue: option.value };
  const options = [
    { value: "off", name: "Off" },
    { value: "on", name: "On" },
  ];
  return { type: "select", id, name, category, currentValue: option.value ? "on" : "off", options };
}

export function toModes(options: Option[]): v1.SessionModeState | undefined {
  const mode = options.find(({ id }) => id === "mode");
  if (mode?.type !== "select") return undefined;
  const availableModes = mode.choices.map(({ value, name, description }) => ({ id: value, name, description }));
  return { currentModeId: mode.value, availableModes };
}

export function toCommand(command: Command): v1.AvailableCommand {
  const { name, description } = command;
  if (command.type === "skill") return { name: `$${name}`, description, input: { hint: "task" } };
  return { name, description, input: command.hint ? { hint: command.hint } : undefined };
}

/** The model list of ACP's earlier drafts, in which each effort is a model of its own. */
export function toModels(options: Option[], models: Model[]) {
  const [model, effort] = ["model", "reasoning_effort"].map((wanted) => options.find(({ id }) => id === wanted)?.value);
  const currentModelId = `${model}[${effort}]`;
  const listed = models
    .filter(({ hidden }) => !hidden)
    .flatMap(({ model: id, displayName, supportedReasoningEfforts }) =>
      supportedReasoningEfforts.map(({ reasoningEffort, description }) => ({
        modelId: `${id}[${reasoningEffort}]`,
        name: `${displayName} (${reasoningEffort})`,
        description,
      })),
    );
  const isListed = listed.some(({ modelId }) => modelId === currentModelId);
  return {
    currentModelId,
    availableModels: isListed ? listed : [{ modelId: currentModelId, name: String(model) }, ...listed],
  };
}
