--- Draws the engine's sections in a buffer. Code stays verbatim: a diff's signs go in the sign column.
local Page = require("codex-bridge.ui.page")
local keys = require("codex-bridge.keys")
local links = require("codex-bridge.ui.links")
local markdown = require("codex-bridge.markdown")
local say = require("codex-bridge.ui.say")
local text = require("codex-bridge.ui.text")
local windows = require("codex-bridge.host.windows")

local api = vim.api

--- Syntax is worked out from the top, which in a longer text would make scrolling slow.
local MAX_HIGHLIGHTED_LINES = 5000
local SIGN_COLUMNS = 2

local namespace = api.nvim_create_namespace("codex-bridge.document")

local DIFF_ROWS = {
  ["+"] = { sign_text = "+", sign_hl_group = "Added", line_hl_group = "DiffAdd" },
  ["-"] = { sign_text = "-", sign_hl_group = "Removed", line_hl_group = "DiffDelete" },
}

--- Its rows count from 1.
---@class codex.Layout
---@field page codex.Page
---@field sources table<integer, codex.Location?> Where each row leads
---@field changes integer[]
---@field files integer[]
---@field regions { syntax: string, first: integer, last: integer }[]

local M = {}

---@type table<integer, codex.Layout>
local layouts = {}

---@param layout codex.Layout
---@param section codex.Section
local function add_diff(layout, section)
  local page, line, in_change = layout.page, 0, false
  table.insert(layout.files, #page.lines)
  for _, row in ipairs(section.text == "" and {} or text.lines((section.text:gsub("\n$", "")))) do
    local sign = row:sub(1, 1)
    local is_code = sign ~= "@" and sign ~= "\\"
    line = sign == "@" and math.max(0, tonumber(row:match("%+(%d+)")) - 1) or line
    page:add({ is_code and { text = row:sub(2) } or { text = row, groups = { "CodexHint" } } })
    page.marks[#page.marks + 1] = DIFF_ROWS[sign] and { #page.lines - 1, 0, DIFF_ROWS[sign] }
    layout.sources[#page.lines] = section.shift and { path = section.path, start = line + section.shift }
    if DIFF_ROWS[sign] and not in_change then
      table.insert(layout.changes, #page.lines)
    end
    in_change = DIFF_ROWS[sign] ~= nil or (in_change and sign == "\\")
    line = line + ((sign == "+" or sign == " ") and 1 or 0)
  end
end

---@param sections codex.Section[]
---@param width integer
---@return codex.Layout
local function lay_out(sections, width)
  local page = Page.new()
  local layout = { page = page, sources = {}, changes = {}, files = {}, regions = {} }
  for index, section in ipairs(sections) do
    if index > 1 and sections[index - 1].kind ~= "heading" then
      page:add({})
    end
    local first = #page.lines + 1
    if section.kind == "diff" then
      add_diff(layout, section)
    elseif section.kind == "prose" then
      markdown.render(section.text, width, nil, page)
    else
      local groups = section.link and { "CodexHeading", "CodexLink" }
        or { ({ heading = "CodexHeading", hint = "CodexHint" })[section.kind] }
      for _, line in ipairs(text.lines((section.text:gsub("\n$", "")))) do
        page:add({ { text = line, groups = groups } })
        layout.sources[#page.lines] = section.link
      end
    end
    local syntax = section.path and vim.filetype.match({ filename = section.path })
    if syntax and syntax:find("^[%w_]+$") then
      table.insert(layout.regions, { syntax = syntax, first = first, last = #page.lines })
    end
  end
  return layout
end

--- Neovim ships a syntax file for nearly every language, but a tree-sitter parser for very few.
---@param regions { syntax: string, first: integer, last: integer }[]
local function highlight(regions)
  local included = {}
  vim.cmd("syntax clear")
  for _, region in ipairs(regions) do
    if not included[region.syntax] then
      included[region.syntax], vim.b.current_syntax = true, nil
      vim.cmd(("silent! syntax include @codex_%s syntax/%s.vim"):format(region.syntax, region.syntax))
    end
    local command = [[syntax region codexSection start=/\%%%dl/ end=/\%%%dl$/ keepend contains=@codex_%s]]
    vim.cmd(command:format(region.first, region.last, region.syntax))
  end
  vim.cmd("syntax sync fromstart")
end

---@param win integer
---@param sections codex.Section[]
function M.draw(win, sections)
  local buf = api.nvim_win_get_buf(win)
  local layout = lay_out(sections, api.nvim_win_get_width(win) - SIGN_COLUMNS)
  layouts[buf] = layout
  layout.page:draw(buf, namespace, 0, -1)
  api.nvim_buf_call(buf, function()
    highlight(#layout.page.lines <= MAX_HIGHLIGHTED_LINES and layout.regions or {})
  end)
end

--- Gives the buffer its motions, and Enter for links.
---@param server codex.Server
---@param buf integer
---@param leave fun() Called before the user is taken to a file
function M.attach(server, buf, leave)
  api.nvim_create_autocmd("BufWipeout", {
    buffer = buf,
    callback = function()
      layouts[buf] = nil
    end,
  })
  for name, stops in pairs({ change = "changes", file = "files" }) do
    for prefix, direction in pairs({ next_ = 1, previous_ = -1 }) do
      keys.map(buf, "n", prefix .. name, function()
        local rows = vim.iter(layouts[buf][stops])
        local row = (direction == 1 and rows or rows:rev()):find(function(candidate)
          return (candidate - vim.fn.line(".")) * direction > 0
        end)
        return row and api.nvim_win_set_cursor(0, { row, 0 })
      end)
    end
  end
  keys.map(buf, "n", "open", function()
    local location, link = layouts[buf].sources[vim.fn.line(".")], links.at_cursor(layouts[buf].page.stops)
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
