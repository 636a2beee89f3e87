import { execFile, execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { call, createTestProfile, emit, fail, hang, patch, run, say } from "codex-bridge/testing";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { endlessCommand } from "../codex/harness.js";
import { CLI } from "./program.js";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

let profile, model, cwd;
beforeAll(async () => {
  profile = await createTestProfile({ strict: true });
  model = profile.model;
});
beforeEach(() => {
  model.reset();
  cwd = mkdtempSync(join(profile.workspace, "project é-"));
});
afterAll(() => profile.close());

/** With `input: null`, stdin stays open. */
function bridge(args, { input = "", from = cwd, env = {} } = {}) {
  let child;
  const ended = new Promise((resolve) => {
    child = execFile(
      process.execPath,
      [CLI, "run", ...args],
      { cwd: from, env: { ...profile.env, ...env } },
      (error, stdout, stderr) => resolve({ status: error?.code ?? 0, stdout, stderr }),
    );
  });
  child.stdin.on("error", () => {});
  if (input !== null) child.stdin.end(input);
  return Object.assign(ended, { child });
}
const linesOf = ({ stdout }) =>
  stdout
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
const message = (phase, text) =>
  emit({ type: "message", role: "assistant", id: `msg_${text}`, phase, content: [{ type: "output_text", text }] });

test("piped input is attached, and stdout is the answer alone, however the model marks its remarks", async () => {
  const remarks = [say("Marked", { commentary: true }), message(undefined, "Unmarked")];
  model.script(message("partial_answer", "First"), ...remarks, run("true"), say("Second"));
  const { status, stdout, stderr } = await bridge(["review", "this"], { input: "\ufeff+café\r\n```\n" });
  expect([status, stdout]).toEqual([0, "First\n\nSecond\n"]);
  expect(stderr).toMatch(/> review this\n.*\nMarked\nUnmarked\n\$ true/s);
  expect(stderr).not.toMatch(/café|First|Second/);
  expect(model.requests[0].userTexts.at(-1)).toBe("review this\nAttached: stdin:\n````\n+café\r\n```\n````");
});

test("a silent stdin is given up on, and one that has begun or is asked for is waited for", async () => {
  const echo = ({ userTexts }) => say(userTexts.at(-1));
  model.script(echo, echo, echo);
  const [silent, ...slow] = [["Go"], ["Go"], ["-"]].map((args) => bridge(args, { input: null }));
  slow[0].child.stdin.write("early ");
  for (const { child } of slow) child.stderr.once("data", () => child.stdin.end("late"));
  expect(await silent).toMatchObject({
    stdout: "Go\n",
    stderr: expect.stringContaining("Nothing came on stdin in 3 s"),
  });
  expect(await slow[0]).toMatchObject({
    stdout: expect.stringContaining("early late"),
    stderr: expect.stringMatching(/^Waiting/),
  });
  expect((await slow[1]).stdout).toBe("late\n");
});

test("--json gives the id first, and last the answer, usage, changed files and refusals", async () => {
  execFileSync("git", ["init", "-q"], { cwd });
  const escalated = (command) => run(command, { escalate: "Why" });
  model.script(
    ...[escalated("touch 'by command'"), escalated("touch 'by command' && touch z")],
    ...[patch("*** Add File: listed\n+x"), patch("*** Add File: unlisted\n+x")],
    call("exec_command", {
      cmd: "touch 'by command'",
      workdir: profile.root,
      sandbox_permissions: "require_escalated",
      justification: "Why",
    }),
    say("Done\u009b"),
  );
  const flags = [
    "--json",
    "--mode=read-only",
    "--allow",
    "touch 'by command'",
    "--allow-path=listed",
    "--fail-on-refusal",
  ];
  const ended = await bridge([...flags, "Go"]);
  const lines = linesOf(ended);
  const { sessionId } = lines[0];
  expect([ended.status, lines[0]]).toEqual([3, { type: "session", sessionId: model.requests[0].threadId }]);
  expect(lines.at(-1)).toMatchObject({
    type: "result",
    sessionId,
    status: "refused",
    text: "Done\u009b",
    usage: { totalTokens: 660 },
    changedFiles: ["by command", "listed"].map((path) => ({ path, status: "added" })),
    refused: [{ command: "touch 'by command' && touch z" }, { paths: ["unlisted"] }, { command: "touch 'by command'" }],
  });
  expect(lines.filter(({ type }) => type === "approval").map(({ allowed }) => allowed)).toEqual([
    true,
    false,
    true,
    false,
    false,
  ]);
  expect(lines.filter(({ method }) => method === "item/completed")).toHaveLength(6);
  expect(ended.stdout).not.toContain("\u009b");
  expect(ended.stderr).toMatch(
    /--allow "touch 'by command'" --allow 'touch z'.*use --mode workspace-write.*No allow list/s,
  );
});

test("in a writable session the advice names no mode, and without Git the changed files are the edits", async () => {
  const edits = "*** Add File: kept\n+x\n*** Add File: brief\n+x";
  model.script(
    patch(edits),
    patch("*** Delete File: brief"),
    patch("*** Add File: ../outside\n+x"),
    run("ls", { escalate: "Why" }),
    say("Done"),
  );
  const ended = await bridge(["--json", "--mode=workspace-write", "Go"]);
  expect([ended.status, linesOf(ended).at(-1).changedFiles]).toEqual([0, [{ path: "kept", status: "added" }]]);
  expect(ended.stderr).toMatch(/use --allow-path \.\.\/outside\..*use --allow ls\./s);
  expect(ended.stderr).not.toContain("--mode");
});

test("-C, -m, --effort, --image and --resume last reach the model, and a command's reply is an answer", async () => {
  mkdirSync(join(cwd, "app"));
  writeFileSync(join(cwd, "Shot 1.PNG"), PIXEL, "base64");
  model.script(say("One"), say("Two"));
  await bridge(["-C", "app", "-m", "gpt-5.5", "--effort", "low", "-i", "Shot 1.PNG", "First"]);
  const { body, threadId } = model.requests[0];
  expect([body.model, body.reasoning.effort]).toEqual(["gpt-5.5", "low"]);
  expect(JSON.stringify(body.input)).toMatch(/<cwd>[^<]*\/app<.*data:image\/png;base64/);
  const from = join(cwd, "app");
  expect((await bridge(["--resume", "last"], { input: "Second", from })).stdout).toBe("Two\n");
  expect(model.requests[1].threadId).toBe(threadId);
  expect((await bridge(["--resume", "last", "/status"], { from })).stdout).toContain("gpt-5.5");
  expect(await bridge(["--resume", "last", "Go"])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("no session"),
  });
});

