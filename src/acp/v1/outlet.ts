import { randomUUID } from "node:crypto";
import type * as v1 from "@agentclientprotocol/sdk/unstable";
import {
  isFinal,
  type Message,
  type Notice,
  type ToolCall,
  textBlock,
  textContent,
  type Update,
} from "../../session/updates.js";
import type { Outlet } from "../client.js";
import { translateAlike } from "../v2/outlet.js";
import { toState } from "../v2/shapes.js";
import type { Output } from "../wire/output.js";
import { toCommand, toConfigOption, toModes, toToolCall } from "./shapes.js";
import { type TerminalKey, V1Terminal } from "./terminal.js";

/** Past this many, updates are sent between prompts after all, which is better than losing them. */
const MAX_HELD_UPDATES = 10_000;

const CHUNK_UPDATES = {
  user: "user_message_chunk",
  agent: "agent_message_chunk",
  thought: "agent_thought_chunk",
} as const;
const chunk = (role: Message["role"]) => (messageId: string, text: string) => ({
  sessionUpdate: CHUNK_UPDATES[role],
  messageId,
  content: { type: "text", text },
});
const CHUNKS = { agent: chunk("agent"), thought: chunk("thought") };

/** Updates about the session rather than a turn, which a client takes at any time. */
const TIMELESS = new Set(["options", "commands", "title", "usage", "subagent"]);

export function terminalKeyOf({ _meta }: v1.ClientCapabilities): TerminalKey {
  return (["terminal_output", "terminal_output_delta"] as const).find((key) => _meta?.[key] === true);
}

/** Speaks v1, where text only appends and a turn's updates must fall between a prompt and its response. */
export class V1Outlet implements Outlet {
  #isWorking = false;
  #isReplaying = false;
  #held: Update[] = [];
  #modeId: string | undefined;
  #lastStreamedId: string | undefined;
  /** The last agent message of the latest turn. */
  #lastAnswerId: string | undefined;
  readonly #openCalls = new Set<string>();
  readonly #terminals = new Map<string, V1Terminal>();

  constructor(
    private readonly output: Output,
    private readonly sessionId: string,
    private readonly capabilities: v1.ClientCapabilities,
  ) {}

  send(update: Update): void {
    if (update.type === "state") {
      const wasWorking = this.#isWorking;
      this.#isWorking = update.state.state !== "idle";
      if (wasWorking !== this.#isWorking) this.flush();
    } else if (update.type === "replayStarted") {
      // The replay tells all of this afresh.
      this.close();
      this.#isReplaying = true;
    } else if (update.type === "replayEnded") {
      this.#isReplaying = false;
    } else if (this.#isWorking || this.#isReplaying || this.#mayGoBetweenPrompts(update)) {
      this.#translate(update);
    } else if (this.#held.push(update) > MAX_HELD_UPDATES) {
      this.flush();
    }
  }

  flush(): void {
    for (const update of this.#held.splice(0)) this.#translate(update);
    for (const id of this.#terminals.keys()) this.#showProgress(id);
  }

  close(): void {
    for (const terminal of this.#terminals.values()) terminal.stop();
    this.#terminals.clear();
    this.#openCalls.clear();
    this.#lastAnswerId = this.#lastStreamedId = undefined;
    this.#held = this.#held.filter(({ type }) => type === "notice");
  }

  #mayGoBetweenPrompts(update: Update): boolean {
    if (update.type === "notice") return Boolean(this.capabilities.session?.notices);
    // The terminal keeps its output until there is a turn to show it in.
    return TIMELESS.has(update.type) || (update.type === "append" && this.#terminals.has(update.id));
  }

  #translate(update: Update): void {
    const { session, plan } = this.capabilities;
    const answerBefore = this.#lastAnswerId;
    if (update.type === "append" && update.to === "agent") this.#lastAnswerId = update.id;
    else if (update.type === "message" && update.role === "agent") this.#lastAnswerId = update.id;
    else if (update.type === "cursor") this.#lastAnswerId = undefined;
    switch (update.type) {
      case "append":
        if (update.to === "terminal") return this.#terminals.get(update.id)?.append(update.text);
        this.#lastStreamedId = update.id;
        return this.output.append(this.sessionId, update.id, update.text, CHUNKS[update.to]);
      case "message":
        return this.#message(update);
      case "tool":
        return this.#toolCall(update);
      case "terminal":
        return this.#terminal(update.id).update(update);
      case "checklist":
        return this.#emit({ sessionUpdate: "plan", entries: update.entries as v1.PlanEntry[] });
      case "plan": {
        const { id, markdown: content } = update;
        if (plan) return this.#emit({ sessionUpdate: "plan_update", plan: { type: "markdown", planId: id, content } });
        if (update.isFinal) this.#message({ type: "message", role: "agent", id, content: [textBlock(content)] });
        return;
      }
      case "compaction":
        if (session?.compaction) break;
        return this.#toolCall({ ...update, type: "tool", title: "Compact the conversation", kind: "think" });
      case "notice":
        if (session?.notices) break;
        return this.#noticeAsTurnContent(update);
      case "cursor":
        if (!session?.cursors || !answerBefore) return;
        // A v1 client never learns the id of its own prompt, so the same place is named by the answer before it.
        return this.#emit({
          sessionUpdate: "cursor_update",
          cursorId: update.id,
          anchor: { type: "agent_message", messageId: answerBefore, position: "after" },
          capabilities: { fork: {} },
        });
      case "options": {
        const takesBooleans = Boolean(session?.configOptions?.boolean);
        const configOptions = update.options.map((option) => toConfigOption(option, takesBooleans));
        const currentModeId = toModes(update.options)?.currentModeId;
        this.#emit({ sessionUpdate: "config_option_update", configOptions });
        if (currentModeId && currentModeId !== this.#modeId)
          this.#emit({ sessionUpdate: "current_mode_update", currentModeId });
        this.#modeId = currentModeId;
        return;
      }
      case "commands":
        return this.#emit({
          sessionUpdate: "available_commands_update",
          availableCommands: update.commands.map(toCommand),
        });
      case "subagent": {
        const { background: _, ...state } = (update.state ? toState(update.state) : {}) as Record<string, unknown>;
        return this.output.update(this.sessionId, {
          ...translateAlike(update, this.sessionId),
          state: update.state && state,
        });
      }
      case "state":
      case "replayStarted":
      case "replayEnded":
        return;
    }
    this.output.update(this.sessionId, translateAlike(update, this.sessionId));
  }

