import type * as v1 from "@agentclientprotocol/sdk/unstable";
import { fenced } from "../../session/projection/messages.js";
import type { Terminal } from "../../session/updates.js";

/**
 * Codex's deltas often miss a command's first bytes, and a v1 terminal can only append. Most commands end within
 * this time, and are then sent once, whole.
 */
const FIRST_OUTPUT_DELAY_MS = 2_000;
const OUTPUT_INTERVAL_MS = 250;
/** Text content is replaced, not appended to, so while the command runs it shows only the end. */
const PROGRESS_CHARS = 8 * 1024;
const MAX_UNSENT_CHARS = 4 * 1024 * 1024;
/** Clears a terminal, so that output which began with a gap can be written again. */
const RESET_TERMINAL = "\u001bc";
const [ITALIC, PLAIN] = ["\u001b[3m", "\u001b[0m"];

/** The `_meta` key under which the client takes terminal output. Without one, it gets text content. */
export type TerminalKey = "terminal_output" | "terminal_output_delta" | undefined;

type Fields = Pick<v1.ToolCall, "content" | "_meta">;

/** A command's output, as the fields of its v1 tool call. */
export class V1Terminal {
  /** For a terminal, what is unsent. For text content, everything. */
  #text = "";
  #hasNews = false;
  #hasSent = false;
  #wasCut = false;
  #cwd: string | undefined;
  #exitCode: number | null = null;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly id: string,
    private key: TerminalKey,
    private readonly onProgress: () => void,
    /** The client may keep it folded away, as Zed does with those that come while it loads a session. */
    private readonly isFolded: boolean,
  ) {}

  update({ cwd, output, exit }: Terminal): void {
    this.#cwd ??= cwd;
    if (exit) this.#exitCode = exit.code;
    if (output === undefined) return;
    this.#text = "";
    this.#wasCut = false;
    this.append(this.key && this.#hasSent ? RESET_TERMINAL + output : output);
  }

  append(text: string): void {
    this.#text += text;
    this.#hasNews ||= text !== "";
    if (this.#text.length > 2 * MAX_UNSENT_CHARS) {
      if (this.key) this.onProgress();
      // Still there if it could not be sent.
      this.#wasCut ||= this.#text !== "";
      this.#text = this.#text.slice(-MAX_UNSENT_CHARS);
    }
    const fire = () => {
      this.#timer = undefined;
      this.onProgress();
    };
    this.#timer ??= setTimeout(fire, this.key && !this.#hasSent ? FIRST_OUTPUT_DELAY_MS : OUTPUT_INTERVAL_MS);
  }

  opening(kind: string | undefined): Fields {
    // A terminal would make a large card of what is a compact row.
    if (kind === "read" || kind === "search") this.key = undefined;
    if (!this.key) return {};
    const _meta = { terminal_info: { terminal_id: this.id, cwd: this.#cwd } };
    return { content: this.reference(), _meta };
  }

  reference(): v1.ToolCallContent[] {
    return this.key ? [{ type: "terminal", terminalId: this.id }] : [];
  }

  /** A folded terminal would hide the approval's reason, so it is left out until it has output. */
  referenceInApproval(): v1.ToolCallContent[] {
    return this.isFolded ? [] : this.reference();
  }

  /** Writes a remark of ours above the output. Its text cannot move the cursor or hide itself. */
  remark(text: string): Fields | undefined {
    const lines = text.split(/\n+/).map((line) => line.replace(/\p{Cc}/gu, " "));
    const data = `${ITALIC}${lines.join("\r\n")}${PLAIN}\r\n`;
    return this.key && { _meta: { [this.key]: { terminal_id: this.id, data } } };
  }

  /** The output that has come since the last call, if any. */
  progress(): Fields | undefined {
    if (!this.#hasNews) return undefined;
    this.#hasNews = false;
    if (!this.key) return { content: asText(this.#text.slice(-PROGRESS_CHARS)) };
    const data = this.#everything();
    this.#text = "";
    this.#hasSent = true;
    this.#wasCut = false;
    const _meta = { [this.key]: { terminal_id: this.id, data } };
    return this.isFolded ? { _meta, content: this.reference() } : { _meta };
  }

  /** The updates that end the call. The last one is to carry its status. */
  closing(): Fields[] {
    this.stop();
    if (!this.key) return [{ content: asText(this.#everything()) }];
    const rest = this.progress();
    const _meta = { terminal_exit: { terminal_id: this.id, exit_code: this.#exitCode, signal: null } };
    return [...(rest ? [rest] : []), { content: this.reference(), _meta }];
  }

  stop(): void {
    clearTimeout(this.#timer);
  }

  #everything(): string {
    return this.#wasCut ? `[Earlier output is left out.]\n${this.#text}` : this.#text;
  }
}

function asText(output: string): v1.ToolCallContent[] {
  return output ? [{ type: "content", content: { type: "text", text: fenced(output) } }] : [];
}
