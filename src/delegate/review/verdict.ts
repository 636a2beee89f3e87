import { jsonrepair } from "jsonrepair";
import * as z from "zod";

const SEVERITIES = ["critical", "high", "medium", "low"];
const VERDICTS: Record<string, "approve" | "needs-attention"> = {
  approve: "approve",
  approved: "approve",
  "needs-attention": "needs-attention",
  "request-changes": "needs-attention",
  "changes-requested": "needs-attention",
};

const OBJECT_START = /\{\s*["'“]?(?:verdict|summary|findings)["'”]?\s*:|^\{\s*"/gm;
const STRING_OR_BRACE = /"(?:[^"\\]|\\.)*"|(?<=[:,[{]\s*)'(?:[^'\\]|\\.)*'|[{}]/gs;
/** Far above any real verdict. Repairing takes more than linear time. */
const MAX_VERDICT_CHARACTERS = 200_000;

const Text = z
  .string()
  .nullish()
  .transform((text) => text ?? "");

/** Only the verdict decides anything, so the rest is taken as models really write it. */
const Finding = z.looseObject({
  severity: Text.transform((text) => text.trim().toLowerCase() || "unrated"),
  file: Text,
  line: z.union([z.number(), z.string()]).nullish(),
  title: Text,
  detail: Text,
  description: Text,
});
const Review = z.object({
  verdict: z
    .string()
    .transform((text) => VERDICTS[text.trim().toLowerCase().replace(/[_ ]/, "-")])
    .pipe(z.enum(["approve", "needs-attention"])),
  summary: Text,
  findings: z
    .array(
      z
        .preprocess((finding) => (typeof finding === "string" ? { title: finding } : finding), Finding)
        .transform(({ severity, file, line, title, detail, description }) => {
          return { severity, file, line, title, detail: detail || description };
        })
        .refine(({ title, detail }) => title || detail),
    )
    .nullish()
    .transform((findings) => findings ?? []),
});
export type Review = z.infer<typeof Review>;
export type Finding = Review["findings"][number];

export const VERDICT_INSTRUCTIONS = `End with exactly one JSON object of this shape, and nothing after it:
{"verdict": "approve" or "needs-attention", "summary": "one or two sentences", "findings": [{"severity": "${SEVERITIES.join('" or "')}", "file": "path from the repository's root", "line": 1, "title": "short", "detail": "what goes wrong, when, and how to fix it"}]}
Approve when nothing must change. An empty list of findings is a good answer; do not invent any.`;

export const VERDICT_REMINDER = `Your answer holds no verdict that can be read. Finish the review now.\n\n${VERDICT_INSTRUCTIONS}`;

/**
 * Finds the verdict, which models like to wrap in prose or a code fence. Only the last counts: earlier ones are
 * quotations, as is one inside a finding. One that was cut off is not completed, since the rest might have objected.
 */
export function parseReview(answer: string): Review | undefined {
  let last: { start: number; end: number } | undefined;
  let scanned = 0;
  for (const { index: start } of answer.matchAll(OBJECT_START)) {
    if (start < scanned) continue;
    scanned = endOfObject(answer, start) ?? Number.POSITIVE_INFINITY;
    if (answer.slice(start, scanned).includes("verdict")) last = { start, end: scanned };
  }
  if (!last || last.end - last.start > MAX_VERDICT_CHARACTERS) return undefined;
  const json = answer.slice(last.start, last.end).replace(STRING_OR_BRACE, (token) => token.replace(/\r?\n/g, "\\n"));
  return read(() => json) ?? read(() => jsonrepair(json));
}

/** Repairing is the second resort: jsonrepair can end a sound string early, where it holds code with open brackets. */
function read(json: () => string): Review | undefined {
  try {
    return Review.parse(JSON.parse(json()));
  } catch {
    return undefined;
  }
}

function endOfObject(text: string, start: number): number | undefined {
  let depth = 0;
  for (const { 0: token, index } of text.slice(start, start + MAX_VERDICT_CHARACTERS).matchAll(STRING_OR_BRACE)) {
    if (token === "{") depth++;
    else if (token === "}" && --depth === 0) return start + index + 1;
  }
  return undefined;
}

/** A review that an earlier release stored may have no verdict. */
export function describeReview(answer: string): string {
  const review = parseReview(answer);
  if (!review) return `The reviewer gave no well-formed verdict. Its answer:\n\n${answer}`;
  const findings = review.findings.toSorted(bySeverity).map((finding) => describeFinding(finding));
  return [`Verdict: ${review.verdict}`, review.summary, "", findings.join("\n") || "No findings."].join("\n");
}

export function bySeverity(a: Finding, b: Finding): number {
  const rank = ({ severity }: Finding) => [...SEVERITIES, severity].indexOf(severity);
  return rank(a) - rank(b);
}

export function describeFinding({ severity, file, line, title, detail }: Finding, afterTitle = ""): string {
  const place = file ? `${file}${line ? `:${line}` : ""} ` : "";
  return `- [${severity}] ${place}${title}${afterTitle}\n${detail.replace(/^/gm, "  ")}`.trimEnd();
}
