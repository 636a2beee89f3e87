import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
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
  const steering = follow(session, ["Also this"]);
  await Promise.all(["Left to another client", "> Also this"].map(steering.shows));

  expect(request.withdrawn).toBe(false);
  shared.model.fallback = say("Done");
  answer(agent, request, "allow_once");
  expect((await ended).stopReason).toBe("end_turn");
  expect([await staying, await steering]).toMatchObject(Array(2).fill({ code: 0, stdout: "Done\n" }));
  expect(existsSync(join(session.cwd, "made"))).toBe(true);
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
