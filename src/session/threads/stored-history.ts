import { ignoring } from "../../codex/errors.js";
import type { ThreadItemEntry, Turn } from "../../codex/generated/protocol.js";
import { pagesOf } from "../../codex/paging.js";
import type { OpenedThread } from "../../codex/settings.js";
import { RpcError } from "../../rpc/errors.js";
import type { CodexClient } from "../codex-client.js";
import { outcomeOfTurn } from "../outcome.js";

/** The most that Codex gives at once. */
const PAGE_SIZE = 100;
/** These are all in memory at once, with the one after them. */
const MAX_PAGES_AHEAD = 8;

/** Why each failed turn failed, by its id. */
export type Failures = Map<string, string>;

interface Outcomes {
  failures: Failures;
  /** Whether the newest turn is known to have ended. */
  areFinal: boolean;
}

/** A reading of a thread's history that is under way. It can be gone through once. */
export interface StoredHistory {
  pages: AsyncGenerator<ThreadItemEntry[]>;
  failures: Promise<Failures>;
}

export function readStoredHistory(codex: CodexClient, threadId: string): StoredHistory {
  return { pages: storedPages(codex, threadId), failures: failuresOf(codex, threadId) };
}

/**
 * Begins to read a thread's history, which Codex can answer while it loads the thread. Another process can write to it
 * until the load locks it, so the function that this gives returns the reading only if the newest item is still the same.
 */
export async function readWhileLoading(
  codex: CodexClient,
  threadId: string,
): Promise<((loaded: OpenedThread) => StoredHistory | undefined) | undefined> {
  const newest = await codex
    .request("thread/items/list", { threadId, limit: 1, sortDirection: "desc" })
    .catch(() => undefined);
  if (!newest?.backwardsCursor) return undefined;
  const pages = readAhead(storedPages(codex, threadId));
  const early = readOutcomes(codex, threadId).catch(() => undefined);
  return ({ isJoined, itemsBackwardsCursor }) =>
    !isJoined && itemsBackwardsCursor === newest.backwardsCursor
      ? { pages, failures: failuresOf(codex, threadId, early) }
      : undefined;
}

function readAhead<Page>(pages: AsyncGenerator<Page>): AsyncGenerator<Page> {
  const steps = Array.from({ length: MAX_PAGES_AHEAD }, () => pages.next());
  // The reader may never come.
  for (const step of steps) step.catch(() => {});
  async function* all(): AsyncGenerator<Page> {
    for (let step = await steps.shift(); step && !step.done; step = await steps.shift()) yield step.value;
    yield* pages;
  }
  return all();
}

/** A thread's stored items, oldest first. The first page is asked for at once. */
export function storedPages(codex: CodexClient, threadId: string): AsyncGenerator<ThreadItemEntry[]> {
  return unlessUnavailable(pagesOf(codex.request.bind(codex), "thread/items/list", { threadId, limit: PAGE_SIZE }));
}

/** An `early` reading saves another, if no turn can have failed since. */
function failuresOf(codex: CodexClient, threadId: string, early?: Promise<Outcomes | undefined>): Promise<Failures> {
  const read = async () => {
    const outcomes = await early;
    return (outcomes?.areFinal ? outcomes : await readOutcomes(codex, threadId)).failures;
  };
  const failures = read().catch((error): Failures => {
    // A thread without a turn has no list of them.
    if (error instanceof RpcError) return new Map();
    throw error;
  });
  failures.catch(() => {});
  return failures;
}

async function readOutcomes(codex: CodexClient, threadId: string): Promise<Outcomes> {
  const failures: Failures = new Map();
  let newest: Turn | undefined;
  const params = { threadId, limit: PAGE_SIZE, itemsView: "notLoaded" } as const;
  for await (const page of pagesOf(codex.request.bind(codex), "thread/turns/list", params)) {
    newest ??= page[0];
    for (const turn of page) {
      const outcome = outcomeOfTurn(turn);
      if (outcome.stopReason === "error") failures.set(turn.id, outcome.error.message);
    }
  }
  // A turn that runs in another process reads as interrupted.
  return { failures, areFinal: newest?.status === "completed" || newest?.status === "failed" };
}

async function* unlessUnavailable<Page>(pages: AsyncGenerator<Page>): AsyncGenerator<Page> {
  try {
    yield* pages;
  } catch (error) {
    ignoring("unavailable")(error);
  }
}
