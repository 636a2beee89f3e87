import type { ThreadTokenUsage } from "../../codex/generated/protocol.js";
import type { Thread } from "../../codex/thread/thread.js";
import type { CodexClient } from "../codex-client.js";
import type { McpStartup } from "../setup/mcp-startup.js";
import type { Wanted } from "../setup/wanted.js";
import type { Skills } from "../skills/skills.js";
import type { SessionUndo } from "../undo/session-undo.js";
import type { Option } from "../updates.js";
import type { Goal } from "../work/goal.js";
import type { WorkParts } from "../work/work.js";

/** What a slash command may use of its session. Each turn that it runs for the model goes through `whenReady`. */
export interface CommandTarget extends Pick<WorkParts, "whenReady"> {
  codex: CodexClient;
  thread: Thread;
  goal: Goal;
  undo: Pick<SessionUndo, "diff" | "restore">;
  mcpStartup: McpStartup;
  /** The root, and each subagent that has a command in the background. */
  threadsWithCommands(): string[];
  /** Set while the session can be continued in Codex's terminal UI without closing it here. */
  terminalCommand: string | undefined;
  /** Whether the session's provider uses Codex's own sign-in. */
  usesSignIn: boolean;
  /** Set for an editor's own conversation, whose tools edit outside the sandbox. */
  inEditor: { hasShell: boolean } | undefined;
  skills: Pick<Skills, "all" | "refresh">;
  tokens(): ThreadTokenUsage | undefined;
  wanted(): Wanted;
  options(): Option[];
  setOption(id: string, value: string): Promise<void>;
  /** Takes `gpt-5.5` and `gpt-5.5[medium]`. */
  setModel(modelId: string): Promise<void>;
  setTitle(title: string): Promise<string>;
  signOut(): Promise<void>;
}

export interface SlashCommand {
  description: string;
  /** Describes the argument. A command without a hint takes none. */
  hint?: string;
  needsArgument?: boolean;
  /** Writes a file that is mentioned in the argument. Without it, mentions are left out. */
  mention?(file: { name: string; uri: string }): string;
  /** It runs turns, and stops them on the signal. A cancel does not wait for any other command. */
  runsTurns?: boolean;
  /** Returns an answer to show, if it has one. `withdrawn` aborts when a later prompt pauses or clears the goal. */
  run(
    session: CommandTarget,
    argument: string,
    signal: AbortSignal,
    withdrawn: AbortSignal,
  ): Promise<string | undefined>;
}

export function bullets(lines: string[], whenEmpty = ""): string {
  return lines.map((line) => `- ${line}`).join("\n") || whenEmpty;
}
