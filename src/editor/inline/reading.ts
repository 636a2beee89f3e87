import * as z from "zod";
import { isRecord } from "../../base/json.js";
import { defineTool, type Tool } from "../../codex/thread/tools.js";
import { committedText } from "../../workspace/committed-text.js";
import { Refusal } from "../../workspace/refusal.js";
import { plainText } from "../../workspace/text.js";
import type { Buffers } from "../buffers.js";
import { terminatedLines, unifiedHunks } from "../text/changes.js";
import { takeBytes } from "../text/document.js";
import { describeFileToolCall } from "../tools/description.js";
import { type FileSource, pathField, type ReadLimits, readExisting, readingTools } from "../tools/reading.js";

const LIMITS: ReadLimits = {
  firstLine: 1,
  pagePaths: 200,
  pageLines: 200,
  pageBytes: 32 * 1024,
  listBytes: 32 * 1024,
  fileBytes: 512 * 1024,
};

/** An inline job's four ways to look around. `onRead` hears of each success, in words. */
export function inlineReadingTools(buffers: Buffers, onRead: (description: string) => void): Tool[] {
  const source: FileSource = {
    workspace: buffers.workspace,
    read: (path, maxBytes) => buffers.read(path, maxBytes),
    overlaidPaths: () => buffers.unsavedPaths(),
    diskIsCurrent: true,
  };
  return [...readingTools(source, LIMITS), readGitDiff(source)].map((tool) => ({
    ...tool,
    async handler(input, context) {
      const result = await tool.handler(input, context);
      const { path, revision, base_commit, start_line } = isRecord(result) ? result : ({} as Record<string, unknown>);
      const call = { tool: tool.name, arguments: input, output: undefined, success: undefined };
      const title =
        describeFileToolCall(buffers.workspace.root, call)?.title ?? `Diff ${path} against commit ${base_commit}`;
      onRead(
        [title, start_line && `from line ${start_line}`, revision && `revision ${revision}`].filter(Boolean).join(", "),
      );
      return result;
    },
  }));
}

function readGitDiff(source: FileSource): Tool {
  return defineTool({
    name: "read_git_diff",
    description: "Compares one tracked file at Git's HEAD with its text in the editor, unsaved changes included.",
    schema: z.strictObject({ path: pathField, offset: z.int().min(0).optional().describe("next_offset, to go on") }),
    async handler({ path: input, offset = 0 }, context) {
      const { path, revision, text } = await readExisting(source, input, LIMITS.fileBytes, context);
      const committed = await committedText(source.workspace.root, path, LIMITS.fileBytes);
      const rows = terminatedLines(unifiedHunks(plainText(committed.text), text));
      const page = takeBytes(rows.slice(offset, offset + LIMITS.pageLines), LIMITS.pageBytes, Buffer.byteLength);
      const truncated = offset + page.length < rows.length;
      if (truncated && page.length === 0) {
        throw new Refusal(
          "tooLarge",
          `Line ${offset} of the diff alone exceeds ${LIMITS.pageBytes / 1024} KiB. Go on after it.`,
        );
      }
      const next_offset = truncated ? offset + page.length : null;
      return { path, base_commit: committed.commit, revision, truncated, next_offset, diff: page.join("") };
    },
  });
}
