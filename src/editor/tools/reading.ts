import * as z from "zod";
import { defineTool, type Tool, type ToolContext } from "../../codex/thread/tools.js";
import { Refusal, skipRefusal } from "../../workspace/refusal.js";
import { MAX_FILE_BYTES } from "../../workspace/text.js";
import type { Walk } from "../../workspace/walk.js";
import { isWithin, type Workspace } from "../../workspace/workspace.js";
import { terminatedLines } from "../text/changes.js";
import { type Document, jsonBytes, takeBytes } from "../text/document.js";
import { MAX_TOOL_CONTENT_BYTES } from "../tool-limits.js";

const MAX_MATCHES = 200;
const MAX_SCANNED_BYTES = 32 * 1024 * 1024;
const MAX_MATCH_CHARACTERS = 300;
const MAX_QUERY_CHARACTERS = 1024;
/** Room for the fields around a page. */
const ENVELOPE_BYTES = 256;

/** Where the reading tools get their text. */
export interface FileSource {
  workspace: Workspace;
  /** The editor's text for an admitted path, else the disk's. `undefined` when the file does not exist. */
  read(path: string, maxBytes: number, context: ToolContext): Promise<Document | undefined>;
  /** The paths whose text in the editor may differ from the disk. */
  overlaidPaths(): Promise<string[]>;
  /** Whether a file that is not overlaid can be searched without asking the editor. */
  diskIsCurrent: boolean;
}

export interface ReadLimits {
  /** The number of a file's first line. */
  firstLine: 0 | 1;
  pagePaths: number;
  pageLines: number;
  pageBytes: number;
  /** For a page of paths or matches. */
  listBytes: number;
  fileBytes: number;
}

export const CONVERSATION_LIMITS: ReadLimits = {
  firstLine: 0,
  pagePaths: 4096,
  pageLines: 1000,
  pageBytes: 256 * 1024,
  listBytes: MAX_TOOL_CONTENT_BYTES,
  fileBytes: MAX_FILE_BYTES,
};

export const pathField = z.string().describe("Relative to the workspace, or absolute within it");
const folderField = z.string().optional().describe("A directory to stay within. Defaults to the whole workspace");

export function readingTools(source: FileSource, limits: ReadLimits): Tool[] {
  return [listFiles(source, limits), searchFiles(source, limits), readFile(source, limits)];
}

/** Reads a file that must exist, under the path policy. */
export async function readExisting(source: FileSource, input: string, maxBytes: number, context: ToolContext) {
  const { path } = await source.workspace.admit(input, "read", "file");
  const document = await source.read(path, maxBytes, context);
  if (!document) throw new Refusal("missing", `${path} does not exist.`);
  return document;
}

export function checkRevision(document: Document, revision: string | null | undefined): void {
  if (revision === document.revision) return;
  const problem = revision ? `has changed since revision ${revision}` : "exists, so its revision is needed";
  throw new Refusal("stale", `${document.path} ${problem}. Nothing was changed. Read it again from the start.`);
}

function listFiles(source: FileSource, limits: ReadLimits): Tool {
  let latest: (Walk & { folder: string }) | undefined;
  return defineTool({
    name: "list_files",
    description: `Lists the workspace's files in order, ${limits.pagePaths} at most. Pass next_offset as offset to go on.`,
    schema: z.strictObject({ path: folderField, offset: z.int().min(0).optional() }),
    async handler({ path, offset = 0 }) {
      const folder = await admitFolder(source, path);
      // Later pages come from the same walk, so that no file is skipped or repeated.
      if (offset === 0 || latest?.folder !== folder) {
        const [walk, overlaid] = await Promise.all([source.workspace.list(folder), overlaidWithin(source, folder)]);
        latest = { folder, truncated: walk.truncated, paths: merged(walk.paths, overlaid) };
      }
      const page = latest.paths.slice(offset, offset + limits.pagePaths);
      const files = takeBytes(page, limits.listBytes - ENVELOPE_BYTES, jsonBytes);
      const end = offset + files.length;
      return { files, next_offset: end < latest.paths.length ? end : null, truncated: latest.truncated };
    },
  });
}

