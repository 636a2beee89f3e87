import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fail, patch, run, say } from "codex-bridge/testing";
import { expect, onTestFinished, test } from "vitest";
import { CLI } from "../acp/harness/index.js";
import { answer, sharedCodex } from "./harness.js";

const shared = sharedCodex({ sandbox_mode: "read-only", approval_policy: "on-request" });
const ASK = run("touch made", { escalate: "Needed" });

async function started(...steps) {
  const agent = await shared.agent(2);
  const session = await agent.newSession({ cwd: shared.folder() });
  shared.model.script(...steps);
  return { agent, session, ended: session.prompt("Go") };
}

function follow(session, args = [], { onTerminal = false } = {}) {
  const line = [process.execPath, CLI, "run", "--shared", "--resume", session.id, ...args];
  // `script` gives the command a terminal.
  const [command, ...rest] = onTerminal
    ? ["script", "-qec", `exec ${line.map((word) => `'${word}'`).join(" ")}`, "/dev/null"]
    : line;
  const child = spawn(command, rest, { cwd: session.cwd, env: shared.profile.env });
  onTestFinished(() => void child.kill());
  if (!onTerminal) child.stdin.end();
  const seen = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].on("data", (chunk) => {
      seen[name] += chunk;
    });
  }
  const shows = (text) => expect.poll(() => seen.stdout + seen.stderr).toContain(text);
  return Object.assign(
    once(child, "close").then(([code]) => ({ ...seen, code })),
    { child, shows },
  );
}

test("a follower shows the turn from its start, applies its allow list, and ends with the turn", async () => {
  const steps = [say("Looking", { commentary: true }), run("echo ear''ly"), patch("*** Add File: edited\n+x")];
  const { agent, session } = await started(...steps, ASK, say("Done"));
  await agent.until(() => agent.asked[0]);
  const { code, stdout, stderr } = await follow(session, ["--allow-path", "edited", "--allow", "touch made"]);
  expect([code, stdout]).toEqual([0, "Done\n"]);
  expect(stderr.match(/^(> Go|Looking|early| {2}Allowed by .*)$/gm)).toEqual([
    ...["> Go", "Looking", "early"],
    ...["  Allowed by --allow-path.", "  Allowed by --allow."],
  ]);
  expect(["edited", "made"].map((name) => existsSync(join(session.cwd, name)))).toEqual([true, true]);
  expect(await follow(session)).toMatchObject({
    code: 0,
    stdout: "Done\n",
    stderr: expect.stringContaining("Nothing is running"),
  });
});

test("without a terminal, neither following, leaving nor steering refuses anything or stops the turn", async () => {
  const { agent, session, ended } = await started(ASK, say("Done"));
  const request = await agent.until(() => agent.asked[0]);
  const [leaving, staying] = [follow(session, ["--json"]), follow(session, ["--fail-on-refusal"])];
  await Promise.all([leaving, staying].map(({ shows }) => shows("Left to another client")));
  leaving.child.kill("SIGTERM");
  const { code, stdout } = await leaving;
  const lines = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect([code, ...lines.filter(({ type }) => type !== "event" && type !== "notice")]).toMatchObject([
    143,
    { sessionId: session.id },
    { command: "touch made", allowed: null },
    { status: "left", refused: [] },
  ]);
  expect(stdout).not.toContain("could not ask");
  const [steering, givingUp] = [follow(session, ["Also this"]), follow(session, ["And this"])];
  await givingUp.shows("> And this");
  givingUp.child.kill("SIGINT");
  expect(await givingUp).toMatchObject({ code: 130, stderr: expect.stringContaining("Its turn goes on") });
  await Promise.all(["Left to another client", "> Also this"].map(steering.shows));

  expect(request.withdrawn).toBe(false);
  shared.model.fallback = say("Done");
  answer(agent, request, "allow_once");
  expect((await ended).stopReason).toBe("end_turn");
  expect([await staying, await steering]).toMatchObject(Array(2).fill({ code: 0, stdout: "Done\n" }));
  expect(existsSync(join(session.cwd, "made"))).toBe(true);
});

