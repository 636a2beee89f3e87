import { createHash } from "node:crypto";
import type { CodexClient } from "../codex-client.js";
import { outcomeOfError } from "../outcome.js";
import type { OpenRecord } from "../records.js";
import { storedPages } from "../threads/stored-history.js";
import { Prompt, type Task } from "./prompt.js";
import type { Work } from "./work.js";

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
    private readonly thread: { id: string; ephemeral: boolean },
    private readonly record: OpenRecord,
    private readonly work: Work,
  ) {}

  messageIdFor(key: string): string {
    return KEYED + createHash("sha256").update(`${this.thread.id}\n${key}`).digest("hex").slice(0, 32);
  }

  /** Whether a slash command with this id has been taken already. */
  knowsCommand(messageId: string): boolean {
    return this.#pending.has(messageId) || this.#commands.includes(messageId);
  }

  /** Submits the prompt unless it is a repeat, and returns the one whose outcome answers it. */
  submit(messageId: string, task: Task): Prompt {
    const first = this.#pending.get(messageId);
    if (first) return first;
    const prompt = new Prompt(messageId, this.#recording(task, messageId));
    this.#inserted ??= this.#readHistory();

    // It takes its place in the queue at once, so that neither a later prompt nor a cancel passes it.
    const lookUp = this.#inserted.then((ids) => {
      if (!ids.has(messageId)) return;
      this.work.remove(prompt);
      prompt.insert();
    });
    const fail = (error: unknown) => this.work.remove(prompt) && prompt.end(outcomeOfError(error));
    void this.work.holdPromptsUntil(lookUp.catch(fail));
    this.work.submit(prompt);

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
    if (!this.thread.ephemeral) this.#inserted = undefined;
  }

  get #commands(): string[] {
    return this.record.value.keyedCommands ?? [];
  }

  /** Has a slash command store its id before it acts, so that no crash lets it act twice. */
  #recording(task: Task, messageId: string): Task {
    if (task.type !== "command") return task;
    const run = async (signal: AbortSignal) => {
      await this.record.update({ keyedCommands: [...this.#commands, messageId].slice(-MAX_KEYED_COMMANDS) });
      signal.throwIfAborted();
      return task.run(signal);
    };
    return { ...task, run };
  }

  async #readHistory(): Promise<Set<string>> {
    const ids = new Set(this.#commands);
    if (this.thread.ephemeral) return ids;
    for await (const page of storedPages(this.codex, this.thread.id)) {
      for (const { item } of page)
        if (item.type === "userMessage" && item.clientId?.startsWith(KEYED)) ids.add(item.clientId);
    }
    return ids;
  }
}
