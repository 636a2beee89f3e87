// A worker has no way to the user. It asks through the server that started it, for as long as that call lasts.
import type { ChildProcess } from "node:child_process";
import { abortable, deferred, onAbort } from "../../base/waiting.js";

type Ask = (question: string, withdrawn: AbortSignal) => Promise<boolean>;

/** Without a `question`, it withdraws the one before. */
interface FromWorker {
  id: number;
  question?: string;
}

/** The server's side. */
export function relayQuestions(worker: ChildProcess, ask: Ask): void {
  let open: AbortController | undefined;
  worker.on("disconnect", () => open?.abort());
  worker.on("message", async ({ id, question }: FromWorker) => {
    open?.abort();
    if (question === undefined) return;
    open = new AbortController();
    worker.send({ id, isGranted: await ask(question, open.signal) }, () => {});
  });
}

/** The worker's side, for one question at a time. A background job has none. */
export function questionsToServer(): Ask | undefined {
  if (!process.send) return undefined;
  const send = (message: FromWorker) => process.send?.(message, undefined, undefined, () => {});
  let open = { id: 0, answer: deferred<boolean>() };
  process.on("disconnect", () => open.answer.resolve(false));
  process.on("message", ({ id, isGranted }: { id: number; isGranted: boolean }) => {
    if (id === open.id) open.answer.resolve(isGranted);
  });
  return async (question, withdrawn) => {
    if (!process.connected) return false;
    const id = open.id + 1;
    open = { id, answer: deferred() };
    send({ id, question });
    return abortable(open.answer.promise, withdrawn)
      .catch(() => false)
      .finally(onAbort(withdrawn, () => send({ id })));
  };
}
