import { randomUUID } from "node:crypto";
import type * as acp from "@agentclientprotocol/sdk/experimental/v2/unstable";
import { messageOf } from "../../base/errors.js";
import { type CodexEvent, threadIdOf } from "../../codex/events.js";
import type { ThreadItem } from "../../codex/generated/protocol.js";
import { terminateCommands } from "../../codex/thread/stopping.js";
import type { Thread } from "../../codex/thread/thread.js";
import type { Context } from "../context.js";
import { internalError, invalidParams, quote } from "../errors.js";
import { turnMetadata } from "../extensions/metadata.js";
import { Interactions } from "../interactions/interactions.js";
import type { McpServers } from "../mcp/servers.js";
import { ServerStartup } from "../mcp/startup.js";
import type { SessionOptions } from "../options/session-options.js";
import { subagentsOf } from "../projection/items.js";
import { titleFrom } from "../projection/messages.js";
import { notice } from "../projection/notices.js";
import type { Command, ToolCall } from "../update.js";
import { catchUpOnBackground, catchUpOnSubagent, catchUpOnTurns } from "./catching-up.js";
import { Conversation } from "./conversation.js";
import { describeEditorTool } from "./editor-files.js";
import { Foreground } from "./foreground.js";
import { Goal } from "./goal.js";
import { latestItemsOf } from "./history.js";
import { IdempotencyKeys } from "./idempotency.js";
import { Inbox } from "./inbox.js";
import type { Outcome } from "./outcome.js";
import { Prompt } from "./prompt.js";
import { textInput } from "./prompt-input.js";
import type { SessionRecord } from "./records.js";
import { replay } from "./replay.js";
import { listSkills, type Skill, skillInput } from "./skills.js";
import { availableCommands, taskOf } from "./slash-commands.js";
import { tellNotStopped, untilStopped, withdrawRights } from "./stopping.js";
import { Subagents } from "./subagents.js";
import type { ThreadParams } from "./thread-params.js";
import { normalizeTitle, titleOf } from "./title.js";

interface SessionParts {
  context: Context;
  thread: Thread;
  options: SessionOptions;
  skills: Skill[];
  mcp: McpServers;
  record: SessionRecord;
  store(change: SessionRecord): Promise<void>;
  /** What the thread was loaded with, apart from the client's MCP servers. */
  base: ThreadParams;
}

export interface PromptRequest {
  prompt: acp.ContentBlock[];
  idempotencyKey?: string | null;
  _meta?: Record<string, unknown> | null;
}

/** One open ACP session: a Codex thread, its subagents, and all that is pending for them. */
export class Session {
  readonly id: string;
  readonly context: Context;
  readonly thread: Thread;
  readonly options: SessionOptions;
  readonly inbox: Inbox;
  readonly conversation: Conversation;
  readonly subagents: Subagents;
  readonly servers: ServerStartup;
  readonly foreground: Foreground;
  readonly interactions: Interactions;
  readonly goal: Goal;
  readonly keys: IdempotencyKeys;
  #title: string | null;

  constructor(readonly parts: SessionParts) {
    const { context, thread, options } = parts;
    const { codex, client, log, flags } = context;
    const { editorFiles } = flags;
    const { cwd } = thread.settings;
    this.id = thread.id;
    this.context = context;
    this.thread = thread;
    this.options = options;
    this.#title = titleOf(thread.info);
    this.inbox = new Inbox({
      onError: (error) => log.write("error", `An event of session ${this.id} failed: ${messageOf(error)}`),
      // Only a replay to a client that has stopped reading holds the inbox for long.
      onBacklog: () => codex.pauseUntil(client.written()),
    });
    this.subagents = new Subagents(context, () => this.conversation);
    this.conversation = new Conversation({
      threadId: this.id,
      placement: { sessionId: this.id, outlet: client.outlet(this.id) },
      projection: { cwd, describeTool: editorFiles && ((item) => describeEditorTool(editorFiles, cwd, item)) },
      subagents: this.subagents,
      log,
    });
    this.servers = new ServerStartup({
      codex,
      threadId: this.id,
      names: () => parts.mcp.names,
      caughtUp: () => this.inbox.caughtUp(),
    });
    this.foreground = new Foreground({
      thread,
      conversation: this.conversation,
      servers: this.servers,
      stopCompanions: (turnId, interrupted) => this.#stopCompanions(turnId, interrupted),
      latestItems: (withinMs) => latestItemsOf(codex, this.id, withinMs),
    });
    this.interactions = new Interactions(context, {
      id: this.id,
      stop: (conversation) => void this.cancel(conversation.threadId),
      isClientsServer: (name) => parts.mcp.names.includes(name),
      reply: (text) => this.foreground.submit(new Prompt(randomUUID(), { type: "turn", input: [textInput(text)] })),
    });
    this.goal = new Goal(codex, thread, () =>
      this.conversation.notify(notice("warning", "This session's goal is paused", "Send /goal resume to go on.")),
    );
    this.keys = new IdempotencyKeys(codex, this.id, thread.info.ephemeral, parts);
    options.onChange = (list) => this.conversation.send({ type: "options", options: list });
    options.onNarrowed = () => withdrawRights(this);
  }