test("a session that the editor has opened through a link, with a further directory, can be followed", async () => {
  const [agent, real] = [await shared.agent(2), shared.folder()];
  symlinkSync(real, `${real}-link`);
  const session = await agent.newSession({ cwd: `${real}-link`, additionalDirectories: [shared.folder()] });
  shared.model.script(patch("*** Add File: edited\n+x"), ASK, say("Done"));
  void session.prompt("Go");
  await agent.until(() => agent.asked[0]);
  const allowed = ["--allow-path", "edited", "--allow", "touch made", "--timeout", "30"];
  expect(await follow(session, allowed)).toMatchObject({ code: 0, stdout: "Done\n" });
  expect(["edited", "made"].map((name) => existsSync(join(real, name)))).toEqual([true, true]);
});

test.each([
  ["a schema", ["--output-schema", "schema.json", "Count"], /^\{"count":1\}\n$/],
  ["a slash command", ["/status"], /\*\*Session:\*\*/],
])("%s waits for another client's turn, and never gives that turn's answer", async (_, args, printed) => {
  const { agent, session, ended } = await started(ASK, say("Theirs"), ASK, say('{"count":1}'));
  const request = await agent.until(() => agent.asked[0]);
  writeFileSync(join(session.cwd, "schema.json"), JSON.stringify({ properties: { count: { type: "number" } } }));
  const waiting = follow(session, args);
  await waiting.shows("Another client's turn is running");
  answer(agent, request, "allow_once");
  expect((await ended).stopReason).toBe("end_turn");
  // The second approval is in the run's own turn, so it is refused.
  expect(await waiting).toMatchObject({ code: 0, stdout: expect.stringMatching(printed) });
});

test("/stop stops another client's turn", async () => {
  const { agent, session, ended } = await started(ASK);
  await agent.until(() => agent.asked[0]);
  expect(await follow(session, ["/stop"])).toMatchObject({ code: 0, stdout: expect.stringContaining("Stopped the") });
  expect((await ended).stopReason).toBe("cancelled");
});

test("on a terminal, Ctrl-C leaves the approval open, and a number answers it", { tags: ["script"] }, async () => {
  let goesOn = false;
  function* pieces() {
    yield "First half, ";
    while (!goesOn) yield "";
    yield "second half";
  }
  const { agent, session, ended } = await started(ASK, say(pieces(), { intervalMs: 50 }));
  await agent.until(() => agent.asked[0]);
  const [leaving, answering] = [0, 1].map(() => follow(session, [], { onTerminal: true }));
  await Promise.all([leaving, answering].map(({ shows }) => shows("Enter to leave it to another client")));
  leaving.child.stdin.write("\u0003");
  expect(await leaving).toMatchObject({ code: 130, stdout: expect.stringContaining("Its turn goes on") });
  answering.child.stdin.write("1\n");
  await answering.shows("First half, ");

  const late = follow(session, [], { onTerminal: true });
  // Codex tells a late client nothing of a message until it is complete.
  await late.shows("$ touch made");
  goesOn = true;
  for (const { code, stdout } of [await answering, await late]) {
    expect([code, stdout.match(/First half|second half/g)]).toEqual([0, ["First half", "second half"]]);
  }
  expect([(await ended).stopReason, existsSync(join(session.cwd, "made"))]).toEqual(["end_turn", true]);
});

test("a follower fails as the last turn did, and takes no flag that needs a prompt", async () => {
  const { session, ended } = await started(fail(400, "No such thing"));
  await ended;
  expect(await Promise.all([follow(session), follow(session, ["--mode=agent-full-access"])])).toMatchObject([
    { code: 1, stderr: expect.stringContaining("Failed: No such thing") },
    { code: 1, stderr: expect.stringContaining("--mode needs a prompt") },
  ]);
});

test("the way to go on after --connect has that flag too", async () => {
  shared.model.script(say("Done"));
  const running = shared.cli(shared.folder(), "--connect", shared.url, "run", "Go");
  running.child.stdin.end();
  expect((await running).stderr).toContain("To go on: codex-bridge --connect URL run --resume ");
});
