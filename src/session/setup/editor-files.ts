import type { JsonValue } from "../../codex/generated/protocol.js";
import { rightsOf } from "../../codex/rights/rights.js";
import type { Settings, SettingsChange } from "../../codex/settings.js";
import type { Tool, ToolContext } from "../../codex/thread/tools.js";
import type { RestoreHost } from "../../undo/restore.js";
import { invalidRequest, quote } from "../errors.js";
import type { ItemOf } from "../projection/items.js";
import type { ToolCall } from "../updates.js";
import type { Modes } from "./modes.js";
import type { Wanted } from "./wanted.js";

/** Tools through which an editor reads and writes the files, while Codex's own sandbox stays read-only. */
export interface EditorFiles {
  instructions: string;
  config: Record<string, JsonValue>;
  tools(cwd: string, session: EditingSession): Tool[];
  describe(cwd: string, item: ItemOf<"dynamicToolCall">): Partial<ToolCall> | undefined;
  /** Lets an undo or redo go through the editor too. */
  restoreHost?(sessionId: string): RestoreHost;
}

/** What the tools need of their session, once it is open. */
export interface EditingSession {
  id(): string;
  /** Whether the edit may be made. The user is asked, unless the mode allows edits. */
  approveEdit(edit: () => Partial<ToolCall>, call: ToolContext): Promise<boolean>;
  /** The editor may save the user's `unsaved` text along with an edit. An undo then goes back to that text. */
  beforeSave(path: string, unsaved: Buffer | undefined): Promise<void>;
}

export const READ_ONLY_SANDBOX: SettingsChange = { permissions: ":read-only", approvalsReviewer: "user" };

/** With the editor in charge of writing, the mode decides only whether an edit needs consent. */
export const EDITOR_MODES: Modes = {
  current: ({ editorMode }) => editorMode ?? "read-only",
  choices: () => [
    { value: "read-only", name: "Ask to edit", description: "Asks before each edit in your editor" },
    { value: "workspace-write", name: "Edit freely", description: "Edits the workspace through your editor" },
  ],
  changeTo: (id) => ({ editorMode: id as Wanted["editorMode"] }),
};

export function asksBeforeEdits({ editorMode, settings }: Wanted): boolean {
  return editorMode !== "workspace-write" || settings.approvalPolicy === "untrusted";
}

/** Edits go unasked only where the user's own configuration would have let them. */
export function editorModeFor(settings: Settings): Wanted["editorMode"] {
  const { type, profile, actsUnasked } = rightsOf(settings);
  // A profile may keep paths from being read, and these tools would know nothing of that.
  if (profile) {
    throw invalidRequest(
      `--editor-files cannot enforce your permission profile ${quote(profile)}. Leave the flag out, or replace the profile with -c 'default_permissions=":read-only"'.`,
    );
  }
  return (type === "workspaceWrite" || type === "dangerFullAccess") && actsUnasked ? "workspace-write" : "read-only";
}