  get skills(): Skill[] {
    return this.parts.skills;
  }

  get commands(): Command[] {
    return availableCommands(this.skills);
  }

  get asksBeforeEdits(): boolean {
    return this.parts.record.editorMode !== "workspace-write" || this.thread.settings.approvalPolicy === "untrusted";
  }

  conversationOf(threadId: string): Conversation | undefined {
    return threadId === this.id ? this.conversation : this.subagents.get(threadId)?.conversation;
  }

  prompt({ prompt: blocks, idempotencyKey, _meta }: PromptRequest): Prompt {
    this.context.signIn.providers.require(this.thread.settings.modelProvider);
    const options = turnMetadata(this.context, _meta);
    const task = taskOf(blocks, this, {
      model: this.thread.settings.model,
      // Codex drops audio for a model that it does not list.
      modalities: this.options.model?.inputModalities ?? ["text", "image"],
      skill: (name) => skillInput(this.skills, name),
    });
    if (options && task.type === "local") throw invalidParams("A slash command takes no _meta.codex.turn.");
    if (task.type === "turn") task.options = options;
    const messageId = idempotencyKey ? this.keys.messageIdFor(idempotencyKey) : randomUUID();
    // Otherwise the command would wait for the very goal that it is to end.
    if (task.type === "local" && task.endsGoal && !this.keys.knowsCommand(messageId))
      this.goal.withdraw().catch((error) => tellNotStopped(this, error));
    if (idempotencyKey) return this.keys.submit(messageId, task, this.foreground);
    const prompt = new Prompt(messageId, task);
    this.foreground.submit(prompt);
    return prompt;
  }

  /** Cancels the session's own work, or a subagent's. */
  async cancel(threadId: string): Promise<void> {
    const subagent = this.subagents.get(threadId);
    const stopped = subagent ? this.subagents.stop(subagent) : untilStopped(this, this.foreground.cancel());
    await stopped.catch((error) => tellNotStopped(this, error));
  }

  async cancelTerminal(threadId: string, terminalId: string): Promise<void> {
    if (!this.conversationOf(threadId)?.timeline.backgroundCommands.includes(terminalId)) {
      throw invalidParams(`No command is running in the background in the terminal ${quote(terminalId)}.`);
    }
    const { codex } = this.context;
    await terminateCommands(codex.request.bind(codex), threadId, (itemId) => itemId === terminalId);
  }

  async setTitle(title: string): Promise<string> {
    const name = normalizeTitle(title);
    await this.context.codex.request("thread/name/set", { threadId: this.id, name });
    this.#retitle(name);
    return name;
  }

  async approveEdit(call: ToolCall, threadId: string, signal: AbortSignal): Promise<boolean> {
    await this.inbox.caughtUp();
    return this.interactions.approveEdit(this.conversationOf(threadId) ?? this.conversation, call, signal);
  }

