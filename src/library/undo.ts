import { resolve } from "node:path";
import { messageOf } from "../base/errors.js";
import type { Connection } from "../codex/connection/connection.js";
import type { ChangedFile, OpenUndo } from "../codex/thread/undo.js";
import { CodexError } from "../rpc/errors.js";
import type { FileDiff } from "../undo/changes.js";
import { UndoStore } from "../undo/store.js";
import { ThreadRecorder } from "../undo/thread-recorder.js";
import { turnCaveats } from "../undo/wording.js";

const stores = new WeakMap<Connection, UndoStore>();

export const openUndo: OpenUndo = (connection, thread) => {
  const store = stores.get(connection) ?? new UndoStore(connection.server.codexHome);
  stores.set(connection, store);
  const { request } = connection;
  const recorder = new ThreadRecorder(store.history(thread.id), {
    id: thread.id,
    request,
    settings: () => thread.settings,
  });
  thread.listeners.add((event) => recorder.observe(event));
  let unavailable: string | undefined;

  return {
    async begin(label, cwd) {
      const folder = resolve(cwd ?? thread.settings.cwd);
      [unavailable] = await Promise.all([
        recorder.whyUnavailable(folder).catch(messageOf),
        recorder.begin(label, folder),
      ]);
    },
    async end() {
      const turn = await recorder.end();
      const problem = unavailable ?? turn?.problem;
      return {
        files: turn?.files.map(toChangedFile) ?? [],
        notes: turn ? turnCaveats(turn) : [],
        ...(problem && { problem }),
      };
    },
    async restore(direction) {
      try {
        const plan = await recorder.history.plan(direction);
        const reason = plan ? undefined : await recorder.whyUnavailable();
        if (reason) throw new Error(reason);
        if (!plan) return undefined;
        const { files, conflicts, failures, turn } = await plan.apply();
        const { problem } = turn;
        return {
          files: files.map(toChangedFile),
          conflicts,
          failures,
          notes: turnCaveats(turn),
          ...(problem && { problem }),
        };
      } catch (cause) {
        throw new CodexError("undoFailed", messageOf(cause), { cause });
      }
    },
  };
};

function toChangedFile({ path, status, hunks }: FileDiff): ChangedFile {
  return { path, status, diff: hunks };
}