function searchFiles(source: FileSource, limits: ReadLimits): Tool {
  return defineTool({
    name: "search_files",
    description:
      `Finds the lines that hold a literal text, ${MAX_MATCHES} at most. Lines count from ${limits.firstLine}. ` +
      "When the result is truncated, narrow the query or the path.",
    schema: z.strictObject({
      query: z.string().min(1).max(MAX_QUERY_CHARACTERS),
      path: folderField,
      ignore_case: z.boolean().optional(),
    }),
    async handler({ query, path, ignore_case: ignoreCase = false }, context) {
      if (/[\n\0]/.test(query)) throw new Refusal("invalid", "The query must be a single line of text.");
      const folder = await admitFolder(source, path);
      const [walk, overlaid] = await Promise.all([
        source.workspace.filesContaining(folder, query, { ignoreCase, maxBytes: limits.fileBytes }),
        overlaidWithin(source, folder),
      ]);
      const textOf = async (file: string) =>
        source.diskIsCurrent && !overlaid.includes(file)
          ? source.workspace.readText(file, limits.fileBytes)
          : (await source.read(file, limits.fileBytes, context))?.text;
      const pattern = new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), ignoreCase ? "iu" : "u");
      const found: Array<{ path: string; line: number; text: string }> = [];
      let [scanned, truncated] = [0, walk.truncated];
      for (const file of merged(walk.paths, overlaid)) {
        context.signal.throwIfAborted();
        const text = (await textOf(file).catch(skipRefusal)) ?? "";
        scanned += Buffer.byteLength(text);
        truncated ||= scanned > MAX_SCANNED_BYTES;
        if (scanned > MAX_SCANNED_BYTES) break;
        for (const [index, line] of text.split("\n").entries()) {
          const at = line.search(pattern);
          if (at !== -1) found.push({ path: file, line: index + limits.firstLine, text: excerpt(line, at) });
          if (found.length > MAX_MATCHES) break;
        }
        if (found.length > MAX_MATCHES) break;
      }
      const matches = takeBytes(found.slice(0, MAX_MATCHES), limits.listBytes - ENVELOPE_BYTES, jsonBytes);
      return { matches, truncated: truncated || matches.length < found.length };
    },
  });
}

function readFile(source: FileSource, { firstLine, pageLines, pageBytes, fileBytes }: ReadLimits): Tool {
  return defineTool({
    name: "read_file",
    description:
      `Reads a file as the editor has it, unsaved changes included: ${pageLines} lines and ${pageBytes / 1024} KiB ` +
      `at most. Lines count from ${firstLine}. To go on, pass next_line as start_line, with the revision.`,
    schema: z.strictObject({
      path: pathField,
      start_line: z.int().min(firstLine).optional(),
      line_count: z.int().min(1).max(pageLines).optional(),
      revision: z.string().nullish().describe("From an earlier page. Needed to start after the first line"),
    }),
    async handler({ path, start_line = firstLine, line_count = pageLines, revision }, context) {
      const document = await readExisting(source, path, fileBytes, context);
      const start = start_line - firstLine;
      if (start > 0 && !revision) {
        throw new Refusal("invalid", "A later page needs the revision. Read the file's first line to get it.");
      }
      if (revision) checkRevision(document, revision);
      const lines = terminatedLines(document.text);
      if (start > 0 && start >= lines.length) {
        throw new Refusal("invalid", `start_line is past the end: ${document.path} has ${lines.length} lines.`);
      }
      const page = takeBytes(lines.slice(start, start + line_count), pageBytes, Buffer.byteLength);
      if (page.length === 0 && lines.length > 0) {
        throw new Refusal("tooLarge", `Line ${start_line} of ${document.path} alone exceeds ${pageBytes / 1024} KiB.`);
      }
      const truncated = start + page.length < lines.length;
      return {
        path: document.path,
        revision: document.revision,
        start_line,
        next_line: truncated ? start_line + page.length : null,
        total_lines: lines.length,
        truncated,
        content: page.join(""),
      };
    },
  });
}

async function admitFolder({ workspace }: FileSource, input = ""): Promise<string> {
  const { path, kind } = await workspace.admit(input, "read", "directory");
  if (kind === "missing") throw new Refusal("missing", `The directory ${path} does not exist.`);
  return path;
}

async function overlaidWithin(source: FileSource, folder: string): Promise<string[]> {
  const admit = (path: string) => source.workspace.admit(path, "read", "file").catch(skipRefusal);
  const entries = await Promise.all((await source.overlaidPaths()).map(admit));
  return entries.flatMap((entry) => (entry && isWithin(folder, entry.path) ? entry.path : []));
}

function merged(sorted: string[], extra: string[]): string[] {
  const absent = extra.filter((path) => !sorted.includes(path));
  return absent.length === 0 ? sorted : sorted.concat(absent).sort();
}

function excerpt(line: string, matchAt: number): string {
  if (line.length <= MAX_MATCH_CHARACTERS) return line.replace(/\r$/, "");
  const start = Math.max(0, matchAt - MAX_MATCH_CHARACTERS / 4);
  const end = start + MAX_MATCH_CHARACTERS;
  return `${start > 0 ? "…" : ""}${line.slice(start, end).toWellFormed()}${end < line.length ? "…" : ""}`;
}
