import type { FileTools } from "../../acp/editor-files.js";
import { EDITOR_FILES_INSTRUCTIONS, editorFileTools } from "../../editor/file-tools.js";
import { unifiedHunks } from "../../editor/text/changes.js";
import { TOOL_OUTPUT_CONFIG } from "../../editor/tool-limits.js";
import { describeFileToolCall } from "../../editor/tools/description.js";
import { fileToolText } from "../../editor/tools/result-text.js";

/** The editor engine's file tools, as the agent takes them. */
export function editorFiles(allowSensitivePaths: boolean | undefined): FileTools {
  return {
    instructions: EDITOR_FILES_INSTRUCTIONS,
    config: TOOL_OUTPUT_CONFIG,
    tools: (root, files) => editorFileTools(root, files, { allowSensitivePaths }),
    unifiedHunks,
    resultText: fileToolText,
    describe: describeFileToolCall,
  };
}
