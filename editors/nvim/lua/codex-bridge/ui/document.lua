--- Draws the engine's sections in a buffer. Code stays verbatim: a diff's signs go in the sign column.
local links = require("codex-bridge.ui.links")
local say = require("codex-bridge.ui.say")
local surface = require("codex-bridge.ui.surface")
local text = require("codex-bridge.ui.text")
local windows = require("codex-bridge.host.windows")

local api = vim.api

--- Syntax is worked out from the top, which in a longer text would make scrolling slow.
local MAX_HIGHLIGHTED_LINES = 5000

local namespace = api.nvim_create_namespace("codex-bridge.document")

local DIFF_ROWS = {
  ["+"] = { sign_text = "+", sign_hl_group = "Added", line_hl_group = "DiffAdd" },
  ["-"] = { sign_text = "-", sign_hl_group = "Removed", line_hl_group = "DiffDelete" },
}

local M = {}

--- For each buffer: the link of each row, and the rows at which changes and files start.
local layouts = {}

local function add_diff(page, section)
  local line, in_change = 0, false
  table.insert(page.files, #page.lines)
  for _, row in ipairs(text.lines((section.text:gsub("\n$", "")))) do
    local sign = row:sub(1, 1)
    local is_code = sign ~= "@" and sign ~= "\\"
    line = sign == "@" and math.max(0, tonumber(row:match("%+(%d+)")) - 1) or line
    page.add(is_code and row:sub(2) or row, DIFF_ROWS[sign] or not is_code and { hl = "CodexHint" } or nil)
    page.links[#page.lines] = section.shift and { path = section.path, start = line + section.shift }
    if DIFF_ROWS[sign] and not in_change then
      table.insert(page.changes, #page.lines)
    end
    in_change = DIFF_ROWS[sign] ~= nil or (in_change and sign == "\\")
    line = line + ((sign == "+" or sign == " ") and 1 or 0)
  end
end

local function lay_out(sections)
  local page = { lines = {}, marks = {}, links = {}, prose_links = {}, changes = {}, files = {}, regions = {} }
  function page.add(line, mark)
    table.insert(page.lines, line)
    page.marks[#page.lines] = mark
  end
  for index, section in ipairs(sections) do
    if index > 1 and sections[index - 1].kind ~= "heading" then
      page.add("")
    end
    local first = #page.lines + 1
    if section.kind == "diff" then
      add_diff(page, section)
    else
      local hl = section.link and { "CodexHeading", "CodexLink" }
        or ({ heading = "CodexHeading", hint = "CodexHint" })[section.kind]
      local lines = text.lines((section.text:gsub("\n$", "")))
      for _, link in ipairs(section.kind == "prose" and links.shorten(lines) or {}) do
        table.insert(page.prose_links, vim.tbl_extend("force", link, { row = #page.lines + link.row }))
      end
      for _, line in ipairs(lines) do
        page.add(line, hl and { hl = hl })
        page.links[#page.lines] = section.link
      end
    end
    local syntax = section.kind == "prose" and "codexprose"
      or section.path and vim.filetype.match({ filename = section.path })
    if syntax and syntax:find("^[%w_]+$") then
      table.insert(page.regions, { syntax = syntax, first = first, last = #page.lines })
    end
  end
  return page
end

--- Neovim ships a syntax file for nearly every language, but a tree-sitter parser for very few.
local function highlight(regions)
  local included = {}
  vim.cmd("syntax clear")
  for _, region in ipairs(regions) do
    if not included[region.syntax] then
      included[region.syntax], vim.b.current_syntax = true, nil
      vim.cmd(("silent! syntax include @codex_%s syntax/%s.vim"):format(region.syntax, region.syntax))
    end
    vim.cmd(
      ([[syntax region codexSection start=/\%%%dl/ end=/\%%%dl$/ keepend contains=@codex_%s]]):format(
        region.first,
        region.last,
        region.syntax
      )
    )
  end
  vim.cmd("syntax sync fromstart")
end

function M.draw(buf, sections)
  local page = lay_out(sections)
  layouts[buf] = page
  api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
  surface.write(buf, 0, -1, page.lines)
  for row, mark in pairs(page.marks) do
    api.nvim_buf_set_extmark(
      buf,
      namespace,
      row - 1,
      0,
      mark.hl and { end_col = #page.lines[row], hl_group = mark.hl } or mark
    )
  end
  links.highlight(buf, namespace, 0, page.prose_links)
  api.nvim_buf_call(buf, function()
    highlight(#page.lines <= MAX_HIGHLIGHTED_LINES and page.regions or {})
  end)
end

--- Gives the buffer its motions, and Enter for links. `leave` is called before the user is taken to a file.
function M.attach(server, buf, leave)
  api.nvim_create_autocmd("BufWipeout", {
    buffer = buf,
    callback = function()
      layouts[buf] = nil
    end,
  })
  for key, stops in pairs({ c = "changes", f = "files" }) do
    for bracket, direction in pairs({ ["]"] = 1, ["["] = -1 }) do
      surface.map(buf, "n", bracket .. key, "Move between " .. stops, function()
        local rows = vim.iter(layouts[buf][stops])
        local row = (direction == 1 and rows or rows:rev()):find(function(candidate)
          return (candidate - vim.fn.line(".")) * direction > 0
        end)
        return row and api.nvim_win_set_cursor(0, { row, 0 })
      end)
    end
  end
  surface.map(buf, "n", "<CR> <2-LeftMouse>", "Go to the source", function()
    local location, link = layouts[buf].links[vim.fn.line(".")], links.at_cursor(layouts[buf].prose_links)
    if location then
      leave()
      windows.jump(server, location)
    elseif link then
      links.follow(server, link.destination, leave)
    else
      say.quietly("There is no link on this line.")
    end
  end)
end

return M
