--- Between Neovim's byte columns and the engine's UTF-16 positions. Rows are zero-based.
local M = {}

---@param buf integer
---@param row integer
---@return string
function M.line(buf, row)
  return vim.api.nvim_buf_get_lines(buf, row, row + 1, false)[1] or ""
end

---@param buf integer
---@param row integer
---@param column integer
---@return lsp.Position
function M.from_bytes(buf, row, column)
  return { line = row, character = vim.str_utfindex(M.line(buf, row), "utf-16", column, false) }
end

--- As `nvim_win_set_cursor` takes it, and always within the buffer.
---@param buf integer
---@param position lsp.Position
---@return [integer, integer]
function M.to_cursor(buf, position)
  local row = math.min(position.line, vim.api.nvim_buf_line_count(buf) - 1)
  local line = M.line(buf, row)
  return { row + 1, row < position.line and #line or vim.str_byteindex(line, "utf-16", position.character, false) }
end

--- The range between two of `getpos()`'s positions, as a Visual selection of this kind covers it.
---@param buf integer
---@param kind string
---@param from integer[]
---@param to integer[]
---@return lsp.Range
function M.selection(buf, kind, from, to)
  if from[2] > to[2] or (from[2] == to[2] and from[3] > to[3]) then
    from, to = to, from
  end
  local line = M.line(buf, to[2] - 1)
  if kind == "V" then
    return { start = { line = from[2] - 1, character = 0 }, ["end"] = M.from_bytes(buf, to[2] - 1, #line) }
  end
  local column = math.min(to[3] - 1, #line)
  local is_inclusive = vim.o.selection ~= "exclusive" or vim.deep_equal(from, to)
  local finish = M.from_bytes(buf, to[2] - 1, column + (is_inclusive and #vim.fn.matchstr(line, ".", column) or 0))
  if is_inclusive and column == #line and to[2] < vim.api.nvim_buf_line_count(buf) then
    finish = { line = to[2], character = 0 }
  end
  return { start = M.from_bytes(buf, from[2] - 1, from[3] - 1), ["end"] = finish }
end

return M
