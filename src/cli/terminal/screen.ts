import type { WriteStream } from "node:tty";
import { styleText } from "node:util";
import type * as acp from "@agentclientprotocol/sdk/experimental/v2/unstable";
import { printable, visible } from "../../base/printable.js";

type Style = "bold" | "dim" | "red" | "green" | "yellow" | "cyan";
type Update<Kind extends string> = Extract<acp.SessionUpdate, { sessionUpdate: Kind }>;

const STEP_MARKS: Record<string, string> = { completed: "[x]", in_progress: "[>]" };
const DIFF_STYLES: Record<string, Style> = { "+": "green", "-": "red", "@": "cyan" };

/** Shows a session on a terminal. The answer goes to one stream and all else to another, so the answer can be piped. */
export class Screen {
  /** The stream whose last line is unfinished, and the item that it belongs to. */
  #openLine: WriteStream | undefined;
  #currentItem: string | undefined;
  readonly #titled = new Set<string>();
  readonly #shownOutput = new Map<string, string>();

  constructor(
    private readonly answers: WriteStream,
    private readonly activity: WriteStream,
  ) {}

  /** Of a subagent, only the tool calls are shown. */
  show(update: acp.SessionUpdate, isOwn: boolean): void {
    const kind = update.sessionUpdate;
    if (kind === "tool_call_update") this.#toolCall(update as Update<"tool_call_update">);
    else if (kind === "terminal_update") this.#terminal(update as Update<"terminal_update">);
    else if (kind === "terminal_output_chunk") {
      const { terminalId, data } = update as Update<"terminal_output_chunk">;
      this.#append(this.activity, terminalId, decode(data), "dim");
    } else if (kind === "notice") {
      const { severity, title, description } = update as Update<"notice">;
      if (severity !== "info") this.line(`! ${title}${description ? `: ${description}` : ""}`, "yellow");
    } else if (isOwn) this.#showOwn(update);
  }

  /** What is to be approved is shown in full, control characters included. */
  showRequest({ title, description, subject }: acp.RequestPermissionRequest): void {
    const input = (subject as acp.ToolCallPermissionSubject | undefined)?.toolCall?.rawInput as
      | Record<string, unknown>
      | undefined;
    this.line(`? ${title}`, "yellow");
    if (input)
      this.line(`  ${typeof input.command === "string" ? `$ ${input.command}` : JSON.stringify(input)}`, "bold");
    if (description && description !== title) this.line(description.replace(/^(?=.)/gm, "  "));
  }

  line(text: string, style?: Style): void {
    this.endLine();
    this.#write(this.activity, `${visible(text)}\n`, style);
  }

  /** A whole message that is not the answer. */
  remark(text: string): void {
    this.#whole(this.activity, text);
  }

  answer(text: string): void {
    this.#whole(this.answers, text);
  }

  endLine(): void {
    this.#openLine?.write("\n");
    this.#openLine = this.#currentItem = undefined;
  }

  #whole(stream: WriteStream, text: string): void {
    this.endLine();
    this.#write(stream, printable(text), undefined);
    this.endLine();
  }

  #showOwn(update: acp.SessionUpdate): void {
    const kind = update.sessionUpdate;
    if (kind === "plan_update") {
      const { plan } = update as Update<"plan_update">;
      const steps = plan.type === "items" ? (plan as acp.PlanItems).entries : [];
      for (const { status, content } of steps) this.line(`${STEP_MARKS[status] ?? "[ ]"} ${content}`, "cyan");
      if (plan.type === "markdown") this.#replaceText(this.answers, plan.planId, (plan as acp.PlanMarkdown).content);
    } else if (/^(user|agent)_(message|thought)/.test(kind)) {
      const { messageId, content } = update as acp.ContentChunk | acp.AgentMessage;
      const text = [content ?? []]
        .flat()
        .map((block) => (block as acp.TextContent).text ?? `[${block.type}]`)
        .join("");
      if (kind === "user_message") this.line(`> ${text}`, "bold");
      else {
        const [stream, style] = kind.startsWith("agent_thought") ? [this.activity, "dim" as const] : [this.answers];
        // A whole message may repeat what its chunks have shown.
        if (kind.endsWith("_chunk")) this.#append(stream, messageId, text, style);
        else this.#replaceText(stream, messageId, text, style);
      }
    }
  }

  #toolCall({ toolCallId: id, title, status, content }: acp.ToolCallUpdate): void {
    if (title && !this.#titled.has(id)) {
      this.#titled.add(id);
      const isCommand = content?.some(({ type }) => type === "terminal");
      if (!isCommand) this.line(`• ${title}`, "bold");
      for (const part of content ?? []) if (part.type === "diff") this.#diff((part as acp.Diff).patch?.text ?? "");
    }
    if (status === "failed" || status === "cancelled") this.line(`  ${status}`, "red");
  }

  #diff(patch: string): void {
    const files = patch.split(/^(?=diff --git )/m);
    for (const file of files) {
      const [header = "", ...hunks] = file.split(/^(?=@@ )/m);
      if (files.length > 1) this.line(`  ${header.slice(0, header.indexOf("\n"))}`, "dim");
      for (const line of hunks.join("").split(/\r?\n/).slice(0, -1)) this.line(`  ${line}`, DIFF_STYLES[line[0] ?? ""]);
    }
  }

  #terminal({ terminalId: id, command, output, exitStatus }: acp.TerminalUpdate): void {
    if (!this.#shownOutput.has(id)) {
      this.line(`$ ${command}`, "bold");
      this.#shownOutput.set(id, "");
    }
    if (output) this.#replaceText(this.activity, id, decode(output.data), "dim");
    if (exitStatus) this.#shownOutput.delete(id);
  }

  #append(stream: WriteStream, id: string, text: string, style?: Style): void {
    this.#shownOutput.set(id, (this.#shownOutput.get(id) ?? "") + text);
    this.#stream(stream, id, text, style);
  }

  /** Printed text cannot be replaced, so what is new is added, or else all of it is printed again. */
  #replaceText(stream: WriteStream, id: string, text: string, style?: Style): void {
    const shown = this.#shownOutput.get(id) ?? "";
    if (!text.startsWith(shown)) this.line("  (in full:)", "dim");
    this.#shownOutput.set(id, text);
    this.#stream(stream, id, text.startsWith(shown) ? text.slice(shown.length) : text, style);
  }

  #stream(stream: WriteStream, id: string, text: string, style?: Style): void {
    if (!text) return;
    if (id !== this.#currentItem) this.endLine();
    this.#currentItem = id;
    this.#write(stream, printable(text), style);
  }

  #write(stream: WriteStream, text: string, style: Style | undefined): void {
    if (!text) return;
    const isStyled = style && stream.isTTY && stream.hasColors();
    stream.write(isStyled ? text.replace(/.+/g, (line) => styleText(style, line, { validateStream: false })) : text);
    this.#openLine = text.endsWith("\n") ? undefined : stream;
  }
}

function decode(base64: string): string {
  return Buffer.from(base64, "base64").toString();
}
