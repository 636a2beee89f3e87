import type { ConnectOptions } from "../codex/connection/options.js";
import type { EditorHost } from "./host.js";
import type { Range } from "./text/edits.js";

export interface EditorOptions {
  root: string;
  host: EditorHost;
  /** Where history is kept, in one folder for each workspace. Without it, history lasts until `close`. */
  stateDirectory?: string;
  codex?: Pick<ConnectOptions, "codexPath" | "appServerPath" | "args" | "env" | "onStderr">;
  allowSensitivePaths?: boolean;
  /** `false` makes every inline edit wait for review. */
  autoApply?: boolean;
  /** Shows each file before the conversation reads or changes it. */
  follow?: boolean;
  /** The user's MCP servers that the conversation may use. */
  mcpServers?: string[];
  /** Leaves these as the user's Codex configuration has them, instead of off. */
  features?: Array<
    "apps" | "connectors" | "plugins" | "remote_plugin" | "skill_mcp_dependency_install" | "orchestrator_mcp"
  >;
}

/** Paths that it reports are relative to the workspace. Lines are zero-based, and ranges of lines inclusive. */
export interface EditorEngine {
  readonly inline: InlineAssist;
  readonly annotations: Annotations;
  readonly history: History;
  readonly conversation: Conversation;
  /** Call it when a buffer has been opened, changed or saved. A `cards` event follows if that matters to a card. */
  bufferChanged(path: string): Promise<void>;
  on(listener: (event: EditorEvent) => void): () => void;
  close(): Promise<void>;
}

export type EditorEvent =
  | { type: "cards"; path: string; version: string | undefined; cards: Card[] }
  /** The card should become the current one wherever its file is shown. Nothing moves. */
  | { type: "current"; path: string; card: string }
  | { type: "discussion"; id: string }
  | { type: "notice"; turn: string; text: string }
  | { type: "problem"; message: string }
  | { type: "transcript"; exchanges: Exchange[] }
  /** Adds an exchange or changes it. Its answer only grows, through `answer` events, unless one is given here. */
  | { type: "exchange"; exchange: Omit<Exchange, "answer"> & { answer?: string } }
  | { type: "answer"; exchange: string; text: string }
  | { type: "status"; status: ConversationStatus };

export interface Location {
  path: string;
  start: number;
  end: number;
}

export type InlineTarget = { path: string; version?: string } & (
  | { kind: "characters"; range: Range }
  /** `lines` is a selection. The other two come from the cursor, so Codex may propose a wider edit. */
  | { kind: "lines" | "function" | "line"; start: number; end: number }
);

/** Wherever a method takes an `id`, a discussion's id stands for its latest turn. */
export interface InlineAssist {
  /** Opens an empty discussion about the target, or about a card. Returns its id. */
  create(target: InlineTarget | { card: string }): Promise<string>;
  /** Keeps unsent text until `close`. Empty text deletes it, along with a discussion that has no turn. */
  draft(id: string, text: string): Promise<void>;
  /** Starts a turn on the target as it is now, and returns the turn's id without waiting for it. */
  ask(id: string, prompt: string): Promise<string>;
  cancel(id: string): Promise<void>;
  apply(id: string): Promise<void>;
  decline(id: string): Promise<void>;
  undo(id: string): Promise<void>;
  /** A draft that carries a turn or a card over to the conversation. It sends nothing. */
  handOff(id: string): Promise<string>;
  /** The workspace's inline prompts, newest first. */
  prompts(): Promise<string[]>;
}

export interface Card extends Location {
  id: string;
  /** An annotation, or the marker of a job, an edit or a draft. */
  kind: "comment" | "working" | "ready" | "stopped" | "edit" | "draft";
  text: string;
  origin: "inline" | "conversation";
  discussion: string;
  turn?: string;
  outdated: boolean;
  /** Comments that overlap share a number. */
  group?: number;
}

export interface CardStep {
  path: string;
  line: number;
  /** The current card, if any. */
  card?: string;
  direction: 1 | -1;
  /** Stays among the comments that overlap the current one. */
  overlapping?: boolean;
}

