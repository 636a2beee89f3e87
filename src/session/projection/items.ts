import type { ThreadItem } from "../../codex/generated/protocol.js";
import { unwrapCommand } from "../../codex/items/script.js";
import { type Content, type ToolCall, type ToolStatus, textBlock, type Update } from "../updates.js";
import { linkCitations } from "./citations.js";
import { describeCommand } from "./command.js";
import { describeChanges, displayPath } from "./file-changes.js";
import { fileLink, titleFrom } from "./messages.js";
import { dynamicContent, mcpContent, searchResults } from "./tool-results.js";
import { userContent } from "./user-message.js";

export type ItemOf<Type extends ThreadItem["type"]> = Extract<ThreadItem, { type: Type }>;

export interface ProjectionContext {
  cwd: string;
  /** Where an MCP server is configured. It completes "configured in …". */
  originOfServer?(name: string): string | undefined;
  /** Presents a dynamic tool call that this program serves itself. */
  describeTool?(item: ItemOf<"dynamicToolCall">): Partial<ToolCall> | undefined;
}

export const THOUGHT_SEPARATOR = "\n\n";

const COLLABORATION_TITLES: Record<string, string> = {
  spawnAgent: "Start a subagent",
  sendInput: "Instruct a subagent",
  sendMessage: "Message a subagent",
  followupTask: "Give a subagent another task",
  resumeAgent: "Resume a subagent",
  wait: "Wait for subagents",
  closeAgent: "Close a subagent",
  interruptAgent: "Interrupt a subagent",
  listAgents: "List subagents",
  started: "Start subagent",
  interacted: "Message subagent",
  interrupted: "Interrupt subagent",
};

/** All that there is to say about an item, live or in replay. An item of a type that we do not know gives nothing. */
export function projectItem(item: ThreadItem, isComplete: boolean, context: ProjectionContext): Update[] {
  const { id } = item;
  switch (item.type) {
    case "userMessage":
      return [{ type: "message", role: "user", id: messageIdOf(item), content: userContent(item.content) }];
    case "agentMessage":
      return item.text
        ? [
            {
              type: "message",
              role: "agent",
              id,
              content: [textBlock(linkCitations(item.text, context.cwd))],
              phase: item.phase ?? undefined,
            },
          ]
        : [];
    case "reasoning": {
      const text = (item.summary.length > 0 ? item.summary : item.content).join(THOUGHT_SEPARATOR);
      return text ? [{ type: "message", role: "thought", id, content: [textBlock(text)] }] : [];
    }
    case "plan":
      return item.text
        ? [{ type: "plan", id, markdown: linkCitations(item.text, context.cwd), isFinal: isComplete }]
        : [];
    case "contextCompaction":
      return [{ type: "compaction", id, status: isComplete ? "completed" : "in_progress" }];
    case "commandExecution":
      return projectCommand(item, isComplete);
    default: {
      const call = describeTool(item, context);
      return call ? [{ type: "tool", id, status: statusOf(item, isComplete), ...call }] : [];
    }
  }
}

/** The id that we gave the prompt, which Codex stores. Messages from other clients have only Codex's. */
export function messageIdOf(item: ItemOf<"userMessage">): string {
  return item.clientId ?? item.id;
}

/** The subagents that an item is about. */
export function subagentsOf(item: ThreadItem): string[] {
  if (item.type === "collabAgentToolCall") return item.receiverThreadIds;
  return item.type === "subAgentActivity" ? [item.agentThreadId] : [];
}

function projectCommand(item: ItemOf<"commandExecution">, isComplete: boolean): Update[] {
  const { id, cwd, exitCode } = item;
  const call: ToolCall = {
    type: "tool",
    id,
    ...describeCommand(item.command, cwd, item.commandActions),
    status: statusOf(item, isComplete),
    content: [{ type: "terminal", terminalId: id }],
  };
  const terminal = { type: "terminal", id, command: unwrapCommand(item.command), cwd } as const;
  if (!isComplete) return [terminal, call];
  const exit = { code: exitCode !== null && exitCode >= 0 ? exitCode : null };
  return [
    { ...terminal, output: item.aggregatedOutput ?? "", exit },
    { ...call, rawOutput: { exitCode, status: item.status } },
  ];
}

