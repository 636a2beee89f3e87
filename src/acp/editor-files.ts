import type { FileUpdateChange, JsonValue } from "../codex/generated/protocol.js";
import type { Tool, ToolContext } from "../codex/thread/tools.js";
import { describeChanges } from "../session/projection/file-changes.js";
import type { ItemOf } from "../session/projection/items.js";
import { fenced } from "../session/projection/messages.js";
import type { EditingSession, EditorFiles } from "../session/setup/editor-files.js";
import { type ToolCall, textContent } from "../session/updates.js";
import type { Client } from "./client.js";
import { type EditorBuffers, restoreThroughEditor, unsavedBytes } from "./restore-host.js";

type Change = { path: string; oldText: string | null; newText: string } | { directory: string };

/** The editor engine's file tools. The command line hands them over, since the agent does not import that engine. */
export interface FileTools {
  instructions: string;
  config: Record<string, JsonValue>;
  tools(
    root: string,
    files: {
      read(path: string, call: ToolContext): Promise<string | undefined>;
      write(path: string, text: string, call: ToolContext): Promise<void>;
      consent(change: Change, call: ToolContext): Promise<boolean>;
    },
  ): Tool[];
  unifiedHunks(before: string, after: string): string;
  /** A result for a person to read. */
  resultText(tool: string, output: string): string;
  describe(
    root: string,
    call: { tool: string; arguments: JsonValue; output: string | undefined; success: boolean | undefined },
  ):
    | (Pick<ToolCall, "kind" | "title" | "locations"> & {
        change?: { path: string; kind: "add" | "update"; diff: string };
      })
    | undefined;
}

/** The tools, reading and writing through the client's `fs/` methods. */
export function filesThroughClient(files: FileTools, client: Client): EditorFiles {
  return {
    instructions: files.instructions,
    config: files.config,
    tools: (cwd, session) => toolsFor(files, client, cwd, session),
    restoreHost: (sessionId) => restoreThroughEditor(buffersOf(client, sessionId)),
    describe: (cwd, item) => describeTool(files, cwd, item),
  };
}

function buffersOf(client: Client, sessionId: string): EditorBuffers {
  return {
    async read(path, signal) {
      try {
        const answer = await client.request("fs/read_text_file", { sessionId, path }, signal);
        const { content } = (answer ?? {}) as { content?: unknown };
        if (typeof content !== "string") throw new Error(`The editor sent no text for ${path}.`);
        return content;
      } catch (error) {
        if (isMissingFile(error)) return undefined;
        throw error;
      }
    },
    async write(path, content, signal) {
      await client.request("fs/write_text_file", { sessionId, path, content }, signal);
    },
  };
}

function toolsFor(files: FileTools, client: Client, cwd: string, session: EditingSession): Tool[] {
  return files.tools(cwd, {
    read: (path, { signal }) => buffersOf(client, session.id()).read(path, signal),
    write: (path, text, { signal }) => buffersOf(client, session.id()).write(path, text, signal),
    async consent(change, call) {
      if ("directory" in change)
        return session.approveEdit(() => ({ kind: "edit", title: `Create the folder ${change.directory}` }), call);
      if (!(await session.approveEdit(() => describeChanges([toFileChange(files, change)], cwd), call))) return false;
      const { path, oldText } = change;
      await session.beforeSave(path, oldText === null ? undefined : await unsavedBytes(path, oldText));
      return true;
    },
  });
}

function describeTool(files: FileTools, cwd: string, item: ItemOf<"dynamicToolCall">) {
  const output = item.contentItems?.find((part) => part.type === "inputText")?.text;
  const call = { tool: item.tool, arguments: item.arguments, output, success: item.success ?? undefined };
  const description = item.namespace ? undefined : files.describe(cwd, call);
  if (!description) return undefined;
  const { change, ...shown } = description;
  const text = output && files.resultText(item.tool, output);
  if (!change) return { ...shown, content: text ? [textContent(item.success ? fenced(text) : text)] : [] };
  const kind = change.kind === "add" ? ({ type: "add" } as const) : ({ type: "update", move_path: null } as const);
  return {
    ...shown,
    content: [{ type: "changes" as const, changes: [{ path: change.path, kind, diff: change.diff }] }],
  };
}

function toFileChange(
  files: FileTools,
  { path, oldText, newText }: Exclude<Change, { directory: string }>,
): FileUpdateChange {
  if (oldText === null) return { path, kind: { type: "add" }, diff: newText };
  return { path, kind: { type: "update", move_path: null }, diff: files.unifiedHunks(oldText, newText) };
}

/** ACP has a code for this, but several editors pass on their system's error instead. */
function isMissingFile(error: unknown): boolean {
  const { code, message, data } = error as { code?: number; message?: string; data?: unknown };
  return code === -32002 || /ENOENT|no such file/i.test(`${message} ${JSON.stringify(data)}`);
}
