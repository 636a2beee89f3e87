// The package's main entry: the client, with undo joined to it. Its types are those of the client's own index.
import { Codex } from "../codex/client.js";
import { type ConnectOptions, checkConnectNames } from "../codex/connection/options.js";
import { checkHandlers } from "../codex/option-names.js";
import type { Method } from "../codex/protocol.js";
import type { OpenUndo } from "../codex/thread/undo.js";

export * from "../codex/index.js";

export async function connect(options: ConnectOptions = {}): Promise<Codex<Method>> {
  checkConnectNames(options);
  const codex = new Codex<Method>(options, { openUndo });
  codex.on(({ method, params }) => {
    if (method === "thread/deleted") void forgetSnapshots(codex.server.codexHome, params.threadId);
  });
  await codex.start(options.signal);
  try {
    checkHandlers(options.handlers, codex.server.version);
  } catch (error) {
    await codex.close();
    throw error;
  }
  return codex;
}

async function forgetSnapshots(codexHome: string, threadId: string): Promise<void> {
  const { UndoStore } = await import("../undo/store.js");
  // What cannot be removed now expires later.
  await new UndoStore(codexHome).forget(threadId).catch(() => {});
}

/** Loads the engine only for a thread that asks for it. */
const openUndo: OpenUndo = (connection, thread) => {
  const loading = import("./undo.js").then(({ openUndo }) => openUndo(connection, thread));
  return {
    begin: async (label, cwd) => (await loading).begin(label, cwd),
    end: async () => (await loading).end(),
    restore: async (direction) => (await loading).restore(direction),
  };
};
