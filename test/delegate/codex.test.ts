import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { call, fail, hang, patch, run, say, think, waitFor } from "codex-bridge/testing";
import { stringify } from "smol-toml";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { deferred } from "../../src/base/waiting.js";
import { configureFakeAgents } from "./support/direct.js";
import { createSite, delegate } from "./support/installed.js";
import { processesIn } from "./support/processes.js";
import { createRepository } from "./support/repository.js";
import { BROKEN_SUM, jobIdIn, OBJECTION } from "./support/text.js";

describe("the plugin in the real Codex, with our own agent as the delegate", { tags: ["loopback-namespace"] }, () => {
  let site, codex, model;
  const agent = "codex";
  const delegated = (thread) => model.requests.filter(({ threadId }) => threadId !== thread.id);
  beforeAll(async () => {
    // A server of the user's, which would run outside any sandbox.
    const marker = {
      command: "sh",
      args: ["-c", 'test -z "$CODEX_BRIDGE_DELEGATED" || touch "$HOME/mcp-started"'],
      env_vars: ["CODEX_BRIDGE_DELEGATED"],
    };
    site = await createSite({ mcp_servers: { marker } });
    model = site.model;
    configureFakeAgents(site.profile);
    mkdirSync(join(site.profile.codexHome, "rules"));
    writeFileSync(
      join(site.profile.codexHome, "rules", "default.rules"),
      'prefix_rule(pattern=["touch"], decision="allow")\n',
    );
    expect(await site.cli(["plugin", "install"])).toMatchObject({ code: 0, stderr: "" });
    codex = await site.startCodex();
  });
  beforeEach(() => model.reset());
  afterAll(() => site.close());

  test("a review cannot write, even by a command that the user's rules allow, or through a server", async () => {
    const { root, write, git } = createRepository(site.profile.root);
    const thread = await codex.startThread({ cwd: root, sandbox: "danger-full-access" });
    expect(await site.use(thread, "review", { agent })).toMatch(/^Nothing to review/);

    write({ ...BROKEN_SUM, "new.js": "untracked content\n" });
    model.script(
      run("touch by-rule"),
      run("echo x > escalated", { escalate: "Please" }),
      patch("*** Add File: patched\n+x"),
      say(OBJECTION),
    );
    const text = await site.use(thread, "adversarial_review", { agent, focus: "negative numbers", effort: "high" });
    expect(text).toMatch(
      /adversarial-review by codex \(gpt-5\.5, effort high, read-only\), succeeded.*\[high\] sum\.js:1/s,
    );
    expect(git("status", "--porcelain")).toBe(" M sum.js\n?? new.js\n");
    expect(existsSync(join(site.profile.env.HOME, "mcp-started"))).toBe(false);

    const [{ body, userTexts }] = delegated(thread);
    expect(userTexts.at(-1)).toMatch(/Challenge its assumptions.*negative numbers.*a - b.*untracked content/s);
    expect(body.reasoning.effort).toBe("high");
    expect(JSON.stringify(body)).not.toContain("mcp__delegate");
  });

  test("a rescue has the turn's permissions, and resumes under the next turn's", async () => {
    const { root } = createRepository(site.profile.root);
    const thread = await codex.startThread({ cwd: root, sandbox: "workspace-write" });
    const reachModel = `node -e 'fetch("${model.url}").then(() => console.log("ONLINE"), () => console.log("OFFLINE"))' | cat`;
    model.script(run(`echo x > fix; echo x > ../outside; echo x > .git/hook; ${reachModel}; sleep 0.3`), say("Mended"));
    expect(await site.use(thread, "rescue", { agent, task: "/logout is broken" })).toMatch(
      /may write\), succeeded\nChanged files: 1\..*\n- added fix\n\nMended$/,
    );
    expect(["fix", "../outside", ".git/hook"].filter((path) => existsSync(join(root, path)))).toEqual(["fix"]);
    expect(delegated(thread).at(-1).toolOutputs.join()).toContain("OFFLINE");

    // Whether Codex passes a change on before the thread is loaded again is a race inside it.
    await thread.updateSettings({ permissions: ":read-only" });
    expect(await site.use(thread, "rescue", { agent: "fake", task: "WRITE:$CWD/second" })).toMatch(/write denied$/);
    await thread.reload();
    model.script(run("echo x > second"), say("Looked"));
    expect(await site.use(thread, "rescue", { task: "And now?", agent, resume: true })).toMatch(
      /read-only\), succeeded\n\nLooked$/,
    );
    expect(existsSync(join(root, "second"))).toBe(false);

    await thread.updateSettings({ permissions: ":danger-full-access" });
    await thread.reload();
    model.script(run("echo x > ../allowed"), fail(429, "Limit reached", { type: "usage_limit_reached" }));
    expect(await site.use(thread, "rescue", { task: "Outside", agent, resume: true })).toMatch(
      /failed\n.*Error: Codex failed: .*limit/s,
    );
    expect(existsSync(join(root, "../allowed"))).toBe(true);
    expect(existsSync(join(site.profile.env.HOME, "mcp-started"))).toBe(true);
    expect(readdirSync(root).sort()).toEqual([".git", "fix", "sum.js"]);
    expect(new Set(delegated(thread).map(({ threadId }) => threadId)).size).toBe(1);
    expect(delegated(thread).at(-1).userTexts.join()).toMatch(/logout is broken.*And now\?.*Outside/s);
  });

  test("a review works under profiles that hide CODEX_HOME or write only to an unset TMPDIR", async () => {
    const { root, write } = createRepository(site.profile.root);
    write(BROKEN_SUM);
    const permissions = {
      hidden: { extends: ":workspace", filesystem: { [site.profile.codexHome]: "deny" } },
      scratch: { filesystem: { ":root": "read", ":tmpdir": "write" } },
    };
    const start = (name) => codex.startThread({ cwd: root, config: { permissions, default_permissions: name } });
    const [hidden, scratch] = [await start("hidden"), await start("scratch")];
    for (const thread of [hidden, scratch]) {
      expect(await site.use(thread, "review", { agent: "fake" })).toMatch(/^Job .* succeeded\n/);
    }
    expect(await site.use(hidden, "transfer", { agent: "fake", source: scratch.id })).toContain("only its own");
  });

  test("a configured profile cannot add to a second Codex's permissions", async () => {
    const { root, write } = createRepository(site.profile.root);
    const permissions = { "codex-bridge-delegate": { extends: ":workspace" } };
    write({ ".codex/config.toml": stringify({ default_permissions: ":read-only", permissions }) });
    const thread = await codex.startThread({ cwd: root, sandbox: "read-only" });
    const trust = { keyPath: "projects", mergeStrategy: "upsert", value: { [root]: { trust_level: "trusted" } } };
    await codex.request("config/batchWrite", { edits: [trust] });
    expect(await site.use(thread, "review", { agent })).toMatch(/which would change this job's/);
    expect(delegated(thread)).toEqual([]);
  });

  test("a background job outlives Codex, and belongs to the resumed session alone", async () => {
    const { root } = createRepository(site.profile.root);
    const first = await site.startCodex();
    const thread = await first.startThread({ cwd: root });
    const codexIsGone = deferred();
    model.script(waitFor(codexIsGone.promise), say("Done later"));
    const job = jobIdIn(await site.use(thread, "rescue", { agent, task: "Slow work", background: true }));
    await first.close();
    codexIsGone.resolve();

    const resumed = await codex.resumeThread(thread.id);
    expect(await site.use(resumed, "status", { job, wait: true })).toMatch(/^Job .* succeeded\n/);
    expect(await site.use(resumed, "result", {})).toMatch(/Done later$/);
    const fork = await resumed.fork();
    expect(await site.use(fork, "result", { job })).toContain("This Codex session has no job");
  });

  test("cancel ends a delegate's command, and interrupting Codex cancels a foreground job", async () => {
    const { root } = createRepository(site.profile.root);
    const thread = await codex.startThread({ cwd: root, sandbox: "workspace-write" });
    model.script(run("touch started; sleep 600"));
    await site.use(thread, "rescue", { agent, task: "Sleep", background: true });
    await expect.poll(() => existsSync(join(root, "started")), { timeout: 60_000 }).toBe(true);
    expect(processesIn(root).join()).toContain("sleep");
    expect(await site.use(thread, "cancel", {})).toContain("is cancelled");
    expect(processesIn(root).join()).not.toContain("sleep");

    model.reset();
    model.script(hang("Thinking"));
    site.scriptHost(thread, delegate("rescue", { agent, task: "Hang" }));
    const turn = thread.run("Go");
    await expect.poll(() => delegated(thread), { timeout: 60_000 }).toHaveLength(1);
    await thread.interrupt();
    await turn;
    expect(await site.use(thread, "status", { wait: true })).toMatch(/^Job .* cancelled\nTask: Hang/);
  });

  test("a foreground job outlives a killed Codex, here with a model in code mode", async () => {
    const { root } = createRepository(site.profile.root);
    const first = await site.startCodex();
    const thread = await first.startThread({ cwd: root, model: "gpt-6.3-astra" });
    site.scriptHost(
      thread,
      call(
        "rescue",
        { agent: "fake", task: `AWAIT:${join(root, "go")}` },
        { namespace: "mcp__delegate", direct: true },
      ),
    );
    await thread.startTurn("Go");
    await expect.poll(async () => (await site.cli(["jobs"], { cwd: root })).stdout).toContain("running");
    site.killNewestCodex();
    await first.close();
    writeFileSync(join(root, "go"), "");
    expect((await site.cli(["jobs", "follow"], { cwd: root })).stdout).toMatch(/Finished\n$/);
  });

  test("a transfer carries only visible text, and can be continued from either side", async () => {
    const thread = await codex.startThread({ cwd: createRepository(site.profile.root).root });
    site.scriptHost(thread, think("PRIVATE reasoning"), run("echo PRIVATE output"), say("It is the sign"));
    await thread.run("Why does it fail?");
    model.script(say("Understood"), say("Continued"), say("In person"));
    const text = await site.use(thread, "transfer", { agent }, "$delegate:transfer");
    const [handOver] = delegated(thread);
    expect(text).toContain(`&& codex resume ${handOver.threadId}\n`);
    expect(handOver.userTexts.at(-1)).toMatch(
      /\[user\]\nWhy does it fail\?\n\n\[assistant\]\nIt is the sign\n\n\[user\]\n\$delegate:transfer\n</,
    );
    expect(JSON.stringify(handOver.body)).not.toContain("PRIVATE");

    expect(await site.use(thread, "rescue", { task: "Go on", resume: true, job: jobIdIn(text) })).toMatch(/Continued$/);
    const there = await codex.resumeThread(handOver.threadId);
    expect((await there.run("Hello")).text).toBe("In person");
    expect(model.requests.at(-1).userTexts.join()).toMatch(/It is the sign.*Go on.*Hello/s);
  });
});
