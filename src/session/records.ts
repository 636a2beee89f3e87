import { rm } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { Serial } from "../base/waiting.js";
import { SANDBOXES_NARROWEST_FIRST } from "../codex/rights/rights.js";
import { type Format, readVersioned, writeVersioned } from "../storage/versioned-file.js";
import { AttachedFiles } from "./attached-files.js";
import { sessionNotFound } from "./errors.js";

const THREAD_ID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

/** Without details, as migrated from format 1, those of the configuration apply. */
const zStoredSandbox = z.object({
  type: z.enum(SANDBOXES_NARROWEST_FIRST),
  network: z.boolean().optional(),
  slashTmp: z.boolean().optional(),
  tmpdir: z.boolean().optional(),
  roots: z.array(z.string()).optional(),
  /** The client has named or set it, so it does not shrink with the configuration. */
  chosen: z.boolean().optional(),
});

export type StoredSandbox = z.infer<typeof zStoredSandbox>;

const zRecord = z.object({
  deleted: z.boolean().optional(),
  additionalDirectories: z.array(z.string()).optional(),
  systemPrompt: z.object({ mode: z.enum(["append", "override"]), text: z.string() }).optional(),
  /** Codex keeps these two on resume, but does not tell them for a closed thread, nor copy them to a fork. */
  planMode: z.boolean().optional(),
  serviceTier: z.string().optional(),
  /** Codex keeps a permission profile, but takes a workspace sandbox from the configuration on each load. */
  sandbox: zStoredSandbox.optional(),
  /** Set for a session whose files belong to the editor. Codex's own sandbox stays read-only there. */
  editorMode: z.enum(["read-only", "workspace-write"]).optional(),
  /** The message ids of the latest slash commands that had an idempotency key. They are not in Codex's history. */
  keyedCommands: z.array(z.string()).optional(),
});

/** What Codex has no place for. A session with none of it has no record. */
export type SessionRecord = z.infer<typeof zRecord>;

const zFormat1 = zRecord.extend({
  sandbox: z
    .enum(["read-only", "workspace-write"])
    .transform((level) => ({ type: level === "read-only" ? "readOnly" : "workspaceWrite" }) as const)
    .optional(),
});

const FORMAT: Format<SessionRecord> = {
  name: "session record",
  version: 2,
  remedy: "Delete the session, or remove that file to open it without its own sandbox, directories and system prompt.",
  parse: (stored, version) => (version === 1 ? zFormat1 : zRecord).parse(stored),
};

/** The record of a session that is open. */
export interface OpenRecord {
  readonly value: SessionRecord;
  /** If it fails, `value` stays as it was. */
  update(change: SessionRecord): Promise<void>;
}

export class SessionRecords {
  readonly #writes = new Serial();

  constructor(private readonly stateDirectory: string) {}

  async read(sessionId: string): Promise<SessionRecord> {
    return (await readVersioned(this.#pathOf(sessionId), FORMAT)) ?? {};
  }

  /** `stored` is what the file holds now. An ephemeral session's record is kept in memory alone. */
  open(thread: { id: string; ephemeral: boolean }, stored: SessionRecord): OpenRecord {
    const record = {
      value: stored,
      update: (change: SessionRecord) =>
        this.#writes.run(async () => {
          const isNews = ([key, value]: [string, unknown]) =>
            JSON.stringify(value) !== JSON.stringify(record.value[key as keyof SessionRecord]);
          const news = Object.fromEntries(Object.entries(change).filter(isNews));
          if (Object.keys(news).length > 0 && !thread.ephemeral) {
            // Another agent that shares the session may have changed other fields.
            const latest = await readVersioned(this.#pathOf(thread.id), FORMAT).catch(() => undefined);
            await writeVersioned(this.#pathOf(thread.id), FORMAT, { ...(latest ?? record.value), ...news });
          }
          record.value = { ...record.value, ...news };
        }),
    };
    return record;
  }

  /** It works on a damaged record too. */
  async markDeleted(sessionId: string): Promise<void> {
    const stored = await this.read(sessionId).catch(() => ({}));
    await this.open({ id: sessionId, ephemeral: false }, stored).update({ deleted: true });
    await this.attachedFiles(sessionId).remove();
  }

  async erase(sessionId: string): Promise<void> {
    await this.#writes.run(() => rm(this.#pathOf(sessionId), { force: true }));
    await this.attachedFiles(sessionId).remove();
  }

  attachedFiles(sessionId: string): AttachedFiles {
    checkSessionId(sessionId);
    return new AttachedFiles(join(this.stateDirectory, "attachments", sessionId));
  }

  #pathOf(sessionId: string): string {
    checkSessionId(sessionId);
    return join(this.stateDirectory, "sessions", `${sessionId}.json`);
  }
}

export function checkSessionId(id: string): void {
  if (!THREAD_ID.test(id)) throw sessionNotFound(id);
}
