import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { failAccountCheck, limits, think } from "../../src/testing/index.js";
import { useWorkbench } from "./support/workbench.js";

describe("signed in with ChatGPT", () => {
  const bench = useWorkbench({ account: "chatgpt", strict: true });

  test("the conversation shows the account's limits", async () => {
    const editor = await bench.open();
    await editor.chat("Hello", limits({ primary: { usedPercent: 42, windowMinutes: 300, resetsAt: new Date() } }));
    await expect.poll(() => editor.last("status").status.limits).toContainEqual({ name: "5h", percent: 42 });
  });

  test("the conversation shows the model's reasoning", async () => {
    const editor = await bench.open();
    await editor.chat("Hello", think("Pondering"));
    const parts = editor.events.filter(({ type }) => type === "part").map(({ part }) => [part.kind, part.text]);
    expect(parts).toContainEqual(["reasoning", "Pondering"]);
  });

  test("/status does not call the conversation read-only", async () => {
    const editor = await bench.open();
    await editor.chat("/status");
    expect(JSON.stringify(editor.events)).toContain("Codex edits files through your editor. It cannot run commands.");
  });

  test.each([503, "hang"])("a stored conversation opens when the account check gives %s", async (how) => {
    const first = await bench.open();
    await first.chat("Plum");
    const [{ id }] = await first.conversation.list();
    await first.close();
    bench.profile.account.apply(failAccountCheck(how));
    const editor = await bench.open({ stateDirectory: undefined });
    await editor.conversation.switchTo(id);
    expect(editor.last("status").status.error).toBeUndefined();
    expect(editor.last("transcript").exchanges).toMatchObject([{ prompt: "Plum", answer: "Answered." }]);
  });
});

describe("signed out", () => {
  const bench = useWorkbench({ account: "api-key", signedIn: false });

  test("CODEX_API_KEY is used, and not stored", async () => {
    const { env, account, codexHome } = bench.profile;
    const editor = await bench.open({ codex: { env: { ...env, CODEX_API_KEY: account.apiKey } } });
    expect((await editor.chat("Hello")).state).toBe("completed");
    expect(bench.model.requests[0].body.reasoning.summary).toBeUndefined();
    expect(existsSync(join(codexHome, "auth.json"))).toBe(false);
  });
});
