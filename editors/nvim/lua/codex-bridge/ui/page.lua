--- Rows of text with their colours and links, made apart from any buffer and then drawn in one.
local code = require("codex-bridge.markdown.code")
local surface = require("codex-bridge.ui.surface")
local text = require("codex-bridge.ui.text")

--- What a row may lose by being wrapped between words.
local WORD_CELLS = 8
--- Neovim takes longer to redraw a row for each mark on it.
local MAX_ROW_MARKS = 200

---@class codex.Span
---@field text string
---@field groups? string[] Highlight groups
---@field destination? string A link's
---@field run? fun() What Enter does here

---@class codex.Stop
---@field row integer
---@field column integer
---@field length integer
---@field destination? string
---@field run? fun()

---@class codex.Page
---@field lines string[]
---@field marks [integer, integer, vim.api.keyset.set_extmark][] Each with its row and column
---@field stops codex.Stop[] Where Enter does something
---@field code codex.CodeBlock[]
---@field has_table? boolean Whether it was made for one width
local Page = {}
Page.__index = Page

---@return codex.Page
function Page.new()
  return setmetatable({ lines = {}, marks = {}, stops = {}, code = {} }, Page)
end

---@param spans codex.Span[]
---@param line_group? string
function Page:add(spans, line_group)
  local row, column, texts, first_mark = #self.lines, 0, {}, #self.marks
  for index, span in ipairs(spans) do
    local length, last = #span.text, self.stops[#self.stops]
    if span.groups and #span.groups > 0 and length > 0 and #self.marks - first_mark < MAX_ROW_MARKS then
      table.insert(self.marks, { row, column, { end_col = column + length, hl_group = span.groups } })
    end
    if span.destination and index > 1 and spans[index - 1].destination == span.destination then
      last.length = last.length + length
    elseif span.destination or span.run then
      table.insert(
        self.stops,
        { row = row, column = column, length = length, destination = span.destination, run = span.run }
      )
    end
    texts[index], column = span.text, column + length
  end
  if line_group then
    table.insert(self.marks, { row, 0, { end_row = row + 1, hl_group = line_group, hl_eol = true, priority = 1 } })
  end
  table.insert(self.lines, table.concat(texts))
end

--- Adds plain text in one colour. `prefix` starts its first row, and the others are indented to match.
---@param content string
---@param group? string
---@param prefix? string
---@param run? fun()
function Page:add_text(content, group, prefix, run)
  local indent = (" "):rep(vim.api.nvim_strwidth(prefix or ""))
  for index, line in ipairs(vim.split(content, "\r?\n")) do
    self:add({
      { text = (index == 1 and prefix or indent) .. line, groups = { group }, run = index == 1 and run or nil },
    })
  end
end

--- Keeps what fits in this many screen rows, and ends in an ellipsis if that is not all.
---@param max_rows integer
---@param width integer
---@return codex.Page
function Page:shortened(max_rows, width)
  local used = 0
  for index, line in ipairs(self.lines) do
    local left = max_rows - used
    used = used + math.max(1, math.ceil(vim.api.nvim_strwidth(line) / width))
    if used > max_rows or (used == max_rows and index < #self.lines) then
      self.lines = vim.list_slice(self.lines, 1, index - 1)
      self.marks = vim.tbl_filter(function(mark)
        return mark[1] < #self.lines
      end, self.marks)
      self.code = vim.tbl_filter(function(block)
        block.lines = vim.list_slice(block.lines, 1, #self.lines - block.row)
        return #block.lines > 0
      end, self.code)
      self:add_text(text.fit(line .. " …", left * width - (left - 1) * WORD_CELLS))
      break
    end
  end
  return self
end

--- Replaces the buffer's rows from `first` to just before `last`.
---@param buf integer
---@param namespace integer
---@param first integer
---@param last integer
function Page:draw(buf, namespace, first, last)
  local finish = last == -1 and -1 or { last - 1, -1 }
  for _, mark in ipairs(first ~= last and vim.api.nvim_buf_get_extmarks(buf, namespace, { first, 0 }, finish, {}) or {}) do
    vim.api.nvim_buf_del_extmark(buf, namespace, mark[1])
  end
  surface.write(buf, first, last, self.lines)
  for _, mark in ipairs(self.marks) do
    local options = mark[3]
    if options.end_row then
      options = vim.tbl_extend("force", options, { end_row = options.end_row + first, strict = false })
    end
    vim.api.nvim_buf_set_extmark(buf, namespace, first + mark[1], mark[2], options)
  end
  for _, block in ipairs(self.code) do
    code.highlight(buf, namespace, first, block)
  end
end

return Page
