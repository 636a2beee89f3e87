import * as z from "zod";

const SEVERITIES = ["critical", "high", "medium", "low"];

/** Only the verdict decides anything, so the rest is taken as models really write it. */
const Review = z.object({
  verdict: z
    .string()
    .transform((text) => text.trim().toLowerCase().replace(/[_ ]/, "-"))
    .pipe(z.enum(["approve", "needs-attention"])),
  summary: z.string().default(""),
  findings: z
    .array(
      z.object({
        severity: z.string().trim().toLowerCase(),
        file: z.string().nullish(),
        line: z.union([z.number(), z.string()]).nullish(),
        title: z.string(),
        detail: z.string().nullish(),
      }),
    )
    .default([]),
});
type Review = z.infer<typeof Review>;

export const VERDICT_INSTRUCTIONS = `End with exactly one JSON object of this shape, and nothing after it:
{"verdict": "approve" or "needs-attention", "summary": "one or two sentences", "findings": [{"severity": "${SEVERITIES.join('" or "')}", "file": "path from the repository's root", "line": 1, "title": "short", "detail": "what goes wrong, when, and how to fix it"}]}
Approve when nothing must change. An empty list of findings is a good answer; do not invent any.`;

/** Finds the verdict, which models like to wrap in prose or a code fence. Only the last counts: others are quotations. */
export function parseReview(answer: string): Review | undefined {
  const start = [...answer.matchAll(/\{\s*"(?:verdict|summary|findings)"/g)].at(-1)?.index;
  if (start === undefined) return undefined;
  const [json = ""] = answer.slice(start).split("\n```", 1);
  try {
    return Review.parse(JSON.parse(json.slice(0, json.lastIndexOf("}") + 1)));
  } catch {
    return undefined;
  }
}

export function describeReview(answer: string): string {
  const review = parseReview(answer);
  if (!review) return `The reviewer gave no well-formed verdict. Its answer:\n\n${answer}`;
  const rank = (severity: string) => [...SEVERITIES, severity].indexOf(severity);
  const findings = review.findings
    .toSorted((a, b) => rank(a.severity) - rank(b.severity))
    .map(({ severity, file, line, title, detail }) => {
      const place = file ? `${file}${line ? `:${line}` : ""} ` : "";
      return `- [${severity}] ${place}${title}\n${detail?.replace(/^/gm, "  ") ?? ""}`.trimEnd();
    });
  return [`Verdict: ${review.verdict}`, review.summary, "", findings.join("\n") || "No findings."].join("\n");
}
