import { cutOff, fail, limits, say, tokens } from "codex-bridge/testing";
import { expect, test } from "vitest";
import { allowanceOf } from "../../src/session/usage/allowance.js";
import { meterName, meterReading } from "../../src/session/usage/wording.js";
import { inBothVersions, sharedAgent, startAgent } from "./harness/index.js";

const resetsAt = new Date(new Date(Date.now() + 5 * 86_400_000).setUTCHours(12, 0, 0, 0));
const used = (short, long = 5) =>
  limits({
    primary: { usedPercent: short, windowMinutes: 300, resetsAt },
    secondary: { usedPercent: long, windowMinutes: 10_080, resetsAt },
  });

inBothVersions("a ChatGPT account's limits", (version) => {
  const shared = sharedAgent(version, { account: "chatgpt", env: { TZ: "UTC" } });

  test("/status tells the account, each limit, the context, the tokens and the rights", async () => {
    const session = await shared.session();
    shared.model.script(used(42), tokens({ input: 25_000, cacheRead: 600, cacheWrite: 300, output: 840 }), say("Hi"));
    expect((await session.prompt("Go")).usage.inputTokens).toBe(24_100);
    await session.set("mode", "workspace-write");
    await session.prompt("/status");
    expect(session.view.texts("agent").at(-1).split("\n").slice(0, 7)).toEqual([
      "- **Account:** user@example.com, on ChatGPT Plus (Personal)",
      expect.stringMatching(/^- \*\*5-hour limit:\*\* 42% used, resets on \w+,? \d+ \w+ at 12:00 \(in [456] days\)$/),
      expect.stringContaining("- **Weekly limit:** 5% used"),
      "- **Model:** gpt-5.5, medium effort",
      "- **Context:** 10% used (25,840 of 258,400 tokens)",
      "- **Tokens so far:** 25,000 in (600 from the cache), 840 out",
      "- **Rights:** Codex can edit this folder and temporary files. It cannot use the network. For anything more, it asks you.",
    ]);
  });

  test("a session warns once each time that a limit or the context passes 90%", async () => {
    const [session, idle] = [await shared.session(), await shared.session()];
    const full = tokens({ input: 235_000, output: 10 });
    for (const steps of [[used(89)], [used(91)], [used(95), full], [used(2), full], [used(90)]]) {
      shared.model.script(...steps, say("Hi"));
      await session.prompt("Go");
    }
    expect(session.view.warnings.match(/limit: \d+%|context is \d+%/g)).toEqual([
      "limit: 91%",
      "context is 90%",
      "limit: 90%",
    ]);
    expect(idle.view.warnings).not.toContain("%");
  });

  test("quota/status gives the limits, and a change is announced once", async () => {
    const session = await shared.session();
    shared.profile.account.apply(used(100, 30));
    const meter = { meterId: "primary", label: "5-hour limit", window: "PT5H", resetsAt: resetsAt.toJSON() };
    expect((await shared.agent.request("quota/status")).pools).toMatchObject([
      { state: "exhausted", meters: [{ ...meter, usedPercent: 100, status: "exceeded" }, { window: "P7D" }] },
    ]);
    const earlier = shared.agent.notifications("quota/status_update").length;
    shared.model.script(used(7), say("One"), say("Two"));
    await session.prompt("Go");
    await session.prompt("Go");
    expect(shared.agent.notifications("quota/status_update").slice(earlier)).toMatchObject([
      { pools: [{ state: "available", meters: [{ ...meter, usedPercent: 7, status: "ok" }, {}] }] },
    ]);
  });

  test("each failure has advice that fits, and the new codes are for a client that has asked for quota/status", async () => {
    const { agent, model } = await startAgent(version);
    const session = await agent.newSession();
    const after = (step) => {
      model.script(step);
      return session.prompt("Go");
    };
    const spent = fail(429, "Limit reached", { type: "usage_limit_reached" });
    expect((await after(cutOff("Half"))).stopReason).toBe("max_tokens");
    expect((await after(spent)).error.code).toBe(-32603);
    expect(await agent.request("quota/status")).toEqual({ pools: [] });
    for (const [step, code, advice] of [
      [spent, -32003, /Wait for the limit to reset/],
      [fail(429, "No money", { type: "insufficient_quota", code: "insufficient_quota" }), -32003, /no credit left/],
      [fail(429, "Capped at $5", { code: "project_spend_limit_exceeded" }), -32003, /have it raised/],
      [fail(400, "Flagged as risky", { code: "cyber_policy" }), -32603, /Flagged as risky.*policy has blocked/],
      [fail(503, "Busy", { code: "server_is_overloaded" }), -32004, /Try again shortly/],
    ]) {
      expect((await after(step)).error).toMatchObject({ code, message: expect.stringMatching(advice) });
    }
  });
});

test("a model's own limit, a spend cap and credits are put in words", () => {
  const allowance = allowanceOf({
    limitId: "codex_spark",
    limitName: "Spark",
    primary: { usedPercent: 12.9, windowDurationMins: 90, resetsAt: null },
    individualLimit: { unit: "usd", limit: "2000", used: "500.5", remainingPercent: 75, resetsAt: 0 },
    credits: { hasCredits: true, unlimited: false, balance: "1250" },
  });
  expect(allowance.meters.map((meter) => `${meterName(allowance, meter)}: ${meterReading(meter)}`)).toEqual([
    "90-minute limit for Spark: 12% used",
    "Spend cap for Spark: 25% used (500.5 of 2,000 USD)",
    "Credits for Spark: 1,250 left",
  ]);
});
