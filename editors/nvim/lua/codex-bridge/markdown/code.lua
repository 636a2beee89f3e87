--- Colours code blocks, in slices between which Neovim reads keys.
local api = vim.api

local SLICE_MS = 3
--- A block that is still streaming is redrawn sooner than this, which spares colouring each of its drafts.
local DELAY_MS = 40
local MAX_COLUMNS = 300

local ALIASES = { shell = "sh", console = "sh", ["c++"] = "cpp", ["c#"] = "cs", golang = "go" }

---@class codex.CodeBlock
---@field row integer Within its page
---@field column integer
---@field language string As the fence names it
---@field lines string[]

---@alias codex.Paint fun(row: integer, first: integer, last: integer, group: string)

local M = {}

---@type thread[]
local jobs = {}
---@type table<string, integer>
local scratch_buffers = {}

---@param label string
---@return string?
local function filetype_of(label)
  local name = ALIASES[label:lower()] or label:lower()
  return name:find("^[%w_]+$") and (vim.filetype.match({ filename = "code." .. name }) or name) or nil
end

--- The tree-sitter language that can colour this filetype, if one is installed.
---@param filetype string
---@return string?
function M.parser_for(filetype)
  local language = vim.treesitter.language.get_lang(filetype) or filetype
  local ok, query = pcall(function()
    return vim.treesitter.language.add(language) and vim.treesitter.query.get(language, "highlights")
  end)
  return ok and query and language or nil
end

---@param language string
---@param lines string[]
---@param paint codex.Paint
local function by_parser(language, lines, paint)
  local source, query = table.concat(lines, "\n"), assert(vim.treesitter.query.get(language, "highlights"))
  local tree = vim.treesitter.get_string_parser(source, language):parse()[1]
  for id, node in query:iter_captures(tree:root(), source) do
    local first_row, first, last_row, last = node:range()
    for row = first_row, query.captures[id]:find("^_") and -1 or math.min(last_row, #lines - 1) do
      paint(
        row,
        row == first_row and first or 0,
        row == last_row and last or #lines[row + 1],
        "@" .. query.captures[id]
      )
    end
  end
end

--- Neovim ships a syntax file for nearly every language, but a tree-sitter parser for very few.
---@param filetype string
---@param lines string[]
---@param paint codex.Paint
local function by_syntax(filetype, lines, paint)
  local buf = scratch_buffers[filetype]
  if not buf or not api.nvim_buf_is_loaded(buf) then
    if #api.nvim_get_runtime_file("syntax/" .. filetype .. ".vim", false) == 0 then
      return
    end
    buf = api.nvim_create_buf(false, true)
    scratch_buffers[filetype], vim.bo[buf].undolevels, vim.bo[buf].syntax = buf, -1, filetype
    coroutine.yield()
  end
  api.nvim_buf_set_lines(buf, 0, -1, true, lines)
  for row, line in ipairs(lines) do
    local ids = api.nvim_buf_call(buf, function()
      local found = {}
      for column = 1, math.min(#line, MAX_COLUMNS) do
        found[column] = vim.fn.synIDtrans(vim.fn.synID(row, column, 1))
      end
      return found
    end)
    local first = 0
    for column, id in ipairs(ids) do
      if id ~= ids[column + 1] then
        paint(row - 1, first, column, vim.fn.synIDattr(id, "name"))
        first = column
      end
    end
  end
end

local function work()
  local deadline = vim.uv.hrtime() + SLICE_MS * 1e6
  while jobs[1] and vim.uv.hrtime() < deadline do
    -- Colour is a courtesy, so a job that fails just ends.
    local _, is_void = coroutine.resume(jobs[1])
    if is_void or coroutine.status(jobs[1]) == "dead" then
      table.remove(jobs, 1)
    end
  end
  if jobs[1] then
    vim.defer_fn(work, 1)
  end
end

--- Redrawing the block's rows, which clears their marks, calls the work off.
---@param buf integer
---@param namespace integer
---@param page_row integer
---@param block codex.CodeBlock
function M.highlight(buf, namespace, page_row, block)
  local anchor = api.nvim_buf_set_extmark(buf, namespace, page_row + block.row, 0, {})
  ---@return integer
  local function first_row()
    local row = api.nvim_buf_is_loaded(buf) and api.nvim_buf_get_extmark_by_id(buf, namespace, anchor, {})[1]
    return row or coroutine.yield(true)
  end
  ---@type codex.Paint
  local function paint(row, first, last, group)
    if group ~= "" and last > first then
      local mark = { end_col = block.column + last, hl_group = group, strict = false }
      api.nvim_buf_set_extmark(buf, namespace, first_row() + row, block.column + first, mark)
    end
    coroutine.yield()
  end
  local job = coroutine.create(function()
    local filetype = first_row() and filetype_of(block.language)
    local language = filetype and M.parser_for(filetype)
    coroutine.yield()
    if language then
      by_parser(language, block.lines, paint)
    elseif filetype then
      by_syntax(filetype, block.lines, paint)
    end
  end)
  vim.defer_fn(function()
    table.insert(jobs, job)
    return #jobs == 1 and work()
  end, DELAY_MS)
end

return M
