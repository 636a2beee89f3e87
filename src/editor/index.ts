export { Refusal, type RefusalCode } from "../workspace/refusal.js";
export type {
  Attachment,
  Card,
  ConversationStatus,
  EditorEngine,
  EditorEvent,
  EditorOptions,
  Exchange,
  InlineTarget,
  Part,
  Question,
  Review,
  Section,
  TurnSummary,
  TurnView,
  ViewKind,
} from "./api.js";
export { openEditor } from "./engine.js";
export type {
  EditOutcome,
  EditorAction,
  EditorHost,
  EditorState,
  EditRequest,
  RevealRequest,
  Snapshot,
} from "./host.js";
export type { LineChange } from "./text/changes.js";
export type { Position, Range } from "./text/edits.js";
