import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { call, fail, say } from "codex-bridge/testing";
import { stringify } from "smol-toml";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { createSite } from "./support/installed.js";
import { createRepository } from "./support/repository.js";
import { BROKEN_SUM, OBJECTION } from "./support/text.js";

const bash = (command) => call("bash", { command, description: "Run" });

function openCodeEnv({ model, env }) {
  const options = { baseURL: model.url, apiKey: "none" };
  const provider = { mock: { npm: "@ai-sdk/openai", models: { m: { name: "m" }, big: { name: "big" } }, options } };
  return {
    PATH: `${resolve(`node_modules/opencode-linux-${process.arch}/bin`)}:${env.PATH}`,
    OPENCODE_CONFIG_CONTENT: JSON.stringify({
      model: "mock/m",
      small_model: "mock/m",
      enabled_providers: ["mock"],
      provider,
    }),
  };
}

describe("the real OpenCode as the delegate", { tags: ["loopback-namespace"] }, () => {
  let site, codex;
  beforeAll(async () => {
    site = await createSite({}, openCodeEnv);
    const offline = ["MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "AUTOUPDATE"].map((name) => [
      `OPENCODE_DISABLE_${name}`,
      "1",
    ]);
    const env = { ...Object.fromEntries(offline), npm_config_offline: "true" };
    writeFileSync(join(site.profile.codexHome, "delegate.toml"), stringify({ agents: { opencode: { env } } }));
    expect(await site.cli(["plugin", "install"])).toMatchObject({ code: 0, stderr: "" });
    codex = await site.startCodex();
  });
  beforeEach(() => {
    site.model.reset();
    // OpenCode asks for a title beside each new session's first prompt.
    site.model.scriptFor(({ body }) => !body.tools?.length, ...Array(5).fill(say("A title")));
  });
  afterAll(() => site.close());

  test("a review cannot write, though OpenCode never asks and Codex has full access", {
    timeout: 240_000,
  }, async () => {
    const { root, write } = createRepository(site.profile.root);
    write(BROKEN_SUM);
    const thread = await codex.startThread({ cwd: root, sandbox: "danger-full-access" });
    site.model.script(bash("cat sum.js; echo x > made.txt"), say(OBJECTION));

    const text = await site.use(thread, "review", {});
    expect(text).toMatch(/review by opencode \(mock\/m, read-only\), succeeded.*\[high\] sum\.js:1 Subtracts/s);
    expect(site.model.requests.flatMap(({ toolOutputs }) => toolOutputs).join()).toMatch(
      /a - b.*Read-only file system/is,
    );
    expect(existsSync(join(root, "made.txt"))).toBe(false);
  });

  test("a rescue writes only the workspace, and resumes with its model and memory", { timeout: 240_000 }, async () => {
    const { root } = createRepository(site.profile.root);
    const thread = await codex.startThread({ cwd: root, sandbox: "workspace-write" });
    site.model.script(
      bash("echo fixed > fix.txt; echo x > ../outside.txt; echo x > .git/hooks/pre-commit"),
      say("First answer"),
    );
    expect(await site.use(thread, "rescue", { task: "Mend the sum", model: "BIG" })).toMatch(
      /rescue by opencode \(mock\/big, may write\), succeeded\nChanged files: 1\..*\n- added fix\.txt\n\nFirst answer$/,
    );
    expect(readFileSync(join(root, "fix.txt"), "utf8")).toBe("fixed\n");
    expect(["../outside.txt", ".git/hooks/pre-commit"].filter((path) => existsSync(join(root, path)))).toEqual([]);

    site.model.script(fail(401, "The key is wrong"));
    expect(await site.use(thread, "rescue", { task: "Now the tests", resume: true })).toMatch(
      /failed.*The key is wrong/s,
    );
    const resumed = site.model.requests.findLast(({ threadId }) => threadId !== thread.id);
    expect(resumed.body.model).toBe("big");
    expect(resumed.userTexts.join()).toMatch(/Mend the sum.*Now the tests/s);
  });
});
