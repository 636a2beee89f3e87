import { join } from "node:path";
import * as z from "zod";
import { messageOf } from "../../base/errors.js";
import { Serial } from "../../base/waiting.js";
import { acquireLease, type Lease } from "../../storage/lease.js";
import { type Format, readVersioned, writeVersioned } from "../../storage/versioned-file.js";
import { MAX_KEPT_ANSWER_BYTES, TRUNCATION_MARK } from "../answer.js";
import type { Part } from "../api.js";
import { exclusively } from "../history/archive.js";
import { MAX_RECALLED_PROMPTS } from "../prompts.js";
import { abridge, takeBytes } from "../text/document.js";

/** Each editor on a workspace has a conversation of its own, in the first slot that is free. */
const MAX_SLOTS = 32;
const MAX_RECALLED_BYTES = 2 * 1024 * 1024;

const entry = z.object({
  id: z.string(),
  prompt: z.string(),
  answer: z.string(),
  state: z.enum(["queued", "running", "completed", "interrupted", "failed"]),
  activity: z.object({
    actions: z.int(),
    issues: z.int(),
    recent: z.array(z.object({ title: z.string(), detail: z.string(), failed: z.boolean() })).default([]),
  }),
  error: z.string().optional(),
  durationMs: z.number().optional(),
  archived: z.boolean().optional(),
  /** Out of the transcript, but still part of Codex's context. */
  cleared: z.boolean().optional(),
});
const saved = z.object({
  threadId: z.string().optional(),
  /** The thread is from format 1, when the editor did not mark its threads and opened no others. */
  isUnmarked: z.boolean().optional(),
  choice: z.object({ model: z.string(), effort: z.string().optional() }).optional(),
  entries: z.array(entry),
});

/** Its parts are not stored: Codex's history has them. */
export type Entry = z.infer<typeof entry> & { parts?: Part[] };
export type Saved = Omit<z.infer<typeof saved>, "entries"> & { entries: Entry[] };

const CONVERSATION: Format<Saved> = {
  name: "conversation",
  version: 2,
  parse: (stored, version) => ({ ...saved.parse(stored), ...(version === 1 && { isUnmarked: true }) }),
};
const PROMPTS: Format<{ prompts: string[] }> = {
  name: "prompt list",
  version: 1,
  parse: (stored) => z.object({ prompts: z.array(z.string()) }).parse(stored),
};

/** The conversation and the recalled prompts on disk. A failure is reported, and never stops the conversation. */
export class SavedConversation {
  #slot: { file: string; lease: Lease } | undefined;
  #prompts: string[] = [];
  #lastProblem = "";
  readonly #serial = new Serial();

  constructor(
    private readonly folder: string | undefined,
    private readonly report: (message: string) => void,
  ) {}

  async load(): Promise<Saved | undefined> {
    for (let slot = 0; this.folder && slot < MAX_SLOTS; slot++) {
      const file = join(this.folder, "conversations", `${slot}.json`);
      const lease = await acquireLease(`${file}.lock`).catch((error) =>
        this.#failed(error, "This conversation is not stored."),
      );
      if (lease === null) return undefined;
      if (!lease) continue;
      const stored = await readVersioned(file, CONVERSATION).catch((error) =>
        this.#failed(error, "It was left as it is."),
      );
      if (stored === null) await lease.release();
      else {
        this.#slot = { file, lease };
        return stored;
      }
    }
    if (this.folder) this.report(`${MAX_SLOTS} editors have this workspace open, so this conversation is not stored.`);
    return undefined;
  }

  save(current: () => Saved): Promise<unknown> {
    return this.#serial.run(async () => {
      if (!this.#slot) return;
      const { entries, ...rest } = current();
      const brief = entries.map(({ answer, activity, parts: _, ...fields }) => ({
        ...fields,
        answer: abridge(answer, MAX_KEPT_ANSWER_BYTES, TRUNCATION_MARK),
        activity: { ...activity, recent: [] },
      }));
      await writeVersioned(this.#slot.file, CONVERSATION, { ...rest, entries: brief }).catch((error) =>
        this.#failed(error, "It stays in memory, and is written with the next change."),
      );
    });
  }

  /** Newest first, with those of other editors. `latest` goes to the front. */
  prompts(latest?: string): Promise<string[]> {
    const { folder } = this;
    const merge = (stored: string[] = []) => {
      const all = new Set([...(latest ? [latest] : []), ...stored, ...this.#prompts]);
      this.#prompts = takeBytes([...all].slice(0, MAX_RECALLED_PROMPTS), MAX_RECALLED_BYTES, Buffer.byteLength);
    };
    return this.#serial.run(async () => {
      merge();
      if (!folder) return this.#prompts;
      const file = join(folder, "prompts.json");
      const read = async () => merge((await readVersioned(file, PROMPTS))?.prompts);
      const update = () =>
        exclusively(folder, () => read().then(() => writeVersioned(file, PROMPTS, { prompts: this.#prompts })));
      await (latest ? update() : read()).catch((error) => this.#failed(error, "Prompts are recalled from memory."));
      return this.#prompts;
    });
  }

  close(): Promise<void> {
    return this.#serial.run(async () => {
      await this.#slot?.lease.release();
      this.#slot = undefined;
    });
  }

  #failed(error: unknown, consequence: string): null {
    if (consequence !== this.#lastProblem) this.report(`${messageOf(error)} ${consequence}`);
    this.#lastProblem = consequence;
    return null;
  }
}
