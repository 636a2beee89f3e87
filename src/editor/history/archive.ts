import { existsSync } from "node:fs";
import { readdir, readFile, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { isRecord } from "../../base/json.js";
import { acquireLease } from "../../storage/lease.js";
import { type Format, readVersioned, StorageError, writeVersioned } from "../../storage/versioned-file.js";
import { hashOf } from "../text/document.js";
import { type Discussion, discussionSchema, mergeDiscussions } from "./records.js";

/** A longer text is stored once, under its hash, however many turns hold it. */
const MAX_EMBEDDED_CHARACTERS = 2048;
const LOCK_WAIT_MS = 10_000;

/** Its fields are validated once its long texts are back in place. Version 2 only added optional ones. */
const DISCUSSION: Format<object> = { name: "discussion", version: 2, parse: (stored) => stored as object };
const TEXT: Format<{ text: string }> = {
  name: "stored text",
  version: 1,
  parse: (stored) => z.object({ text: z.string() }).parse(stored),
};

/** Splits the long texts off a discussion. */
export function pack(discussion: Discussion): { json: string; texts: Map<string, string> } {
  const texts = new Map<string, string>();
  const json = JSON.stringify(discussion, (_, value) => {
    if (typeof value !== "string" || value.length <= MAX_EMBEDDED_CHARACTERS) return value;
    const hash = hashOf(value);
    texts.set(hash, value);
    return { $text: hash };
  });
  return { json, texts };
}

/** Runs a change to the workspace's folder while no other editor makes one. */
export async function exclusively<T>(folder: string, change: () => Promise<T>): Promise<T> {
  await using lease = await acquireLease(join(folder, "lock"), { waitMs: LOCK_WAIT_MS });
  if (!lease) throw new StorageError(`Another editor is holding the lock of ${folder}.`);
  return await change();
}

/** The discussions on disk, one file each, which several editors may share. */
export class Archive {
  constructor(private readonly folder: string) {}

  /** For each stored discussion, a value that differs after every write. */
  async stamps(): Promise<Map<string, string>> {
    const names = (await this.#names("discussions")).filter((name) => name.endsWith(".json"));
    const stamps = names.map(async (name) => {
      const stats = await stat(join(this.folder, "discussions", name)).catch(() => undefined);
      return stats ? [[name.slice(0, -".json".length), `${stats.ino}:${stats.mtimeMs}`] as const] : [];
    });
    return new Map((await Promise.all(stamps)).flat());
  }

  async read(id: string): Promise<Discussion | undefined> {
    const file = this.#file("discussions", id);
    const packed = await readVersioned(file, DISCUSSION);
    if (!packed) return undefined;
    const { data } = discussionSchema.safeParse(await this.#unpack(packed));
    if (data?.id !== id) throw new StorageError(`Cannot read the discussion at ${file}: it is damaged.`);
    return data;
  }

  /**
   * Keeps whatever another editor has added to the discussion meanwhile. If another has forgotten it, and
   * `unlessForgotten` is set, this writes nothing and returns `false`.
   */
  write(discussion: Discussion, { unlessForgotten }: { unlessForgotten: boolean }): Promise<boolean> {
    return exclusively(this.folder, async () => {
      const stored = await this.read(discussion.id);
      if (!stored && unlessForgotten) return false;
      const { json, texts } = pack(stored ? mergeDiscussions(discussion, stored) : discussion);
      // The texts go first, so that a stored discussion never names one that is missing.
      for (const [hash, text] of texts) {
        if (!existsSync(this.#file("texts", hash))) await writeVersioned(this.#file("texts", hash), TEXT, { text });
      }
      await writeVersioned(this.#file("discussions", discussion.id), DISCUSSION, JSON.parse(json));
      if (stored && [...pack(stored).texts.keys()].some((hash) => !texts.has(hash))) await this.#sweep();
      return true;
    });
  }

  remove(id: string): Promise<void> {
    return exclusively(this.folder, async () => {
      await rm(this.#file("discussions", id), { force: true });
      await this.#sweep();
    });
  }

  /** Deletes the texts that nothing names any more, and what interrupted writes left behind. */
  async #sweep(): Promise<void> {
    const named = new Set<string>();
    for (const name of await this.#names("discussions")) {
      const file = join(this.folder, "discussions", name);
      // As plain text, so that a damaged or newer file keeps its texts too.
      const content = /\.json\.\d+$/.test(name) ? await rm(file).then(() => "") : await readFile(file, "utf8");
      for (const [hash] of content.matchAll(/\b[0-9a-f]{24}\b/g)) named.add(`${hash}.json`);
    }
    for (const name of await this.#names("texts")) if (!named.has(name)) await rm(join(this.folder, "texts", name));
  }

  async #unpack(value: unknown): Promise<unknown> {
    if (Array.isArray(value)) return Promise.all(value.map((item) => this.#unpack(item)));
    if (!isRecord(value)) return value;
    if (typeof value.$text === "string" && /^[0-9a-f]+$/.test(value.$text)) {
      return (await readVersioned(this.#file("texts", value.$text), TEXT))?.text ?? null;
    }
    const entries = Object.entries(value).map(async ([key, field]) => [key, await this.#unpack(field)]);
    return Object.fromEntries(await Promise.all(entries));
  }

  #file(kind: "discussions" | "texts", name: string): string {
    return join(this.folder, kind, `${name}.json`);
  }

  async #names(kind: "discussions" | "texts"): Promise<string[]> {
    return existsSync(join(this.folder, kind)) ? readdir(join(this.folder, kind)) : [];
  }
}
