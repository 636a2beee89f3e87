import * as z from "zod";
import { defineTool, type Tool, type ToolContext } from "../../codex/thread/tools.js";
import { Refusal } from "../../workspace/refusal.js";
import { MAX_FILE_BYTES } from "../../workspace/text.js";
import { ANNOTATION_LINK, annotationsOf } from "../annotations/cards.js";
import type { Core } from "../core.js";
import { anchorAt, linesIn } from "../history/anchor.js";
import { type Comment, linesTarget, newComment, newDiscussion, newTurn } from "../history/records.js";
import { abridge, jsonBytes } from "../text/document.js";
import { checkRevision, type FileSource, pathField, readExisting } from "./reading.js";

export const MAX_COMMENTS = 16;
const MAX_COMMENT_BYTES = 4 * 1024;
const MAX_DISMISSED = 256;

export const messageField = z
  .string()
  .refine((text) => text.trim() !== "" && !/[^\P{Cc}\n\r\t]/u.test(text), "It must be plain text, and not empty")
  .refine((text) => Buffer.byteLength(text) <= MAX_COMMENT_BYTES, `It may hold ${MAX_COMMENT_BYTES / 1024} KiB at most`)
  .describe(`Plain text, ${MAX_COMMENT_BYTES / 1024} KiB at most`);

/** `prompt` gives the request that the running turn answers. */
export function annotatingTools(core: Core, source: FileSource, prompt: () => string): Tool[] {
  const keep = async (comments: Comment[], first: Comment, { threadId, turnId }: ToolContext) => {
    const turn = {
      ...newTurn("conversation", abridge(prompt(), MAX_COMMENT_BYTES), first.anchor),
      state: "answered" as const,
      threadId,
      turnId,
      comments,
    };
    core.store.checkRoom(jsonBytes(turn));
    const discussion = { ...newDiscussion(linesTarget(first.anchor)), turns: [turn] };
    core.store.add(discussion);
    await core.tracker.sync(first.anchor.path);
    await core.store.save(discussion, turn);
    core.emit({ type: "current", path: first.anchor.path, card: first.id });
  };
  const line = z.int().min(0);
  return [
    defineTool({
      name: "add_annotations",
      description:
        "Shows comment cards beside lines of a file, without changing it. Lines are zero-based and inclusive. " +
        "To point at a card in your answer, use its href as the destination of a Markdown link.",
      schema: z.strictObject({
        path: pathField,
        revision: z.string().describe("From read_file or the last write"),
        annotations: z
          .array(z.strictObject({ start_line: line, end_line: line, message: messageField }))
          .min(1)
          .max(MAX_COMMENTS),
      }),
      async handler({ path, revision, annotations }, context) {
        const document = await readExisting(source, path, MAX_FILE_BYTES, context);
        checkRevision(document, revision);
        const file = linesIn(document);
        const comments = annotations.map(({ start_line, end_line, message }) => {
          if (start_line <= end_line && end_line < file.lines.length)
            return newComment(message, anchorAt(file, start_line, end_line));
          throw new Refusal(
            "invalid",
            `Lines ${start_line}-${end_line} are not within ${file.path}, which has lines 0-${file.lines.length - 1}.`,
          );
        });
        if (comments[0]) await keep(comments, comments[0], context);
        const described = comments.map(({ id, anchor }) => ({
          id,
          href: ANNOTATION_LINK + id,
          start_line: anchor.start,
          end_line: anchor.end,
        }));
        return { path: file.path, annotations: described };
      },
    }),
    defineTool({
      name: "dismiss_annotations",
      description: "Hides annotation cards by id. Their history stays.",
      schema: z.strictObject({ ids: z.array(z.string().max(100)).min(1).max(MAX_DISMISSED) }),
      async handler({ ids }) {
        const dismissed = await annotationsOf(core).dismiss(ids);
        return { dismissed, not_visible: ids.filter((id) => !dismissed.includes(id)) };
      },
    }),
  ];
}
