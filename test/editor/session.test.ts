import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { connect } from "../../src/codex/index.js";
import { call, patch, run, say, think, tokens, waitFor } from "../../src/testing/index.js";
import { edit, gate } from "./support/steps.js";
import { useWorkbench } from "./support/workbench.js";

const bench = useWorkbench({ config: { sandbox_mode: "workspace-write", approval_policy: "on-request" } });
const sent = () => bench.model.requests.at(-1).userTexts.at(-1);
const status = (editor) => editor.last("status").status;
const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

async function asked(editor) {
  await expect.poll(() => status(editor).questions?.length).toBe(1);
  return status(editor).questions[0];
}

test("the shell can be switched on and off within one conversation", async () => {
  bench.put("a.txt", "one\n");
  const editor = await bench.open();
  const attempt = async (name) => {
    await editor.chat("Try", run(`touch ${name}`), patch(`*** Add File: ${name}.patched\n+x`));
    return [name, `${name}.patched`].some((made) => existsSync(bench.path(made)));
  };
  expect(await attempt("before")).toBe(false);
  await editor.conversation.configure({ shell: true });
  editor.type("a.txt", "typed\n");
  await editor.chat("Run", run("touch during; echo done"));
  expect(existsSync(bench.path("during"))).toBe(true);
  expect(sent()).toContain('{"shell":true,"unsaved":["a.txt"]}');
  expect(editor.events.findLast(({ part }) => part?.kind === "command").part).toMatchObject({
    text: "done\n",
    state: "completed",
  });
  await editor.conversation.configure({ shell: false });
  expect(await attempt("after")).toBe(false);
  expect(new Set(bench.model.requests.map(({ threadId }) => threadId)).size).toBe(1);
});

test("a command asks with the session's options, and only an offered one grants", async () => {
  const editor = await bench.open({ shell: true });
  const turn = editor.chat(
    "Run",
    ...["refused", "allowed"].map((name) => run(`touch ${name}`, { escalate: "It must" })),
  );
  const first = await asked(editor);
  expect(first).toMatchObject({
    title: "Run this command?",
    detail: expect.stringMatching(/^\$ touch refused\n.*It must/s),
  });
  expect(first.options.map(({ id }) => id)).toEqual(expect.arrayContaining(["allow_once", "decline", "cancel"]));
  await editor.conversation.answer(first.id, { option: "yes" });
  await expect.poll(() => status(editor).questions[0]?.detail).toContain("touch allowed");
  await expect(editor.conversation.answer(first.id, { option: "allow_once" })).rejects.toThrow("no longer open");
  await editor.conversation.answer((await asked(editor)).id, { option: "allow_once" });
  await turn;
  expect(["refused", "allowed"].map((name) => existsSync(bench.path(name)))).toEqual([false, true]);
});

test("with edits under review, a patch cannot get past it", async () => {
  const editor = await bench.open({ shell: true, reviewEdits: true });
  await editor.chat("Patch", patch("*** Add File: patched\n+x"), run("echo ran"));
  expect(existsSync(bench.path("patched"))).toBe(false);
  expect(bench.outputs()[1]).toContain("ran");
});

