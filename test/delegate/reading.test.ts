import { afterEach, describe, expect, test, vi } from "vitest";
import { environmentOf } from "../../src/delegate/agents/launch.js";
import { presets } from "../../src/delegate/agents/presets.js";
import { AcpTurn } from "../../src/delegate/drivers/acp-turn.js";
import { Answer } from "../../src/delegate/drivers/answer.js";
import { claudeWholeMessage } from "../../src/delegate/drivers/retries.js";
import { describeOpinions } from "../../src/delegate/review/comparison.js";
import { parseReview } from "../../src/delegate/review/verdict.js";

describe("an agent's turn", () => {
  const chunk = (text, more) => ({ sessionUpdate: "agent_message_chunk", content: { type: "text", text }, ...more });
  const thought = (text, more) => ({ ...chunk(text, more), sessionUpdate: "agent_thought_chunk" });
  const tool = (kind = "execute") => ({ sessionUpdate: "tool_call", toolCallId: `${Math.random()}`, kind });
  const notice = (title) => ({ sessionUpdate: "notice", severity: "warning", title });
  const observe = (updates) => {
    const seen = { notices: [], waiting: undefined };
    const turn = new AcpTurn({
      activity() {},
      progress() {},
      notice: (text) => seen.notices.push(text),
      waiting: (reason) => Object.assign(seen, { waiting: reason }),
    });
    for (const update of updates) turn.observe(update);
    return { ...seen, answer: turn.answer.text };
  };

  test.each([
    ["a remark before work is left out", [chunk("Let me look."), tool(), chunk("Fix"), chunk("ed")], "Fixed"],
    ["a later message does not replace it", [chunk("Fixed", { messageId: "a" }), chunk("Billing")], "Fixed\n\nBilling"],
    ["a report outlasts a last command", [chunk("One\nTwo"), tool(), chunk("Done")], "One\nTwo\n\nDone"],
    ["a short one outlasts a plan", [chunk("It is the sign"), tool("think"), chunk("Done")], "It is the sign\n\nDone"],
    ["a remark is better than nothing", [chunk("Fixed"), tool()], "Fixed"],
    ["a reset voids the half", [chunk("Ha"), chunk("Who", { _meta: { reset: true } }), chunk("le")], "Whole"],
    [
      "a retry voids only the message that broke off",
      [
        chunk("A\nB"),
        tool(),
        chunk("C\nD"),
        thought("", { _meta: { retry: true } }),
        tool(),
        chunk("E", { _meta: { reset: true } }),
      ],
      "A\nB\n\nE",
    ],
    [
      "a whole message replaces its chunks",
      [chunk("Ha", { messageId: "a" }), chunk("Whole", { messageId: "a", sessionUpdate: "agent_message" })],
      "Whole",
    ],
  ])("in the answer, %s", (_, updates, answer) => {
    expect(observe(updates).answer).toBe(answer);
  });

  test("a message that Claude never received whole is void, once a later one is whole", () => {
    const answer = new Answer();
    const received = (id, type) => ({ message: { type: "assistant", message: { id, content: [{ type }] } } });
    expect(claudeWholeMessage("_claude/sdkMessage", received("half", "thinking"))).toBeUndefined();
    for (const id of ["first", "half", "", "whole", "last"]) answer.add(id, id || "unnamed");
    expect(answer.text).toContain("half");
    for (const id of ["first", "whole"]) answer.confirm(claudeWholeMessage("_claude/sdkMessage", received(id, "text")));
    expect(answer.text.split("\n\n")).toEqual(["first", "unnamed", "whole", "last"]);
  });

  test("a notice is no part of the answer", () => {
    expect(observe([chunk("Fixed"), notice("Billing")])).toMatchObject({ answer: "Fixed", notices: ["Billing"] });
  });

  test.each([
    [thought("[Retry 2/10] QUOTA_EXCEEDED. Retrying in 5s..."), "retry 2 of 10 (quota exceeded)"],
    [notice("Reconnecting... 1/5"), "Reconnecting... 1/5"],
  ])("a retry is waited for until the agent goes on", (update, reason) => {
    expect(observe([update]).waiting).toBe(`its model provider: ${reason}`);
    expect(observe([update, chunk("Hello")]).waiting).toBeUndefined();
  });
});

test("several reviews become one list, in which shared findings come first and keep each reviewer's words", () => {
  const opinion = (agent, ...findings) => ({
    agent,
    review: parseReview(JSON.stringify({ verdict: "needs-attention", summary: "Bad.", findings })),
  });
  const finding = (severity, file, line, title) => ({ severity, file, line, title });
  const text = describeOpinions([
    opinion(
      "a",
      finding("critical", "key.js", 9, "Logs the key"),
      finding("low", "sum.js", 10, "Subtracts its operands"),
    ),
    opinion(
      "b",
      finding("medium", "sum.js", 10, "Unclear name"),
      finding("high", "./sum.js", "11-12", "Subtraction, not addition"),
      finding("low", "other.js", 9, "Logs the key"),
    ),
  ]);
  expect(text.split("\n").slice(4)).toEqual([
    "- [high] ./sum.js:11-12 Subtraction, not addition (shared: b, a)",
    "  a: [low] sum.js:10 Subtracts its operands",
    "- [critical] key.js:9 Logs the key (only a)",
    "- [medium] sum.js:10 Unclear name (only b)",
    "- [low] other.js:9 Logs the key (only b)",
  ]);
});

describe("a key goes only where its gateway goes", () => {
  afterEach(() => vi.unstubAllEnvs());

  test.each([
    ["gemini", "GEMINI_API_KEY GOOGLE_GEMINI_BASE_URL GEMINI_CLI_CUSTOM_HEADERS", ""],
    ["gemini", "GOOGLE_API_KEY GOOGLE_VERTEX_BASE_URL GOOGLE_GENAI_USE_VERTEXAI", "GEMINI_API_KEY"],
    ["opencode", "GEMINI_API_KEY ANTHROPIC_API_KEY ANTHROPIC_BASE_URL OPENAI_API_KEY OPENAI_BASE_URL", ""],
    ["opencode", "", "GEMINI_API_KEY GOOGLE_API_KEY GOOGLE_GEMINI_BASE_URL"],
    ["claude", "ANTHROPIC_AUTH_TOKEN ANTHROPIC_BASE_URL ANTHROPIC_CUSTOM_HEADERS", "AWS_SECRET_ACCESS_KEY"],
    ["claude", "CLAUDE_CODE_USE_BEDROCK ANTHROPIC_BEDROCK_BASE_URL CLAUDE_CODE_SKIP_BEDROCK_AUTH AWS_PROFILE", ""],
    ["claude", "CLAUDE_CODE_USE_VERTEX ANTHROPIC_VERTEX_BASE_URL ANTHROPIC_VERTEX_PROJECT_ID CLOUD_ML_REGION", ""],
    ["claude", "CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD ANTHROPIC_GOOGLE_CLOUD_BASE_URL ANTHROPIC_API_KEY", ""],
  ])("%s gets %j, and not %j", (name, passed, withheld) => {
    const agent = presets().find((preset) => preset.name === name);
    const set = `${passed} ${withheld}`.split(" ").filter(Boolean);
    for (const variable of presets().flatMap(({ envVars }) => envVars)) vi.stubEnv(variable, undefined);
    for (const variable of set) vi.stubEnv(variable, "1");
    expect(set.filter((variable) => environmentOf(agent)[variable]).join(" ")).toBe(passed);
  });
});
