import { ignoring, refusalOf } from "../codex/errors.js";
import type { Thread as ThreadInfo } from "../codex/generated/protocol.js";
import type { CodexClient } from "./codex-client.js";
import { SessionError, sessionNotFound, subagentRefusal } from "./errors.js";
import { checkSessionId, type SessionRecord, type SessionRecords } from "./records.js";
import { normalizeTitle } from "./title.js";

export interface StoredSession {
  info: ThreadInfo;
  record: SessionRecord;
}

/** Codex looks for a thread only among those that archiving or unarchiving would move. */
const ignoreIfAlreadySo = ignoring("unknownThread");

/** Sessions as Codex and their records have them, whether or not they are open. */
export class StoredSessions {
  constructor(
    private readonly codex: CodexClient,
    private readonly records: SessionRecords,
  ) {}

  async read(sessionId: string): Promise<StoredSession> {
    const info = this.#readThread(sessionId);
    info.catch(() => {});
    const record = await this.records.read(sessionId);
    if (record.deleted) throw sessionNotFound(sessionId);
    return { info: await info, record };
  }

  async archive(threadId: string): Promise<void> {
    await this.read(threadId);
    await this.codex.request("thread/archive", { threadId }).catch(ignoreIfAlreadySo);
  }

  async unarchive(threadId: string): Promise<void> {
    await this.read(threadId);
    await this.codex.request("thread/unarchive", { threadId }).catch(ignoreIfAlreadySo);
  }

  /** Codex's own deletion takes descendants with it and cannot be undone, so the thread is archived and hidden. */
  async delete(threadId: string): Promise<void> {
    try {
      await this.#readThread(threadId);
    } catch (error) {
      if (error instanceof SessionError && error.kind === "notFound") return;
      throw error;
    }
    await this.codex.request("thread/archive", { threadId }).catch(ignoreIfAlreadySo);
    await this.records.markDeleted(threadId);
  }

  async setTitle(threadId: string, title: string): Promise<string> {
    const { codex } = this;
    await this.read(threadId);
    const name = normalizeTitle(title);
    const rename = () => codex.request("thread/name/set", { threadId, name });
    await rename().catch(async (error) => {
      if (refusalOf(error) !== "unknownThread") throw error;
      // Codex does not rename an archived thread.
      await codex.request("thread/unarchive", { threadId });
      await rename().finally(() => codex.request("thread/archive", { threadId }));
    });
    return name;
  }

  async #readThread(threadId: string): Promise<ThreadInfo> {
    checkSessionId(threadId);
    const read = await this.codex.request("thread/read", { threadId }).catch(ignoring("unknownThread"));
    if (!read) throw sessionNotFound(threadId);
    if (read.thread.parentThreadId) throw subagentRefusal(threadId);
    return read.thread;
  }
}
