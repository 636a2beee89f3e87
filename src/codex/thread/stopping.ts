import { collect, paginate } from "../paging.js";
import type { Request, RequestOptions } from "../protocol.js";

/**
 * Interrupts whatever the thread is starting or running. The empty id is the only one that works straight after
 * `turn/start`, and for a review.
 */
export async function interruptTurn(request: Request, threadId: string, options?: RequestOptions): Promise<void> {
  await request("turn/interrupt", { threadId, turnId: "" }, options);
}

/** Ends a thread's running commands. An interrupt only moves them to the background. */
export async function terminateCommands(
  request: Request,
  threadId: string,
  chosen: (itemId: string) => boolean = () => true,
): Promise<void> {
  const running = await collect(paginate(request, "thread/backgroundTerminals/list", { threadId }));
  await Promise.all(
    running
      .filter(({ itemId }) => chosen(itemId))
      .map(({ processId }) => request("thread/backgroundTerminals/terminate", { threadId, processId })),
  );
}
