import { CodexError } from "../rpc/errors.js";
import type { Method, Params, Request, RequestOptions, Result } from "./protocol.js";

interface Page<Entry> {
  data: Entry[];
  nextCursor?: string | null;
}

export type PagedMethod = {
  [M in Method]: Result<M> extends { data: unknown[] } ? ("nextCursor" extends keyof Result<M> ? M : never) : never;
}[Method];
export type EntryOf<M extends PagedMethod> = Result<M> extends Page<infer Entry> ? Entry : never;

/** Yields every entry of a paged list. */
export async function* paginate<M extends PagedMethod>(
  request: Request,
  method: M,
  params: Params<M>,
  options?: RequestOptions,
): AsyncGenerator<EntryOf<M>> {
  for await (const page of pagesOf(request, method, params, options)) yield* page;
}

/** Yields each page's entries. The first is asked for at once, and each later one while the one before it is read. */
export function pagesOf<M extends PagedMethod>(
  request: Request,
  method: M,
  params: Params<M>,
  options?: RequestOptions,
): AsyncGenerator<EntryOf<M>[]> {
  const fetchPage = (position: object) => {
    const page = request(method, { ...params, ...position } as Params<M>, options) as Promise<Page<EntryOf<M>>>;
    // The reader may leave before it gets to this page.
    page.catch(() => {});
    return page;
  };
  async function* follow(next: Promise<Page<EntryOf<M>>> | undefined): AsyncGenerator<EntryOf<M>[]> {
    const seen = new Set<string>();
    while (next) {
      const { data, nextCursor: cursor } = await next;
      if (cursor && seen.has(cursor)) throw new CodexError("requestFailed", `Codex repeated a cursor of ${method}.`);
      if (cursor) seen.add(cursor);
      next = cursor ? fetchPage({ cursor }) : undefined;
      yield data;
    }
  }
  return follow(fetchPage({}));
}

export async function collect<Entry>(entries: AsyncIterable<Entry>): Promise<Entry[]> {
  const all: Entry[] = [];
  for await (const entry of entries) all.push(entry);
  return all;
}
