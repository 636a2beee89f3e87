import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { call, fail, patch, say } from "codex-bridge/testing";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { configureFakeAgents } from "./support/direct.js";
import { createSite, delegate } from "./support/installed.js";
import { createRepository } from "./support/repository.js";
import { APPROVAL, jobIdIn, OBJECTION } from "./support/text.js";

describe("the review gate in the real Codex", { tags: ["loopback-namespace"] }, () => {
  let site, codex, model, root, answer;
  const questions = [];
  const start = (options) =>
    codex.startThread({ cwd: root, sandbox: "workspace-write", approvalPolicy: "on-request", ...options });
  const edit = () => patch(`*** Add File: file-${performance.now()}\n+written by the turn`);
  const reviews = (thread) => model.requests.filter(({ threadId }) => threadId !== thread.id);

  /** Runs a turn, and returns its last message and all that the hooks said. */
  async function turn(thread, ...steps) {
    const said = [];
    const stop = thread.on(({ method, params }) => method === "hook/completed" && said.push(...params.run.entries));
    site.scriptHost(thread, ...steps);
    const { text } = await thread.run("Work");
    stop();
    return { text, said: said.map(({ kind, text }) => `${kind}: ${text}`).join("\n") };
  }

  beforeAll(async () => {
    site = await createSite();
    model = site.model;
    configureFakeAgents(site.profile, { absent: { command: "no-such-agent" } });
    await site.cli(["plugin", "install"]);
    const elicit = ({ message }) => {
      questions.push(message);
      return { action: "accept", content: { answer }, _meta: null };
    };
    codex = await site.startCodex({ handlers: { "mcpServer/elicitation/request": elicit } });
    const repository = createRepository(site.profile.root);
    repository.write({ "earlier.txt": "written by the user\n" });
    root = repository.root;
  });
  beforeEach(() => model.reset());
  afterAll(() => site.close());

  // These tests build on each other, as a user's sessions would.

  test("only the user's yes trusts the hooks and turns it on", async () => {
    const config = () => readFileSync(join(site.profile.codexHome, "config.toml"), "utf8");
    const unattended = await start({ sandbox: "danger-full-access", approvalPolicy: "never" });
    const refused = /Review gate: off\nHooks: not trusted.*did not agree/s;
    expect(await site.use(unattended, "setup", { agent: "fake", review_gate: true })).toMatch(refused);
    const thread = await start();
    answer = "no";
    expect(await site.use(thread, "setup", { review_gate: true })).toMatch(refused);
    expect(config()).not.toContain("trusted_hash");

    answer = "yes";
    expect(await site.use(thread, "setup", { agent: "codex", review_gate: true })).toMatch(
      /Ready: Codex.*Review gate: on\nHooks: now trusted/s,
    );
    expect(questions).toEqual(Array(2).fill(expect.stringMatching(/Trust .*hooks.*Turn the review gate on/s)));
    expect(config().match(/trusted_hash/g)).toHaveLength(3);
  });

  test("it reviews what a turn changed, and blocks once however often the turn edits", async () => {
    const thread = await start();
    expect(await turn(thread, say("Only talk"))).toEqual({ text: "Only talk", said: "" });
    expect(reviews(thread)).toEqual([]);

    model.script(say(OBJECTION), say(APPROVAL));
    const blocked = await turn(thread, edit(), say("Done"), edit(), say("Fixed"));
    expect(blocked).toEqual({ text: "Fixed", said: expect.stringContaining("[high] sum.js:1 Subtracts") });
    expect(model.requests.at(-1).userTexts.join()).toContain("Subtracts");
    expect(reviews(thread)).toHaveLength(1);
    expect(reviews(thread)[0].userTexts.at(-1)).toContain("written by the turn");
    expect(reviews(thread)[0].userTexts.at(-1)).not.toContain("written by the user");

    expect(await turn(thread, edit(), say("Good"))).toEqual({
      text: "Good",
      said: expect.stringMatching(/^warning: Review gate: Codex approved/),
    });
    expect(reviews(thread)).toHaveLength(2);
  });

  test("a reviewer that gives no verdict is asked again, and then the turn ends with a warning", async () => {
    const thread = await start();
    model.script(say("Looks fine to me"), say("As I said"));
    const outcome = await turn(thread, edit(), say("Done"));
    expect(outcome).toEqual({ text: "Done", said: expect.stringMatching(/^warning: .*did not review.*no verdict/) });
    expect(reviews(thread)).toHaveLength(2);
  });

  test("a turn that no prompt started is not reviewed", async () => {
    const thread = await start();
    site.scriptHost(
      thread,
      edit(),
      call("update_goal", { status: "complete" }, { namespace: "goals" }),
      say("Reached"),
    );
    const ended = new Promise((resolve) =>
      thread.on(({ method, params }) => method === "turn/completed" && resolve(params.turn)),
    );
    await codex.request("thread/goal/set", { threadId: thread.id, objective: "Add a file" });
    expect((await ended).status).toBe("completed");
    expect([model.requests.length, reviews(thread).length]).toEqual([3, 0]);
  });

  test("the turn ends, with the reason, when the agent is out of quota or missing", async () => {
    const thread = await start();
    model.script(fail(429, "Limit reached", { type: "usage_limit_reached" }));
    expect(await turn(thread, edit(), say("Done"))).toEqual({
      text: "Done",
      said: expect.stringMatching(/^warning: .*did not review.*limit/s),
    });
    answer = "no";
    expect(await site.use(thread, "setup", { agent: "absent" })).toContain("The defaults are unchanged");
    expect(questions.at(-1)).toMatch(/^Have the review gate in .* use absent\?$/);
    answer = "yes";
    await site.use(thread, "setup", { agent: "absent" });
    expect(await turn(thread, edit(), say("Done"))).toEqual({
      text: "Done",
      said: expect.stringMatching(/^warning: .*absent is not installed/),
    });
  });

  test("turning it off takes a yes too, and finished jobs are still announced, once", async () => {
    const thread = await start();
    answer = "no";
    expect(await site.use(thread, "setup", { review_gate: false })).toContain("Review gate: on");
    answer = "yes";
    expect(await site.use(thread, "setup", { review_gate: false })).toContain("Review gate: off");

    const go = join(site.profile.root, "go");
    const starting = await turn(
      thread,
      delegate("rescue", { agent: "fake", task: `AWAIT:${go}`, background: true }),
      say("Started"),
    );
    expect(starting.said).toMatch(/^warning: Handing the task to fake\./);
    writeFileSync(go, "");
    const job = jobIdIn((await site.cli(["jobs", "follow"], { cwd: root })).stdout);
    // The announcement outlasts the server that started the job.
    await thread.reload();
    const { said } = await turn(thread, edit(), say("Done"));
    for (const kind of ["warning", "context"]) {
      expect(said).toMatch(new RegExp(`^${kind}: Delegated jobs have ended.*\nJob ${job}.*succeeded`, "m"));
    }
    expect((await turn(thread, edit(), say("Done"))).said).toBe("");
  });
});
