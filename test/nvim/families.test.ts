import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { call, hang, patch, run, say, waitFor } from "../../src/testing/index.js";
import { comment, edit, gate, MODEL_FAMILIES, parsed, revised } from "../editor/support/steps.js";
import { CART, useNeovim, withNeovim } from "./session.js";

const FUNCTION = "function M.total(items)\n  local sum = 0\n  return sum\nend\n";
const SHORT = "function M.total(list)\n  local sum = 0\n  return sum + #list\nend\n";
const replace = (replacement) => call("submit_replacement", { replacement });
const WIDER = revised("propose_expanded_replacement", {
  reason: "The table needs a field",
  start_line: 1,
  end_line: 6,
  original: `local M = {}\n\n${FUNCTION}`,
  replacement: `local M = { tax = 1 }\n\n${FUNCTION}`,
});

withNeovim.each(MODEL_FAMILIES)("Neovim with %s", (_, model) => {
  const session = useNeovim({ model });

  test("an inline edit is one unsaved undo step, a stale one never applies, and a wider one needs approval", async () => {
    const nvim = await session.start();
    const typed = `${CART}-- typed\n`;
    session.model.script(replace(SHORT), say("Renamed."));
    await nvim.type("Go-- typed<Esc>4G:Codex inline<CR>Rename");
    await nvim.sees("Function cart.lua:3-6");
    await nvim.type("<CR>");
    await nvim.sees("Applied: 2 locations, unsaved · cart.lua:3-6");
    expect(await nvim.text()).toBe(typed.replace(FUNCTION, SHORT));
    expect(session.disk("cart.lua")).toBe(CART);
    await nvim.type("<Esc>u");
    await nvim.seesNo("Codex: Applied");
    expect(await nvim.text()).toBe(typed);

    const { open, opened } = gate();
    session.model.script(waitFor(opened), replace(SHORT), say("Late."));
    await nvim.type("4G:Codex inline Again<CR>");
    await nvim.sees("Working · cart.lua:3-6");
    await nvim.type("<Esc>Gdd4GA <Esc>");
    await nvim.seesNo("-- typed");
    open();
    await nvim.sees("Source changed: recheck or hand off · cart.lua:3-6 · :Codex last");
    await nvim.has("vim.bo.filetype", "lua");
    await nvim.type(":");
    await nvim.seesNo("· :Codex last");
    await nvim.type("<Esc>");
    await nvim.sees("· :Codex last");
    await nvim.clickOn(":Codex last");
    await nvim.sees("R recheck");
    await nvim.type("v");
    await nvim.sees("The target has changed, so this cannot be applied.");
    await nvim.type("a");
    await nvim.sees("a does nothing here");

    session.model.script(WIDER, say("Wider."));
    await nvim.lua('vim.api.nvim_buf_set_text(vim.fn.bufnr("cart.lua"), 3, 15, 3, 16, {})');
    await nvim.type("R");
    await nvim.has("vim.bo.filetype .. vim.fn.mode()", "codex-prompti");
    await nvim.type("<CR>");
    await nvim.sees("Ready: review wider edit · cart.lua:3-6");
    await nvim.type("<CR>");
    await nvim.sees("Target cart.lua:3-6, proposed range cart.lua:1-6");
    await nvim.type("<CR>");
    await nvim.has("vim.bo.filetype", "lua");
    expect(await nvim.text()).toBe(CART);
    await nvim.type(":Codex review<CR>");
    // The screen may still show the first review.
    await nvim.has("vim.bo.filetype", "codex-diff");
    await nvim.sees("a accept file");
    await nvim.type("a");
    await nvim.sees("Applied, not saved");
    expect(await nvim.text()).toBe(CART.replace("{}", "{ tax = 1 }"));
  });

  test("reads unsaved text, annotates it, and gives receipts for a hand-off", async () => {
    const nvim = await session.start({ setup: "{ save_unsaved = true }" });
    await nvim.type("O-- unsaved<Esc>");
    const annotations = [comment(3, 5, "Outer note"), comment(4, 4, "Inner note")];
    await nvim.chat(
      "Look",
      call("read_file", { path: "cart.lua" }),
      revised("add_annotations", { path: "cart.lua", annotations }),
    );
    expect(parsed(session.outputs()[0]).content).toBe(`-- unsaved\n${CART}`);
    await nvim.sees(/return sum.*\n.*╰─ ‹1\/2› Outer note/);
    await nvim.has("{ vim.fn.undotree().seq_last, vim.fn.line('.') }", [1, 1]);
    await nvim.type("yyp6GA + 1<Esc>:Codex next-overlap<CR>");
    await nvim.sees(/sum = 0 \+ 1.*\n.*‹2\/2› \(outdated\) Inner note/);

    session.model.script(call("request_agent", { reason: "It takes two files" }), say("Over to you."));
    await nvim.type("G:Codex inline Split this<CR>");
    await nvim.sees("It takes two files");
    await nvim.type("A");
    await nvim.sees("Inline history reference");
    const steps = [
      ...edit("cart.lua", "return M\n", "return M, 2\n"),
      call("write_file", { path: "lib/tax.lua", content: "return 1\n" }),
    ];
    session.model.script(...steps, say("Split."));
    await nvim.type("<CR>");
    await nvim.sees("Changed 2 files · gr review");
    expect(session.disk("cart.lua")).toBe(await nvim.text());
    expect(session.disk("lib/tax.lua")).toBe("return 1\n");

    await nvim.type("q:Codex history<CR>");
    await nvim.sees(/Split this.*Wrote 2 files/);
    await nvim.type("<CR>");
    await nvim.sees(/cart.lua · Applied: 1 location, saved.*- return M .*\+ return M, 2.*lib\/tax.lua · Applied/s);
    await nvim.type("]f]f<CR>");
    await nvim.has("vim.fn.expand('%:t')", "tax.lua");
    await nvim.sees("return 1  ✓ Codex: Applied: 1 location, saved");
  });

  test("recovers after a kill, and the resumed thread has no shell", async () => {
    const killed = await session.start();
    const annotations = [comment(7, 7, "Kept note")];
    await killed.chat(
      "Note",
      call("read_file", { path: "cart.lua" }),
      revised("add_annotations", { path: "cart.lua", annotations }),
    );
    const { threadId } = session.model.requests[0];
    const [{ id }] = parsed(session.outputs()[1]).annotations;
    session.model.script(WIDER, say("Wider."), hang("Inline half"), hang("Chat half"));
    await killed.type("4G:Codex inline Widen<CR>");
    await killed.sees("Ready: review wider edit ·");
    await killed.type("<Esc>gg:Codex inline Pending<CR>");
    await killed.sees("Inline half");
    await killed.type("<Esc>:Codex prompt Cut short<CR>");
    await killed.sees("Chat half");
    const editor = await killed.lua("return vim.fn.getpid()");
    const server = await killed.lua(`return vim.api.nvim_get_proc_children(${editor})[1]`);
    for (const pid of [server, editor]) process.kill(pid, "SIGKILL");

    const nvim = await session.start();
    await nvim.sees(/Stopped: cancelled.*Ready: review wider edit.*Kept note/s);
    await nvim.type(":Codex pane<CR>");
    await nvim.sees(/› Note.*Answer 1 to Note.*› Cut short.*The editor closed before this was answered/s);
    await nvim.sees("⏎ send");
    await nvim.type("<C-w>h");
    await nvim.chat(
      "Shell",
      run("touch made"),
      patch("*** Add File: patched\n+x"),
      call("run_editor_action", { action: "next_annotation" }),
    );
    const [shell, patched, state] = session.outputs().slice(-3);
    expect(session.model.requests.at(-1).threadId).toBe(threadId);
    expect(shell).toMatch(/unsupported call|not a function/);
    expect(patched).toContain("No execution environment");
    expect(["made", "patched"].filter((name) => existsSync(session.path(name)))).toEqual([]);
    expect(parsed(state).annotations.current).toMatchObject({ id, message: "Kept note", provenance: "conversation" });

    await nvim.type("4G:Codex open<CR>");
    await nvim.sees("v review");
    await nvim.type("v");
    await nvim.sees("a accept file");
    await nvim.type("a");
    await expect.poll(nvim.text).toContain("local M = { tax = 1 }");
  });
});