test("a turn's edits and commands are undone and redone after a restart, keeping later work", async () => {
  const long = "1\n2\n3\n4\n5\n6\n7\n8\n9\n";
  for (const name of ["edited.txt", "unsaved.txt", "later.txt", "removed.txt", "commanded.txt"]) bench.put(name, long);
  bench.put("image.bin", "\0old");
  bench.commit();
  const first = await bench.open({ shell: true });
  await first.host.snapshot({ path: bench.path("commanded.txt"), load: true });
  first.type("unsaved.txt", `${long}half`);
  const { changes } = await first.chat(
    "Change much",
    ...["edited.txt", "unsaved.txt", "later.txt"].flatMap((name) => edit(name, "2", "two")),
    run("rm removed.txt; echo more >> commanded.txt; printf '\\0new' > image.bin; echo x > made.txt"),
  );
  expect(changes).toMatchObject({ files: 7, undone: false });
  expect(first.buffer("commanded.txt")).toBe(`${long}more\n`);
  await first.close();

  const editor = await bench.open({ shell: true, host: first.host });
  bench.put("later.txt", `${bench.disk("later.txt")}mine\n`);
  await first.host.reload();
  const state = () => ({
    disk: ["edited.txt", "later.txt", "commanded.txt", "image.bin", "removed.txt", "made.txt"].map(
      (name) => existsSync(bench.path(name)) && bench.disk(name),
    ),
    unsaved: first.buffer("unsaved.txt"),
  });
  const changed = state();
  expect(await editor.conversation.undo()).toEqual({ summary: 'Undid "Change much" in 7 files.', isWhole: true });
  expect(state()).toEqual({ disk: [long, `${long}mine\n`, long, "\0old", long, false], unsaved: `${long}half` });
  await expect(editor.conversation.undo()).rejects.toThrow("no turn to undo");
  await editor.chat("Next");
  expect(sent()).toContain('The user undid the file changes of the turn that began "Change much"');
  expect((await editor.conversation.redo()).isWhole).toBe(true);
  expect(state()).toEqual(changed);
  expect(bench.disk("unsaved.txt")).toBe(long);
});

test("undo removes the folder that a new file brought", async () => {
  bench.put("a.txt", "old\n");
  bench.commit();
  const editor = await bench.open();
  await editor.chat("Add", call("write_file", { path: "new/b.txt", content: "b\n" }));
  await editor.conversation.undo();
  expect(existsSync(bench.path("new"))).toBe(false);
  await editor.conversation.redo();
  expect(bench.disk("new/b.txt")).toBe("b\n");
});

test("a command that the sandbox cuts short is undone too, though Codex never reports it", async () => {
  bench.put("a.txt", "old\n");
  bench.commit();
  const editor = await bench.open({ shell: true });
  const { changes } = await editor.chat(
    "Try",
    call("read_file", { path: "a.txt" }),
    run("echo new > a.txt; echo x > ../outside.txt"),
  );
  expect([bench.disk("a.txt"), changes]).toMatchObject(["new\n", { files: 1 }]);
  await editor.conversation.undo();
  expect(bench.disk("a.txt")).toBe("old\n");
});

test.each([false, true])(
  "undo leaves the user's own saves, and names what it cannot restore (shell: %s)",
  async (shell) => {
    for (const name of ["a.txt", "b.txt", "mine.txt"]) bench.put(name, "old\n");
    bench.commit();
    const editor = await bench.open({ shell });
    const saving = () => {
      bench.put("mine.txt", "saved meanwhile\n");
      return call("list_files");
    };
    await editor.chat("Edit", ...edit("a.txt", "old", "new"), saving, ...edit("b.txt", "old", "new"));
    editor.type("b.txt", "rewritten\n");
    await editor.conversation.send("/diff");
    expect(editor.last("part").part.text).toMatch(/^`a.txt`\n\n```diff\n@@.*\n-old\n\+new\n```\n\n`b.txt`/);
    await editor.conversation.send("/undo");
    expect(editor.last("part").part.text).toBe('Undid "Edit" in 1 file. Left alone: b.txt has changed since.');
    expect([bench.disk("a.txt"), bench.disk("mine.txt"), editor.buffer("b.txt")]).toEqual([
      "old\n",
      "saved meanwhile\n",
      "rewritten\n",
    ]);
  },
);

test("steering, reasoning, the checklist and the meter", async () => {
  const editor = await bench.open();
  const { open, opened } = gate();
  const plan = [
    { step: "Look", status: "completed" },
    { step: "Fix", status: "in_progress" },
  ];
  bench.model.script(
    think("Hmm"),
    call("update_plan", { plan }),
    waitFor(opened),
    call("list_files"),
    tokens({ input: 100_000, output: 10 }),
    say("Steered."),
  );
  const first = await editor.conversation.send("Start");
  await expect.poll(() => bench.model.requests.length).toBe(2);
  const second = await editor.conversation.send("Go left", { steer: true });
  // This waits behind the prompt, so Codex has that before the model goes on.
  await editor.conversation.open();
  await editor.conversation.models();
  open();
  expect([await editor.answered(first), await editor.answered(second)]).toMatchObject([
    { state: "completed" },
    { state: "completed" },
  ]);
  expect(sent()).toBe("Go left");
  expect(editor.events.filter(({ type }) => type === "part").map(({ part }) => [part.kind, part.text])).toEqual(
    expect.arrayContaining([
      ["reasoning", "Hmm"],
      ["checklist", "☑ Look\n▶ Fix"],
      ["message", "Steered."],
    ]),
  );
  expect(status(editor).contextPercent).toBeGreaterThan(10);
});

