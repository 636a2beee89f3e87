import { randomUUID } from "node:crypto";
import type * as v1 from "@agentclientprotocol/sdk/unstable";
import { failureRow } from "../../session/projection/notices.js";
import {
  DIFF_CALL,
  isFinal,
  type Message,
  type Notice,
  type State,
  type ToolCall,
  textBlock,
  type Update,
} from "../../session/updates.js";
import type { Outlet } from "../client.js";
import type { ClientProfile } from "../client-profiles.js";
import { translateAlike } from "../v2/outlet.js";
import { toState } from "../v2/shapes.js";
import type { Output } from "../wire/output.js";
import { V1Answers } from "./answers.js";
import { callAsMarkdown } from "./call-markdown.js";
import { NoticeRows } from "./notice-rows.js";
import { toCommand, toConfigOption, toModes } from "./shapes.js";
import { type TerminalKey, V1Terminal } from "./terminal.js";
import { toToolCall } from "./tool-calls.js";

/** Past this many, updates are sent between prompts after all, which is better than losing them. */
const MAX_HELD_UPDATES = 10_000;

const CHUNK_UPDATES = {
  user: "user_message_chunk",
  agent: "agent_message_chunk",
  thought: "agent_thought_chunk",
} as const;
const thoughtChunk = (messageId: string, text: string) => ({
  sessionUpdate: CHUNK_UPDATES.thought,
  messageId,
  content: { type: "text", text },
});
/** Nothing tells when an editor has drawn the session that it has loaded, and a busy machine takes long. */
const REPEAT_COMMANDS_AFTER_MS = [1_000, 3_000, 10_000, 30_000];

/** Updates about the session rather than a turn, which a client takes at any time. */
const TIMELESS = new Set(["options", "commands", "title", "usage", "subagent"]);

interface OutletParts {
  output: Output;
  sessionId: string;
  cwd: string;
  capabilities: v1.ClientCapabilities;
  profile: ClientProfile;
  onClose(): void;
}

