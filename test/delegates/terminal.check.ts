import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { connect } from "codex-bridge";
import { say } from "codex-bridge/testing";
import { stringify } from "smol-toml";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { deferred } from "../../src/base/waiting.js";
import { daemonUrl } from "../../src/codex/connection/daemon.js";
import { delegate } from "../delegate/support/installed.js";
import { createRepository } from "../delegate/support/repository.js";
import { BROKEN_SUM } from "../delegate/support/text.js";
import { openTerminal } from "../editors/support/terminal.mjs";
import { answerDialog, TYPING_FAST } from "../support/codex-terminal.js";
import { createSiteWithAgents } from "./support/site.js";

const finding = (severity, title, detail) => ({ severity, file: "sum.js", line: 1, title, detail });
const objection = (summary, ...findings) => JSON.stringify({ verdict: "needs-attention", summary, findings });
const CLAUDE_SAYS = objection(
  "The change breaks sum.",
  finding("high", "sum subtracts", "sum(2, 3) now returns -1."),
  finding("low", "No test covers it", "One assertion would have caught this."),
);
const GEMINI_SAYS = objection("The operator is wrong.", finding("high", "Subtraction in sum", "It should be a + b."));

let site, root, terminal;
beforeAll(async () => {
  site = await createSiteWithAgents({
    ...TYPING_FAST,
    // Codex would open with an offer of a newer model.
    notice: { model_migrations: { "gpt-5.5": "gpt-6-sol" } },
  });
  const repository = createRepository(site.profile.root);
  repository.write(BROKEN_SUM);
  root = repository.root;
  const env = { ...site.env, TEAM_TOKEN: "made-up-token" };
  const socket = join(site.profile.root, "tmux");
  terminal = await openTerminal([site.codexPath, "-C", root], { socket, cwd: root, env, columns: 100 });
  await answerDialog(terminal, "1. Trust and continue", "1", "Enter");
  await answerDialog(terminal, "2. Trust all and continue", "2", "Enter");
  await terminal.see("Ask Codex to do anything");
}, 240_000);
beforeEach(() => {
  site.reset();
  site.model.scriptFor(({ userTexts }) => userTexts.at(-1).includes("task title"), say("A title"));
});
afterAll(async () => {
  await terminal?.close();
  await site?.cli(["cli", "app-server", "daemon", "stop"]);
  await site?.close();
});

async function send(prompt) {
  await terminal.type(prompt);
  await terminal.see(`› ${prompt}`);
  await terminal.press("Enter");
}

test("a review by two agents looks as the manual shows it", async () => {
  const seen = deferred();
  site.providers.claude.script({ after: seen.promise, say: CLAUDE_SAYS });
  site.providers.gemini.script({ say: GEMINI_SAYS });
  site.model.script(delegate("review", { agent: "claude,gemini" }), say("Both found that sum subtracts."));
  await send("$delegate:review --agent claude,gemini");
  expect(await terminal.see("Calling delegate.review")).toContain("Asking Claude and Gemini for a review");
  seen.resolve();
  await terminal.see("Both found");
  expect(site.model.requests[0].userTexts.join()).toContain("Call the `review` tool");

  await terminal.press("C-t");
  const screen = await terminal.see("Called delegate.review(");
  await terminal.press("C-t");
  const [, manual] = /```text\n(.*?)\n```/s.exec(readFileSync("docs/delegate.md", "utf8"));
  const essence = (text) => text.replace(/Job \w+-\w+/g, "Job").replace(/\n+/g, "\n");
  expect(essence(screen)).toContain(essence(manual));
});

test("Esc cancels a foreground job", async () => {
  site.providers.claude.script({ after: deferred().promise });
  site.model.script(delegate("rescue", { agent: "claude", task: "Think it over" }));
  await send("Ask Claude");
  await terminal.see("Handing the task to Claude");
  await expect.poll(() => site.providers.claude.requests).toHaveLength(1);
  await terminal.press("Escape");
  expect((await site.cli(["jobs", "follow"], { cwd: root })).stdout).toMatch(/rescue by claude .*, cancelled$/m);
});

test("installing again reaches the daemon's next session, without a restart", async () => {
  await using daemon = await connect({ url: daemonUrl(site) });
  await site.use(await daemon.startThread({ cwd: root }), "status");
  const agents = { claude: { env_vars: ["TEAM_TOKEN"] } };
  writeFileSync(join(site.profile.codexHome, "delegate.toml"), stringify({ agents }));
  expect((await site.cli(["plugin", "install"])).stdout).toMatch(/variables that Codex's daemon started with/);

  const thread = await daemon.startThread({ cwd: root });
  expect(await site.use(thread, "setup", { agent: "claude" })).toMatch(/Ready: Claude.*that are set: .*TEAM_TOKEN/s);
  expect((await site.cli(["doctor"])).stdout).toMatch(/plugin .* is installed\. .*app-server daemon restart/);
});
