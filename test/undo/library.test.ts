import fs from "node:fs";
import { join } from "node:path";
import { fail, hang, patch, run, say } from "codex-bridge/testing";
import { expect, onTestFinished, test } from "vitest";
import { connect } from "../../src/codex/client.js";
import { ThreadRecorder } from "../../src/undo/thread-recorder.js";
import { cli } from "../cli/program.js";
import { ownClient, sharedCodex } from "../codex/harness.js";
import { listeningCodex } from "../codex/remote.js";
import { named, project } from "./project.js";

const shared = sharedCodex();
const writable = (work) => ({ cwd: work.root, sandbox: "workspace-write", approvalPolicy: "never", undo: true });

test("a turn's result has its changes, which undo and redo reverse, and the model is told once", async () => {
  const work = project({ "a.txt": "one\n", ".gitignore": "*.log\n" });
  const thread = await shared.startThread(writable(work));
  shared.model.script(
    patch("*** Update File: a.txt\n@@\n-one\n+two\n*** Add File: x.log\n+x"),
    run("echo new > b.txt"),
    say("Done."),
  );
  const { changes } = await thread.run("Change things");
  expect(named(changes)).toEqual(["modified a.txt", "added b.txt"]);
  expect(changes.files[0].diff()).toBe("@@ -1,1 +1,1 @@\n-one\n+two\n");
  expect(changes.notes).toEqual(["Not covered by undo: x.log (ignored by Git)."]);

  expect(named(await thread.undo())).toEqual(["modified a.txt", "deleted b.txt"]);
  expect([work.read("a.txt"), work.exists("b.txt"), await thread.undo()]).toEqual(["one\n", false, undefined]);
  shared.model.script(say("Noted."), say("Still noted."));
  expect((await thread.run("And now?")).changes).toEqual({ files: [], notes: [] });
  await thread.run("And now?");
  expect(JSON.stringify(shared.model.requests.at(-1).body.input).match(/The user undid/g)).toHaveLength(1);

  await thread.close();
  const resumed = await shared.codex.resumeThread(thread.id, { undo: true });
  await resumed.redo();
  expect(work.read("b.txt")).toBe("new\n");
  await resumed.close();
  expect((await cli(["undo", thread.id, "--yes"], { env: shared.profile.env })).status).toBe(0);
  expect(work.exists("b.txt")).toBe(false);

  const snapshots = join(shared.profile.codexHome, "codex-bridge/undo/sessions", thread.id);
  expect(fs.existsSync(snapshots)).toBe(true);
  await shared.codex.request("thread/delete", { threadId: thread.id });
  await expect.poll(() => fs.existsSync(snapshots)).toBe(false);
});

test("failed, aborted and streamed turns can be undone", async () => {
  const work = project({ a: "" });
  const thread = await shared.startThread(writable(work));
  shared.model.script(run("touch failed"), fail(400, "No"));
  await expect(thread.run("1")).rejects.toMatchObject({ code: "turnFailed" });

  const abort = new AbortController();
  shared.model.script(run("touch aborted"), () => {
    abort.abort();
    return hang();
  });
  await expect(thread.run("2", { signal: abort.signal })).rejects.toMatchObject({ name: "AbortError" });

  shared.model.script(run("touch streamed"), say("Done."));
  for await (const _ of thread.stream("3"));
  for (const name of ["streamed", "aborted", "failed"]) expect(named(await thread.undo())).toEqual([`deleted ${name}`]);
});

test("without the option or a work tree, the reason is given", async () => {
  const work = project();
  await expect((await shared.startThread()).undo()).rejects.toThrow(/undo: true/);
  fs.mkdirSync(join(work.base, "plain"));
  const thread = await shared.startThread({ cwd: join(work.base, "plain"), undo: true });
  shared.model.script(say("Hello."));
  expect((await thread.run("Hi")).changes.problem).toMatch(/Git work trees/);
  await expect(thread.undo()).rejects.toMatchObject({
    code: "undoFailed",
    message: expect.stringMatching(/Git work trees/),
  });
});

test("a Codex that is reached by address has undo if it has the same files", async () => {
  const work = project({ a: "" });
  const server = await listeningCodex(shared.profile);
  onTestFinished(server.close);
  const thread = await (await ownClient({ url: server.url })).startThread(writable(work));
  shared.model.script(run("touch b"), say("Done."));
  expect(named((await thread.run("Go")).changes)).toEqual(["added b"]);
});

test("a Codex that has another clone at the same path gets no snapshots", async () => {
  const [ours, theirs] = [project({ a: "" }), project({ a: "" })];
  // The recorder knows the errors of the sources' client, not those of the built one.
  await using codex = await connect({ env: shared.profile.env });
  const { id, settings } = await codex.startThread({ cwd: ours.root });
  const request = (method, { path }) => codex.request(method, { path: path.replace(ours.root, theirs.root) });
  const recorder = new ThreadRecorder(ours.history, { id, request, settings: () => settings });
  await recorder.begin("Go");
  expect([await recorder.end(), fs.existsSync(ours.home)]).toEqual([undefined, false]);
  expect(await recorder.whyUnavailable()).toMatch(/on another/);
  theirs.remove(".git");
  expect(await recorder.whyUnavailable()).toMatch(/on another/);
});
