import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { call, say, waitFor } from "../../src/testing/index.js";
import { comment, edit, gate, parsed, revised } from "../editor/support/steps.js";
import { CART, useNeovim, withNeovim } from "./session.js";

const range = (line, character, endLine, endCharacter) => ({
  start: { line, character },
  end: { line: endLine, character: endCharacter },
});

/** A language server inside Neovim, with one symbol, one definition and one hover text. */
const LANGUAGE_SERVER = `
local range = { start = { line = 1, character = 0 }, ["end"] = { line = 3, character = 0 } }
local answers = {
  initialize = { capabilities = { documentSymbolProvider = true, definitionProvider = true, hoverProvider = true } },
  ["textDocument/documentSymbol"] = { { name = "f", kind = 12, range = range, selectionRange = range } },
  ["textDocument/definition"] = { { uri = vim.uri_from_bufnr(0), range = range }, { uri = vim.uri_from_fname(...), range = range } },
  ["textDocument/hover"] = { contents = "def f(x)" },
}
local function request(method, _, reply)
  vim.schedule(function() reply(nil, answers[method]) end)
  return true, 1
end
local function nothing() end
vim.lsp.start({ name = "other", cmd = function()
  return { request = request, notify = nothing, is_closing = nothing, terminate = nothing }
end })`;