function describeTool(item: ThreadItem, context: ProjectionContext): Partial<ToolCall> | undefined {
  switch (item.type) {
    case "fileChange":
      return describeChanges(item.changes, context.cwd);
    case "mcpToolCall":
      return describeMcpCall(item);
    case "dynamicToolCall": {
      const name = item.namespace ? `${item.namespace}.${item.tool}` : item.tool;
      const content = shown((item.contentItems ?? []).map(dynamicContent));
      return { name, title: name, kind: "other", rawInput: item.arguments, content, ...context.describeTool?.(item) };
    }
    case "webSearch": {
      const page = item.action && "url" in item.action ? item.action.url : null;
      const title = page ? `Open ${page}` : `Search the web${item.query ? `: ${item.query}` : ""}`;
      const rawInput = { query: item.query, action: item.action };
      return { name: "web_search", title, kind: "fetch", rawInput, content: shown(searchResults(item.results)) };
    }
    case "imageView": {
      const title = `View ${displayPath(item.path, context.cwd)}`;
      const locations = [{ path: item.path }];
      return { name: "view_image", title, kind: "read", locations, content: shown([fileLink(item.path)]) };
    }
    case "imageGeneration":
      return describeImage(item);
    case "sleep":
      return { name: "sleep", title: `Wait ${item.durationMs / 1000} s`, kind: "other" };
    case "hookPrompt":
      return {
        title: "A hook addressed the model",
        kind: "other",
        content: shown(item.fragments.map(({ text }) => textBlock(text))),
      };
    case "enteredReviewMode":
      return { title: `Review: ${titleFrom(item.review) ?? "changes"}`, kind: "think" };
    case "collabAgentToolCall": {
      const reports = Object.values(item.agentsStates).flatMap((state) => state?.message ?? []);
      const content = [...shown([item.prompt ?? [], reports].flat().map(textBlock)), ...sessionsOf(item)];
      return { name: item.tool, title: COLLABORATION_TITLES[item.tool] ?? item.tool, kind: "other", content };
    }
    case "subAgentActivity": {
      // The subagent's own state already tells when it has finished.
      const action = COLLABORATION_TITLES[item.kind];
      return action ? { title: `${action} ${item.agentPath}`, kind: "other", content: sessionsOf(item) } : undefined;
    }
    default:
      return undefined;
  }
}

function describeMcpCall(item: ItemOf<"mcpToolCall">): Partial<ToolCall> {
  const { server, tool, result, error, appContext, mcpAppResourceUri, pluginId, readOnlyHint } = item;
  return {
    name: `mcp.${server}.${tool}`,
    title: `${server}: ${tool}`,
    kind: readOnlyHint ? "read" : "other",
    rawInput: { server, tool, arguments: item.arguments },
    rawOutput: result || error ? { result, error } : undefined,
    content: shown([...(result ? mcpContent(result) : []), ...(error ? [textBlock(error.message)] : [])]),
    _meta: {
      is_mcp_tool_call: true,
      codex: { mcpToolCall: { server, tool, appContext, mcpAppResourceUri, pluginId, readOnlyHint } },
    },
  };
}

function describeImage(item: ItemOf<"imageGeneration">): Partial<ToolCall> {
  const blocks: Content[] = item.revisedPrompt ? [textBlock(item.revisedPrompt)] : [];
  if ("result" in item && item.result) blocks.push({ type: "image", mimeType: "image/png", data: item.result });
  else if (item.savedPath) blocks.push(fileLink(item.savedPath));
  const locations = item.savedPath ? [{ path: item.savedPath }] : undefined;
  const rawOutput = item.failure ?? undefined;
  return { name: "imagegen", title: "Generate an image", kind: "other", content: shown(blocks), locations, rawOutput };
}

function statusOf(item: ThreadItem, isComplete: boolean): ToolStatus {
  if (!isComplete) return "in_progress";
  const status = "status" in item ? item.status : "completed";
  if (status === "interrupted" || status === "inProgress") return "cancelled";
  return status === "failed" || status === "declined" ? "failed" : "completed";
}

function shown(blocks: Content[]): NonNullable<ToolCall["content"]> {
  return blocks.map((content) => ({ type: "content", content }));
}

function sessionsOf(item: ThreadItem): NonNullable<ToolCall["content"]> {
  return subagentsOf(item).map((sessionId) => ({ type: "session", sessionId }));
}
