import { ignoring } from "../../codex/errors.js";
import type { ThreadItemEntry } from "../../codex/generated/protocol.js";
import { pagesOf } from "../../codex/paging.js";
import { RpcError } from "../../rpc/errors.js";
import type { CodexClient } from "../codex-client.js";
import { outcomeOfTurn } from "../outcome.js";

/** The most that Codex gives at once. */
const PAGE_SIZE = 100;

/** Why each failed turn failed, by its id. */
export type Failures = Map<string, string>;

/** A reading of a thread's history that is under way. It can be gone through once. */
export interface StoredHistory {
  pages: AsyncGenerator<ThreadItemEntry[]>;
  failures: Promise<Failures>;
}

/** `early` is from `readFailures`, which Codex can answer while it loads the thread. Items would slow that load down. */
export function readStoredHistory(codex: CodexClient, threadId: string, early?: Promise<Failures>): StoredHistory {
  const pages = storedPages(codex, threadId);
  const read = () => readFailures(codex, threadId);
  const failures = (early?.catch(read) ?? read()).catch((error): Failures => {
    // A thread without a turn has no list of them.
    if (error instanceof RpcError) return new Map();
    throw error;
  });
  failures.catch(() => {});
  return { pages, failures };
}

/** A thread's stored items, oldest first. The first page is asked for at once. */
export function storedPages(codex: CodexClient, threadId: string): AsyncGenerator<ThreadItemEntry[]> {
  return unlessUnavailable(pagesOf(codex.request.bind(codex), "thread/items/list", { threadId, limit: PAGE_SIZE }));
}

export async function readFailures(codex: CodexClient, threadId: string): Promise<Failures> {
  const failures: Failures = new Map();
  const params = { threadId, limit: PAGE_SIZE, itemsView: "notLoaded" } as const;
  for await (const page of pagesOf(codex.request.bind(codex), "thread/turns/list", params)) {
    for (const turn of page) {
      const outcome = outcomeOfTurn(turn);
      if (outcome.stopReason === "error") failures.set(turn.id, outcome.error.message);
    }
  }
  return failures;
}

async function* unlessUnavailable<Page>(pages: AsyncGenerator<Page>): AsyncGenerator<Page> {
  try {
    yield* pages;
  } catch (error) {
    ignoring("unavailable")(error);
  }
}
