import type { JsonValue } from "../../codex/generated/protocol.js";
import type { Settings, SettingsChange } from "../../codex/settings.js";
import type { LoadOptions } from "../../codex/thread/load-requests.js";
import type { SessionRecord } from "../records.js";

/** The MCP servers that a session has beside the user's own. */
export interface SessionServers {
  /** Two sets with equal declarations need no reload between them. */
  declared: unknown[];
  /** Where they are configured. It completes "configured in …". */
  origin?: string;
  /** Those that were declared, and cannot be used. */
  skipped?: Array<{ name: string; reason: string }>;
  /** Which of the user's servers are switched off. By default none is. */
  replaces?: "sameName" | "all" | undefined;
  /** Whether the load that brings them in fails unless each of them starts. */
  mustStart?: boolean | undefined;
  /** Gives each server's entry in Codex's configuration, valid until `close`. */
  open(): Promise<{ entries: Array<{ name: string; config: Record<string, JsonValue> }>; close(): Promise<void> }>;
}

/** What Codex reads only when it loads the thread. */
export interface Load extends Pick<SessionRecord, "additionalDirectories" | "systemPrompt"> {
  servers: SessionServers | undefined;
  /** Codex's own fields. They go before what the others lead to. */
  overrides: LoadOptions;
  /** Raising it reloads a thread whose other fields are the same. */
  generation: number;
}

/** A session's setup as it was last accepted. */
export interface Wanted extends Pick<SessionRecord, "editorMode"> {
  settings: Settings;
  load: Load;
}

export interface SetupChange extends Partial<Omit<Wanted, "settings">> {
  settings?: SettingsChange | undefined;
}