export interface Annotations {
  cards(path: string): Promise<Card[]>;
  /** The visible card that an id or an annotation link names. */
  find(idOrLink: string): Promise<Card | undefined>;
  /** The next or previous comment. It wraps at the ends. */
  step(from: CardStep): Promise<Card | undefined>;
  /** Hides cards, and returns the ids of those that were visible. */
  dismiss(ids: string[]): Promise<string[]>;
}

export type SourceState = "unchanged" | "changed" | "detached";
export type TurnState =
  "running" | "ready" | "applied" | "undone" | "declined" | "answered" | "handoff" | "cancelled" | "failed";
export type TurnAction = "cancel" | "apply" | "decline" | "undo" | "refine" | "recheck" | "pin" | "handOff";
export type ViewKind = "result" | "conversation" | "reviewed" | "before" | "comparison" | "changes";

/** A turn, or a discussion that has only a draft. */
export interface TurnSummary {
  id: string;
  discussion: string;
  state: TurnState | "draft";
  prompt: string;
  /** The state in words. */
  status: string;
  /** The file and lines, in words. */
  place: string;
  snippet: string;
  source: SourceState;
  /** Absent when the source is detached. */
  location?: Location;
  resolved: boolean;
}

export interface Section {
  kind: "heading" | "note" | "prose" | "code" | "diff";
  text: string;
  /** The file whose language a `code` or `diff` section is in. */
  path?: string;
  link?: Location;
  /** How far a diff's new lines have moved since. Absent when they are no longer in the file. */
  shift?: number;
}

export interface TurnView extends TurnSummary {
  draft: string;
  /** What the next turn would be about. Absent when that is detached. */
  target?: Location & { label: string };
  isLatest: boolean;
  hasEdits: boolean;
  actions: TurnAction[];
  sections: Section[];
}

export interface History {
  /** Each discussion's turns, newest first. With `edits`, every turn that changed a file, each by itself. */
  list(filter?: { path?: string; query?: string; edits?: boolean }): Promise<TurnSummary[][]>;
  view(id: string, kind: ViewKind): Promise<TurnView>;
  /** Shows this turn's cards again, and reopens its discussion. */
  pin(id: string): Promise<void>;
  resolve(id: string, resolved: boolean): Promise<void>;
  forget(id: string): Promise<void>;
  /** Refuses a file that exists. */
  export(file: string): Promise<void>;
}

/** One prompt of the conversation, and what came of it. */
export interface Exchange {
  id: string;
  prompt: string;
  answer: string;
  state: "queued" | "running" | "completed" | "interrupted" | "failed";
  /** `recent` holds the latest actions, and is not stored. */
  activity: { actions: number; issues: number; recent: Array<{ title: string; detail: string; failed: boolean }> };
  error?: string;
  durationMs?: number;
  /** Its thread could not be resumed. */
  archived?: boolean;
}

export interface ModelChoice {
  model: string;
  effort?: string;
}

export interface ConversationStatus {
  /** While `restoring`, the transcript may be about to change, so the composer should not send. */
  phase: "idle" | "restoring" | "running";
  operation?: string;
  startedAt?: number;
  /** The thread's model, or the configured one before there is a thread. */
  current?: ModelChoice;
  /** Chosen for the next turn. */
  next?: ModelChoice;
  error?: string;
}

export interface Conversation {
  /** Emits the transcript and status, and resumes a stored thread. It starts no new one. */
  open(): Promise<void>;
  /** Queues the prompt, and returns its exchange's id. */
  send(prompt: string): Promise<string>;
  /** Stops the running turn. Queued prompts are not sent, and can be sent again. */
  interrupt(): Promise<void>;
  /** Empties the transcript. Codex keeps its context. */
  clear(): Promise<void>;
  startNew(): Promise<void>;
  models(): Promise<
    Array<{ model: string; name: string; description: string; efforts: string[]; defaultEffort: string }>
  >;
  chooseModel(choice: ModelChoice): Promise<void>;
  /** The workspace's conversation prompts, newest first. */
  prompts(): Promise<string[]>;
}
