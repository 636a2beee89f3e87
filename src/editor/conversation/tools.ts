import { posix } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isRecord } from "../../base/json.js";
import type { Tool, ToolContext } from "../../codex/thread/tools.js";
import { Refusal } from "../../workspace/refusal.js";
import type { Core } from "../core.js";
import type { WaitingEdit } from "../review/waiting.js";
import { lineChanges } from "../text/changes.js";
import { type Document, linesOf } from "../text/document.js";
import { merged } from "../text/hunks.js";
import { CODE_MODE_ADVICE, EDITOR_TIMEOUT_MS, serialTools } from "../tool-limits.js";
import { annotatingTools } from "../tools/annotating.js";
import { movingTools } from "../tools/moving.js";
import { navigationTools, pointAt } from "../tools/navigation.js";
import { CONVERSATION_LIMITS, readingTools } from "../tools/reading.js";
import { type FileSink, writingTools } from "../tools/writing.js";
import type { Receipt } from "./receipt.js";

const FOLLOW_PAUSE_MS = 400;
const PARTLY_REJECTED = "The user rejected part of this change. Only the rest was made. Do not make that part again.";
const LEFT_UNSAVED =
  "The user has unsaved changes in this buffer, so it was not saved. The disk, and any command, has the old text.";

export const CONVERSATION_INSTRUCTIONS = `You work inside the user's editor, which owns the workspace's files and may hold changes that are not on disk. The editor_context after a prompt names the unsaved files. You have a shell only while it says so.
- Never use apply_patch, and never edit a file from the shell: that goes behind the editor's back. The shell is for tests, builds and other commands, and it sees only what is saved.
- Look at files with list_files, search_files and read_file.
- Change them with apply_edits, write_file, delete_file, rename_file and create_directory. Pass the revision that read_file or your last write returned. If it is stale, read the file again.
- To comment on code without changing it, use add_annotations, and link to the cards from your answer.
- get_editor_state tells you what the user is looking at. open_file, select_text and run_editor_action move the user, so use them only when that helps.
- ${CODE_MODE_ADVICE}
- In answers, name a place as a Markdown link to path:line, with a one-based line.`;

/** `running` gives the receipt of the turn that is under way. */
export function conversationTools(core: Core, waiting: WaitingEdit, running: () => Receipt | undefined): Tool[] {
  const { buffers, workspace, host, tracker } = core;
  const receipt = () => {
    const current = running();
    if (!current) throw new Refusal("invalid", "The turn is over.");
    return current;
  };
  const follow = async (path: string, line: number, { signal }: ToolContext) => {
    if (!core.options.follow) return;
    // Following is a courtesy. The work goes on when the user cannot be moved.
    await host.reveal({ path: buffers.absolute(path), range: pointAt(line) }).catch(() => {});
    await sleep(FOLLOW_PAUSE_MS, undefined, { signal });
  };
  const sink: FileSink = {
    workspace,
    diskIsCurrent: true,
    overlaidPaths: () => buffers.unsavedPaths(),
    read: (path, maxBytes) => buffers.read(path, maxBytes, !workspace.hasSafeDisk),
    makeDirectory: async (path) => workspace.makeDirectory(path),
    async write(path, read, proposed, context) {
      const turn = receipt();
      if (read) await follow(path, lineChanges(linesOf(read.text), linesOf(proposed))[0]?.start ?? 0, context);
      const { before, text, isPartial } = await reviewed(path, read, proposed, context);
      workspace.makeDirectory(posix.dirname(path));
      if (before) await tracker.sync(path);
      const save = core.options.saveUnsaved || "ifClean";
      const written = await buffers.edit(path, before, text, { save, signal: context.signal });
      await turn.record(path, before, written.after, context);
      if (!before) await follow(path, 0, context);
      const notes = [isPartial && PARTLY_REJECTED, written.after.unsaved && LEFT_UNSAVED];
      return { ...written, note: notes.filter(Boolean).join(" ") };
    },
  };
  const reviewed = async (path: string, read: Document | undefined, proposed: string, context: ToolContext) => {
    if (!core.options.reviewEdits || read?.text === proposed) return { before: read, text: proposed, isPartial: false };
    const change = { path, before: read?.text ?? "", after: proposed, note: read ? undefined : "New file" };
    const accepted = await waiting.ask(change, context);
    // The user may have gone on typing while the edit waited.
    const before = await tracker.require(path);
    const text = merged(change.before, accepted, before?.text ?? "");
    if (text === undefined)
      throw new Refusal("stale", `The user changed those lines of ${path} meanwhile. Read it again.`);
    return { before, text, isPartial: accepted !== proposed };
  };
  const move = async (document: Document, to: string | undefined, context: ToolContext) => {
    const { path, text } = document;
    const turn = receipt();
    const note = to ? `Rename to ${to}` : "Delete the file";
    if (core.options.reviewEdits) await waiting.ask({ path, before: text, after: to ? text : "", note }, context);
    await buffers.move(document, to);
    await turn.record(path, document, undefined, context);
    if (to) await turn.record(to, undefined, await buffers.read(to), context);
  };
  const changing = [...writingTools(sink), ...movingTools(sink, move)];
  const followed = (tool: Tool): Tool => ({
    ...tool,
    async handler(input, context) {
      const result = await tool.handler(input, context);
      if (!isRecord(result) || typeof result.path !== "string") return result;
      const [first] = Array.isArray(result.annotations) ? result.annotations : [result];
      await follow(result.path, first.start_line, context);
      return result;
    },
  });
  const tools = [
    ...readingTools(sink, CONVERSATION_LIMITS).map(followed),
    ...changing,
    ...navigationTools(core, sink),
    ...annotatingTools(core, sink, () => receipt().prompt).map(followed),
  ];
  // A review takes as long as the user likes.
  return serialTools(tools, EDITOR_TIMEOUT_MS, core.options.reviewEdits ? changing : []);
}
