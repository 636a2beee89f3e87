import { ignoring } from "../errors.js";
import type { Turn } from "../generated/protocol.js";
import { answerOf } from "../items/answer.js";
import { appliedPatches, type FilePatch } from "../items/patches.js";
import { collect, paginate } from "../paging.js";
import type { Request, RequestOptions } from "../protocol.js";

/** A turn can hold screenshots and long outputs, and a page must fit in one frame. */
const TURNS_PER_PAGE = 5;

/** A turn with all its items. */
export interface StoredTurn extends Turn {
  /** The answer, as in a `TurnResult`. */
  text: string;
  /** The edits that took effect, in order. */
  patches: FilePatch[];
}

export async function readHistory(
  request: Request,
  threadId: string,
  cwd: string,
  options: RequestOptions,
): Promise<StoredTurn[]> {
  const params = { threadId, itemsView: "full", sortDirection: "asc", limit: TURNS_PER_PAGE } as const;
  const turns = await collect(paginate(request, "thread/turns/list", params, options)).catch(ignoring("threadUnused"));
  return (turns ?? []).map((turn) => ({
    ...turn,
    text: answerOf(turn.items, turn.status === "completed"),
    patches: appliedPatches(turn.items, cwd),
  }));
}