  /** Tells a client that resumes where things stand, after the history if it wants that. */
  async recap(withHistory: boolean): Promise<void> {
    const conversations = () => [this.conversation, ...this.subagents.all().map(({ conversation }) => conversation)];
    const recapped = (async () => {
      if (withHistory) await replay(this.context, this.conversation, this.subagents);
      else await this.subagents.announceAll();
      // A client that can only append would show the running items twice.
      if (withHistory || this.context.client.features.upserts)
        for (const { timeline } of conversations()) timeline.reannounce();
    })();
    this.inbox.holdUntil(recapped);
    await this.foreground.after(recapped);
    await this.inbox.caughtUp();
    if (this.#title) this.conversation.send({ type: "title", title: this.#title });
    for (const conversation of conversations().reverse()) conversation.report({ always: true });
  }

  /** Handles one of Codex's events. It must come through the inbox. */
  handle(event: CodexEvent): void {
    if (event.method === "item/started" || event.method === "item/completed") {
      // The client must know a subagent before any update names it.
      const unknown = subagentsOf(event.params.item).filter((id) => !this.conversationOf(id));
      if (unknown.length > 0) {
        const verified = Promise.allSettled(unknown.map((id) => this.subagents.verify(id)));
        this.inbox.holdUntil(verified, () => this.#dispatch(event));
        return;
      }
    } else if (event.method === "thread/closed" && this.context.isRemote) {
      // Around a reconnect, this can be the only news of a turn that has ended well.
      const subagent = this.subagents.get(event.params.threadId);
      if (subagent?.turn) {
        this.inbox.holdUntil(catchUpOnSubagent(this, subagent), () => this.#dispatch(event));
        return;
      }
    }
    this.#dispatch(event);
  }

  /** Stops all work, says so, and frees the thread for other processes. */
  async close(): Promise<void> {
    try {
      await untilStopped(this, this.foreground.cancel());
      for (const { conversation } of this.subagents.all()) conversation.withdrawQuestions();
      await this.thread.close();
    } finally {
      await this.inbox.caughtUp();
      this.#endAll({ stopReason: "cancelled" });
      this.subagents.close();
      this.conversation.close();
      for (const [id, owner] of this.context.eventStreams) if (owner === this.id) this.context.eventStreams.delete(id);
      await this.parts.mcp.close();
    }
  }

  #dispatch(event: CodexEvent): void {
    const subagent = this.subagents.get(threadIdOf(event) ?? "");
    if (subagent) return this.subagents.observe(subagent, event);
    this.conversation.observe(event);
    const { method, params } = event;
    switch (method) {
      case "item/agentMessage/delta":
        return;
      case "item/completed":
        this.#completed(params.item);
        break;
      case "thread/settings/updated":
      case "sdk/reconnectSucceeded":
        this.options.sync().catch((error) => this.conversation.notify(notice("error", messageOf(error))));
        break;
      case "thread/name/updated":
        this.#retitle(params.threadName ?? null);
        break;
      case "skills/changed":
        this.#refreshSkills().catch(() => {});
        break;
      case "thread/closed":
        // The backfill is about to tell how the work ended during the outage.
        if (this.conversation.state.state === "unknown") break;
        this.conversation.timeline.endAll("cancelled");
        this.conversation.report();
        break;
      case "sdk/connectionLost":
        this.#connectionLost(params.message);
        break;
      case "sdk/reconnectFailed":
        // The attempt may have got far enough to show the work as running again.
        if (this.context.isRemote) this.#loseSight();
        break;
      case "sdk/sessionBackfilled":
        if (this.context.isRemote) catchUpOnTurns(this, params.turns);
        break;
      case "sdk/sessionRecovered":
        if (this.context.isRemote) catchUpOnBackground(this);
        break;
    }
    this.servers.observe(event);
    this.goal.observe(event);
    this.foreground.observe(event);
  }

  #completed(item: ThreadItem): void {
    if (item.type === "agentMessage" && item.questions)
      this.interactions.askAsynchronously(this.conversation, item.questions, this.foreground.workDone);
    if (item.type !== "userMessage" || this.#title) return;
    this.#retitle(titleFrom(item.content.find((part) => part.type === "text")?.text ?? ""));
  }

  #retitle(title: string | null): void {
    if (title !== this.#title) this.conversation.send({ type: "title", title });
    this.#title = title;
  }

  async #refreshSkills(): Promise<void> {
    const skills = await listSkills(this.context.codex, this.thread.settings.cwd);
    if (JSON.stringify(skills) === JSON.stringify(this.skills)) return;
    this.parts.skills = skills;
    this.conversation.send({ type: "commands", commands: this.commands });
  }

  #connectionLost(message: string): void {
    this.keys.forget();
    if (this.context.isRemote) this.#loseSight();
    else this.#endAll({ stopReason: "error", error: internalError(message) });
  }

  #loseSight(): void {
    this.conversation.loseSight();
    for (const { conversation } of this.subagents.all()) conversation.loseSight();
  }

  #endAll(outcome: Outcome): void {
    this.subagents.endAll(outcome);
    this.conversation.timeline.endAll(outcome.stopReason === "error" ? "failed" : "cancelled");
    this.conversation.report();
  }

  async #stopCompanions(turnId: string | undefined, interrupted: Promise<void>): Promise<void> {
    const stopped = interrupted.catch((error) => tellNotStopped(this, error)).then(() => this.inbox.caughtUp());
    await Promise.allSettled([this.goal.pause(), this.subagents.seeOff(turnId, stopped)]);
  }
}
