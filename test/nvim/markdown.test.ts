import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { PLUGIN } from "./neovim.mjs";
import { withNeovim } from "./session.js";

/** Runs Lua that sets `result`, with the input in `source`. */
function inNeovim(source, code) {
  const input = `vim.opt.runtimepath:append(arg[1])
    local markdown, source = require("codex-bridge.markdown"), vim.json.decode(arg[2])
    ${code}
    io.write(vim.json.encode(result))`;
  return JSON.parse(
    execFileSync("nvim", ["--clean", "-l", "-", PLUGIN, JSON.stringify(source)], { input, encoding: "utf8" }),
  );
}

const rendered = (source, width = 40) =>
  inNeovim(source, `result = markdown.render(source, ${width}).lines`).join("\n");

withNeovim("a command's output", () => {
  test.each([
    ["colours", "\x1b[32mok\x1b[0m\r\n\r\n", ["ok"]],
    ["a progress line", "10%\r90%\r\nend", ["90%", "end"]],
    ["npm's spinner", "⠋\x1b[1G\x1b[0Kok\r\n⠙\x1b[1G\x1b[0K", ["ok"]],
  ])("leaves of %s what a terminal would", (_, output, lines) => {
    expect(inNeovim(output, 'result = require("codex-bridge.pane.rows").output_lines(source)')).toEqual(lines);
  });
});

withNeovim("Markdown", () => {
  test.each([
    ["marks go", "# Title\r\n\r\n**a** *b* `c` ~~d~~ [e](f:1) \\*g &lt;", "Title\n\na b c d e *g <"],
    [
      "code without backticks stays",
      "a[1](x), snake_case_name, Vec<T>, ~/a and ~/b, 2 * 3 * 4",
      "a[1](x), snake_case_name, Vec<T>, ~/a and ~/b, 2 * 3 * 4",
    ],
    [
      "lists nest",
      "- a\n  b\n  - [x] c\n\n10. d\n\n    ```c\n    if (e)\n      f;\n    ```",
      "• a\n  b\n  ☑ c\n\n10. d\n\n    if (e)\n      f;",
    ],
    ["quotes", "> a\n> b\n>\n> - c", "│ a\n│ b\n│\n│ • c"],
    ["an open fence is code", "```py\n**a**\n\n# b", "**a**\n\n# b"],
    ["tables align", "| a | 値 |\n|---|--:|\n| `x \\| y` | 1 |", "a     │ 値\n──────┼───\nx | y │  1"],
    [
      "wide cells wrap",
      `| a | b |\n|-|-|\n| 1 | ${"word ".repeat(9)}|`,
      `a │ b\n──┼─${"─".repeat(36)}\n1 │ ${"word ".repeat(7).trim()}\n  │ word word`,
    ],
  ])("%s", (_, source, expected) => {
    expect(rendered(source)).toBe(expected);
  });

  test("a Neovim without the parsers shows it as it was written", () => {
    const code = `vim.opt.runtimepath = { arg[1], vim.env.VIMRUNTIME }
      io.write(vim.json.encode(require("codex-bridge.markdown").render("- **a**\\n- b", 40).lines))`;
    const output = execFileSync("nvim", ["--clean", "-l", "-", PLUGIN], { input: code, encoding: "utf8" });
    expect(JSON.parse(output)).toEqual(["- **a**", "- b"]);
  });

  test("a table with no room becomes lists", () => {
    const long = "x".repeat(20);
    expect(rendered(`| a | b |\n|-|-|\n| ${long} | ${long} |`, 20)).toBe(`• a: ${long}\n  b: ${long}`);
  });

  test("a long text looks the same in pieces as whole", () => {
    const source = [
      "Intro `a`\n",
      `\`\`\`lua\n${"local x = 1\n\n".repeat(700)}\`\`\`\n`,
      "- item **b**\n".repeat(300),
      "line\n".repeat(2000),
    ].join("\n");
    const [whole, pieced] = inNeovim(
      source,
      `local lines, rest = {}, source
      while rest do
        local piece = require("codex-bridge.markdown.pieces").first(rest)
        assert(not piece or #piece.text <= 4096)
        vim.list_extend(lines, markdown.render(piece and piece.text or rest, 40).lines)
        lines[#lines + 1] = piece and piece.is_spaced and "" or nil
        rest = piece and piece.rest
      end
      result = { markdown.render(source, 40).lines, lines }`,
    );
    expect(pieced).toEqual(whole);
  });

  test("code is coloured by a parser, or else by a syntax file", () => {
    const groups = inNeovim(
      "```lua\nreturn 1\n```\n\n```py\nimport os\n```",
      `local namespace = vim.api.nvim_create_namespace("test")
      markdown.render(source, 40):draw(vim.api.nvim_get_current_buf(), namespace, 0, -1)
      local function groups_in(row)
        local marks = vim.api.nvim_buf_get_extmarks(0, namespace, { row, 0 }, { row, 0 }, { details = true })
        return vim.iter(marks):map(function(mark) return mark[4].hl_group end):totable()
      end
      vim.cmd("syntax on")
      vim.wait(20000, function() return #groups_in(2) > 1 end)
      result = { groups_in(0), groups_in(2) }`,
    );
    expect(groups).toEqual([expect.arrayContaining(["@keyword.return"]), expect.arrayContaining(["PreProc"])]);
  });
});
