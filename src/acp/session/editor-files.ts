import type { FileUpdateChange, JsonValue } from "../../codex/generated/protocol.js";
import type { Settings, SettingsChange } from "../../codex/settings.js";
import type { Tool, ToolContext } from "../../codex/thread/tools.js";
import type { Context } from "../context.js";
import { invalidRequest, quote } from "../errors.js";
import type { Modes } from "../options/modes.js";
import { ownProfile } from "../options/sandbox.js";
import { describeChanges } from "../projection/file-changes.js";
import type { ItemOf } from "../projection/items.js";
import type { Choice, ToolCall } from "../update.js";
import type { SessionRecord } from "./records.js";

type Change = { path: string; oldText: string | null; newText: string } | { directory: string };
type EditorMode = NonNullable<SessionRecord["editorMode"]>;

/** The editor engine's file tools. The command line hands them over, since the agent does not import that engine. */
export interface EditorFiles {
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
  describe(
    root: string,
    call: { tool: string; arguments: JsonValue; output: string | undefined; success: boolean | undefined },
  ):
    | (Pick<ToolCall, "kind" | "title" | "locations"> & {
        change?: { path: string; kind: "add" | "update"; diff: string };
      })
    | undefined;
}

/** What the file tools need of the session that they belong to. */
interface EditorSession {
  id: string;
  asksBeforeEdits: boolean;
  approveEdit(call: ToolCall, threadId: string, signal: AbortSignal): Promise<boolean>;
}

export const READ_ONLY_SANDBOX: SettingsChange = { permissions: ":read-only", approvalsReviewer: "user" };

const CHOICES: Choice[] = [
  { value: "read-only", name: "Ask before edits", description: "Asks before each edit in your editor" },
  { value: "workspace-write", name: "Edit in the editor", description: "Edits the workspace through your editor" },
];

/** With the editor in charge of writing, the mode decides only whether an edit needs consent. */
export class EditorModes implements Modes {
  constructor(
    private mode: EditorMode,
    private readonly store: (mode: EditorMode) => Promise<void>,
  ) {}

  current(): string {
    return this.mode;
  }

  choices(): Choice[] {
    return CHOICES;
  }

  async choose(id: string): Promise<void> {
    await this.store(id as EditorMode);
    this.mode = id as EditorMode;
  }
}

/** A profile of the user's may keep paths from being read, and these tools would know nothing of that. */
export function refuseOwnProfile(settings: Settings): void {
  const profile = ownProfile(settings);
  if (!profile) return;
  throw invalidRequest(
    `--editor-files cannot enforce your permission profile ${quote(profile)}. Leave the flag out, or replace the profile with -c 'default_permissions=":read-only"'.`,
  );
}

/** Edits go unasked only where the user's own configuration would have let them. */
export function editorModeFor({ sandboxPolicy, approvalPolicy }: Settings): EditorMode {
  const isWritable = sandboxPolicy.type === "workspaceWrite" || sandboxPolicy.type === "dangerFullAccess";
  return isWritable && approvalPolicy !== "untrusted" ? "workspace-write" : "read-only";
}

export function editorTools(
  { client }: Context,
  files: EditorFiles,
  cwd: string,
  session: () => EditorSession,
): Tool[] {
  return files.tools(cwd, {
    async read(path, { signal }) {
      try {
        const answer = await client.request("fs/read_text_file", { sessionId: session().id, path }, signal);
        const { content } = (answer ?? {}) as { content?: unknown };
        if (typeof content !== "string") throw new Error(`The editor sent no text for ${path}.`);
        return content;
      } catch (error) {
        if (isMissingFile(error)) return undefined;
        throw error;
      }
    },
    async write(path, content, { signal }) {
      await client.request("fs/write_text_file", { sessionId: session().id, path, content }, signal);
    },
    async consent(change, { callId: id, threadId, signal }) {
      if (!session().asksBeforeEdits) return true;
      const shown: Partial<ToolCall> =
        "directory" in change
          ? { kind: "edit", title: `Create the folder ${change.directory}` }
          : describeChanges([toFileChange(files, change)], cwd);
      return session().approveEdit({ type: "tool", id, ...shown, name: undefined }, threadId, signal);
    },
  });
}

export function describeEditorTool(files: EditorFiles, cwd: string, item: ItemOf<"dynamicToolCall">) {
  const output = item.contentItems?.find((part) => part.type === "inputText")?.text;
  const call = { tool: item.tool, arguments: item.arguments, output, success: item.success ?? undefined };
  const description = item.namespace ? undefined : files.describe(cwd, call);
  if (!description) return undefined;
  const { change, ...shown } = description;
  if (!change) return shown;
  const kind = change.kind === "add" ? ({ type: "add" } as const) : ({ type: "update", move_path: null } as const);
  return {
    ...shown,
    content: [{ type: "changes" as const, changes: [{ path: change.path, kind, diff: change.diff }] }],
  };
}

function toFileChange(
  files: EditorFiles,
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
