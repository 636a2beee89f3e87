import { messageOf } from "../../base/errors.js";
import { CodexError, isDisconnection } from "../../rpc/errors.js";
import type { CodexEvent } from "../events.js";
import type { Turn, TurnItemsView } from "../generated/protocol.js";
import { paginate } from "../paging.js";
import type { Request } from "../protocol.js";
import type { LoadedThread } from "./loaded-thread.js";
import type { OpenThread } from "./open-thread.js";
import { loadedDescendants } from "./tree.js";

/** The threads that a client has open, and what happens to them when the connection comes and goes. */
export class ThreadRegistry {
  readonly byId = new Map<string, OpenThread>();
  /** For each request that opens a thread: the events that overtake its reply, and when it is in `byId`. */
  readonly opening = new Map<CodexEvent[], Promise<void>>();
  #backfillView: TurnItemsView = "full";

  constructor(
    private readonly emit: (event: CodexEvent) => void,
    private readonly backfillTurns: number,
  ) {}

  lost(reason: CodexError, workSurvives: boolean): void {
    for (const { loaded } of this.byId.values()) {
      loaded.unloaded();
      if (!workSurvives) this.abandonTurn(loaded, reason);
    }
  }

  /** `workSurvived` says that turns may have gone on while there was no connection. */
  async restore(request: Request, workSurvived: boolean, serverRestarted: boolean): Promise<void> {
    const threadsResumed: string[] = [];
    const threadsFailed: Array<{ threadId: string; message: string }> = [];
    const restoreOne = async ({ loaded }: OpenThread) => {
      try {
        await this.#restore(loaded, request, workSurvived);
        threadsResumed.push(loaded.id);
      } catch (error) {
        if (isDisconnection(error)) throw error;
        if (error instanceof CodexError && error.code === "limitExceeded" && this.#backfillView === "full") {
          // History too large for one frame would end every later attempt as well.
          this.#backfillView = "summary";
          throw error;
        }
        threadsFailed.push({ threadId: loaded.id, message: messageOf(error) });
        const reason = `The thread could not be resumed after reconnecting: ${messageOf(error)}`;
        this.abandonTurn(loaded, new CodexError("connectionLost", reason));
      }
    };
    // An attempt that failed half way may have resumed some of them.
    this.lost(new CodexError("connectionLost", "Codex was lost again while recovering."), workSurvived);
    const outcomes = await Promise.allSettled([...this.byId.values()].map(restoreOne));
    for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
    this.emit({ method: "sdk/sessionRecovered", params: { threadsResumed, threadsFailed, serverRestarted } });
  }

  abandonTurn(loaded: LoadedThread, reason: CodexError): void {
    const turn = loaded.turns.abandon(reason);
    if (turn) this.emit({ method: "sdk/turnSettled", params: { threadId: loaded.id, turn } });
  }

  async #restore(loaded: LoadedThread, request: Request, workSurvived: boolean): Promise<void> {
    const threadId = loaded.id;
    const inFlight = loaded.turns.active?.id;
    await loaded.restore(request);
    if (this.backfillTurns > 0) await this.#backfill(threadId, request);
    if (!workSurvived) return;
    await this.catchUp(loaded, request, inFlight);
    // A new connection hears nothing from subagents, not even their approvals, until it resumes them too.
    const subagents = await loadedDescendants(request, threadId);
    loaded.hasSubagents ||= subagents.length > 0;
    await Promise.allSettled(subagents.map((id) => request("thread/resume", { threadId: id, excludeTurns: true })));
  }

  async #backfill(threadId: string, request: Request): Promise<void> {
    const turns: Turn[] = [];
    let cursor: string | null = null;
    do {
      const limit = this.backfillTurns - turns.length;
      const params = { threadId, limit, cursor, itemsView: this.#backfillView };
      const page: { data: Turn[]; nextCursor: string | null } = await request("thread/turns/list", params);
      turns.push(...page.data);
      cursor = page.data.length > 0 ? page.nextCursor : null;
    } while (cursor && turns.length < this.backfillTurns);
    const params = { threadId, turns: turns.reverse(), truncated: cursor !== null };
    this.emit({ method: "sdk/sessionBackfilled", params });
  }

  /** Learns from history which turn is running, and how the one that was in flight has fared. */
  async catchUp(loaded: LoadedThread, request: Request, inFlight?: string): Promise<void> {
    const { id: threadId, turns } = loaded;
    let running: Turn | undefined;
    let found: Turn | undefined;
    for await (const turn of paginate(request, "thread/turns/list", { threadId })) {
      if (turn.status === "inProgress") running ??= turn;
      if (turn.id === inFlight) found = turn;
      if (found || inFlight === undefined) break;
    }
    if (inFlight !== undefined && !turns.hasEnded(inFlight)) {
      // While a review runs, history knows it only by its second id.
      if (found?.status === "inProgress" || (turns.isReview(inFlight) && running?.rootTurnId === inFlight)) return;
      const gone = new CodexError("connectionLost", "Codex no longer knows the turn. It may have restarted.");
      const turn = found ?? turns.abandon(gone, inFlight);
      if (turn) this.emit({ method: "sdk/turnSettled", params: { threadId, turn } });
    }
    if (running && !turns.active) turns.adopt(running);
  }
}
