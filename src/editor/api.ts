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
  /** Lets the conversation run commands, under the user's Codex configuration. */
  shell?: boolean;
  /** The sentence that tells a user who is signed out what to do. */
  signInAdvice?: string;
  /** Makes each conversation edit wait until it has been decided through `reviews`. */
  reviewEdits?: boolean;
  /** Saves a conversation edit even where that also saves the user's own unsaved changes. */
  saveUnsaved?: boolean;
  /** For inline jobs, which otherwise follow the conversation's model. */
  inlineModel?: ModelChoice;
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
  readonly reviews: Reviews;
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
  | { type: "notice"; turn: string; text: string; origin?: "conversation" }
  | { type: "problem"; message: string }
  /** A conversation edit has begun to wait for review or, without `waiting`, has stopped. */
  | { type: "review"; waiting?: { id: string; path: string } }
  | { type: "transcript"; exchanges: Exchange[] }
  /** Adds an exchange or changes it. Its answer only grows, through `answer` events, unless one is given here. */
  | { type: "exchange"; exchange: Omit<Exchange, "answer"> & { answer?: string } }
  | { type: "answer"; exchange: string; text: string }
  /** Adds a part to the end of an exchange, or replaces the one with its id. */
  | { type: "part"; exchange: string; part: Part }
  /** Continues a part's text. */
  | { type: "text"; exchange: string; part: string; text: string }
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
  /** Also stops at results that are ready, in any file. */
  results?: boolean;
}

export interface Annotations {
  cards(path: string): Promise<Card[]>;
  /** The comments and ready results of every file, by path and line. */
  all(): Promise<Card[]>;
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

export interface ReviewFile {
  path: string;
  /** Such as that the file is new. */
  note?: string;
  /** The two sides differ only in the hunks that are still to be decided. */
  before: string;
  after: string;
  hunks: Array<{ id: number; before: { start: number; count: number }; after: { start: number; count: number } }>;
}

export interface Review {
  id: string;
  /** A conversation edit that holds up its turn, an inline result, or what a turn has written already. */
  kind: "waiting" | "proposed" | "applied";
  /** Markdown. */
  explanation: string;
  /** Those that have hunks to decide. The review is over when there are none. */
  files: ReviewFile[];
}

export interface Reviews {
  /** By a turn's id. Without one: the edit that waits, else the latest turn that has edits. */
  open(id?: string): Promise<Review>;
  /**
   * Decides one hunk, one file or, without a path, everything. For a waiting edit, everything includes the rest of its
   * turn. Rejecting what is applied takes it back at once. Other edits are made once their whole file is decided.
   */
  decide(id: string, decision: { accept: boolean; path?: string; hunk?: number }): Promise<Review>;
}

/** One of the things that a turn has shown. Messages, reasoning and plans are Markdown. A command's text is its output. */
export interface Part {
  id: string;
  kind: "message" | "reasoning" | "plan" | "checklist" | "command" | "notice";
  text: string;
  /** A command, as it was written. */
  title?: string;
  state?: "running" | "completed" | "failed";
}

/** One prompt of the conversation, and what came of it. */
export interface Exchange {
  id: string;
  prompt: string;
  answer: string;
  state: "queued" | "running" | "completed" | "interrupted" | "failed";
  /** `recent` holds the latest actions, and is not stored. */
  activity: { actions: number; issues: number; recent: Array<{ title: string; detail: string; failed: boolean }> };
  /** The answer again, in order with all else. After a `transcript` event, `part` and `text` events keep it current. */
  parts?: Part[];
  /** `turn` names these changes to `reviews` and `history`. */
  changes?: { turn: string; files: number; undone: boolean };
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
  shell?: boolean;
  planning?: boolean;
  /** How full the model's context is. */
  contextPercent?: number;
  /** How much of each of the account's limits is used. */
  limits?: Array<{ name: string; percent: number }>;
  /** Oldest first. */
  questions?: Question[];
  /** What a conversation that began elsewhere cannot do here, in words. */
  lacks?: string;
}

/** An approval or a form. It is answered by one of its options, or by values for its fields. */
export interface Question {
  id: string;
  title: string;
  /** Plain text: all that an approval would allow. */
  detail: string;
  options: Array<{ id: string; label: string }>;
  fields?: Array<{
    name: string;
    title: string;
    choices: Array<{ value: string; label: string; description?: string }>;
    takesText: boolean;
    isOptional: boolean;
  }>;
}

export type Reply = { option: string } | { values: Record<string, string> };

export type Attachment =
  /** With `optional`, a file that the path policy refuses is left out. Otherwise it refuses the prompt. */
  | { kind: "file"; path: string; start?: number; end?: number; optional?: boolean }
  | { kind: "image"; path: string }
  | { kind: "text"; title: string; text: string }
  /** Such as diagnostics. `total` counts those that the editor has left out too. */
  | { kind: "places"; title: string; places: Array<{ path?: string; line: number; text: string }>; total?: number }
  /** The work tree against Git's HEAD. */
  | { kind: "diff" };

export interface ConversationSummary {
  id: string;
  title: string;
  /** In milliseconds since 1970. */
  updatedAt: number;
  isCurrent: boolean;
}

export interface UndoOutcome {
  summary: string;
  /** False if a file had to be left alone. */
  isWhole: boolean;
}

export interface Conversation {
  /** Emits the transcript and status, and resumes a stored thread. It starts no new one. */
  open(): Promise<void>;
  /** Queues the prompt, or with `steer` gives it to the running turn. Returns its exchange's id. */
  send(prompt: string, options?: { attachments?: Attachment[]; steer?: boolean }): Promise<string>;
  answer(question: string, reply: Reply): Promise<void>;
  /** The shell can be switched only between turns. */
  configure(settings: { shell?: boolean; planning?: boolean }): Promise<void>;
  /** The files, slash commands or skills that a word beginning with `@`, `/` or `$` could become. */
  complete(word: string): Promise<Array<{ text: string; detail?: string }>>;
  /** The workspace's conversations, newest first, wherever they began. */
  list(): Promise<ConversationSummary[]>;
  switchTo(id: string): Promise<void>;
  /** Takes back a turn's changes to files. By default it is the latest turn that is not undone. */
  undo(turn?: string): Promise<UndoOutcome>;
  redo(turn?: string): Promise<UndoOutcome>;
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
