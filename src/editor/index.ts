export { Refusal, type RefusalCode } from "../workspace/refusal.js";
export type {
  Card,
  ConversationStatus,
  EditorEngine,
  EditorEvent,
  EditorOptions,
  Exchange,
  InlineTarget,
  TurnSummary,
  TurnView,
} from "./api.js";
export { openEditor } from "./engine.js";
export type { EditOutcome, EditorHost, EditorState, EditRequest, RevealRequest, Snapshot } from "./host.js";
