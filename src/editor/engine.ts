import { basename, join } from "node:path";
import { Listeners } from "../base/listeners.js";
import { settlesWithin } from "../base/waiting.js";
import { bundledRipgrepPath } from "../codex/binary.js";
import { codexHome } from "../codex/home.js";
import { Workspace } from "../workspace/workspace.js";
import { annotationsOf, cardsIn } from "./annotations/cards.js";
import type { EditorEngine, EditorEvent, EditorOptions } from "./api.js";
import { Buffers } from "./buffers.js";
import { Chat } from "./conversation/conversation.js";
import type { Core } from "./core.js";
import { Archive } from "./history/archive.js";
import { historyOf } from "./history/browsing.js";
import { pathsOf } from "./history/records.js";
import { Store } from "./history/store.js";
import { Tracker } from "./history/tracker.js";
import { Inline } from "./inline/inline.js";
import { reviewsOf } from "./review/reviews.js";
import { WaitingEdit } from "./review/waiting.js";
import { Runtime } from "./runtime.js";
import { hashOf } from "./text/document.js";

const ORDERLY_CLOSE_MS = 2_000;

/** Opens a workspace and its history. Codex starts when it is first needed. */
export async function openEditor(options: EditorOptions): Promise<EditorEngine> {
  const { root, host, allowSensitivePaths, stateDirectory } = options;
  const workspace = new Workspace(root, {
    allowSensitivePaths,
    codexHome: codexHome(options.codex?.env),
    ripgrepPath: bundledRipgrepPath,
  });
  const folder = stateDirectory && join(stateDirectory, folderName(workspace.root));
  const listeners = new Listeners<EditorEvent>();
  const emit = (event: EditorEvent) => listeners.emit(event);
  const published = new Map<string, string>();
  const publish = (path: string) => {
    const event = { type: "cards", path, version: tracker.seen(path)?.version, cards: cardsIn(core, path) } as const;
    const hash = hashOf(JSON.stringify(event));
    if (published.get(path) === hash) return;
    published.set(path, hash);
    emit(event);
  };
  const store = new Store(folder ? new Archive(folder) : undefined, {
    changed(discussion) {
      for (const path of pathsOf(discussion)) publish(path);
      emit({ type: "discussion", id: discussion.id });
    },
    problem: (message) => emit({ type: "problem", message }),
  });
  const buffers = new Buffers(workspace, host);
  const tracker = new Tracker(buffers, store, publish);
  const runtime = new Runtime(workspace.root, options);
  const core: Core = { options, host, workspace, buffers, runtime, store, tracker, notes: new Set(), emit };
  const waiting = new WaitingEdit(core);
  const conversation = new Chat(core, waiting, folder);
  const inline = new Inline(core, conversation);
  await store.refresh();

  return {
    inline,
    annotations: annotationsOf(core),
    history: historyOf(core),
    reviews: reviewsOf(core, inline, waiting),
    conversation,
    async bufferChanged(input) {
      const path = buffers.nameOf(input);
      if (path !== undefined && store.touching(path).length > 0) await tracker.sync(path);
    },
    on(listener) {
      for (const message of store.problems) listener({ type: "problem", message });
      return listeners.add(listener);
    },
    async close() {
      // The session stops its commands through Codex, so it gets a moment before that goes.
      const closing = Promise.all([inline.close(), conversation.close()]);
      await settlesWithin(closing, ORDERLY_CLOSE_MS);
      await runtime.close();
      await closing;
      await store.flush();
    },
  };
}

function folderName(root: string): string {
  return `${basename(root)
    .replace(/[^\w-]+/g, "_")
    .slice(0, 40)}-${hashOf(root)}`;
}
