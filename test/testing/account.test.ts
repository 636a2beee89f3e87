import { connect } from "codex-bridge";
import {
  createTestProfile,
  cutOff,
  expireSignIn,
  failAccountCheck,
  limits,
  run,
  say,
  tokens,
} from "codex-bridge/testing";
import { expect, onTestFinished, test } from "vitest";

async function start(options, ...changes) {
  const profile = await createTestProfile(options);
  onTestFinished(() => profile.close());
  profile.account.apply(...changes);
  const codex = await connect({ env: profile.env });
  onTestFinished(() => codex.close());
  return { codex, ...profile };
}

test.each([
  ["chatgpt", "websocket", null],
  ["chatgpt", "https", "gpt-5.5"],
  ["api-key", "websocket", "gpt-5.5"],
])("a turn runs with %s over %s, and tries no other host", async (kind, transport, modelId) => {
  const { codex, model, account, workspace } = await start({ account: kind, transport, model: modelId });
  const thread = await codex.startThread({ cwd: workspace });
  const reported = [];
  codex.on(({ method, params }) => method === "account/rateLimits/updated" && reported.push(params.rateLimits));
  const primary = { usedPercent: 42, windowMinutes: 300, resetsAt: new Date(2_000_000_000_000) };
  const counts = { input: 1000, cacheRead: 600, cacheWrite: 300, output: 5 };
  model.script(limits({ primary }), run("echo from-shell"), tokens(counts), say("Done"), cutOff("Half"));

  const usage = { inputTokens: 1100, cachedInputTokens: 600, cacheWriteInputTokens: 300, outputTokens: 15 };
  expect(await thread.run("Go")).toMatchObject({ text: "Done", usage });
  expect(reported.at(-1).primary).toEqual({ usedPercent: 42, windowDurationMins: 300, resetsAt: 2_000_000_000 });
  const { headers, userTexts, toolOutputs, threadId, codeMode } = model.requests.at(-1);
  expect([userTexts.at(-1), toolOutputs.join()]).toEqual(["Go", expect.stringContaining("from-shell")]);
  expect([threadId, codeMode, model.requests.length]).toEqual([thread.id, modelId === null, 2]);
  expect(headers.upgrade).toBe(transport === "websocket" ? "websocket" : undefined);
  expect(headers.authorization === `Bearer ${account.apiKey}`).toBe(kind === "api-key");
  await expect(thread.run("More")).rejects.toThrow("output");
  expect(account.outsideHosts).toEqual([]);
});

test("a request for another host is refused and recorded", async () => {
  // The name is reserved, so nothing could be reached even without the proxy.
  const config = { chatgpt_base_url: "https://elsewhere.invalid/backend-api" };
  const { codex, account } = await start({ account: "chatgpt", config });
  await expect(codex.request("account/rateLimits/read", {})).rejects.toThrow();
  expect(account.outsideHosts).toContain("elsewhere.invalid:443");
});

test("a sign-in expires, and the device flow renews it", async () => {
  const { codex, model, account, workspace } = await start({ account: "chatgpt" });
  const thread = await codex.startThread({ cwd: workspace });
  model.script(expireSignIn(), say("Back"));
  await expect(thread.run("Go")).rejects.toMatchObject({ info: "unauthorized" });

  const { verificationUrl } = await codex.request("account/login/start", { type: "chatgptDeviceCode" });
  await account.approveSignIn(verificationUrl);
  await expect.poll(async () => (await codex.request("account/read", {})).account?.email).toBe("user@example.com");
  expect((await thread.run("Again")).text).toBe("Back");
});

test.each([503, "leftWorkspace"])("the account check fails with %s, until a reset", async (failure) => {
  const { codex, model } = await start({ account: "chatgpt" }, failAccountCheck(failure));
  await expect(codex.request("account/read", {})).rejects.toThrow("workspace");
  model.reset();
  expect((await codex.request("account/read", {})).account.type).toBe("chatgpt");
});

test("an unknown kind of account is refused", async () => {
  await expect(createTestProfile({ account: "ChatGPT" })).rejects.toThrow('"chatgpt" or "api-key", not "ChatGPT"');
});