test("/status names a command for Codex's terminal that the user has", async () => {
  const statusWith = async (PATH) => (await bridge(["/status"], { env: { PATH } })).stdout;
  expect(await statusWith(join(dirname(CLI), "../node_modules/.bin"))).toContain("`codex resume ");
  expect(await statusWith(cwd)).toContain("`codex-bridge cli resume ");
});

test("--output-schema prints the checked value, and fails on an answer that does not match", async () => {
  writeFileSync(join(cwd, "schema.json"), `\ufeff${JSON.stringify({ type: "array", items: { type: "number" } })}\r\n`);
  model.script(say('{"value":[1,2]}'), say('{"value":["one"]}'));
  const args = ["--output-schema", "schema.json", "Count"];
  expect(await bridge(args)).toMatchObject({ status: 0, stdout: "[1,2]\n" });
  expect(await bridge(args)).toMatchObject({
    status: 1,
    stdout: "",
    stderr: expect.stringMatching(/"one".*does not match/s),
  });
});

test("--timeout has its own exit code, whatever it interrupts", async () => {
  model.script(hang("Half"));
  const [turn, waiting] = await Promise.all([
    bridge(["--timeout=4s", "Go"]),
    bridge(["--timeout", "0.1", "--json", "-"], { input: null }),
  ]);
  expect(turn).toMatchObject({
    status: 124,
    stdout: "",
    stderr: expect.stringContaining("--timeout ran out after 4 s"),
  });
  expect([waiting.status, linesOf(waiting)]).toMatchObject([124, [{ sessionId: null }, { status: "timedOut" }]]);
});

test("SIGTERM ends the turn's command, and still gives a result", async () => {
  const command = endlessCommand(profile);
  model.script(command.step);
  const running = bridge(["--json", "--mode=agent-full-access", "Go"]);
  await command.started();
  running.child.kill("SIGTERM");
  const ended = await running;
  expect([ended.status, linesOf(ended).at(-1).status, command.isRunning()]).toEqual([143, "cancelled", false]);
});

test("a failure ends --json with a result too, and without the key that the provider quotes", async () => {
  model.script(patch("*** Add File: a\n+x"), fail(400, "Bad key sk-hunter2hunter2"));
  const ended = await bridge(["--json", "--mode=workspace-write", "Go"]);
  expect(linesOf(ended).at(-1)).toMatchObject({
    status: "failed",
    error: expect.stringContaining("Bad key"),
    usage: { totalTokens: 110 },
    changedFiles: [{ path: "a" }],
  });
  expect([ended.status, (ended.stdout + ended.stderr).includes("hunter2"), existsSync(join(cwd, "a"))]).toEqual([
    1,
    false,
    true,
  ]);
});

test.each(
  [
    [["-C", "absent", "Go"], "--cd absent: It does not exist"],
    [["--image", "absent.png", "Go"], "--image absent.png: It does not exist"],
    [["--image", "notes.pdf", "Go"], "must end in one of .png"],
    [["--output-schema", "record.json", "Go"], "`counts` is a record"],
    [["--allow", "npm test && ls", "Go"], "List each command by itself"],
    [["--timeout", "soon", "Go"], "such as 90s"],
    [["--resume", "", "Go"], "needs a session's id"],
    [["-"], "The prompt is empty"],
    [["Go"], "not UTF-8 text", Buffer.from("\ufeffdiff", "utf16le")],
    [["Go"], "more than 1,048,576 characters", "x".repeat(1_048_577)],
  ].map(([args, reason, input]) => ({ args, reason, input })),
)("$args is refused before Codex starts: $reason", async ({ args, reason, input }) => {
  writeFileSync(join(cwd, "record.json"), '{"properties":{"counts":{"type":"object"}}}');
  expect(await bridge(args, { input })).toMatchObject({
    status: 1,
    stdout: "",
    stderr: expect.stringContaining(reason),
  });
});