test("plan mode asks its questions, which take a choice or the user's own words", async () => {
  const editor = await bench.open();
  await editor.conversation.configure({ planning: true });
  const options = ["Red", "Blue"].map((label) => ({ label, description: "A colour" }));
  const questions = ["wall", "door"].map((id) => ({ id, header: id, question: `Which for the ${id}?`, options }));
  const turn = editor.chat("Plan", call("request_user_input", { questions }));
  const { id, fields } = await asked(editor);
  expect(fields).toMatchObject([{ name: "wall", takesText: true, choices: { length: 2 } }, { name: "door" }]);
  await editor.conversation.answer(id, { values: { wall: "Blue", door: "Striped" } });
  await turn;
  expect(bench.outputs()[0]).toMatch(/Blue/);
  expect(bench.outputs()[0]).toMatch(/Striped/);
  await editor.chat("/plan");
  expect(status(editor).planning).toBe(false);
});

test("/plan takes attachments, and the plan that is carried out can be undone", async () => {
  bench.put("a.txt", "plums\n");
  bench.commit();
  const editor = await bench.open({ shell: true });
  await editor.answered(await editor.conversation.send("/model gpt-5.5 low"));
  expect(status(editor).current).toEqual({ model: "gpt-5.5", effort: "low" });
  const plan = say("<proposed_plan>\nChange it\n</proposed_plan>");
  bench.model.script(plan, plan, ...edit("a.txt", "plums", "pears"), run("echo new > b.txt"), say("Done."));
  const attachments = [{ kind: "file", path: bench.path("a.txt") }];
  await editor.answered(await editor.conversation.send("/plan the change", { attachments }));
  expect(JSON.stringify(bench.model.requests.at(-1).userTexts)).toMatch(/the change.*plums.*shell/);
  const first = await asked(editor);
  expect(first.title).toBe("Carry out this plan?");

  await editor.answered(await editor.conversation.send("Think again", { steer: true }));
  await expect.poll(() => status(editor).questions[0]?.id ?? first.id).not.toBe(first.id);
  await editor.conversation.answer((await asked(editor)).id, { option: "implement_plan" });
  await expect
    .poll(() => editor.last("exchange").exchange)
    .toMatchObject({ prompt: "Carry out the plan.", state: "completed", changes: { files: 2 } });
  expect(status(editor).planning).toBe(false);
  expect(await editor.conversation.undo()).toEqual({
    summary: 'Undid "Carry out the plan." in 2 files.',
    isWhole: true,
  });
  expect([bench.disk("a.txt"), existsSync(bench.path("b.txt"))]).toEqual(["plums\n", false]);
});

test("AGENTS.md, skills and completion work without the shell", async () => {
  bench.put("CLAUDE.md", "Indent with plums.\n");
  symlinkSync("CLAUDE.md", bench.path("AGENTS.md"));
  bench.put(".agents/skills/tidy/SKILL.md", "---\nname: tidy\ndescription: Tidies up\n---\nSweep the pears.\n");
  for (const name of ["src/cart.ts", "src/scarf.ts", ".env"]) bench.put(name, "x\n");
  const editor = await bench.open();
  const complete = async (word) => (await editor.conversation.complete(word)).map(({ text }) => text);
  expect(await complete("@CAR")).toEqual(["src/cart.ts", "src/scarf.ts"]);
  expect([await complete("@.env"), await complete("/comp"), await complete("$ti")]).toEqual([
    [],
    ["/compact"],
    ["$tidy"],
  ]);
  expect(await complete("/rev")).toEqual([]);
  await expect(editor.conversation.send("/review")).rejects.toThrow("needs the shell");
  await editor.chat("Please $tidy now");
  const seen = JSON.stringify(bench.model.requests.at(-1).body);
  expect([seen.includes("Indent with plums."), seen.includes("Sweep the pears.")]).toEqual([true, true]);
});

