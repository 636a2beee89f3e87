import * as z from "zod";
import { defineTool, type Tool, type ToolContext } from "../../codex/thread/tools.js";
import { checkRulesKept } from "../../workspace/ignore-rules.js";
import { Refusal } from "../../workspace/refusal.js";
import { checkText, MAX_FILE_BYTES } from "../../workspace/text.js";
import { unifiedHunks } from "../text/changes.js";
import { type Document, takeBytes } from "../text/document.js";
import { applyEdits, fitLineEndings } from "../text/edits.js";
import { withoutFence } from "../text/fences.js";
import { checkRevision, type FileSource, pathField } from "./reading.js";

const MAX_EDITS = 128;
const MAX_REPORTED_DIFF_BYTES = 32 * 1024;

export interface Written {
  /** The file afterwards. Saving may have run a formatter. */
  after: Document;
  /** Why the change is in the editor but not on disk. */
  saveError?: string | undefined;
  /** What else the model should know of the write. */
  note?: string | undefined;
}

/** Where the writing tools put their changes. Paths have been admitted. */
export interface FileSink extends FileSource {
  /** Refuses unless the file still is `before`. Makes missing parents. */
  write(path: string, before: Document | undefined, text: string, context: ToolContext): Promise<Written>;
  makeDirectory(path: string, context: ToolContext): Promise<void>;
}

const position = z.strictObject({ line: z.int().min(0), character: z.int().min(0) });
export const rangeField = z
  .strictObject({ start: position, end: position })
  .describe("Zero-based lines and UTF-16 characters. The end is exclusive");
const revisionField = z.string().nullish().describe("From read_file or the last write. Omit it only for a new file");

export const writeFileInput = z.strictObject({ path: pathField, revision: revisionField, content: z.string() });
export const applyEditsInput = z.strictObject({
  path: pathField,
  revision: revisionField,
  edits: z
    .array(z.strictObject({ range: rangeField.optional(), old_text: z.string().optional(), new_text: z.string() }))
    .min(1)
    .max(MAX_EDITS),
});

export function writingTools(sink: FileSink): Tool[] {
  return [
    defineTool({
      name: "write_file",
      description: "Creates a file, with its parent directories, or replaces its whole content, and saves it.",
      schema: writeFileInput,
      handler: (input, context) =>
        change(sink, input, context, (text) =>
          fitLineEndings(text, withoutFence(input.path, text, text ? withoutBom(input.content) : input.content)),
        ),
    }),
    defineTool({
      name: "apply_edits",
      description:
        "Changes parts of a file, all or none, and saves it. Each edit names what it replaces by old_text, which " +
        "must occur exactly once, or by range. Edits refer to the text before any of them, and must not overlap.",
      schema: applyEditsInput,
      handler: (input, context) => change(sink, input, context, (text) => applyEdits(text, input.edits)),
    }),
    defineTool({
      name: "create_directory",
      description: "Creates a directory and its parents. One that exists already is a success.",
      schema: z.strictObject({ path: pathField }),
      async handler(input, context) {
        const { path, kind } = await sink.workspace.admit(input.path, "write", "directory");
        if (kind === "missing") await sink.makeDirectory(path, context);
        return { path, created: kind === "missing" };
      },
    }),
  ];
}

async function change(
  sink: FileSink,
  input: { path: string; revision?: string | null | undefined },
  context: ToolContext,
  transform: (text: string) => string,
) {
  const { path } = await sink.workspace.admit(input.path, "write", "file");
  const before = await sink.read(path, MAX_FILE_BYTES, context);
  if (before) checkRevision(before, input.revision);
  else if (input.revision) throw new Refusal("stale", `${path} does not exist. Omit the revision to create it.`);
  const text = checkText(path, transform(before?.text ?? ""));
  checkRulesKept(path, before?.text ?? "", text);
  const { after, saveError, note } = await sink.write(path, before, text, context);
  if (saveError) {
    throw new Error(`${path} was changed in the editor (revision ${after.revision}) but not saved: ${saveError}`);
  }
  const outcome = { path, revision: after.revision, created: !before, ...(note && { note }) };
  if (!before) return outcome;
  const hunks = unifiedHunks(before.text, after.text).split(/(?<=\n)(?=@@ )/);
  const reported = takeBytes(hunks, MAX_REPORTED_DIFF_BYTES, Buffer.byteLength);
  if (reported.length === hunks.length) return { ...outcome, diff: reported.join("") };
  return { ...outcome, diff: reported.join("") || startOf(hunks[0] ?? ""), diff_truncated: true };
}

/** The first rows of a hunk that is too long, under a header that counts only those. */
function startOf(hunk: string): string {
  const [header = "", ...body] = hunk.split(/(?<=\n)/);
  const side = (sign: string) => body.filter((row) => row[0] === sign);
  const context = body.slice(
    0,
    Math.max(
      0,
      body.findIndex((row) => row[0] !== " "),
    ),
  );
  // Only the first run of changes, of which both sides get a share.
  const runEnd = body.findIndex((row, index) => index > context.length && row[0] === " ");
  if (runEnd !== -1) body.length = runEnd;
  const [kept = [], removed = [], added = []] = [context, side("-"), side("+")].map((rows) =>
    takeBytes(rows, MAX_REPORTED_DIFF_BYTES / 3, Buffer.byteLength),
  );
  const counts = `-$1,${kept.length + removed.length} +$2,${kept.length + added.length}`;
  return [header.replace(/-(\d+),\d+ \+(\d+),\d+/, counts), ...kept, ...removed, ...added].join("");
}

function withoutBom(text: string): string {
  return text.replace(/^\ufeff/, "");
}
