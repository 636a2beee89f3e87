import { CodexError, messageOf } from "../rpc/errors.js";
import type { Attachment } from "./attachment.js";
import type { CodexEvent } from "./events.js";
import type { Request } from "./protocol.js";
import type { Handlers } from "./server-requests.js";
import type { Thread } from "./thread.js";

export interface OpenThread {
  thread: Thread;
  attachment: Attachment;
  handlers: Array<Handlers | undefined>;
}

/** The threads that a client has open, and what happens to them when the connection comes and goes. */
export class OpenThreads {
  readonly byId = new Map<string, OpenThread>();

  constructor(
    private readonly emit: (event: CodexEvent) => void,
    private readonly backfillTurns: number,
  ) {}

  lost(reason: CodexError, workSurvives: boolean): void {
    for (const { attachment } of this.byId.values()) {
      attachment.unloaded();
      if (!workSurvives) this.#abandonTurn(attachment, reason);
    }
  }

  async restore(request: Request): Promise<void> {
    const threadsResumed: string[] = [];
    const threadsFailed: Array<{ threadId: string; message: string }> = [];
    const restoreOne = async ({ attachment }: OpenThread) => {
      try {
        await this.#restore(attachment, request);
        threadsResumed.push(attachment.id);
      } catch (error) {
        if (error instanceof CodexError && error.code === "connectionLost") throw error;
        threadsFailed.push({ threadId: attachment.id, message: messageOf(error) });
        const reason = `The thread could not be resumed after reconnecting: ${messageOf(error)}`;
        this.#abandonTurn(attachment, new CodexError("connectionLost", reason));
      }
    };
    // An attempt that failed half way may have resumed some of them.
    for (const { attachment } of this.byId.values()) attachment.unloaded();
    await Promise.all([...this.byId.values()].map(restoreOne));
    this.emit({ method: "sdk/sessionRecovered", params: { threadsResumed, threadsFailed } });
  }

  async #restore(attachment: Attachment, request: Request): Promise<void> {
    const threadId = attachment.id;
    // The latest turn is read even without backfill: it tells how a turn in flight has fared.
    const { turns, truncated } = await attachment.restore(request, Math.max(this.backfillTurns, 1));
    if (this.backfillTurns > 0) {
      this.emit({ method: "sdk/sessionBackfilled", params: { threadId, turns: turns.toReversed(), truncated } });
    }
    const turn = turns.find(({ id }) => id === attachment.turns.active?.id);
    if (turn && turn.status !== "inProgress") this.emit({ method: "sdk/turnSettled", params: { threadId, turn } });
    if (turns[0]?.status === "inProgress") attachment.turns.track(turns[0].id);
  }

  #abandonTurn(attachment: Attachment, reason: CodexError): void {
    const turn = attachment.turns.abandon(reason);
    if (turn) this.emit({ method: "sdk/turnSettled", params: { threadId: attachment.id, turn } });
  }
}
