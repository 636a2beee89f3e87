import { rm } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { Serial } from "../../base/waiting.js";
import { type Format, readVersioned, writeVersioned } from "../../storage/versioned-file.js";
import { sessionNotFound } from "../errors.js";
import { zStoredSandbox } from "../options/stored-sandbox.js";

const THREAD_ID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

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
  parse: (stored, version) => (version === 1 ? zFormat1 : zRecord).parse(stored),
};

export class SessionRecords {
  readonly #writes = new Serial();

  constructor(private readonly stateDirectory: string) {}

  async read(sessionId: string): Promise<SessionRecord> {
    return (await readVersioned(this.#pathOf(sessionId), FORMAT)) ?? {};
  }

  /** The record of a session that has not been deleted. */
  async readLive(sessionId: string): Promise<SessionRecord> {
    const record = await this.read(sessionId);
    if (record.deleted) throw sessionNotFound(sessionId);
    return record;
  }

  update(sessionId: string, change: SessionRecord): Promise<void> {
    return this.#writes.run(async () => {
      const before = await this.read(sessionId);
      const after = { ...before, ...change };
      if (JSON.stringify(after) !== JSON.stringify(before))
        await writeVersioned(this.#pathOf(sessionId), FORMAT, after);
    });
  }

  erase(sessionId: string): Promise<void> {
    return this.#writes.run(() => rm(this.#pathOf(sessionId), { force: true }));
  }

  #pathOf(sessionId: string): string {
    if (!isThreadId(sessionId)) throw sessionNotFound(sessionId);
    return join(this.stateDirectory, "sessions", `${sessionId}.json`);
  }
}

function isThreadId(id: string): boolean {
  return THREAD_ID.test(id);
}
