import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { call, fail, hang, say, waitFor } from "../../src/testing/index.js";
import { comment, gate, parsed, revised } from "../editor/support/steps.js";
import { PLUGIN } from "./neovim.mjs";
import { CART, useNeovim, withNeovim } from "./session.js";

withNeovim("the plugin's screens", () => {
  const session = useNeovim();

  test("the inline prompt: selections, drafts, recall, cards and the history, on a narrow screen", async () => {
    const nvim = await session.start({ columns: 60, rows: 24 });
    await nvim.type("<C-v>j:Codex inline<CR>");
    await nvim.sees("A block selection cannot be a target");

    await nvim.type("4G9|ve<Plug>(codex-inline)First<C-j>draft");
    await nvim.sees(/local sum = 0.*\n.*╭ Selection cart.lua:4 /);
    await nvim.type("<C-c>");
    await nvim.sees("[D]elete, (E)dit, (S)ave draft");
    await nvim.type("s");
    await nvim.sees("✎ Codex: Draft");
    await nvim.clickOn("Codex: Draft");
    await nvim.sees(/│First +│\n.*│draft/);
    session.model.script(
      call("submit_comments", { comments: [comment(1, 1, "One"), comment(1, 1, "Two")] }),
      say("Seen."),
    );
    await nvim.type("<Esc>:quit<CR>");
    await nvim.seesNo("│First");
    await nvim.type(":Codex open<CR>");
    await nvim.has("vim.bo.filetype .. vim.fn.mode()", "codex-prompti");
    await nvim.type("<CR>");
    await nvim.sees("Done: 2 comments ·");
    expect(session.sent()).toMatch(/<target>sum<\/target>.*First\ndraft$/s);

    await nvim.type("<Esc>:split<CR>:Codex next-overlap<CR>");
    await nvim.sees("╰─ ‹2/2› Two");
    await nvim.type("<C-w>j:only<CR>");
    await nvim.sees("╰─ ‹1/2› One");
    await nvim.clickOn("One");
    await nvim.sees("x dismiss");
    await nvim.type(">");
    await nvim.sees("‹2/2› cart.lua:4");
    await nvim.type("i");
    await nvim.sees("Lines cart.lua:4");
    await nvim.type("unsent<C-p>");
    await nvim.sees("│First");
    await nvim.type("<C-n>");
    await nvim.sees("│unsent");
    session.model.script(hang());
    await nvim.type("<CR>");
    await expect.poll(session.sent).toMatch(/<annotation_in_question>Two<.*unsent$/s);
    await nvim.sees("C-c cancel");
    await nvim.type("<C-c>");
    await nvim.sees("■ Codex: Stopped: cancelled");

    await nvim.type(":Codex dismiss-all<CR>G:Codex history<CR>");
    await nvim.sees(/History 1\/2.*unsent · Stopped/s);
    await nvim.seesNo("╰─");
    await nvim.type("D");
    await nvim.sees("Forget this whole discussion?");
    await nvim.type("f");
    await nvim.sees(/History 1\/1.*First draft.*Seen\./s);
    await nvim.type("v");
    await nvim.sees(/Reviewed \(2\/5\).*cart.lua:4 · unchanged *\nsum/s);
    await nvim.type("q");
    await nvim.has("{ vim.fn.line('.'), vim.fn.winnr('$') }", [8, 1]);
    await nvim.type(":Codex history<CR>");
    await nvim.sees("Seen.");
    await nvim.type("p");
    await nvim.sees("╰─ ‹");
    expect(await nvim.text()).toBe(CART);
    await nvim.has("vim.fn.undotree().seq_last", 0);
  });

  test("the pane: streaming, the queue, activity, links, copying, recall and the model picker", async () => {
    const nvim = await session.start();
    const { open, opened } = gate();
    const link = ({ toolOutputs }) => parsed(toolOutputs[1]).annotations[0].href;
    session.model.script(
      call("read_file", { path: "cart.lua" }),
      revised("add_annotations", { path: "cart.lua", annotations: [comment(3, 3, "Linked note")] }),
      call("read_file", { path: "../outside" }),
      waitFor(opened),
      (request) =>
        say([
          "See [the ",
          `card](${link(request)}), [dead](codex-bridge://annotation/cart.lua)\nand [end](cart.lua:8). a.b aXb A.B a.b`,
        ]),
      fail(500, "Broken"),
    );
    await nvim.type(":Codex<CR>One<S-CR>more<CR>Two<M-q>draft");
    await nvim.sees(/› One.*more.*3 actions · 1 issue.*› Two.*Queued.*Thinking · \ds/s);
    open();
    await nvim.sees(/See the card, dead.*and end\..*Worked for.*› Two.*✗ .*Failed · R sends it again/s);

    session.model.script(say("Second try"));
    await nvim.type("<Tab>R");
    await nvim.sees("Second try");
    await nvim.type("gg]l<CR>");
    await nvim.sees(/✓ Read cart.lua.*✓ Annotate cart.lua.*✗ Read \.\.\/outside/s);
    await nvim.type("]l<CR>");
    await nvim.sees('contains ".."');
    await nvim.type("q]l]l<CR>");
    await nvim.sees("That annotation is no longer there.");
    await nvim.type("/a.b<CR>");
    await nvim.sees("[1/2]");
    await nvim.type("gy");
    await nvim.has("vim.fn.getreg():match('^See %[the card%]%(codex') ~= nil", true);
    await nvim.type("[l<CR>");
    await nvim.has("{ vim.fn.expand('%'), vim.fn.line('.') }", ["cart.lua", 8]);
    await nvim.type("<C-w>l[l[l<CR>");
    await nvim.sees("i ask inline");

    await nvim.type("q<C-w>lgg]pr");
    await nvim.sees("Replace the unsent draft?");
    await nvim.type("r");
    await nvim.has("vim.fn.getline(1)", "Two");
    await nvim.type("uA<Up>");
    await nvim.has("vim.fn.getline(1)", "Two");
    await nvim.type("<Down>!");
    await nvim.has("vim.fn.getline(1)", "draft!");
    await nvim.type("<M-r>mor");
    await nvim.sees("│› One more");
    await nvim.type("<CR>");
    await nvim.has("vim.fn.getline(1, 2)", ["One", "more"]);
    await nvim.type("<C-n><M-m>astra");
    await nvim.sees(/│› gpt-\S+-astra/);
    await nvim.type("<CR>");
    await nvim.sees("Effort for");
    await nvim.type("high<CR>");
    await nvim.sees(/gpt-5.5 → gpt-\S+-astra high/);
    await nvim.type("?");
    await nvim.has("vim.fn.getline(1)", "draft!?");
    await nvim.type("<C-j>".repeat(40));
    await expect
      .poll(() => nvim.lua("return vim.fn.winheight(0) / (vim.fn.winheight(0) + vim.fn.winheight(vim.fn.winnr('k')))"))
      .toBeCloseTo(0.7, 1);
  });

  test("the pane follows the output until the user scrolls back, and outlives its server", async () => {
    const nvim = await session.start({ columns: 60, rows: 24 });
    const { open, opened } = gate();
    const lines = (name) => Array.from({ length: 50 }, (_, index) => `${name} ${index}\n`);
    session.model.script(
      say(lines("early"), { commentary: true }),
      waitFor(opened),
      say([...lines("late"), "word ".repeat(2000), "END"]),
    );
    await nvim.type(":Codex<CR>Count<CR><Tab>");
    await nvim.sees("early 49");
    await nvim.type("gg");
    await nvim.sees("› Count");
    open();
    await nvim.sees("⏎ send");
    expect(await nvim.screen()).toContain("› Count");
    await nvim.type("G");
    await nvim.sees(/word.*END/s);
    await nvim.type("gy");
    await nvim.has("vim.endswith(vim.fn.getreg(), 'late 49\\n' .. ('word '):rep(2000) .. 'END')", true);

    process.kill(await nvim.lua("return vim.api.nvim_get_proc_children(vim.fn.getpid())[1]"), "SIGTERM");
    await nvim.sees("The server stopped");
    session.model.script(say("Back again"));
    await nvim.type("iMore<CR>");
    await nvim.sees(/› More.*Back again/s);
    await nvim.type("<Tab>gg");
    await nvim.sees(/› Count.*early 0/s);
  });

  test("a folder that is too wide is refused, and the prompt is not lost", async () => {
    const nvim = await session.start({ cwd: session.profile.env.HOME, files: ["notes.txt"], columns: 60 });
    await nvim.type("ihello<Esc>:Codex inline<CR>");
    await nvim.sees(/too\s+wide/);
    await nvim.type("<Esc>:Codex inline Tidy this<CR>");
    await nvim.has("vim.fn.getreg()", "Tidy this");
    expect(session.model.requests).toEqual([]);
  });

  test("installs with packadd, with help, completion and a health check", async () => {
    const site = session.path("site");
    mkdirSync(join(site, "pack/plugins/opt"), { recursive: true });
    symlinkSync(join(PLUGIN, "../.."), join(site, "pack/plugins/opt/codex-bridge"));
    const init = `vim.opt.packpath:append(${JSON.stringify(site)}) vim.cmd.packadd("codex-bridge/editors/nvim")`;
    const nvim = await session.start({ init });
    await nvim.has("vim.fn.getcompletion('Codex hi', 'cmdline')", ["hide", "history"]);
    const undocumented = `return vim.tbl_filter(function(name)
      return #vim.fn.getcompletion(":Codex-" .. name, "help") == 0
    end, vim.fn.getcompletion("Codex ", "cmdline"))`;
    expect(await nvim.lua(undocumented)).toEqual([]);
    expect(await nvim.lua('return select(2, pcall(require("codex-bridge").setup, { folow = true }))')).toContain(
      'no option "folow"',
    );
    await nvim.type(":checkhealth codex-bridge<CR>");
    await nvim.sees(/OK Codex \d+\.\d+.*needs no OpenAI sign-in/s);
    await nvim.lua('require("codex-bridge").setup({ codex_path = "/no/such/codex" })');
    await nvim.type(":checkhealth codex-bridge<CR>");
    await nvim.sees(/ERROR.*no\/such\/codex/s);
  });
});
