export const jobIdIn = (text) => /Job (\w+-\w+)/.exec(text)?.[1];

export const APPROVAL = JSON.stringify({ verdict: "approve", summary: "Looks right.", findings: [] });
export const OBJECTION = JSON.stringify({
  verdict: "needs-attention",
  summary: "The sum is wrong.",
  findings: [{ severity: "high", file: "sum.js", line: 1, title: "Subtracts", detail: "Use +." }],
});
export const BROKEN_SUM = { "sum.js": "export const sum = (a, b) => a - b;\n" };
