import * as z from "zod";
import { defineTool, type Tool, type ToolContext } from "../../codex/thread/tools.js";
import { checkRulesKept } from "../../workspace/ignore-rules.js";
import { Refusal } from "../../workspace/refusal.js";
import { MAX_FILE_BYTES } from "../../workspace/text.js";
import type { Document } from "../text/document.js";
import { checkRevision, type FileSource, pathField, readExisting } from "./reading.js";

/** Renames the file, or deletes it if there is no `to`. */
type Move = (document: Document, to: string | undefined, context: ToolContext) => Promise<void>;

export function movingTools(source: FileSource, move: Move): Tool[] {
  const { workspace } = source;
  const revision = z.string().describe("From read_file or the last write");
  const take = async (input: { path: string; revision: string }, context: ToolContext) => {
    const { path } = await workspace.admit(input.path, "write", "file");
    if (path !== workspace.relative(input.path)) {
      throw new Refusal("symlink", `${input.path} leads through a symbolic link to ${path}. Name the file itself.`);
    }
    const document = await readExisting(source, path, MAX_FILE_BYTES, context);
    checkRevision(document, input.revision);
    checkRulesKept(path, document.text, "");
    return document;
  };
  return [
    defineTool({
      name: "delete_file",
      description: "Deletes a text file that has no unsaved changes.",
      schema: z.strictObject({ path: pathField, revision }),
      async handler(input, context) {
        const document = await take(input, context);
        await move(document, undefined, context);
        return { deleted: document.path };
      },
    }),
    defineTool({
      name: "rename_file",
      description: "Renames or moves a text file that has no unsaved changes. It makes parents, and replaces nothing.",
      schema: z.strictObject({ path: pathField, revision, new_path: pathField }),
      async handler(input, context) {
        const document = await take(input, context);
        const { path } = await workspace.admit(input.new_path, "write", "file");
        if (await source.read(path, MAX_FILE_BYTES, context)) throw new Refusal("invalid", `${path} exists already.`);
        checkRulesKept(path, "", document.text);
        await move(document, path, context);
        return { path, revision: document.revision };
      },
    }),
  ];
}
