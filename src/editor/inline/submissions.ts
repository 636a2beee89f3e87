import * as z from "zod";
import { defineTool, type Tool } from "../../codex/thread/tools.js";
import { Refusal } from "../../workspace/refusal.js";
import { checkText } from "../../workspace/text.js";
import type { Proposal, RelativeComment, Span } from "../history/records.js";
import { fitted, linesSpan, MAX_REPLACEMENT_BYTES, replaced } from "../history/target.js";
import { unifiedHunks } from "../text/changes.js";
import { type Document, linesOf } from "../text/document.js";
import { withoutFence } from "../text/fences.js";
import { MAX_COMMENTS, messageField } from "../tools/annotating.js";

const MAX_ORIGINAL_BYTES = 64 * 1024;

export interface Submission {
  comments?: RelativeComment[];
  proposal?: Proposal;
  handOff?: boolean;
  reason?: string;
}

/** What one turn was given, and what it has submitted. */
export interface Assignment {
  document: Document;
  span: Span;
  mayWiden: boolean;
  submission?: Submission;
}

const commentsField = (within: string) =>
  z
    .array(z.strictObject({ start_line: z.int(), end_line: z.int(), message: messageField }))
    .max(MAX_COMMENTS)
    .describe(`Lines are inclusive, and line 1 is the first line of the ${within}`);

export function submissionTools(current: () => Assignment): Tool[] {
  const submitting =
    <Input>(check: (input: Input, assignment: Assignment) => Submission) =>
    (input: Input) => {
      const assignment = current();
      if (assignment.submission)
        throw new Refusal("invalid", "This turn has its one submission already. End the turn.");
      assignment.submission = check(input, assignment);
      return "Accepted. End the turn now, with a short explanation for the user.";
    };
  return [
    defineTool({
      name: "submit_comments",
      description: "Submits plain-text comments on the target, and changes no code. An empty list means no findings.",
      schema: z.strictObject({ comments: commentsField("target") }),
      handler: submitting(({ comments }, { span }) => ({ comments: within(comments, span.text, "target") })),
    }),
    defineTool({
      name: "submit_replacement",
      description: "Submits the complete new text of the target, with its indentation and without code fences.",
      schema: z.strictObject({ replacement: z.string(), comments: commentsField("replacement").optional() }),
      handler: submitting((input, { document, span }) => propose(document, span, input, false)),
    }),
    defineTool({
      name: "propose_expanded_replacement",
      description:
        "Proposes to replace whole lines of the same file that contain the target and more. The user reviews it " +
        "first. It is refused when the user selected the target.",
      schema: z.strictObject({
        reason: messageField,
        revision: z.string().describe("The file's revision, as given with the target"),
        start_line: z.int().min(1).describe("One-based, in the file"),
        end_line: z.int().min(1).describe("Inclusive"),
        original: z.string().describe("The exact text of those lines"),
        replacement: z.string(),
        comments: commentsField("replacement").optional(),
      }),
      handler: submitting((input, { document, span, mayWiden }) => {
        if (!mayWiden)
          throw new Refusal(
            "invalid",
            "The user selected this target, so it stays exact. Use submit_replacement or request_agent.",
          );
        if (input.revision !== document.revision) {
          throw new Refusal("stale", `The proposal must be for the target's revision, ${document.revision}.`);
        }
        const wider = linesSpan(document, input.start_line - 1, input.end_line - 1);
        if (wider.start > span.start || wider.end < span.end || wider.text === span.text) {
          throw new Refusal(
            "invalid",
            `The range must contain the target, lines ${span.start + 1}-${span.end + 1}, and more.`,
          );
        }
        checkText("The original", wider.text, MAX_ORIGINAL_BYTES);
        if (fitted(document, wider, input.original) !== wider.text) {
          throw new Refusal("invalid", "original is not the exact text of those lines. Copy it from read_file.");
        }
        return { ...propose(document, wider, input, true), reason: input.reason };
      }),
    }),
    defineTool({
      name: "request_agent",
      description: "Offers to carry on in the conversation, which can change several files. It changes nothing.",
      schema: z.strictObject({ reason: messageField.describe("What needs doing, and why the target is not enough") }),
      handler: submitting(({ reason }) => ({ handOff: true, reason })),
    }),
  ];
}

function propose(
  document: Document,
  replaces: Span,
  input: { replacement: string; comments?: RelativeComment[] },
  isWider: boolean,
): Submission {
  const given = checkText("The replacement", input.replacement, MAX_REPLACEMENT_BYTES);
  const code = withoutFence(document.path, replaces.text, given);
  // The newline before a closing fence belongs to the fence.
  const text = fitted(
    document,
    replaces,
    code === given || replaces.text.endsWith("\n") ? code : code.replace(/\r?\n$/, ""),
  );
  const comments = within(input.comments ?? [], text, "replacement");
  if (text !== replaces.text) {
    return {
      proposal: {
        replaces,
        text,
        comments,
        isWider,
        diff: unifiedHunks(document.text, replaced(document, replaces, text)),
      },
    };
  }
  if (isWider) throw new Refusal("invalid", "The replacement changes nothing. Use submit_comments.");
  return { comments };
}

function within(comments: RelativeComment[], text: string, name: string): RelativeComment[] {
  const count = text === "" && name === "replacement" ? 0 : linesOf(text).length;
  const outside = comments.find(
    ({ start_line, end_line }) => start_line < 1 || end_line < start_line || end_line > count,
  );
  if (!outside) return comments;
  throw new Refusal(
    "invalid",
    `Lines ${outside.start_line}-${outside.end_line} are not within the ${name}, which has lines 1-${count}.`,
  );
}