function terminalKeyOf({ _meta }: v1.ClientCapabilities): TerminalKey {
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
  /** A patch can be described anew just after it has ended. */
  #lastEndedId: string | undefined;
  /** The message that the client would add a chunk of the same role to. */
  #lastShown: Pick<Message, "role" | "id"> | undefined;
  readonly #openCalls = new Set<string>();
  readonly #terminals = new Map<string, V1Terminal>();
  readonly #answers: V1Answers;
  #noticeRows = new NoticeRows();
  /** Set from a replay until the end of the next turn, for a client that misses what comes while it loads. */
  #mayBeLoading = false;
  #commands: v1.SessionUpdate | undefined;
  #repeats: NodeJS.Timeout[] = [];

  constructor(private readonly parts: OutletParts) {
    this.#answers = new V1Answers(parts.output, parts.sessionId, parts.cwd, parts.profile);
  }

  send(update: Update): void {
    if (update.type === "state") {
      this.#changeState(update.state);
    } else if (update.type === "replayStarted") {
      // The replay tells all of this afresh.
      this.#forget();
      this.#isReplaying = true;
      this.#mayBeLoading = this.parts.profile.losesEarlyCommands;
    } else if (update.type === "replayEnded") {
      this.#answers.endTurn();
      this.#isReplaying = false;
      if (this.#mayBeLoading)
        this.#repeats = REPEAT_COMMANDS_AFTER_MS.map((delay) => setTimeout(() => this.#announceCommands(), delay));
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
    this.#forget();
    this.parts.onClose();
  }

  /** A client that draws a call's terminal draws nothing else of it. Returns the content that refers to the terminal. */
  explainInTerminal(toolCallId: string, text: string | undefined): v1.ToolCallContent[] {
    const terminal = this.#terminals.get(toolCallId);
    const fields = text && terminal?.remark(text);
    if (fields) this.#emit({ sessionUpdate: "tool_call_update", toolCallId, ...fields });
    return terminal?.referenceInApproval() ?? [];
  }

  #forget(): void {
    for (const terminal of this.#terminals.values()) terminal.stop();
    this.#terminals.clear();
    this.#openCalls.clear();
    this.#noticeRows = new NoticeRows();
    this.#answers.endTurn();
    for (const timer of this.#repeats) clearTimeout(timer);
    this.#lastAnswerId = this.#lastStreamedId = this.#lastEndedId = this.#lastShown = undefined;
    this.#held = this.#held.filter(({ type }) => type === "notice");
  }

  #changeState(state: State): void {
    const wasWorking = this.#isWorking;
    this.#isWorking = state.state !== "idle";
    if (wasWorking === this.#isWorking) return;
    this.flush();
    if (this.#isWorking) return;
    this.#answers.endTurn();
    this.#lastShown = undefined;
    if (state.stopReason === "error") this.#toolCall(failureRow(randomUUID(), state.error.message));
    if (this.#mayBeLoading) this.#announceCommands();
    this.#mayBeLoading = false;
  }

  #announceCommands(): void {
    if (this.#commands) this.#emit(this.#commands);
  }

  #mayGoBetweenPrompts(update: Update): boolean {
    if (update.type === "tool" || update.type === "terminal") return this.#streamsBetweenPrompts(update.id);
    if (update.type === "notice")
      return Boolean(this.parts.capabilities.session?.notices) || this.parts.profile.streamsBetweenPrompts;
    // The terminal keeps its output until there is a turn to show it in.
    return TIMELESS.has(update.type) || (update.type === "append" && this.#terminals.has(update.id));
  }

  #streamsBetweenPrompts(id: string): boolean {
    return this.parts.profile.streamsBetweenPrompts && this.#terminals.has(id);
  }

  #translate(update: Update): void {
    const { session, plan } = this.parts.capabilities;
    const answerBefore = this.#lastAnswerId;
    if (update.type === "append" && update.to === "agent") this.#lastAnswerId = update.id;
    else if (update.type === "message" && update.role === "agent") this.#lastAnswerId = update.id;
    else if (update.type === "cursor") this.#lastAnswerId = undefined;
    switch (update.type) {
      case "append":
        if (update.to === "terminal") return this.#terminals.get(update.id)?.append(update.text);
        this.#lastStreamedId = update.id;
        this.#keepApart(update.to, update.id);
        if (update.to === "agent") return this.#answers.append(update.id, update.text, update.phase);
        this.#answers.flush();
        return this.parts.output.append(this.parts.sessionId, update.id, update.text, thoughtChunk);
      case "message":
        return this.#message(update);
      case "tool":
        if (update.name !== DIFF_CALL || !this.parts.profile.hidesFinishedDiffs) return this.#toolCall(update);
        return this.#message({
          ...update,
          type: "message",
          role: "agent",
          content: [textBlock(callAsMarkdown(update))],
        });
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
        return this.#noticeRow(update);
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
      case "commands": {
        const availableCommands = update.commands.map(toCommand);
        this.#commands = { sessionUpdate: "available_commands_update", availableCommands };
        return this.#announceCommands();
      }
      case "subagent": {
        const { background: _, ...state } = (update.state ? toState(update.state) : {}) as Record<string, unknown>;
        return this.parts.output.update(this.parts.sessionId, {
          ...translateAlike(update, this.parts.sessionId),
          state: update.state && state,
        });
      }
      case "state":
      case "replayStarted":
      case "replayEnded":
        return;
    }
    this.parts.output.update(this.parts.sessionId, translateAlike(update, this.parts.sessionId));
  }

  #message({ role, id, content, phase, isFromOthers }: Message): void {
    // The client has shown the prompt that it sent.
    if (role === "user" && !this.#isReplaying && !isFromOthers) return;
    if (role === "user") this.#answers.endTurn();
    // Streamed text cannot be replaced. A corrected answer follows it as a message of its own.
    const isCorrection = id === this.#lastStreamedId && !this.#isReplaying;
    if (isCorrection && role === "thought") return;
    const messageId = isCorrection ? `${id}:final` : id;
    this.#keepApart(role, messageId);
    for (const block of content as v1.ContentBlock[]) {
      if (role === "agent" && block.type === "text") this.#answers.sendWhole(messageId, block.text, phase);
      else this.#emit({ sessionUpdate: CHUNK_UPDATES[role], messageId, content: block });
    }
  }

  /** Few clients look at a message's id, so two thoughts or two prompts in a row need a break. Answers have their own. */
  #keepApart(role: Message["role"], id: string): void {
    const before = this.#lastShown;
    if (before?.id === id) return;
    this.#lastShown = { role, id };
    if (before?.role !== role || role === "agent") return;
    this.#emit({ sessionUpdate: CHUNK_UPDATES[role], messageId: id, content: { type: "text", text: "\n\n" } });
  }

  #toolCall(call: ToolCall, isNew = !this.#openCalls.has(call.id) && call.id !== this.#lastEndedId): void {
    const { id } = call;
    const fields = toToolCall(call, this.parts.profile, Boolean(this.parts.capabilities.subagents));
    const { title = "Tool call" } = fields;
    const terminal = this.#terminals.get(id);
    this.#answers.flush();
    if (isNew) this.#lastShown = undefined;
    const hasEnded = isFinal(call.status);
    if (hasEnded) this.#lastEndedId = id;
    if (hasEnded) this.#openCalls.delete(id);
    else this.#openCalls.add(id);

    if (!terminal) {
      this.#emit(
        isNew ? { sessionUpdate: "tool_call", ...fields, title } : { sessionUpdate: "tool_call_update", ...fields },
      );
      if (isNew && hasEnded && this.parts.profile.endsCallsByUpdateOnly) {
        this.#emit({ sessionUpdate: "tool_call_update", toolCallId: id, status: fields.status });
      }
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
    const onProgress = () => (this.#isWorking || this.#streamsBetweenPrompts(id)) && this.#showProgress(id);
    const key = terminalKeyOf(this.parts.capabilities);
    const terminal = this.#terminals.get(id) ?? new V1Terminal(id, key, onProgress, this.#mayBeLoading);
    this.#terminals.set(id, terminal);
    return terminal;
  }

  #showProgress(toolCallId: string): void {
    const fields = this.#terminals.get(toolCallId)?.progress();
    if (fields) this.#emit({ sessionUpdate: "tool_call_update", toolCallId, ...fields });
  }

  #noticeRow(notice: Notice): void {
    const shown = this.#noticeRows.rowFor(notice);
    if (shown) this.#toolCall(shown.row, shown.isNew);
  }

  #emit(update: v1.SessionUpdate): void {
    this.parts.output.update(this.parts.sessionId, update);
  }
}