withNeovim("Neovim as the host", () => {
  const session = useNeovim();

  test("edits keep a file's bytes, and never move the user", async () => {
    const files = {
      "crlf.txt": "a\r\nOLD\r\nb\r\n",
      "bom.txt": "\ufeffOLD\n",
      "no-newline.txt": "a\nOLD",
      "mixed.txt": "a\r\nOLD\nb\n",
      "dossier é/😀 %#$HOME.txt": "😀 OLD 😀\n",
    };
    for (const [name, content] of Object.entries(files)) session.put(name, content);
    const written = { "empty.txt": "", "newline.txt": "\n", "bare.txt": "x", "emptied.txt": "", "unended.txt": "x" };
    for (const name of ["emptied.txt", "unended.txt"]) session.put(name, "x\n");
    const nvim = await session.start();
    await nvim.chat(
      "Edit",
      ...Object.keys(files).flatMap((name) => edit(name, "OLD", "né🎉")),
      ...Object.entries(written).flatMap(([path, content]) =>
        /ed/.test(path)
          ? [call("read_file", { path }), revised("write_file", { path, content })]
          : call("write_file", { path, content }),
      ),
    );
    for (const [name, content] of Object.entries(files))
      expect(session.disk(name)).toBe(content.replace("OLD", "né🎉"));
    for (const [name, content] of Object.entries(written)) expect([name, session.disk(name)]).toEqual([name, content]);
    expect(await nvim.screen()).not.toContain("issue");
    await nvim.has("{ vim.fn.expand('%'), vim.fn.expand('#'), vim.fn.mode() }", ["cart.lua", "", "n"]);
  });

  test("refuses what it could not save faithfully, and follows changes on disk", async () => {
    const latin1 = Buffer.from("caf\xe9\n", "latin1");
    session.put("latin1.txt", latin1);
    for (const name of ["locked.txt", "both.txt", "reloaded.txt"]) session.put(name, "old\n");
    const nvim = await session.start({ setup: "{ save_unsaved = true }" });
    await nvim.type(":e latin1.txt|view locked.txt|e both.txt<CR>Amine<Esc>:e reloaded.txt<CR>");
    await nvim.has("vim.fn.expand('%')", "reloaded.txt");
    await nvim.lua('vim.api.nvim_buf_set_lines(vim.fn.bufnr("cart.lua"), 0, 1, true, { "\\255" })');
    for (const name of ["both.txt", "reloaded.txt"]) writeFileSync(session.path(name), "old, from elsewhere\n");
    await nvim.lua('vim.api.nvim_create_autocmd("BufWritePre", { command = "$put =\'formatted\'" })');
    await nvim.lua(
      'vim.api.nvim_create_autocmd("BufWriteCmd", { pattern = "unsavable.txt", command = "throw \'Disk full\'" })',
    );
    await nvim.chat(
      "Try",
      call("write_file", { path: "latin1.txt", content: "x" }),
      call("read_file", { path: "cart.lua" }),
      ...["locked.txt", "both.txt", "reloaded.txt"].flatMap((name) => edit(name, "old", "new")),
      call("read_file", { path: "reloaded.txt" }),
      call("write_file", { path: "unsavable.txt", content: "x\n" }),
    );
    const [legacy, invalid, , locked, , both, , reloaded, reread, unsaved] = session.outputs();
    expect([legacy, invalid]).toEqual(Array(2).fill(expect.stringContaining("not UTF-8")));
    expect(unsaved).toMatch(/changed in the editor .* but not saved: .*Disk full/s);
    expect(locked).toContain("read-only");
    expect(both).toContain("also changed on disk");
    expect(readFileSync(session.path("latin1.txt"))).toEqual(latin1);
    expect([session.disk("both.txt"), await nvim.text("both.txt")]).toEqual(["old, from elsewhere\n", "oldmine\n"]);
    expect(session.disk("reloaded.txt")).toBe("new, from elsewhere\nformatted\n");
    expect(parsed(reloaded).revision).toBe(parsed(reread).revision);
  });

  test("the user's own saves are no conflict, and the review hides no character", async () => {
    session.put("a.json", '{\n  "port": 80\n}');
    const nvim = await session.start({ files: ["a.json"], setup: "{ auto_apply = false, save_unsaved = true }" });
    session.model.script(call("submit_replacement", { replacement: '  "port": "80"' }), say("Quoted."));
    await nvim.type("jV:Codex inline Quote<CR>");
    await nvim.sees("v review");
    await nvim.type("v");
    await nvim.sees(/ {3}"port": 80 .* {3}"port": "80"/s);
    await nvim.type("a");
    await nvim.sees("Applied: 1 location, unsaved");
    await nvim.type(":noautocmd write<CR>");
    await nvim.sees("Applied: 1 location, saved");
    await nvim.has("vim.fn.undotree().seq_last", 1);

    await nvim.type("ggA <Esc>:write<CR>x:noautocmd write<CR>A  <Esc>");
    const turn = nvim.chat("Edit", ...edit("a.json", "80", "81"));
    await nvim.sees("An edit waits for review");
    await nvim.type(":Codex review<CR>");
    await nvim.sees('"port": "81"');
    await nvim.type("ga");
    await turn;
    expect(session.disk("a.json")).toBe('{  \n  "port": "81"\n}\n');
    await nvim.type(":Codex transactions<CR>");
    await nvim.sees(/Transactions 1\/2.*Edit · Wrote 1 file.*Quote · Applied/s);
  });

  test("an edit that races typing is refused, and one between key presses is its own undo step", async () => {
    const nvim = await session.start();
    const [first, second] = [gate(), gate()];
    const [read, change] = edit("cart.lua", "sum = 0", "sum = 1");
    session.model.script(
      read,
      waitFor(first.opened),
      change,
      read,
      change,
      call("open_file", { path: "cart.lua", line: 0 }),
      waitFor(second.opened),
      say("Done"),
    );
    await nvim.type(":Codex prompt Go<CR>");
    await expect.poll(() => session.model.requests.length).toBe(2);
    await nvim.type("GA -- one");
    await nvim.sees("-- one");
    first.open();
    await expect.poll(() => session.outputs().length).toBe(5);
    expect(session.outputs()[1]).toContain("Nothing was changed");
    expect(session.outputs()[4]).toContain("The user is typing");
    second.open();

    await nvim.type(" two<Esc>");
    const typed = (text) => CART.replace("return M", `return M -- ${text}`);
    await expect.poll(nvim.text).toBe(typed("one two").replace("sum = 0", "sum = 1"));
    await nvim.type("u");
    await expect.poll(nvim.text).toBe(typed("one").replace("sum = 0", "sum = 1"));
    await nvim.type("u");
    await expect.poll(nvim.text).toBe(typed("one"));

    const late = `local buffers, path = require("codex-bridge.host.buffers"), ...
      local request = { path = path, changes = { { start = 0, removed = 1, lines = {} } }, finalNewline = true }
      return {
        buffers.edit(vim.tbl_extend("force", request, { version = "1:1", deadline = math.huge })).reason,
        buffers.edit(vim.tbl_extend("force", request, { version = buffers.version(1), deadline = 1 })).reason,
      }`;
    expect(await nvim.lua(late, session.path("cart.lua"))).toEqual(["stale", "expired"]);
    expect(await nvim.text()).toBe(typed("one"));
  });

  test("the navigation tools, code actions and another server's symbols", async () => {
    session.put("a.py", "😀 = 1\ndef f(x):\n    return x\n");
    session.put(".env", "KEY=1\nOTHER=2\n");
    const nvim = await session.start({ files: ["a.py"] });
    await nvim.lua(LANGUAGE_SERVER, session.path(".env"));
    await nvim.lua(
      'vim.diagnostic.set(vim.api.nvim_create_namespace("test"), 0, { { lnum = 2, col = 4, message = "Unused x" } })',
    );
    const action = (name) => call("run_editor_action", { action: name });
    await nvim.chat(
      "Show",
      ...["hover", "go_to_definition", "next_diagnostic", "find_references"].map(action),
      call("open_file", { path: "cart.lua", line: 2, split: "horizontal" }),
      revised("add_annotations", {
        path: "cart.lua",
        annotations: [comment(2, 2, "Gone soon"), comment(2, 3, "Second")],
      }),
      action("next_overlapping_annotation"),
      ({ toolOutputs }) =>
        call("dismiss_annotations", { ids: [parsed(toolOutputs.at(-2)).annotations[0].id, "other"] }),
      call("select_text", { path: "a.py", range: range(0, 0, 0, 4) }),
      call("get_editor_state"),
    );
    const [hover, definition, diagnostic, references, , , stepped, dismissed, , state] = session.outputs();
    expect(parsed(hover).text).toBe("def f(x)");
    expect(parsed(definition)).toMatchObject({
      locations: [{ path: "a.py", line: 1 }],
      omitted_locations: 1,
      cursor: { line: 1 },
    });
    expect(parsed(diagnostic)).toMatchObject({
      cursor: { line: 2, character: 4 },
      diagnostics: [{ message: "Unused x", severity: "error" }],
    });
    expect(references).toContain("No language server");
    expect(parsed(stepped).annotations).toMatchObject({ count: 2, current: { message: "Second" } });
    expect(parsed(dismissed)).toMatchObject({ dismissed: [expect.any(String)], not_visible: ["other"] });
    expect(parsed(state)).toMatchObject({
      file: { path: "a.py" },
      selection: range(0, 0, 0, 4),
      windows: { length: 2 },
    });
    await nvim.type("y");
    await nvim.has("vim.fn.getreg()", "😀 =");

    session.model.script(call("submit_replacement", { replacement: "def f():\n    return 1\n" }), say("Fixed."));
    await nvim.type("3G4|lgra");
    await nvim.sees(/1: Codex: explain.*2: Codex: fix/s);
    await nvim.type("2<CR>");
    await nvim.sees("Applied: 1 location, unsaved · a.py:2-3");
    expect(session.sent()).toMatch(/<target>def f\(x\):\n {4}return x\n<\/target>.*Line 3: Unused x$/s);
    await nvim.type("u");
    await nvim.sees("Undone");
    expect(await nvim.text("a.py")).toBe(session.disk("a.py"));

    session.model.script(call("submit_comments", { comments: [] }), say("A smile."));
    await nvim.type("gg0v$gra");
    await nvim.sees("1: Codex: explain");
    await nvim.type("1<CR>");
    await nvim.sees("A smile.");
    expect(session.sent()).toContain("<target>😀 = 1\n</target>");
  });
});
