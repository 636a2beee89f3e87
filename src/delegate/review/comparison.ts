import { posix } from "node:path";
import { bySeverity, describeFinding, type Finding, type Review } from "./verdict.js";

/** Reviewers point at different lines of one statement or block. */
const NEAR_LINES = 3;
/** The part of the shorter finding's words that the other must have too. */
const ALIKE_WHEN_NEAR = 0.2;
const ALIKE_WHEN_APART = 0.6;
const FILLERS = new Set(
  `the and for with that this when not are was can will its from into but has have does should would instead than then
  which there use line file code`.split(/\s+/),
);

export interface Opinion {
  agent: string;
  review: Review;
}

interface Raised {
  agent: string;
  finding: Finding;
}

/** Several reviews as one list. Matching is a guess from place and wording, so each reviewer's own words stay. */
export function describeOpinions(opinions: Opinion[]): string {
  const approves = opinions.every(({ review }) => review.verdict === "approve");
  const groups = grouped(opinions).map((group) => group.toSorted((a, b) => bySeverity(a.finding, b.finding)));
  const findings = groups
    .flatMap(([first, ...others]) => (first ? [{ first, others }] : []))
    .sort((a, b) => b.others.length - a.others.length || bySeverity(a.first.finding, b.first.finding))
    .map(({ first, others }) => {
      if (others.length === 0) return describeFinding(first.finding, ` (only ${first.agent})`);
      const agents = [first, ...others].map(({ agent }) => agent).join(", ");
      const echoes = others.map(({ agent, finding }) => describeFinding(finding).replace("- ", `${agent}: `));
      return [describeFinding(first.finding, ` (shared: ${agents})`), ...echoes.map(indented)].join("\n");
    });
  return [
    `Verdict: ${approves ? "approve" : "needs-attention"}`,
    ...opinions.map(({ agent, review }) => `${agent}: ${review.verdict}. ${review.summary}`.trim()),
    "",
    findings.join("\n") || "No findings.",
  ].join("\n");
}

/** The most alike are joined first, and no group has two findings of one reviewer. */
function grouped(opinions: Opinion[]): Raised[][] {
  const groups: Raised[][] = [];
  for (const { agent, review } of opinions) {
    const pairs = review.findings
      .flatMap((finding) =>
        groups.map((group) => {
          return { finding, group, score: Math.max(...group.map((raised) => likeness(raised.finding, finding))) };
        }),
      )
      .filter(({ score }) => score > 0)
      .sort((a, b) => b.score - a.score);
    const unmatched = new Set(review.findings);
    for (const { finding, group } of pairs) {
      if (group.at(-1)?.agent !== agent && unmatched.delete(finding)) group.push({ agent, finding });
    }
    groups.push(...[...unmatched].map((finding) => [{ agent, finding }]));
  }
  return groups;
}

/** Zero for findings that are not taken to be the same. */
function likeness(a: Finding, b: Finding): number {
  if (!isSameFile(a.file, b.file)) return 0;
  const [wordsOfA, wordsOfB] = [wordsIn(a), wordsIn(b)];
  const common = [...wordsOfA].filter((word) => wordsOfB.has(word)).length;
  const share = common / Math.max(1, Math.min(wordsOfA.size, wordsOfB.size));
  const [linesOfA, linesOfB] = [linesIn(a), linesIn(b)];
  const gap = linesOfA && linesOfB && Math.max(linesOfA.first - linesOfB.last, linesOfB.first - linesOfA.last);
  if (gap !== undefined && gap <= NEAR_LINES) return share >= ALIKE_WHEN_NEAR ? 1 + share : 0;
  return share >= ALIKE_WHEN_APART ? share : 0;
}

/** One of them may have written the whole path. */
function isSameFile(a: string, b: string): boolean {
  const [one, other] = [posix.normalize(a), posix.normalize(b)];
  const isWholePathOf = (whole: string, part: string) => posix.isAbsolute(whole) && whole.endsWith(`/${part}`);
  return one === other || isWholePathOf(one, other) || isWholePathOf(other, one);
}

/** By their first five letters, so that "subtracts" meets "subtraction". */
function wordsIn({ title, detail }: Finding): Set<string> {
  const words = `${title} ${detail}`.toLowerCase().match(/[\p{L}\p{N}_]{3,}/gu) ?? [];
  return new Set(words.filter((word) => !FILLERS.has(word)).map((word) => word.slice(0, 5)));
}

function linesIn({ line }: Finding): { first: number; last: number } | undefined {
  const numbers = String(line ?? "")
    .match(/\d+/g)
    ?.map(Number);
  return numbers && { first: Math.min(...numbers), last: Math.max(...numbers) };
}

function indented(text: string): string {
  return text.replace(/^/gm, "  ");
}
