import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { call, hang, run, say, waitFor } from "../../src/testing/index.js";
import { comment, commitAll, edit, gate, revised } from "../editor/support/steps.js";
import { CART, useNeovim, withNeovim } from "./session.js";
import { FIX, SHOP } from "./shop.mjs";

withNeovim("working in Neovim", () => {
  const session = useNeovim({ config: { sandbox_mode: "workspace-write", approval_policy: "on-request" } });

  test.each([
    [80, 24],
    [200, 50],
  ])("at %i×%i: fix a failing test, reject a hunk, undo the turn after a restart", async (columns, rows) => {
    for (const [name, content] of Object.entries(SHOP)) session.put(name, content);
    commitAll(session.root);
    const runTest = () => execFileSync(process.execPath, ["cart.test.mjs"], { cwd: session.root, stdio: "pipe" });
    expect(runTest).toThrow();
    const options = { columns, rows, files: ["cart.mjs"], setup: "{ shell = true }" };
    const first = await session.start(options);
    session.model.script(
      run("node cart.test.mjs"),
      call("read_file", { path: "cart.mjs" }),
      revised("apply_edits", { path: "cart.mjs", edits: FIX }),
      run("node cart.test.mjs && echo '// checked' >> cart.test.mjs", { escalate: "To be sure" }),
      say("The loop skipped the **first** item."),
    );
    await first.lua('vim.fn.bufload(vim.fn.bufadd("cart.test.mjs"))');
    await first.type(":Codex fix the failing test<CR>");
    await first.sees(/Run this command\?.*\$ node cart.test.mjs &&.*To be sure.*1\. Allow once/s);
    await first.type(":Codex pane<CR><Tab>1");
    await first.sees(/The loop skipped the first item.*Changed 2 files/s);
    expect(session.outputs()[0]).toContain("Expected 5, got 3");
    expect(await first.text("cart.test.mjs")).toContain("// checked");

    await first.type("gr");
    await first.sees(/hunk 1\/2 · file 1\/2.*i = 1.*i = 0/s);
    await first.has("vim.wo.diff", true);
    await first.type("]c");
    await first.sees(/hunk 2\/2.*toFixed/s);
    await first.type(columns === 80 ? "gd" : "do");
    await first.sees("hunk 1/1");
    await first.type("gA");
    await first.sees("Reviewed · 2 accepted, 1 rejected");
    expect(session.disk("cart.mjs")).toBe(SHOP["cart.mjs"].replace("i = 1", "i = 0"));
    expect(runTest).not.toThrow();
    await first.type("gq");
    await first.has("vim.tbl_map(function(item) return item.lnum end, vim.fn.getqflist())", [3, 6]);
    await first.close();

    const nvim = await session.start(options);
    await nvim.type(":Codex pane<CR>");
    await nvim.sees(/Changed 2 files.*⏎ send/s);
    await nvim.type("<Tab>U");
    await nvim.sees("Undid 2 files · U redo");
    for (const [name, content] of Object.entries(SHOP)) expect(session.disk(name)).toBe(content);
    expect(await nvim.text("cart.mjs")).toBe(SHOP["cart.mjs"]);
    await nvim.seesNo("Codex: Applied");
    await nvim.type("U");
    await nvim.sees("Redid");
    expect(session.disk("cart.mjs")).toBe(SHOP["cart.mjs"].replace("i = 1", "i = 0"));
  });

  test("mentions complete and attach, a turn is steered, and another conversation is chosen", async () => {
    session.put("my notes.txt", "Plums\n");
    const nvim = await session.start();
    await nvim.lua(`vim.diagnostic.set(vim.api.nvim_create_namespace("test"), 0, { { lnum = 3, col = 0, message = "Unused sum" } })
      vim.fn.setqflist({ { filename = "cart.lua", lnum = 5, text = "Failed here" } })
      vim.api.nvim_chan_send(vim.api.nvim_open_term(vim.api.nvim_create_buf(false, true), {}), "Build broke")`);
    await nvim.type("3GVj:Codex attach<CR>");
    await nvim.has("vim.fn.getline(1)", "@cart.lua:3-4 ");
    await nvim.type("@note");
    await nvim.sees('@"my notes.txt"');
    const { open, opened } = gate();
    session.model.script(waitFor(opened), call("list_files"), say("Steered."));
    await nvim.type("<Tab><CR> @diagnostics, @quickfix @terminal @Override.<CR>");
    await expect.poll(() => session.model.requests.length).toBe(1);
    expect(session.sent()).toMatch(
      /cart.lua:3-4 .*```\nfunction M.total\(items\)\n {2}local sum = 0\n```.*Plums.*cart.lua:4: error: Unused sum.*cart.lua:5: Failed here.*Build broke/s,
    );
    await nvim.sees("⏎ steer");
    await nvim.type("Left<CR>");
    await nvim.sees(/› Left.*Queued/s);
    open();
    await nvim.sees(/› Left.*Steered/s);

    await nvim.type("/status");
    await nvim.has("vim.fn.pumvisible()", 1);
    await nvim.type("<CR>");
    await nvim.sees("› /status");
    await nvim.has("vim.fn.getline(1)", "");
    await nvim.type("<Esc>:Codex new<CR><Esc>");
    await nvim.seesNo("Steered");
    await nvim.type(":Codex conversations<CR>");
    await nvim.sees(/1: .*@cart.lua:3-4/);
    await nvim.type("1<CR>");
    await nvim.sees(/› @cart.lua:3-4.*› Left.*Steered/s);
    expect(await nvim.screen()).not.toContain("Attached");
  });

  test("results and findings are visited across files, and an edit leaves half-typed text unsaved", async () => {
    session.put("tax.lua", "return 1\n");
    const nvim = await session.start({ setup: "{ auto_apply = false }" });
    session.model.script(call("submit_replacement", { replacement: "return 2\n" }), say("Two."));
    await nvim.type(":e tax.lua<CR>:Codex inline More<CR>");
    await nvim.sees("v review");
    session.model.script(call("submit_comments", { comments: [comment(1, 1, "A finding")] }), say("One."));
    await nvim.type("<Esc>:e cart.lua<CR>G:Codex explain<CR>");
    await nvim.sees("Done: 1 comment");
    await nvim.has('require("codex-bridge").status()', "Codex: 1 ready");
    await nvim.type("<Esc>gg:Codex next<CR>");
    await nvim.has("vim.fn.line('.')", 8);
    await nvim.type(":Codex next<CR>");
    await nvim.has("vim.fn.expand('%')", "tax.lua");
    await nvim.type(":Codex findings<CR>");
    await nvim.sees(/cart.lua\|8\| A finding.*tax.lua\|1\| Ready: review edit/s);

    await nvim.type(":cclose|e cart.lua<CR>Go-- half<Esc>");
    const turn = nvim.chat(
      "Edit",
      ...edit("cart.lua", "sum = 0", "sum = 1"),
      call("read_file", { path: "tax.lua" }),
      revised("rename_file", { path: "tax.lua", new_path: "lib/vat.lua" }),
    );
    await nvim.sees(/An edit waits for review.*cart.lua/s);
    await nvim.has('require("codex-bridge").status()', "Codex: waiting for you, 1 ready");
    await nvim.type(":Codex review<CR>");
    await nvim.sees("sum = 1");
    await nvim.type("gA");
    await turn;
    expect([session.disk("cart.lua"), await nvim.text()]).toEqual([
      CART,
      `${CART.replace("sum = 0", "sum = 1")}-- half\n`,
    ]);
    await nvim.has("{ vim.fn.bufexists('tax.lua'), vim.fn.buflisted('lib/vat.lua') }", [0, 1]);
  });

  test("it keeps out of the way of language servers, :edit, :mksession, :wq and the user's own keys", async () => {
    const setup = '{ pane_side = "left", keymaps = { hide = "<F2>" }, prompts = { tests = "Write tests" } }';
    const nvim = await session.start({ setup });
    await nvim.lua(`_G.heard = {}
      vim.api.nvim_create_autocmd("LspAttach", { callback = function() table.insert(heard, "LspAttach") end })
      vim.api.nvim_create_autocmd("User", { pattern = "CodexTurn*", callback = function(event)
        table.insert(heard, event.match .. " " .. event.data.prompt .. " " .. event.data.state)
      end })
      vim.api.nvim_create_autocmd("FileType", { pattern = "codex-transcript", command = "nnoremap <buffer> gy <Cmd>echo 'Mine'<CR>" })`);
    await nvim.type(":Codex pane<CR>:edit first.txt<CR>");
    await nvim.has("{ vim.fn.expand('%'), vim.fn.winnr(), vim.fn.winnr('$') }", ["first.txt", 3, 3]);
    await nvim.type(":Codex pane<CR>iA draft<Esc>:edit<CR>");
    await nvim.has("{ vim.fn.getline(1), vim.bo.filetype }", ["A draft", "codex-composer"]);
    session.model.script(hang("Half"));
    await nvim.type(":Codex tests<CR>");
    await nvim.sees(/^› Write tests.*Half/ms);
    await nvim.has("{ vim.lsp.get_clients(), require('codex-bridge').status() }", [[], "Codex: working"]);
    await nvim.type(":Codex interrupt<CR>:Codex pane<CR><Tab>gy");
    await nvim.sees(/Interrupted.*Mine/s);
    await nvim.has("heard", ["CodexTurnStarted Write tests running", "CodexTurnEnded Write tests interrupted"]);

    await nvim.type(":edit other.txt<CR>");
    await nvim.has("{ vim.fn.expand('%'), vim.fn.winnr(), vim.fn.winnr('$'), vim.wo.winbar }", ["other.txt", 3, 3, ""]);
    await nvim.sees("› Write tests");
    await nvim.type(":mksession<CR>");
    await expect.poll(() => existsSync(session.path("Session.vim"))).toBe(true);
    await nvim.has("vim.fn.winnr('$')", 3);
    const restored = await session.start({ files: ["-S", "Session.vim"] });
    await restored.has("{ vim.fn.expand('%'), vim.fn.winnr('$') }", ["other.txt", 1]);

    await nvim.lua('require("codex-bridge").toggle()');
    await nvim.has("vim.fn.winnr('$')", 1);
    await nvim.lua('require("codex-bridge").toggle()');
    await nvim.type("<Esc><F2>");
    await nvim.has("vim.fn.winnr('$')", 1);
    await nvim.type(":Codex pane<CR><C-w>o");
    await nvim.has("{ vim.fn.expand('%'), vim.fn.winnr('$') }", ["other.txt", 1]);
    await nvim.type(":Codex pane<CR><C-w>l:wq<CR>");
    await expect.poll(nvim.exitCode).toBe(0);
  });

  test("it says :Codex login to a user who is signed out, and that runs Codex's sign-in", async () => {
    await session.profile.configure({ model_providers: { mock: { requires_openai_auth: true } } });
    try {
      const nvim = await session.start();
      await nvim.type(":Codex why is this slow<CR>");
      await nvim.sees(/› why is this slow.*Run :Codex login/s);
      await nvim.type(":Codex login status<CR>");
      await nvim.sees("Not logged in");
    } finally {
      await session.profile.configure({});
    }
  });

  test("a prompt that is refused comes back, with a reason that shows in Insert mode", async () => {
    commitAll(session.root);
    const nvim = await session.start({ columns: 80, rows: 24 });
    await nvim.type(":Codex<CR>Check @diff and @buffer<CR>");
    await nvim.sees(/Check @diff and @buffer.*nothing has changed since HEAD.*-- INSERT --/s);
  });

  test("the popup renders Markdown", async () => {
    const nvim = await session.start({ columns: 80, rows: 24 });
    session.model.script(
      call("submit_comments", { comments: [] }),
      say("Two **things**:\n\n- one\n- two\n\n```lua\nlocal x = 1\n```"),
    );
    await nvim.type(":Codex inline Look<CR>");
    await nvim.sees(/│Two things: +│.*│• one +│.*│• two +│.*│local x = 1 +│/s);
  });
});
