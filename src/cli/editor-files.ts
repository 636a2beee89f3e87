import type { EditorFiles } from "../acp/session/editor-files.js";
import {
  describeFileToolCall,
  EDITOR_FILES_INSTRUCTIONS,
  editorFileTools,
  TOOL_OUTPUT_CONFIG,
} from "../editor/file-tools.js";

/** The editor engine's file tools, as the agent takes them. */
export const editorFiles: EditorFiles = {
  instructions: EDITOR_FILES_INSTRUCTIONS,
  config: TOOL_OUTPUT_CONFIG,
  tools: editorFileTools,
  describe: describeFileToolCall,
};
