import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { collect } from "../../src/codex/paging.js";
import { Runtime } from "../../src/editor/runtime.js";
import { call, emit, fail, hang, patch, run, say, waitFor } from "../../src/testing/index.js";
import { ownAppServers } from "../support/processes.js";
import { comment, edit, gate, MODEL_FAMILIES, parsed, revised } from "./support/steps.js";
import { useWorkbench } from "./support/workbench.js";

/** The Codex that this process started last. */
function killCodex() {
  process.kill(ownAppServers()[0], "SIGKILL");
}

describe.each(MODEL_FAMILIES)("with %s", (_, model) => {
  const bench = useWorkbench({ model });

  test("a full page reaches the model whole", async () => {
    const page = `${"x".repeat(250)}\n`.repeat(1000);
    bench.put("page.txt", page);
    const asInstructed = ({ body, codeMode }) => {
      if (!codeMode) return call("read_file", { path: "page.txt" });
      const [, pragma] = /begin the script with the line `(.*?)`/.exec(JSON.stringify(body.input));
      const input = `${pragma.replaceAll("\\", "")}\ntext(await tools.read_file({ path: "page.txt" }))`;
      return emit({ type: "custom_tool_call", call_id: "page", name: "exec", input });
    };
    await (await bench.open()).chat("Read", asInstructed);
    expect(parsed(bench.outputs()[0]).content).toBe(page);
  });

  test("goes on after Codex is killed, in the same thread and still without a shell", async () => {
    bench.put("a.txt", "one\n");
    const editor = await bench.open();
    const inline = await editor.select("a.txt", 0, 0);
    await editor.ask(inline, "About pears", call("submit_comments", { comments: [] }));
    await editor.chat("First");
    const { threadId } = bench.model.requests.at(-1);
    bench.model.script(hang("Half"));
    const cut = await editor.conversation.send("Second");
    await expect.poll(() => editor.last("answer").text).toBe("Half");
    killCodex();

    expect((await editor.answered(cut)).state).toBe("failed");
    await expect.poll(() => editor.events.some(({ status }) => status?.phase === "restoring")).toBe(true);
    await expect.poll(() => editor.last("status").status.phase).toBe("idle");
    expect(editor.last("transcript").exchanges).toMatchObject([
      { prompt: "First", answer: "Answered." },
      { prompt: "Second", state: "failed" },
    ]);

    await editor.chat(
      "Third",
      run("cat a.txt; touch made"),
      patch("*** Add File: patched\n+x"),
      call("read_file", { path: "a.txt" }),
    );
    const [shell, patched, read] = bench.outputs();
    expect(bench.model.requests.at(-1).threadId).toBe(threadId);
    expect(shell).toMatch(/unsupported call|not a function/);
    expect(patched).toContain("No execution environment");
    expect(parsed(read).content).toBe("one\n");

    await editor.ask(inline, "Again", call("submit_comments", { comments: [] }));
    expect(bench.model.requests.at(-1).userTexts.at(-1)).toMatch(/<earlier_discussion>User: About pears/);
  });
});