  #message({ role, id, content }: Message): void {
    // The client has shown the prompt that it sent.
    if (role === "user" && !this.#isReplaying) return;
    // Streamed text cannot be replaced. A corrected answer follows it as a message of its own.
    const isCorrection = id === this.#lastStreamedId && !this.#isReplaying;
    if (isCorrection && role === "thought") return;
    const messageId = isCorrection ? `${id}:final` : id;
    for (const block of content as v1.ContentBlock[]) {
      this.#emit({ sessionUpdate: CHUNK_UPDATES[role], messageId, content: block });
    }
  }

  #toolCall(call: ToolCall): void {
    const { id, title = "Tool call" } = call;
    const fields = toToolCall(call, Boolean(this.capabilities.subagents));
    const terminal = this.#terminals.get(id);
    const isNew = !this.#openCalls.has(id);
    const hasEnded = isFinal(call.status);
    if (hasEnded) this.#openCalls.delete(id);
    else this.#openCalls.add(id);

    if (!terminal) {
      this.#emit(
        isNew ? { sessionUpdate: "tool_call", ...fields, title } : { sessionUpdate: "tool_call_update", ...fields },
      );
      return;
    }
    if (isNew) {
      this.#emit({
        sessionUpdate: "tool_call",
        ...fields,
        title,
        status: "in_progress",
        ...terminal.opening(call.kind),
      });
    }
    if (!hasEnded) return;
    this.#terminals.delete(id);
    const closing = terminal.closing();
    for (const part of closing) {
      const rest = part === closing.at(-1) ? fields : { toolCallId: id };
      this.#emit({ sessionUpdate: "tool_call_update", ...rest, ...part });
    }
  }

  #terminal(id: string): V1Terminal {
    const onProgress = () => this.#isWorking && this.#showProgress(id);
    const terminal = this.#terminals.get(id) ?? new V1Terminal(id, terminalKeyOf(this.capabilities), onProgress);
    this.#terminals.set(id, terminal);
    return terminal;
  }

  #showProgress(toolCallId: string): void {
    const fields = this.#terminals.get(toolCallId)?.progress();
    if (fields) this.#emit({ sessionUpdate: "tool_call_update", toolCallId, ...fields });
  }

  /** Never as an agent message, which would pass for the model's answer. */
  #noticeAsTurnContent({ severity, title, description }: Notice): void {
    const id = `notice:${randomUUID()}`;
    if (severity === "error") {
      const content = description ? [textContent(description)] : [];
      this.#toolCall({ type: "tool", id, title, kind: "other", status: "failed", content });
    } else if (severity === "warning") {
      const text = `Warning: ${title}${description ? ` (${description})` : ""}\n\n`;
      this.#message({ type: "message", role: "thought", id, content: [textBlock(text)] });
    }
  }

  #emit(update: v1.SessionUpdate): void {
    this.output.update(this.sessionId, update);
  }
}
