const FINAL = ["completed", "failed", "cancelled"];
const ROLES = {
  user_message: "user",
  agent_message: "agent",
  agent_thought: "thought",
  session_message: "instruction",
};

const decode = (data) => Buffer.from(data, "base64").toString();
const textOf = (blocks) => blocks.map((block) => block.text ?? "").join("");

/** What a client would show for one session, in either version. It also checks the rules that no schema can. */
export class View {
  updates = [];
  /** Kept apart from `updates`, since no client shows them. */
  threadStatuses = [];
  messages = new Map();
  tools = new Map();
  terminals = new Map();
  subagents = new Map();
  state = { state: "idle" };

  constructor(
    private version,
    private complain,
  ) {}

  texts(role) {
    const messages = [...this.messages.values()].filter((message) => message.role === role);
    return messages.map(({ content }) => textOf(content)).filter(Boolean);
  }

  get answer() {
    return this.texts("agent").join("|");
  }

  get toolList() {
    return [...this.tools.values()].filter(({ toolCallId }) => !toolCallId.startsWith("notice:"));
  }

  /** The tool calls that only tell the user something. */
  get rows() {
    return [...this.tools.values()].filter(({ toolCallId }) => toolCallId.startsWith("notice:"));
  }

  of(kind) {
    return this.updates.filter(({ sessionUpdate }) => sessionUpdate === kind);
  }

  /** A tool call's output, however this client gets it. */
  outputOf(tool) {
    const terminal = tool.content?.find(({ type }) => type === "terminal");
    if (terminal) return this.terminals.get(terminal.terminalId).output;
    return textOf((tool.content ?? []).flatMap((part) => part.content ?? []));
  }

  /** Everything that the user is told outside the model's answer. */
  get warnings() {
    const notices = this.of("notice").map(({ title, description }) => `${title} ${description}`);
    return [...notices, ...this.rows.map((tool) => `${tool.title} ${this.outputOf(tool)}`)].join("\n");
  }

  apply(update) {
    if (update._meta?.codex?.threadStatus) return void this.threadStatuses.push(update._meta.codex.threadStatus);
    this.updates.push(update);
    const kind = update.sessionUpdate;
    const role = ROLES[kind.replace(/_chunk$/, "")];
    if (role) this.#message(role, update, kind.endsWith("_chunk"));
    else if (kind === "tool_call" || kind === "tool_call_update") this.toolCall(update, kind === "tool_call");
    else if (kind === "state_update") this.#state(update);
    else if (kind === "subagent_update")
      this.subagents.set(update.sessionId, { ...this.subagents.get(update.sessionId), ...update });
    else if (kind === "cursor_update" && !this.messages.has(update.anchor.messageId))
      this.complain("a cursor has no anchor");
    else if (kind === "terminal_output_chunk") this.#output(update.terminalId, decode(update.data));
    else if (kind === "terminal_update") {
      const terminal = { output: "", ...this.terminals.get(update.terminalId) };
      this.terminals.set(update.terminalId, {
        ...terminal,
        ...update,
        output: update.output ? decode(update.output.data) : terminal.output,
      });
    }
  }

  toolCall(update, opens = false) {
    const before = this.tools.get(update.toolCallId);
    if (!before && !update.title) this.complain("a tool call has no title");
    if (!before && this.version === 1 && !opens) this.complain("a tool call did not open with tool_call");
    if (FINAL.includes(before?.status) && update.status && update.status !== before.status) {
      this.complain("a tool call left its final status");
    }
    if (before?.status && before.status !== "pending" && update.status === "pending")
      this.complain("a tool call returned to pending");
    const { terminal_info, terminal_output, terminal_output_delta, terminal_exit } = update._meta ?? {};
    if (terminal_info) this.terminals.set(terminal_info.terminal_id, { output: "" });
    for (const chunk of [terminal_output, terminal_output_delta])
      if (chunk) this.#output(chunk.terminal_id, chunk.data);
    if (terminal_exit) this.terminals.get(terminal_exit.terminal_id).exitStatus = { exitCode: terminal_exit.exit_code };
    this.tools.set(update.toolCallId, { ...before, ...update, _meta: { ...before?._meta, ...update._meta } });
  }

  #output(terminalId, text) {
    const terminal = this.terminals.get(terminalId);
    if (!terminal || terminal.exitStatus) this.complain("output for a terminal that is not running");
    else terminal.output += text;
  }

  #message(role, { messageId, content }, isChunk) {
    if (this.state.state === "requires_action" && role === "agent")
      this.complain("a message came while action was required");
    const message = this.messages.get(messageId) ?? { role, messageId, content: [] };
    // In v1 a break keeps a message apart from the one before.
    const isBreak = this.version === 1 && !this.messages.has(messageId) && content.text === "\n\n";
    if (isChunk) message.content.push(...(isBreak ? [] : [content]));
    else message.content = [...content];
    this.messages.set(messageId, message);
  }

  #state(state) {
    if (state.stopReason && this.state.state === "idle") this.complain("an idle ended work that never began");
    if (state.state === "idle" && this.state.state !== "idle" && !state.stopReason)
      this.complain("work ended without a reason");
    this.state = state;
    const listed = state.background.map(({ terminalId }) => terminalId);
    for (const { terminalId, sessionId } of state.background) {
      if (!this.terminals.has(terminalId) && !this.subagents.has(sessionId))
        this.complain("background work was never announced");
    }
    if (state.state !== "idle") return;
    const open = this.toolList.filter(
      ({ status, toolCallId }) => !FINAL.includes(status) && !listed.includes(toolCallId),
    );
    if (open.length > 0) this.complain(`tool calls are open at idle: ${open.map(({ title }) => title)}`);
  }
}
