import { readFileSync } from "node:fs";
import { join } from "node:path";
import { connect, defineTool } from "codex-bridge";
import { call, createTestProfile, fail, hang, patch, run, say, think } from "codex-bridge/testing";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { z } from "zod";

describe.each([
  ["gpt-5.5", "gpt-5.5"],
  ["the default model", null],
])("the scripted model drives %s", (_, model) => {
  let profile, codex;
  beforeAll(async () => {
    profile = await createTestProfile({ model, config: { sandbox_mode: "workspace-write" } });
    codex = await connect({ env: profile.env });
  });
  beforeEach(() => profile.model.reset());
  afterAll(async () => {
    await codex.close();
    await profile.close();
  });

  test("thinks, runs, patches, calls a tool and answers", async () => {
    const double = defineTool({
      name: "double",
      description: "Doubles a number",
      schema: z.object({ n: z.number() }),
      handler: ({ n }) => `twice is ${n * 2}`,
    });
    await using thread = await codex.startThread({ cwd: profile.workspace, tools: [double] });
    profile.model.script(
      think("Planning"),
      run("echo from-shell"),
      patch("*** Add File: a.txt\n+added"),
      call("double", { n: 21 }),
      say(["All ", "done"]),
    );
    const { text, items, usage } = await thread.run("Go");

    expect(text).toBe("All done");
    expect(items.map(({ type }) => type).join(" ")).toBe(
      "userMessage reasoning commandExecution fileChange dynamicToolCall agentMessage",
    );
    expect(usage.totalTokens).toBe(440);
    expect(readFileSync(join(profile.workspace, "a.txt"), "utf8")).toBe("added\n");
    const last = profile.model.requests.at(-1);
    expect(last).toMatchObject({ threadId: thread.id, codeMode: model === null });
    expect(last.userTexts.at(-1)).toBe("Go");
    expect(last.toolOutputs.join()).toMatch(/from-shell.*twice is 42/s);
  });

  test("fails with a status", async () => {
    await using thread = await codex.startThread({ cwd: profile.workspace });
    profile.model.script(fail(500));
    await expect(thread.run("Go")).rejects.toMatchObject({ code: "turnFailed", info: "internalServerError" });
  });

  test("hangs until the turn is interrupted", async () => {
    await using thread = await codex.startThread({ cwd: profile.workspace });
    profile.model.script(hang("Half"));
    thread.on(({ method }) => method === "item/agentMessage/delta" && thread.interrupt());
    expect((await thread.run("Go")).status).toBe("interrupted");
  });
});
