import { createHash } from "node:crypto";
import type { CodexClient } from "../backend.js";
import type { Foreground } from "./foreground.js";
import { historyOf } from "./history.js";
import { outcomeOfError } from "./outcome.js";
import { Prompt, type Task } from "./prompt.js";
import type { SessionRecord } from "./records.js";

const KEYED = "key_";
const MAX_KEYED_COMMANDS = 1_000;

/**
 * Makes a repeated prompt a no-op. The message id is a hash of the key, and Codex stores message ids, so its history
 * knows every key across restarts without ever holding one. Those of slash commands are in the session's record.
 */
export class IdempotencyKeys {
  readonly #pending = new Map<string, Prompt>();
  #inserted: Promise<Set<string>> | undefined;

  constructor(
    private readonly codex: CodexClient,
    private readonly threadId: string,
    private readonly isEphemeral: boolean,
    private readonly state: { record: SessionRecord; store(change: SessionRecord): Promise<void> },
  ) {}

  messageIdFor(key: string): string {
    return KEYED + createHash("sha256").update(`${this.threadId}\n${key}`).digest("hex").slice(0, 32);
  }

  /** Whether a slash command with this id has been taken already. */
  knowsCommand(messageId: string): boolean {
    return this.#pending.has(messageId) || this.#commands.includes(messageId);
  }

  /** Submits the prompt unless it is a repeat, and returns the one whose outcome answers it. */
  submit(messageId: string, task: Task, foreground: Foreground): Prompt {
    const first = this.#pending.get(messageId);
    if (first) return first;
    const prompt = new Prompt(messageId, this.#recording(task, messageId));
    this.#inserted ??= this.#readHistory();

    // It takes its place in the queue at once, so that neither a later prompt nor a cancel passes it.
    const lookUp = this.#inserted.then((ids) => {
      if (!ids.has(messageId)) return;
      foreground.remove(prompt);
      prompt.insert();
    });
    void foreground.after(lookUp.catch((error) => this.#fail(prompt, foreground, error)));
    foreground.submit(prompt);

    this.#pending.set(messageId, prompt);
    prompt.inserted
      // History may have been read again while it was waiting.
      .then(async () => (await this.#inserted)?.add(messageId))
      .catch(() => this.forget())
      .finally(() => this.#pending.delete(messageId));
    return prompt;
  }

  /** Makes the next key be looked up afresh, after history has changed or may have. */
  forget(): void {
    if (!this.isEphemeral) this.#inserted = undefined;
  }

  get #commands(): string[] {
    return this.state.record.keyedCommands ?? [];
  }

  /** Has a slash command store its id before it acts, so that no crash lets it act twice. */
  #recording(task: Task, messageId: string): Task {
    if (task.type !== "local") return task;
    const run = async (signal: AbortSignal) => {
      await this.state.store({ keyedCommands: [...this.#commands, messageId].slice(-MAX_KEYED_COMMANDS) });
      signal.throwIfAborted();
      return task.run(signal);
    };
    return { ...task, run };
  }

  #fail(prompt: Prompt, foreground: Foreground, error: unknown): void {
    foreground.remove(prompt);
    prompt.end(outcomeOfError(error));
  }

  async #readHistory(): Promise<Set<string>> {
    const ids = new Set(this.#commands);
    if (this.isEphemeral) return ids;
    for await (const { item } of historyOf(this.codex, this.threadId)) {
      if (item.type === "userMessage" && item.clientId?.startsWith(KEYED)) ids.add(item.clientId);
    }
    return ids;
  }
}
