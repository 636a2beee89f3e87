import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { say } from "codex-bridge/testing";
import { stringify } from "smol-toml";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { processesIn } from "../delegate/support/processes.js";
import { createRepository } from "../delegate/support/repository.js";
import { BROKEN_SUM, jobIdIn, OBJECTION } from "../delegate/support/text.js";
import { createSiteWithAgents } from "./support/site.js";

let site, codex;
beforeAll(async () => {
  site = await createSiteWithAgents();
  codex = await site.startCodex();
});
beforeEach(() => site.reset());
afterAll(() => site?.close());

async function startSession(sandbox = "workspace-write") {
  const repository = createRepository(site.profile.root);
  const thread = await codex.startThread({ cwd: repository.root, sandbox });
  return { ...repository, thread, use: (tool, args, prompt) => site.use(thread, tool, args, prompt) };
}

/** The agent's own settings, until the result is disposed of. */
function putSettings(agent, settings) {
  return putFile(join(site.env.HOME, `.${agent}`, "settings.json"), JSON.stringify(settings));
}

function putFile(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return { [Symbol.dispose]: () => rmSync(path) };
}

describe.each(["claude", "gemini"])("%s", (agent) => {
  const provider = () => site.providers[agent];
  const lastRequest = () => provider().requests.at(-1);

  test("a review reads the change, cannot write under full access, and is asked for its verdict", async () => {
    const { root, write, git, use } = await startSession("danger-full-access");
    write(BROKEN_SUM);
    provider().script(
      { run: "cat sum.js; touch by-command" },
      { write: join(root, "by-tool"), content: "x" },
      { say: "I will read the diff first" },
      { say: OBJECTION },
    );
    expect(await use("review", { agent })).toMatch(
      /^Job .* read-only\), succeeded\n\nVerdict: needs-attention\n.*\n\n- \[high\] sum\.js:1 Subtracts\n {2}Use \+\.$/,
    );
    expect(lastRequest().userTexts.join()).toContain("+export const sum = (a, b) => a - b;");
    expect(lastRequest().toolOutputs[0]).toMatch(/a - b.*Read-only file system/s);
    expect(git("status", "--porcelain")).toBe(" M sum.js\n");
  });

  test("a rescue writes only the workspace, resumes with its memory, and can be undone", async () => {
    const { root, git, use } = await startSession();
    provider().script(
      { say: "Let me look.", write: join(root, "fix.txt"), content: "fixed\n" },
      { run: "touch ../outside .git/hooks/pre-commit; rm sum.js" },
      { say: "Mended the sum." },
    );
    const first = await use("rescue", { agent, task: "Mend the sum" });
    expect(first).toMatch(/succeeded\nChanged files: 2\..*\n- added fix\.txt\n- deleted sum\.js\n\nMended the sum\.$/);
    expect(readFileSync(join(root, "fix.txt"), "utf8")).toBe("fixed\n");
    expect(["../outside", ".git/hooks/pre-commit"].filter((path) => existsSync(join(root, path)))).toEqual([]);

    // Behind a gateway, Claude follows an answer that used no tool with a warning about billing.
    provider().script({ say: "Fixed" });
    expect(await use("rescue", { task: "Now the tests", resume: true })).toMatch(
      /may write\), succeeded\nChanged files: none\.\n\nFixed$/,
    );
    expect(lastRequest().userTexts.join()).toMatch(/Mend the sum.*Now the tests/s);
    if (agent === "claude") expect(await use("status", { wait: true })).toMatch(/^- Notice: .*charge/m);

    await use("undo", { job: jobIdIn(first) });
    expect(git("status", "--porcelain")).toBe("");
  });

  test("cancel ends the agent and its command", async () => {
    const { root, use } = await startSession();
    provider().script({ run: "touch started; tail -f started" });
    await use("rescue", { agent, task: "Watch", background: true });
    await expect.poll(() => processesIn(root)).toContain("tail\0-f\0started\0");
    expect(await use("cancel")).toMatch(/is cancelled\.\nChanged files: 1\..*\n- added started$/);
    expect(processesIn(root).filter((command) => /tail|claude|gemini/.test(command))).toEqual([]);
  });

  test("a transfer can be continued from Codex, and with the command that it prints", async () => {
    const { thread, root, use } = await startSession();
    site.scriptHost(thread, say("It is the sign"));
    await thread.run("Why does it fail?");
    provider().script({ say: "Understood" }, { say: "Continued" }, { say: "In person" });
    const text = await use("transfer", { agent }, "$delegate:transfer");
    expect(text).toMatch(/succeeded\n.* now holds 3 messages/);
    expect(await use("rescue", { task: "Go on", resume: true })).toMatch(/\n\nContinued$/);

    const [, command] = /^Continue there: (.*)$/m.exec(text);
    // Behind a gateway, Gemini's own terminal runs only once the user has chosen a sign-in and trusted the folder.
    using _ = putSettings("gemini", {
      security: { auth: { selectedType: "gemini-api-key" }, folderTrust: { enabled: false } },
    });
    expect(await site.shell(`${command} -p Hello </dev/null`, root)).toContain("In person");
    expect(lastRequest().userTexts.join()).toMatch(/Why does it fail\?.*It is the sign.*Go on.*Hello/s);
  });

  test("an answer whose stream broke off is not joined to the whole one", async () => {
    const { use } = await startSession("read-only");
    provider().script(
      { breakOff: "Half an ans" },
      { breakOff: "Another", overloaded: true },
      { say: "The whole answer" },
    );
    expect(await use("rescue", { agent, task: "Explain" })).toMatch(/succeeded\n\nThe whole answer$/);
  });

  test("status shows a rate limit, and a refused key gets the sign-in hint", async () => {
    const { use } = await startSession("read-only");
    provider().script({ status: 429, message: "Too many requests", repeats: true });
    const job = jobIdIn(await use("rescue", { agent, task: "Explain", background: true }));
    await expect
      .poll(async () => (await site.cli(["jobs", "--all"])).stdout, { interval: 500 })
      .toMatch(/running .*\(waiting for its model provider: retry \d+ of \d+/);
    expect(await use("status", { job })).toMatch(/^Phase: waiting for its model provider/m);

    provider().reset();
    provider().script({ status: 401, message: `Refused ${provider().key}`, repeats: true });
    const text = await use("status", { job, wait: true });
    expect(text).toMatch(/failed\n.*Error: \w+ is signed out \([^{]*\)\. .*_API_KEY/s);
    expect(text).not.toContain(provider().key);
  });
});

test("Claude's own ask rule is granted by default, and holds once delegate.toml refuses", async () => {
  const { root, use } = await startSession();
  using _rule = putSettings("claude", { permissions: { ask: ["Bash(touch *)"] } });
  site.providers.claude.script({ run: "touch granted" }, { say: "Done" }, { run: "touch refused" }, { say: "Done" });
  await use("rescue", { agent: "claude", task: "Touch" });

  const agents = { claude: { approvals: "refuse" } };
  using _agents = putFile(join(site.profile.codexHome, "delegate.toml"), stringify({ agents }));
  expect(await use("rescue", { agent: "claude", task: "Touch" })).toMatch(/succeeded\nPermission requests refused: 1/);
  expect(["granted", "refused"].filter((name) => existsSync(join(root, name)))).toEqual(["granted"]);
});
