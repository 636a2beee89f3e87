import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { call, hang, run, say } from "codex-bridge/testing";
import { expect, test } from "vitest";
import { cli } from "../cli/program.js";
import { sharedAgent, startMeddledAgent } from "./harness/index.js";

const shared = sharedAgent(1, { clientName: "zed" });

test("a citation that is split across deltas is a link, live and in a replay, and a cancel loses no text", async () => {
  const session = await shared.session();
  const pieces = ["See :codex-fi", 'le-citation{path="a b', '.js" line_range_start="3"}', " now:"];
  shared.model.script(say(pieces, { intervalMs: 5 }), hang("Next: :codex-f"));
  await session.prompt("Go");
  const linked = `See [\`a b.js:3\`](${pathToFileURL(join(session.cwd, "a b.js"))}#L3:3) now:`;
  expect(session.view.answer).toBe(linked);
  const second = session.prompt("More");
  await session.until((view) => view.answer.includes("Next"));
  session.cancel();
  await second;
  expect(session.view.texts("agent").at(-1)).toBe("Next: :codex-f");
  expect((await shared.agent.resume(session, { replay: true })).view.texts("agent")[0]).toBe(linked);
});

test("a citation in run's answer is a link too", async () => {
  const { workspace: cwd, env } = shared.profile;
  shared.model.script(say('See :codex-file-citation{path="a.js"}'));
  expect((await cli(["run", "Go"], { cwd, env })).stdout).toBe(`See [\`a.js\`](${pathToFileURL(join(cwd, "a.js"))})\n`);
});

test("/model and /fast change what the model is sent, and /hooks says which hooks do not run", async () => {
  const hooks = { Stop: [{ hooks: [{ type: "command", command: "true" }] }] };
  writeFileSync(join(shared.profile.codexHome, "hooks.json"), JSON.stringify({ hooks }));
  const session = await shared.session();
  for (const command of ["/model", "/model gpt-6.3-astra High", "/fast", "/hooks"]) await session.prompt(command);
  expect(session.view.texts("agent")).toEqual([
    expect.stringMatching(/^The model is `gpt-5.5`, with medium effort\..*- `gpt-6.3-astra`: /s),
    "The model is `gpt-6.3-astra`, with high effort.",
    expect.stringContaining("Fast is on"),
    expect.stringMatching(/^- stop, from `.*hooks.json`: not run until you review it/),
  ]);
  expect((await session.prompt("/model gpt-5.5 huge")).error.message).toContain('"huge" is not a valid');
  shared.model.script(say("Done"));
  await session.prompt("Go");
  const body = { model: "gpt-6.3-astra", reasoning: { effort: "high" }, service_tier: "priority" };
  expect(shared.model.requests.at(-1).body).toMatchObject(body);
});

test("what the model types into a running command is shown", async () => {
  const session = await shared.session();
  const type = (chars) => (request) =>
    call("write_stdin", { session_id: Number(/session ID (\d+)/.exec(request.toolOutputs[0])[1]), chars });
  shared.model.script(run("stty -echo; read -r answer", { yieldMs: 250 }), type("yes\n"), say("Done"));
  await session.prompt("Go");
  expect(session.view.warnings).toContain("Type into a running command: yes");
});

test("the notifications that explain a slow or unsafe turn are shown", async () => {
  const ids = { threadId: "$thread", turnId: "$turn" };
  const told = {
    "model/verification": [{ ...ids, verifications: ["trustedAccessForCyber"] }, "flagged this session"],
    "model/safetyBuffering/updated": [{ ...ids, showBufferingUi: true, fasterModel: "mini" }, "mini would answer"],
    "autoApprovalReview/strictReviewRequired": [ids, "extra review"],
    "modelProvider/authRecoveryStarted": [{ ...ids, message: "Renewing the credentials" }, "Renewing the credentials"],
    "account/gatewayOAuth/changed": [{ providerId: "corp", error: "Denied" }, "Signing in to corp failed"],
    "thread/environment/disconnected": [{ ...ids, environmentId: "box" }, "lost its environment box"],
    "windows/worldWritableWarning": [{ samplePaths: ["C:/a"], extraCount: 2 }, "C:/a and 2 more"],
    "hook/started": [{ ...ids, run: { id: "h", statusMessage: "Linting" } }, "Linting"],
  };
  const frames = Object.entries(told).map(([method, [params]]) => ({ method, params }));
  const { agent, model } = await startMeddledAgent(1, { after: { "turn/started": frames } });
  model.script(say("Done"));
  const session = await agent.newSession();
  await session.prompt("Go");
  for (const [, words] of Object.values(told)) expect(session.view.warnings).toContain(words);
});