test("attachments keep to the path policy, and stay out of the transcript", async () => {
  for (const name of ["a.txt", ".env"]) bench.put(name, "one\ntwo\n");
  bench.commit();
  bench.put("a.txt", "one\n2\n");
  bench.put(".env", "KEY=hunter2\n");
  bench.put("shot.png", Buffer.from(PIXEL, "base64"));
  const editor = await bench.open();
  const send = (...attachments) => editor.conversation.send("Look", { attachments });
  await expect(send({ kind: "file", path: ".env" })).rejects.toThrow("secrets");
  await expect(send({ kind: "text", title: "log", text: "x".repeat(513 * 1024) })).rejects.toThrow("512 KiB");
  editor.type("a.txt", "one\ntyped\n");
  bench.model.script(say("Seen."));
  const places = ["a.txt", ".env"].map((name) => ({
    path: bench.path(name),
    line: 0,
    text: name === ".env" ? "hunter2" : "Unused",
  }));
  await editor.answered(
    await send(
      { kind: "file", path: "a.txt", start: 1, end: 1 },
      { kind: "file", path: ".env", optional: true },
      { kind: "places", title: "diagnostics", places },
      { kind: "diff" },
      { kind: "image", path: bench.path("shot.png") },
    ),
  );
  expect(sent()).toMatch(/a.txt:2 \(revision \w+, unsaved\)\n```\ntyped\n.*a.txt:1: Unused.*-two\n\+2\n/s);
  const body = JSON.stringify(bench.model.requests.at(-1).body);
  expect([body.includes("hunter2"), body.includes("input_image")]).toEqual([false, true]);
  const [{ id }] = await editor.conversation.list();
  await editor.conversation.startNew();
  await editor.conversation.switchTo(id);
  expect(editor.last("transcript").exchanges).toMatchObject([{ prompt: "Look", answer: "Seen." }]);
});

test("conversations from elsewhere can be opened, and a locked one is not forgotten", async () => {
  const first = await bench.open();
  await first.chat("Plum");
  const own = bench.model.requests[0].threadId;
  await first.close();
  const other = await connect({ env: bench.profile.env });
  bench.engines.push(other);
  const foreign = await other.startThread({ cwd: bench.root });
  bench.model.script(say("From the terminal."));
  await foreign.run("Pear");
  await other.resumeThread(own);

  const editor = await bench.open();
  await editor.conversation.open();
  expect(status(editor).error).toContain("Another Codex has this conversation open");
  expect((await editor.answered(await editor.conversation.send("Too soon"))).state).toBe("failed");
  await other.close();
  await editor.chat("Fig");
  expect(bench.model.requests.at(-1).threadId).toBe(own);
  expect(status(editor).lacks).toBeUndefined();

  const listed = await editor.conversation.list();
  expect(listed.map(({ title, isCurrent }) => [title, isCurrent]).sort()).toEqual([
    ["Pear", false],
    ["Plum", true],
  ]);
  await editor.conversation.switchTo(foreign.id);
  expect(editor.last("transcript").exchanges).toMatchObject([{ prompt: "Pear", answer: "From the terminal." }]);
  expect(status(editor).lacks).toContain("began elsewhere");
  await editor.chat("Try", run("touch made"), patch("*** Add File: made\n+x"));
  expect(bench.model.requests.at(-1).threadId).toBe(foreign.id);
  expect(existsSync(bench.path("made"))).toBe(false);
  await editor.conversation.switchTo(own);
  expect(status(editor).lacks).toBeUndefined();
  expect(readFileSync(`${bench.profile.codexHome}/config.toml`, "utf8")).not.toContain("never");
});
