--- Turns Markdown into a page, with Neovim's own tree-sitter parser.
local Page = require("codex-bridge.ui.page")
local inline = require("codex-bridge.markdown.inline")
local tables = require("codex-bridge.markdown.tables")

local TASKS = { task_list_marker_checked = "☑ ", task_list_marker_unchecked = "☐ " }
local CONTAINERS = { document = true, section = true, list = true }

--- What starts the rows of the block being rendered: a list's marker on the first, and spaces on the others.
---@class codex.Margin
---@field first string
---@field rest string

---@class codex.Renderer
---@field page codex.Page
---@field source string
---@field width integer
---@field group? string
---@field margins codex.Margin[]
---@field source_lines string[]
---@field spaced_row? integer
local Renderer = {}
Renderer.__index = Renderer

local M = {}

---@return string
function Renderer:take_margin()
  local parts = {}
  for index, margin in ipairs(self.margins) do
    parts[index], margin.first = margin.first, margin.rest
  end
  return table.concat(parts)
end

---@return integer
function Renderer:room()
  local room = self.width
  for _, margin in ipairs(self.margins) do
    room = room - vim.api.nvim_strwidth(margin.rest)
  end
  return math.max(room, 8)
end

---@param rows codex.Span[][]
function Renderer:add_rows(rows)
  for _, spans in ipairs(rows) do
    table.insert(spans, 1, { text = self:take_margin(), groups = { self.group } })
    self.page:add(spans)
  end
end

--- A node's text, without the indentation and quote marks of the blocks around it.
---@param node TSNode
---@return string
function Renderer:text_of(node)
  local parts, at, after = {}, inline.bytes(node)
  for _, child in ipairs(node:named_children()) do
    if child:type() == "block_continuation" then
      local first, child_after = inline.bytes(child)
      parts[#parts + 1], at = self.source:sub(at + 1, first), child_after
    end
  end
  return table.concat(parts) .. self.source:sub(at + 1, after)
end

---@param node TSNode
---@param kind string
---@return TSNode?
local function find(node, kind)
  for _, child in ipairs(node:named_children()) do
    local found = child:type() == kind and child or find(child, kind)
    if found then
      return found
    end
  end
end

---@param content string
---@param language string
function Renderer:add_code(content, language)
  local lines, row, margin = vim.split(content:gsub("\n$", ""), "\n", { plain = true }), #self.page.lines, ""
  for _, line in ipairs(lines) do
    margin = self:take_margin()
    self.page:add({ { text = margin .. line } }, "CodexCode")
  end
  table.insert(self.page.code, { row = row, column = #margin, language = language, lines = lines })
end

---@param node TSNode
function Renderer:add_table(node)
  local rows, right_aligned = {}, {}
  for _, row in ipairs(node:named_children()) do
    local cells = {}
    for column, cell in ipairs(row:named_children()) do
      local content = vim.trim(inline.text_of(cell, self.source))
      if cell:type() == "pipe_table_delimiter_cell" then
        right_aligned[column] = content:find("^%-+:$") ~= nil
      elseif cell:type() == "pipe_table_cell" then
        table.insert(cells, inline.rows(content:gsub("\\|", "|"), #rows == 0 and "CodexHeading" or self.group)[1])
      end
    end
    rows[#rows + 1] = #cells > 0 and cells or nil
  end
  self.page.has_table = true
  self:add_rows(rows[1] and tables.lay_out(rows, right_aligned, self:room()) or {})
end

---@param node TSNode
---@return codex.Margin
function Renderer:margin_of(node)
  if node:type() == "block_quote" then
    return { first = "│ ", rest = "│ " }
  end
  local number, task = inline.text_of(assert(node:named_child(0)), self.source):match("%d+[.)]"), node:named_child(1)
  local first = (number and number .. " " or "") .. (task and TASKS[task:type()] or number and "" or "• ")
  return { first = first, rest = (" "):rep(vim.api.nvim_strwidth(first)) }
end

--- Keeps a blank row where the source has one.
---@param node TSNode
function Renderer:space_before(node)
  local row = node:start()
  if #self.page.lines > 0 and row ~= self.spaced_row and (self.source_lines[row] or "x"):find("^[%s>]*$") then
    self.spaced_row = row
    self.page:add({ { text = self:take_margin():gsub("%s+$", "") } })
  end
end

---@param node TSNode
function Renderer:visit(node)
  local kind = node:type()
  if kind == "block_continuation" or kind:find("marker") then
    return
  elseif not CONTAINERS[kind] then
    self:space_before(node)
  end
  if CONTAINERS[kind] or kind == "list_item" or kind == "block_quote" then
    local margin = not CONTAINERS[kind] and self:margin_of(node) or { first = "", rest = "" }
    table.insert(self.margins, margin)
    for _, child in ipairs(node:named_children()) do
      self:visit(child)
    end
    self:add_rows(margin.first ~= margin.rest and { {} } or {})
    table.remove(self.margins)
  elseif kind == "paragraph" or kind:find("heading") then
    local content = find(node, "inline")
    self:add_rows(
      inline.rows(content and self:text_of(content) or "", kind ~= "paragraph" and "CodexHeading" or self.group)
    )
  elseif kind == "fenced_code_block" then
    local content, language = find(node, "code_fence_content"), find(node, "language")
    self:add_code(content and self:text_of(content) or "", language and self:text_of(language) or "")
  elseif kind == "indented_code_block" then
    self:add_code(self:text_of(node):gsub("^    ", ""):gsub("%s+$", ""), "")
  elseif kind == "pipe_table" then
    self:add_table(node)
  elseif kind == "thematic_break" then
    self:add_rows({ { { text = ("─"):rep(math.min(self:room(), 40)), groups = { "CodexHint" } } } })
  else
    for line in vim.gsplit(self:text_of(node):gsub("%s+$", ""), "\n", { plain = true }) do
      self:add_rows({ { { text = line, groups = { self.group } } } })
    end
  end
end

--- Some builds of Neovim leave out the parsers that it comes with. Markdown then shows as it was written.
M.has_parsers = pcall(inline.parse, "", "markdown") and pcall(inline.parse, "", "markdown_inline")

--- Only tables depend on the width. Other rows are left for the window to wrap.
---@param source string
---@param width integer
---@param group? string The colour of plain text
---@param page? codex.Page One to add to
---@return codex.Page
function M.render(source, width, group, page)
  page = page or Page.new()
  -- The parser takes a block for finished only at a newline.
  source = source:gsub("\r\n", "\n"):gsub("%z", " "):gsub("^%s*\n", ""):gsub("\n$", "") .. "\n"
  local root = M.has_parsers and inline.parse(source, "markdown")
  if not root or root:has_error() then
    page:add_text(source:sub(1, -2), group)
  else
    local lines = vim.split(source, "\n", { plain = true })
    local renderer = { page = page, source = source, source_lines = lines, width = width, group = group, margins = {} }
    setmetatable(renderer, Renderer):visit(root)
  end
  return page
end

return M