describe("the conversation", () => {
  const bench = useWorkbench();

  test("offers its tools, and starts none of the user's servers or programs unless allowed", async () => {
    const touching = (name) => ({ command: "touch", args: [bench.path(name)] });
    const notify = ["touch", bench.path("notified")];
    await bench.profile.configure({ notify, mcp_servers: { "dotted.name": touching("off"), docs: touching("on") } });
    const config = readFileSync(join(bench.profile.codexHome, "config.toml"), "utf8");
    try {
      await (await bench.open()).chat("Hello");
      expect(
        bench.model.requests[0].body.tools
          .map(({ name, type }) => name ?? type)
          .sort()
          .join(" "),
      ).toBe(
        "add_annotations apply_edits apply_patch create_directory delete_file dismiss_annotations get_editor_state list_files " +
          "open_file read_file rename_file run_editor_action search_files select_text tool_search update_plan write_file",
      );
      expect(existsSync(bench.path("on"))).toBe(false);
      await (await bench.open({ mcpServers: ["docs"] })).chat("Hello");
      expect(["on", "off", "notified"].map((name) => existsSync(bench.path(name)))).toEqual([true, false, false]);
      expect(readFileSync(join(bench.profile.codexHome, "config.toml"), "utf8")).toBe(config);
    } finally {
      await bench.profile.configure({});
    }
  });

  test("a server that the user adds is not offered after a crash either", async () => {
    const editor = await bench.open();
    await editor.chat("First");
    const server = { command: process.execPath, args: [join(import.meta.dirname, "../codex/fixtures/mcp-server.mjs")] };
    await bench.profile.configure({ mcp_servers: { added: server } });
    try {
      killCodex();
      await expect.poll(() => editor.events.some(({ status }) => status?.phase === "restoring")).toBe(true);
      await editor.chat("Second");
      const [first, second] = bench.model.requests.map(({ threadId, body }) => [threadId, body.tools]);
      expect(second).toEqual(first);
    } finally {
      await bench.profile.configure({});
    }
  });

  test("a listener that throws disturbs neither the conversation nor other listeners", async () => {
    const warn = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
    const editor = await bench.open();
    editor.on(() => {
      throw new Error("Faulty view");
    });
    for (const prompt of ["First", "Second"]) expect((await editor.chat(prompt)).state).toBe("completed");
    expect(warn).toHaveBeenCalledWith(expect.stringContaining("Faulty view"));
    warn.mockRestore();
  });

  test("hooks and unlisted features are off, and an inline job gets none", async () => {
    const runtime = new Runtime(bench.root, {
      codex: { env: bench.profile.env },
      features: ["skill_mcp_dependency_install"],
    });
    bench.engines.push(runtime);
    const enabled = async (purpose) => {
      const { config } = purpose ? await runtime.configFor(purpose) : {};
      const threadId = config && (await (await runtime.codex()).startThread({ cwd: bench.root, config })).id;
      const features = await collect((await runtime.codex()).list("experimentalFeature/list", { threadId }));
      return features
        .filter(({ name, enabled }) => enabled && /^(hooks|skill_mcp_dep)/.test(name))
        .map(({ name }) => name)
        .sort();
    };
    expect(await enabled()).toEqual(["hooks", "skill_mcp_dependency_install"]);
    expect(await enabled("conversation")).toEqual(["skill_mcp_dependency_install"]);
    expect(await enabled("conversationWithShell")).toEqual(["hooks", "skill_mcp_dependency_install"]);
    expect(await enabled("inline")).toEqual([]);
  });

  test("runs queued prompts in order, and holds them back after an interrupt", async () => {
    const editor = await bench.open();
    const { open, opened } = gate();
    bench.model.script(waitFor(opened), say(["A", "1"]), say("B1"), hang("C"));
    const ids = [];
    for (const prompt of ["a", "b", "c", "d"]) ids.push(await editor.conversation.send(prompt));
    expect(editor.last("exchange").exchange).toMatchObject({ prompt: "d", state: "queued" });
    open();
    await expect.poll(() => editor.last("answer")?.text).toBe("C");
    await editor.conversation.interrupt();

    expect(bench.model.requests.map(({ userTexts }) => userTexts.at(-1))).toEqual(["a", "b", "c"]);
    const states = await Promise.all(ids.map(async (id) => (await editor.answered(id)).state));
    expect(states).toEqual(["completed", "completed", "interrupted", "failed"]);
    expect(await editor.conversation.prompts()).toEqual(["d", "c", "b", "a"]);
  });

  test("clearing keeps the context, and a new conversation drops it", async () => {
    const editor = await bench.open();
    await editor.chat("Plum");
    await editor.conversation.clear();
    expect(editor.last("transcript").exchanges).toEqual([]);
    await editor.chat("Pear");
    expect(bench.model.requests.at(-1).userTexts).toContain("Plum");
    await editor.close();

    const next = await bench.open();
    await next.conversation.open();
    expect(next.last("transcript").exchanges.map(({ prompt }) => prompt)).toEqual(["Pear"]);
    await next.conversation.startNew();
    await next.chat("Fig");
    expect(bench.model.requests.at(-1).userTexts.join()).not.toMatch(/Plum|Pear/);
  });

  test("archives a transcript whose thread is gone, and starts afresh with a recap", async () => {
    const first = await bench.open();
    await first.chat("Plum");
    await first.close();
    const { threadId } = bench.model.requests[0];
    rmSync(join(bench.profile.codexHome, "sessions"), { recursive: true });

    const editor = await bench.open();
    await editor.conversation.open();
    expect(editor.last("transcript").exchanges).toMatchObject([
      { prompt: "Plum", answer: "Answered.", archived: true },
    ]);
    await editor.chat("Pear");
    expect(bench.model.requests.at(-1).threadId).not.toBe(threadId);
    expect(bench.model.requests.at(-1).userTexts.at(-1)).toContain("User: Plum\nCodex: Answered.");
    await editor.close();

    const next = await bench.open();
    await next.conversation.open();
    expect(next.last("transcript").exchanges.map(({ prompt }) => prompt)).toEqual(["Plum", "Pear"]);
  });

  test("a mistake in config.toml does not cost the conversation its thread", async () => {
    const first = await bench.open();
    await first.chat("Plum");
    await first.close();
    const editor = await bench.open();
    await editor.conversation.models();
    writeFileSync(join(bench.profile.codexHome, "config.toml"), "model = [");
    await editor.conversation.open().finally(() => bench.profile.configure({}));
    expect(editor.last("status").status.error).toContain("config.toml");

    await editor.chat("Pear");
    expect(bench.model.requests[1].threadId).toBe(bench.model.requests[0].threadId);
  });

  test("the queue and the running jobs have limits", async () => {
    bench.put("a.txt", "one\n");
    const editor = await bench.open({ stateDirectory: undefined });
    const { fallback } = bench.model;
    bench.model.fallback = hang();
    for (let count = 0; count < 33; count++) await editor.conversation.send("Wait");
    await expect(editor.conversation.send("One more")).rejects.toThrow("32 prompts are queued");
    const ask = async () => editor.inline.ask(await editor.select("a.txt", 0, 0), "Wait");
    for (let count = 0; count < 16; count++) await ask();
    await expect(ask()).rejects.toThrow("16 inline jobs");
    await editor.close();
    bench.model.fallback = fallback;
  });

  test("a Codex that cannot start fails the prompt, which can be sent again", async () => {
    const codex = { env: bench.profile.env, codexPath: bench.path("missing") };
    const editor = await bench.open({ codex });
    const failed = await editor.answered(await editor.conversation.send("Hello"));
    expect(failed).toMatchObject({ state: "failed", error: expect.stringContaining("missing") });
    codex.codexPath = undefined;
    expect((await editor.chat("Hello")).state).toBe("completed");
  });

  test("says how to sign in before it starts a thread", async () => {
    await bench.profile.configure({ model_providers: { mock: { requires_openai_auth: true } } });
    try {
      const editor = await bench.open();
      expect((await editor.answered(await editor.conversation.send("Hello"))).error).toContain("codex-bridge login");
      expect(bench.model.requests).toEqual([]);
    } finally {
      await bench.profile.configure({});
    }
  });

  test("a model choice is checked, waits for the next turn, and belongs to this conversation", async () => {
    const editor = await bench.open();
    await editor.conversation.open();
    expect(editor.last("status").status.current.model).toBe("gpt-5.5");
    const other = (await editor.conversation.models()).find(({ model }) => model !== "gpt-5.5");
    await expect(editor.conversation.chooseModel({ model: "none" })).rejects.toThrow(other.model);
    await expect(editor.conversation.chooseModel({ model: other.model, effort: "none at all" })).rejects.toThrow(
      "no effort",
    );

    const { open, opened } = gate();
    const running = editor.chat("One", waitFor(opened), call("list_files"));
    await expect.poll(() => bench.model.requests.length).toBe(1);
    const choice = { model: other.model, effort: other.efforts[0] };
    await editor.conversation.chooseModel(choice);
    open();
    await running;
    expect(editor.last("status").status).toMatchObject({ current: { model: "gpt-5.5" }, next: choice });
    await editor.chat("Two");
    expect(bench.model.requests.slice(0, 2).map(({ body }) => body.model)).toEqual(["gpt-5.5", "gpt-5.5"]);
    expect(bench.model.requests.at(-1).body).toMatchObject({
      model: other.model,
      reasoning: { effort: choice.effort },
    });
    expect(editor.last("status").status).toMatchObject({ current: choice, next: undefined });

    await editor.conversation.startNew();
    await editor.chat("Three");
    expect(bench.model.requests.at(-1).body.model).toBe("gpt-5.5");
  });

  test("receipts join the discussion, merge only consecutive writes, and outlive a failure", async () => {
    bench.put("a.txt", "one\ntwo\nthree\n");
    const editor = await bench.open({ saveUnsaved: true });
    const id = await editor.select("a.txt", 0, 0);
    await editor.ask(id, "Rename everywhere", call("request_agent", { reason: "Several files" }));
    const draft = await editor.inline.handOff(id);
    expect(draft).toMatch(/^Rename everywhere\n\nLocation: a.txt:1\n.*Several files/s);
    const typing = () => {
      editor.type("a.txt", `${editor.buffer("a.txt")}mine\n`);
      return call("list_files");
    };
    const steps = [...edit("a.txt", "one", "1"), ...edit("a.txt", "two", "2"), typing, ...edit("a.txt", "three", "3")];
    bench.model.script(...steps, call("write_file", { path: "new/b.txt", content: "b\n" }), fail(500));
    await editor.answered(await editor.conversation.send(draft));
    await expect.poll(() => editor.last("notice").text).toBe("Wrote 2 files, kept although the turn failed");
    await editor.close();

    const { sections } = await (await bench.open()).view(id, "changes");
    expect(sections.map(({ text }) => text)).toEqual([
      "a.txt · Applied: 1 location, changed since",
      "@@ -1,3 +1,3 @@\n-one\n-two\n+1\n+2\n three\n",
      "a.txt · Applied: 1 location, saved",
      "@@ -1,4 +1,4 @@\n 1\n 2\n-three\n+3\n mine\n",
      "new/b.txt · Applied: 1 location, saved",
      "@@ -0,0 +1,1 @@\n+b\n",
    ]);
  });

  test("annotations are checked, and the editor's state hides what the model may not read", async () => {
    bench.put("a.txt", "one\ntwo\n");
    bench.put(".env", "KEY=hunter2\n");
    const editor = await bench.open();
    const windows = [".env", "a.txt"].map((name) => ({ path: bench.path(name), firstLine: 0, lastLine: 0 }));
    const diagnostics = [{ message: "hunter2" }];
    editor.host.editor = {
      active: { path: bench.path(".env"), cursor: { line: 0, character: 0 } },
      windows,
      diagnostics,
    };
    const annotate = (...annotations) => revised("add_annotations", { path: "a.txt", annotations });
    const { activity } = await editor.chat(
      "Annotate",
      call("read_file", { path: "a.txt" }),
      annotate(comment(0, 0, "fine"), comment(1, 2, "too far")),
      call("add_annotations", { path: "a.txt", revision: "old", annotations: [comment(0, 0, "x")] }),
      call("run_editor_action", { action: "hover" }),
      call("run_editor_action", { action: "quit" }),
      call("select_text", {
        path: "a.txt",
        range: { start: { line: 0, character: 0 }, end: { line: 0, character: 9 } },
      }),
      call("open_file", { path: ".env" }),
      call("get_editor_state"),
    );
    const refusals = [
      "not within a.txt",
      "has changed",
      "no file that you may read",
      "action",
      "past the end",
      "secrets",
    ];
    expect(bench.outputs().slice(1, -1)).toEqual(refusals.map((text) => expect.stringContaining(text)));
    expect(parsed(bench.outputs().at(-1))).toEqual({
      file: null,
      windows: [{ path: "a.txt", firstLine: 0, lastLine: 0 }],
    });
    expect(bench.model.requests[0].userTexts.at(-1)).toBe("Annotate");
    expect(await editor.annotations.cards("a.txt")).toEqual([]);
    expect(editor.host.revealed).toEqual([]);
    expect(activity).toMatchObject({ actions: 8, issues: 6 });
    expect(JSON.stringify(activity)).not.toContain("two");
  });

  test("without safe disk access it reads through the editor, and inline jobs read only open buffers", async () => {
    bench.put("a.txt", "one\n");
    bench.put("closed.txt", "x\n");
    const platform = vi.spyOn(process, "platform", "get").mockReturnValue("freebsd");
    const opening = bench.open();
    platform.mockRestore();
    const editor = await opening;
    await editor.chat(
      "Try",
      ...edit("a.txt", "one", "1"),
      call("search_files", { query: "x" }),
      call("create_directory", { path: "new" }),
    );
    expect(bench.disk("a.txt")).toBe("1\n");
    expect(bench.outputs().slice(2)).toEqual(Array(2).fill(expect.stringContaining("unsupported")));

    const reads = ["a.txt", "closed.txt"].map((path) => call("read_file", { path }));
    await editor.ask(await editor.select("a.txt", 0, 0), "Read", ...reads, call("submit_comments", { comments: [] }));
    expect(parsed(bench.outputs()[0]).content).toBe("1\n");
    expect(bench.outputs()[1]).toContain("unsupported");
  });

  test("follow mode shows each file at the change before making it", async () => {
    bench.put("a.txt", "one\ntwo\n");
    const editor = await bench.open({ follow: true });
    let shown;
    editor.host.beforeEdit = () => {
      shown = editor.host.revealed.map(({ range }) => range.start.line);
    };
    await editor.chat("Edit", ...edit("a.txt", "two", "2"));
    expect(shown).toEqual([0, 1]);
    expect((await editor.history.list({ edits: true })).flat()).toMatchObject([
      { prompt: "Edit", status: "Wrote 1 file" },
    ]);
    expect(await editor.history.list()).toEqual([]);
  });
});
