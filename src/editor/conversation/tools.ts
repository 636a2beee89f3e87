import { posix } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isRecord } from "../../base/json.js";
import type { Tool, ToolContext } from "../../codex/thread/tools.js";
import { Refusal } from "../../workspace/refusal.js";
import type { Core } from "../core.js";
import { lineChanges } from "../text/changes.js";
import { documentOf, linesOf } from "../text/document.js";
import { CODE_MODE_ADVICE, EDITOR_TIMEOUT_MS, serialTools } from "../tool-limits.js";
import { annotatingTools } from "../tools/annotating.js";
import { navigationTools, pointAt } from "../tools/navigation.js";
import { CONVERSATION_LIMITS, readingTools } from "../tools/reading.js";
import { type FileSink, writingTools } from "../tools/writing.js";
import type { Receipt } from "./receipt.js";

const FOLLOW_PAUSE_MS = 400;

export const CONVERSATION_INSTRUCTIONS = `You work inside the user's editor, which owns the workspace's files and may hold changes that are not on disk. You have no shell, and apply_patch is refused.
- Look at files with list_files, search_files and read_file. Read the workspace's AGENTS.md first, if it has one.
- Change them with apply_edits, write_file and create_directory. Pass the revision that read_file or your last write returned. If it is stale, read the file again.
- To comment on code without changing it, use add_annotations, and link to the cards from your answer.
- get_editor_state tells you what the user is looking at. open_file, select_text and run_editor_action move the user, so use them only when that helps.
- ${CODE_MODE_ADVICE}
- In answers, name a place as a Markdown link to path:line, with a one-based line.`;

/** The twelve tools. `running` gives the receipt of the turn that is under way. */
export function conversationTools(core: Core, running: () => Receipt | undefined): Tool[] {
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
    async write(path, before, text, context) {
      const turn = receipt();
      if (before) await follow(path, lineChanges(linesOf(before.text), linesOf(text))[0]?.start ?? 0, context);
      workspace.makeDirectory(posix.dirname(path));
      if (before) await tracker.sync(path);
      const written = await buffers.edit(path, before, text, { save: true, signal: context.signal });
      await turn.record(before ?? documentOf(path, ""), written.after, context);
      if (!before) await follow(path, 0, context);
      return written;
    },
  };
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
    ...writingTools(sink),
    ...navigationTools(core, sink),
    ...annotatingTools(core, sink, () => receipt().prompt).map(followed),
  ];
  return serialTools(tools, EDITOR_TIMEOUT_MS);
}
